"""`check`: prove a set-up, writing nothing."""

import sys
from pathlib import Path

import click

from jira_effort_bot.cli.common import config_option, json_option, main, print_json, team_option

_COLORS = {"ok": "green", "warning": "yellow", "failed": "red"}


@main.command()
@team_option
@json_option
@config_option
def check(teams: tuple[str, ...], as_json: bool, config: Path) -> None:
    """Prove login, permissions, mappings and history, writing nothing."""
    from jira_effort_bot.cli.logs import start_logging
    from jira_effort_bot.job.wording import count
    from jira_effort_bot.setup.checkup import check_all
    from jira_effort_bot.setup.dialog import say
    from jira_effort_bot.setup.findings import Finding, exit_code

    start_logging("text")
    findings: list[Finding] = []
    for finding in check_all(config, teams):
        if not as_json:
            if findings and finding.team != findings[-1].team:
                say()
                say(f"Team {finding.team}")
            status = click.style(f"{finding.status:<8}", fg=_COLORS[finding.status])
            say(finding.message, lead=f"{status}{finding.name:<16}")
            if finding.remedy:
                say(finding.remedy, lead=f"{'-> ':>27}")
        findings.append(finding)
    code = exit_code(findings)
    if as_json:
        print_json({"ok": code == 0, "exit_code": code, "findings": findings})
    else:
        statuses = [finding.status for finding in findings]
        failures, warnings = statuses.count("failed"), statuses.count("warning")
        say()
        say(f"{count(failures, 'failure')} and {count(warnings, 'warning')}. Nothing was written.")
    sys.exit(code)
