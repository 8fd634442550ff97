"""The long-running worker: scheduler, health and admin page."""
