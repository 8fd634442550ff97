"""Jira CSV exports and people.csv, read into plain types."""
