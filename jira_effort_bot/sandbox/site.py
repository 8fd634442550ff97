"""A Jira site in memory, and the Python API with which tests play its people and admins.

    site = Site("cloud")               # or generate.generate(...), or load.load(history, ...)
    site.add_project("PAY")
    site.add_board("PAY")              # board 1
    sprint = site.add_sprint()
    ticket = site.create("Retry failed refunds", estimate=4, assignee="dev1", sprint=sprint)
    site.start_sprint(sprint)
    site.clock.advance(days=3)
    site.finish(ticket, hours=7)
    with server.serve(site) as url: ...

People (work.py): create, edit, transition, log_work, finish, plan, add_sprint, start_sprint,
close_sprint, comment, edit_comment, delete_comment, set_property, clone, move, restrict, delete.

Admins (admin.py): add_project, add_board, set_filter, add_field, delete_field, set_on_screen,
add_status, add_user, expire_token, restore_token, permit, add_group, add_role, pause_indexing,
resume_indexing. A user property is an entry of `site.users[name].properties`.

Reading: `value(ticket, field)`, `tickets_in(sprint)`, `sprints_of(board, state)`, and
`issue(ticket)` with its `comments`, `properties` and `changelog` (records.py). A ticket is given
as its Issue, key or id. state.py has the switches for what differs between real sites.

A new site has the accounts "bot" (no admin), "admin" and "person" (who acts unless `by` names
another), the Sprint and points fields, and the number field "Suggested effort".
"""

from jira_effort_bot.sandbox.records import Flavor
from jira_effort_bot.sandbox.work import Work

OUTPUT_FIELD = "Suggested effort"


class Site(Work):
    def __init__(self, flavor: Flavor = "cloud") -> None:
        super().__init__(flavor)
        self.add_user("bot", "Effort Bot")
        self.add_user("admin", "Site Admin", admin=True)
        self.add_user("person", "Team Member")
        self.add_status("To Do", "new")
        self.add_status("In Progress", "indeterminate")
        self.add_status("In Review", "indeterminate")
        self.add_status("Done", "done")
        self.add_status("Closed", "done")
        self.add_field("Sprint", "sprint", id=self.sprint_field)
        self.add_field("Story Points", id=self.points_field)
        if self.cloud:
            self.add_field("Story point estimate", "points", id=self.team_points_field)
        else:
            self.add_field("Epic Link", "epic", id="customfield_10100")
        self.add_field(OUTPUT_FIELD)
