"""What the store holds for one team."""

from msgspec import Struct

from jira_effort_bot.job.records import First, Record
from jira_effort_bot.job.results import Outlook, Review
from jira_effort_bot.store.database import Items, Store
from jira_effort_bot.tickets import Profile, Sprint


class SyncState(Struct, frozen=True, kw_only=True):
    source: str = ""  # a digest of the site, filter and mapping; a new one means a full fetch
    cursor: int = 0
    swept: int = 0
    sweep_wanted: bool = False  # the next full run sweeps, however recent the last sweep
    query: str = ""  # a digest of the filter's JQL at the last sweep
    unlisted: tuple[int, ...] = ()  # tickets that exist, but that the last sweep did not list


class Shelf:
    def __init__(self, store: Store, board: int) -> None:
        self.store = store
        self.board = board
        self.state = Items(store, board, "state", SyncState)
        self.sprints = Items(store, board, "sprint", Sprint)
        self.profiles = Items(store, board, "profiles", dict[str, Profile])
        self.records = Items(store, board, "record", Record)  # a copy of those in Jira
        self.firsts = Items(store, board, "first", First)
        self.stuck = Items(store, board, "stuck", str)  # why Jira refused a ticket
        self.outlook = Items(store, board, "outlook", Outlook)
        self.review = Items(store, board, "review", Review)
