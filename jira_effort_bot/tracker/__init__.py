"""All that knows Jira's HTTP, field ids and markup."""
