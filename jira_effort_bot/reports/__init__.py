"""HTML and CSV output."""
