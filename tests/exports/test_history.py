import random
from datetime import UTC, datetime

import pytest

from jira_effort_bot.exports.reader import read_exports
from jira_effort_bot.exports.words import DROPPED
from jira_effort_bot.model.cases import Cases
from jira_effort_bot.settings import DROPPED_RESOLUTIONS, Learning


def at(iso):
    return int(datetime.fromisoformat(iso).replace(tzinfo=UTC).timestamp())


def done(resolved, *sprints, created="2024-01-01"):
    return {"Status": "Done", "Created": created, "Resolved": resolved, "Sprint": list(sprints)}


def starts(export):
    sprints = sorted(export.history.sprints.values(), key=lambda sprint: sprint.id)
    return [(sprint.name, sprint.state, sprint.start) for sprint in sprints]


def test_cloud_ticket(tickets):
    row = {"Issue id": "10007", "Issue Type": "Bug", "Priority": "High", "Reporter": "ann"}
    row |= {"Assignee": "bob", "Assignee Id": "557058:1f", "Security Level": "Staff"}
    row |= {"Original estimate": "0", "Σ Original Estimate": "14400", "Updated": "2024-02-01"}
    first, second = tickets(row, {"Assignee": "Unassigned"})
    assert (first.id, first.project, first.type, first.priority) == (10007, "PAY", "Bug", "High")
    assert (first.assignee, first.assignee_names, first.reporter) == ("bob", ("557058:1f",), "ann")
    assert (first.estimate, first.estimate_total, first.spent) == (0, 4, None)
    assert (first.updated, first.restricted) == (at("2024-02-01"), True)
    assert (second.assignee, second.restricted) == ("", False)


@pytest.mark.parametrize(
    ("category", "status", "resolution", "resolved", "expected"),
    [
        ("Done", "Shipped", "", "", "done"),
        ("In Progress", "Resolved", "Done", "2024-02-01", "doing"),
        ("", "Closed", "", "", "done"),
        ("", "Reopened", "Fixed", "2024-02-01", "todo"),
        ("", "Shipped", "Fixed", "", "done"),
        ("", "", "", "2024-02-01", "done"),
        ("", "Triage", "Não resolvido(s)", "", "todo"),
        ("", "Triage", "Unresolved", "", "todo"),
        ("", "En curso", "", "", "doing"),
    ],
)
def test_status(tickets, category, status, resolution, resolved, expected):
    names = ("Status Category", "Status", "Resolution", "Resolved")
    (ticket,) = tickets(dict(zip(names, (category, status, resolution, resolved), strict=True)))
    assert ticket.status == expected
    assert (ticket.resolved is not None) == (expected == "done")
    assert ticket.resolution == (resolution if expected == "done" else "")


def test_dropped_work_in_any_language(read):
    names = ["Wird nicht behoben", "Duplicado", "Не воспроизводится", "Won’t do", "Fertig"]
    rows = [done("2024-02-01") | {"Resolution": name, "Story Points": 1} for name in names]
    history = read(*rows, {"Status": "Rejected", "Story Points": 1}).history
    assert [case.key for case in Cases(history, Learning(target="points")).finished()] == ["PAY-5"]
    assert set(DROPPED.values()) <= set(DROPPED_RESOLUTIONS)


def test_finished_with_no_date_is_not_known_early(read):
    export = read(done("") | {"Updated": "2024-03-01"}, done(""), done("2024-05-01"))
    resolved = [ticket.resolved for ticket in export.history.tickets]
    assert resolved == [at("2024-03-01"), at("2024-05-01"), at("2024-05-01")]
    assert "no Resolved date: 2" in export.warnings[-1]


@pytest.mark.parametrize("epic", ["Epic", "Épica", "Capability"])
def test_cloud_parent_is_an_epic_or_a_sub_tasks_parent(tickets, epic):
    kinds = [(epic, ""), ("Story", 1), ("Spike", 1), ("Subtask", 2), ("Review", 2), ("Bug", 99)]
    rows = [{"Issue id": n, "Issue Type": t, "Parent": p} for n, (t, p) in enumerate(kinds, 1)]
    assert [(ticket.level, ticket.parent) for ticket in tickets(*rows)] == [
        ("epic", None),
        *[("standard", 1)] * 2,
        *[("subtask", 2)] * 2,
        ("standard", 99),
    ]


def test_data_center_parents(tickets):
    found = tickets(
        {"Issue id": 1, "Issue Type": "Epic"},
        {"Issue id": 2, "Issue Type": "Story", "Custom field (Epic Link)": "PAY-1"},
        {"Issue id": 3, "Issue Type": "Technical task", "Parent id": "2.0"},
        {"Issue id": 4, "Issue Type": "Technical task", "Parent id": 99},
    )
    levels = [(ticket.level, ticket.parent) for ticket in found]
    assert levels == [("epic", None), ("standard", 1), ("subtask", 2), ("subtask", 99)]


def test_work_counts_once_with_parents_by_key(read):
    story = done("2024-02-01") | {"Issue Type": "Story", "Σ Time Spent": 10800}
    part = done("2024-01-20") | {"Issue Type": "Sub-task", "Time Spent": 7200, "Σ Time Spent": 7200}
    export = read(story, part | {"Parent": 10001, "Parent key": "PAY-1"})
    assert [(c.key, c.actual) for c in Cases(export.history, Learning()).finished()] == [
        ("PAY-1", 3)
    ]
    assert (export.history.tickets[1].sprints, export.warnings) == ((), [])
    assert "count twice" in read(story, part).warnings[0]


