"""Telling a monitor that a run went well. Whoever knows the address can say so, so it is secret."""

import logging

import requests

from jira_effort_bot.credentials import read_variables

VARIABLE = "EFFORT_BOT_HEARTBEAT_URL"
TIMEOUT = 10

log = logging.getLogger(__name__)


def send_heartbeat() -> None:
    if not (url := read_variables().get(VARIABLE)):
        return
    try:
        with requests.get(url, timeout=TIMEOUT, stream=True) as response:
            fault = None if response.ok else f"status {response.status_code}"
    except (OSError, ValueError) as error:
        fault = type(error).__name__  # its text holds the address
    if fault:
        log.warning("The heartbeat failed (%s). Check %s and the network.", fault, VARIABLE)
