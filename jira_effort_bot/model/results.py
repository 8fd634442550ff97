"""What a model answers. Effort is in the target's unit: hours or points."""

from msgspec import Struct

from jira_effort_bot.tickets import Target

MIN_CASES = 30
RECORD_SPRINTS = 6  # a track record covers this many
RECORD_FEWEST = 10  # tickets, for one to be quoted
OVERRUN = 1.5  # a ticket overruns when it takes over this many times the team's estimate


class Suggestion(Struct, frozen=True, kw_only=True):
    value: float
    low: float  # low to high is the 80% range
    high: float
    expected: float  # the ticket's share of a sprint forecast
    overrun_risk: float | None  # None without a team estimate
    used_estimate: bool
    neighbours: tuple[int, ...]  # the ids of the cases used, heaviest first
    weights: tuple[float, ...]  # theirs, summing to 1


class Forecast(Struct, frozen=True, kw_only=True):
    """What is left of a sprint's tickets, with an 80% range."""

    tickets: int
    estimated: float | None  # the team's total over the tickets that have an estimate
    total: float
    low: float
    high: float


class TrackRecord(Struct, frozen=True, kw_only=True):
    """Mean absolute errors over the same tickets of the last few closed sprints."""

    live: bool  # from suggestions really made, not from a replay
    sprints: int
    tickets: int
    error: float
    team_error: float | None  # None for points, and where no ticket had an estimate
    inside_range: float


def better_target(timed: float, sized: float) -> Target:
    """Given how many cases there are with time logged, and how many with points."""
    return "points" if 2 * timed < sized or timed < MIN_CASES <= sized else "hours"
