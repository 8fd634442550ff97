"""The SQLite store: tickets, cursors, suggestions made and runs."""
