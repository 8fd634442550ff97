"""The job: sync, plan, apply."""