def test_made_up_ids_are_stable_and_follow_the_keys(tickets):
    ids = [ticket.id for ticket in tickets(*[{}] * 11)]
    assert ids == sorted(set(ids)) and 0 < ids[0] < 2**53
    assert tickets({"Issue key": "pay-11"})[0].id == ids[-1]


def test_no_key_column(write):
    rows = [{"Summary": name, "Created": "2024-01-01", "Project key": "PAY"} for name in "ab"]
    export = read_exports([write(*rows, defaults=False), write(rows[1], defaults=False)])
    assert sorted((t.summary, t.project) for t in export.history.tickets) == [
        ("a", "PAY"),
        ("b", "PAY"),
    ]


def test_the_newest_version_wins_and_older_ones_fill_missing_columns(write):
    old = write({"Updated": "2024-02-01", "Status": "Open", "Labels": "web", "Time Spent": 900})
    new = write({"Updated": "2024-02-09", "Status": "Done", "Summary": "Renamed"})
    for paths in ([old, new], [new, old]):
        export = read_exports(paths)
        (t,) = export.history.tickets
        assert (t.status, t.summary, t.labels, t.spent) == ("done", "Renamed", ("web",), None)
        assert export.repeats == 1


def test_a_reopened_ticket_is_open(write):
    closed = write(done("2024-02-01") | {"Updated": "2024-02-01"})
    again = write({"Created": "2024-01-01", "Updated": "2024-03-01", "Status": "Triage"})
    assert read_exports([closed, again]).history.tickets[0].status == "todo"


def test_a_moved_ticket_is_one_and_two_sites_tickets_are_two(tickets):
    found = tickets(
        {"Issue id": 7, "Updated": "2024-02-01"},
        {"Issue id": 7, "Updated": "2024-03-01", "Issue key": "OPS-4"},
        {"Issue id": 7, "Created": "2024-06-01", "Issue key": "WEB-1"},
    )
    assert [ticket.key for ticket in found] == ["OPS-4", "WEB-1"]
    assert found[0].id == 7 != found[1].id


def test_sprint_starts_at_the_earliest_resolved_of_those_that_end_in_it(read):
    export = read(
        done("2024-02-20", "B", "A"),
        done("2024-02-03", "B"),
        done("2024-02-18", "A"),
        {"Status": "In Progress", "Resolved": "2024-01-16", "Sprint": ["A", "Next"]},
    )
    assert starts(export) == [
        ("B", "closed", at("2024-02-03")),
        ("A", "closed", at("2024-02-18")),
        ("Next", "future", None),
    ]
    assert [ticket.sprints for ticket in export.history.tickets] == [(1, 2), (1,), (2,), (2, 3)]


def test_sprint_in_which_no_ticket_ends(read):
    export = read(
        done("2024-02-03", "A"),
        done("2024-03-20", "A", "B", "C", "D"),
        done("2024-05-20", "Alone", "E", created="2024-04-01"),
    )
    first = at("2024-02-03")
    assert [(name, start) for name, _, start in starts(export)] == [
        ("A", first),
        ("B", first + 1),
        ("C", first + 2),
        ("D", at("2024-03-20")),
        ("Alone", at("2024-04-01")),
        ("E", at("2024-05-20")),
    ]


def test_periods_count_from_midnight_of_the_first_tickets_day(read):
    export = read(
        {"Created": "2024-01-03 16:00", "Status": "To Do"},
        done("2024-03-01", created="2024-01-16 23:59"),
        done("2024-03-01", created="2024-01-17 00:00"),
        done("2024-01-10", "Named", created="2024-01-05"),
    )
    assert starts(export) == [
        ("14 days from 2024-01-03", "closed", at("2024-01-03")),
        ("Named", "closed", at("2024-01-10")),
        ("14 days from 2024-01-17", "closed", at("2024-01-17")),
    ]
    assert [ticket.sprints for ticket in export.history.tickets] == [(), (2,), (1,), (3,)]
    assert export.periods == {1, 3}


@pytest.mark.parametrize("seed", range(10))
def test_order_of_files_and_rows_does_not_matter(write, seed):
    rng = random.Random(seed)

    def row(columns):
        number = rng.randint(1, 15)
        cells = {
            "Issue id": number % 12 + 1,
            "Updated": f"2024-02-0{rng.randint(1, 2)}",
            "Status": rng.choice(["Done", "Open"]),
            "Resolved": rng.choice(["", f"2024-02-0{rng.randint(1, 9)}"]),
            "Sprint": rng.sample("ABCDEF", rng.randint(0, 3)),
            "Issue Type": rng.choice(["Story", "Sub-task", "Epic", "Spike"]),
            "Parent": rng.randint(1, 15),
            "Story Points": rng.choice(["", 1, 2]),
        }
        fixed = {"Issue key": f"PAY-{number}", "Created": f"2024-01-0{number % 5 + 1}"}
        return fixed | {name: cells[name] for name in cells if rng.random() < 0.9 or columns}

    files = [[row(columns) for _ in range(12)] for columns in (True, False, True)]
    files[1] = [{k: v for k, v in r.items() if k not in ("Updated", "Issue id")} for r in files[1]]
    history = read_exports([write(*rows) for rows in files]).history
    shuffled = [write(*rng.sample(rows, len(rows))) for rows in reversed(files)]
    assert read_exports(shuffled).history == history
    assert len({ticket.id for ticket in history.tickets}) == len(history.tickets)
