"""A made-up team whose effort follows known rules. It proves behaviour, not accuracy."""

import random

from jira_effort_bot.model.cases import Cases
from jira_effort_bot.settings import Learning
from jira_effort_bot.tickets import DAY, History, Sprint, Ticket

START = 19_723 * DAY
# Summary, the hours it really takes, the team's estimate, and its points.
KINDS = (
    ("Retry failed card refunds", 8, 4.0, 5.0),
    ("Fix typo on invoice page", 1, 1.0, 0.0),
    ("Export ledger report", 4, 6.0, 3.0),
)


def history(sprints=6, size=24, noise=0.25):
    """One ticket in six has no estimate, and one in eight is finished a sprint late."""
    rng, tickets = random.Random(0), []
    for id in range(1, sprints * size + 1):
        sprint = (id - 1) // size + 1
        summary, hours, estimate, points = rng.choice(KINDS)
        start = START + 14 * DAY * sprint
        tickets.append(
            Ticket(
                id=id,
                key=f"PAY-{id}",
                project="PAY",
                created=start,
                resolved=start + (20 if id % 8 == 0 else 5) * DAY,
                status="done",
                summary=f"{summary} {rng.choice(['today', 'again', 'in Europe', 'for mobile'])}",
                type=rng.choice(["Bug", "Story"]),
                assignee=rng.choice(["Ada Example", "Bo Example"]),
                estimate=None if id % 6 == 0 else estimate,
                spent=hours * rng.lognormvariate(0, noise),
                points=points,
                sprints=(sprint,),
            )
        )
    closed = (
        Sprint(n, f"Sprint {n}", "closed", START + 14 * DAY * n) for n in range(1, sprints + 1)
    )
    return History(tickets, {sprint.id: sprint for sprint in closed})


def cases(target="hours", **shape):
    return Cases(history(**shape), Learning(target=target)).finished()
