"""Effort suggestions for Jira tickets, learned from a team's finished sprints."""
