"""What tests need around the stand-in Jira.

fixtures.py  `flavor`, `sandbox`, `start_sandbox` and `openapi`
running.py   a served site, with ways to call it and to configure the bot for it
wire.py      the request log, latency and faults
openapi.py   checks logged requests and responses against Atlassian's API descriptions
"""
