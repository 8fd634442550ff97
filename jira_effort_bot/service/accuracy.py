"""Each team's accuracy report. A replay is slow, so it is made again only for a new history."""

import threading

from jira_effort_bot.job.history import stored_history
from jira_effort_bot.job.records import digest
from jira_effort_bot.model.cases import Cases
from jira_effort_bot.settings import Settings, Team

# The report brings its own styles, and is shown in a frame that can do nothing else.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'; sandbox"


class Reports:
    def __init__(self) -> None:
        self.pages: dict[int, str] = {}  # the latest, by board
        self._bases: dict[int, str] = {}
        self._turn = threading.Lock()  # one replay at a time bounds the memory

    def update(self, settings: Settings, team: Team) -> None:
        history = stored_history(settings, team)
        cases = Cases(history, team)
        finished = cases.finished()
        names = {case.period: history.sprints[case.period].name for case in finished}
        basis = digest(team.name, team.target, team.method, finished, list(names.values()))
        if basis != self._bases.get(team.board):
            with self._turn:
                from jira_effort_bot.reports.html import accuracy_report  # numpy is slow to import

                self.pages[team.board] = accuracy_report(cases, team.name)
                self._bases[team.board] = basis
