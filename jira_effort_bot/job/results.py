"""What a run reports, and what it leaves for `status` and the admin page."""

from typing import Literal

from msgspec import Struct

from jira_effort_bot.model.results import Forecast, TrackRecord
from jira_effort_bot.tickets import Target

Action = Literal["suggest", "update", "finish", "uncite", "undo"]


class Step(Struct, kw_only=True):
    """One ticket's part of a plan, and what came of it."""

    key: str
    action: Action
    result: Literal["planned", "written", "skipped", "failed", "stuck"] = "planned"
    reason: str = ""
    summary: str = ""
    value: float | None = None
    comment: str = ""  # as plain text


class TeamRun(Struct, kw_only=True):
    team: str
    board: int
    target: Target
    look: bool = False
    started: float  # by this machine's clock
    finished: float = 0
    ok: bool = True
    exit_code: int = 0
    swept: bool = False
    tickets: int = 0
    fetched: int = 0
    dropped: int = 0
    cases: int = 0
    planned: int = 0
    written: int = 0
    failed: int = 0
    deferred: int = 0
    requests: int = 0
    steps: list[Step] = []
    notes: list[str] = []
    warnings: list[str] = []
    errors: list[str] = []

    @property
    def idle(self) -> bool:
        """A look that found nothing to do."""
        return self.look and self.ok and not self.steps

    def fail(self, message: str, exit_code: int = 1) -> None:
        self.errors.append(message)
        self.ok, self.exit_code = False, max(self.exit_code, exit_code)


class Run(Struct, frozen=True):
    ok: bool
    exit_code: int
    dry_run: bool
    teams: list[TeamRun]


class TicketFigures(Struct, frozen=True, kw_only=True):
    key: str
    summary: str
    estimate: float | None
    suggestion: float | None
    low: float | None = None
    high: float | None = None
    overrun_risk: float | None = None
    actual: float | None = None


class PlannedSprint(Struct, frozen=True, kw_only=True):
    name: str
    state: str
    forecast: Forecast | None
    riskiest: list[TicketFigures]


class ClosedSprint(Struct, frozen=True, kw_only=True):
    """Its finished tickets. Each total is over those that have such a figure."""

    name: str
    tickets: int
    actual: float
    estimated: float | None
    suggested: float | None
    misses: list[TicketFigures]


class Outlook(Struct, frozen=True, kw_only=True):
    """The forecasts as last made."""

    basis: str = ""  # a digest of what they were made from
    sprints: list[PlannedSprint] = []
    held_back: str | None = None


class Review(Struct, frozen=True, kw_only=True):
    """How past suggestions turned out."""

    last_closed: ClosedSprint | None = None
    track_record: TrackRecord | None = None
