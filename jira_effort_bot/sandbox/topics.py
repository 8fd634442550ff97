"""The words of generated tickets, and what each kind of ticket costs."""

from typing import NamedTuple


class Kind(NamedTuple):
    type: str
    activity: str
    hours: float  # typical, before the area, the person and chance
    optimism: float  # the team's usual estimate, as a share of that
    summaries: tuple[str, ...]
    description: str


class Area(NamedTuple):
    name: str
    difficulty: float
    things: tuple[str, ...]


KINDS = (
    Kind(
        "Bug",
        "Fixing",
        1.2,
        1.1,
        ("Fix typo in {}", "Wrong label in {}", "Correct the help text of {}"),
        "The wording in {thing} is wrong {when}. Only the text needs to change.",
    ),
    Kind(
        "Bug",
        "Fixing",
        4,
        0.8,
        ("Error in {}", "Wrong amount in {}", "Missing validation in {}"),
        "Support reports a fault in {thing} {when}. The steps to reproduce it are known.",
    ),
    Kind(
        "Bug",
        "Fixing",
        9,
        0.5,
        ("Intermittent timeout in {}", "Race condition in {}", "Memory leak in {}"),
        "The logs show sporadic failures in {thing} {when}. It does not reproduce locally.",
    ),
    Kind(
        "Story",
        "Development",
        6,
        0.9,
        ("Add a filter to {}", "Show status in {}", "Add an audit trail to {}"),
        "Customers ask for more control over {thing}, above all {when}. The design is agreed.",
    ),
    Kind(
        "Story",
        "Development",
        15,
        0.7,
        ("Redesign {}", "Support several currencies in {}", "Build a public API for {}"),
        "This reworks {thing} across the front end and back end. It must also hold {when}.",
    ),
    Kind(
        "Task",
        "Maintenance",
        12,
        0.55,
        ("Migrate {} to the new database", "Move {} to the new queue"),
        "Move the data of {thing} with no downtime, and check the result {when}.",
    ),
    Kind(
        "Task",
        "Testing",
        3,
        1.0,
        ("Add tests for {}", "Add monitoring to {}", "Document {}"),
        "Nothing covers the behaviour of {thing} {when}. Start with the common cases.",
    ),
)
AREAS = (
    Area("Payments", 1.4, ("card refunds", "the refund webhook", "gift cards", "payout runs")),
    Area("Checkout", 1.0, ("the basket", "address lookup", "discount codes", "guest checkout")),
    Area("Accounts", 0.9, ("password reset", "the sign-up form", "single sign-on", "profiles")),
    Area("Billing", 1.2, ("invoice export", "tax calculation", "credit notes", "renewals")),
    Area("Reports", 0.7, ("the sales dashboard", "the CSV download", "the weekly digest")),
)
CIRCUMSTANCES = (
    "on mobile",
    "for large accounts",
    "after a retry",
    "at month end",
    "for new customers",
    "in the admin console",
    "under heavy load",
    "for EU customers",
    "during a trial",
)
SUBTASKS = ("Implement the change", "Review and test")
LABELS = ("customer", "tech-debt", "security", "quick-win")
