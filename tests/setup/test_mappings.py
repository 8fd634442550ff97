"""Mapped fields, from Jira to the suggestion and back."""

import pytest

from tests.harness.bot import OUTPUT

# A kind of field, its value on quick tickets and on slow ones, and the slow one as it is learned.
KINDS = {
    "select": ("Cards", "Ledger", ("Ledger",)),
    "multiselect": (["Cards", "Web"], ["Ledger", "Batch"], ("Batch", "Ledger")),
    "cascading": (("Pay", "Cards"), ("Pay", "Ledger"), ("Pay", "Pay / Ledger")),
    "number": (1, 40, 40.0),
    "text": ("copy change", "schema migration", "schema migration"),
    "user": ("dev1", "dev2", None),
    "team": ("Web", "Core", ("Core",)),
}


def play_two_speeds(site, field, quick, slow):
    """Tickets that differ in nothing but that field. Returns a planned one of each speed."""
    for _ in range(4):
        sprint = site.add_sprint()
        work = [(quick, 1), (slow, 16)] * 15
        made = [(site.create(fields={field: v}, sprint=sprint), hours) for v, hours in work]
        site.start_sprint(sprint)
        site.clock.advance(days=5)
        for ticket, hours in made:
            site.finish(ticket, hours)
        site.close_sprint(sprint)
        site.clock.advance(days=1)
    sprint = site.add_sprint()
    return [site.create(fields={field: value}, sprint=sprint) for value in (quick, slow)]


@pytest.mark.parametrize("setting", ["area", "activity", "extra"])
def test_each_kind_of_field_is_read(admin, site, setting):
    fields = {kind: site.add_field(f"A {kind}", kind) for kind in KINDS}
    site.create(fields={fields[kind].id: KINDS[kind][1] for kind in KINDS})
    for kind, field in fields.items():
        learned = KINDS[kind][2] or (site.users["dev2"].id,)
        admin.configure(fields={setting: [field.name] if setting == "extra" else field.name})
        admin.run()
        [ticket] = admin.history().tickets
        if setting == "extra":
            assert ticket.extras == {field.id: learned}
        else:
            text = ", ".join(learned) if isinstance(learned, tuple) else str(learned)
            assert getattr(ticket, setting) == text


@pytest.mark.parametrize(
    ("flavor", "setting", "kind"),
    [
        *(("cloud", "extra", kind) for kind in KINDS),
        ("datacenter", "extra", "team"),
        ("datacenter", "area", "cascading"),
        ("datacenter", "activity", "select"),
    ],
)
def test_a_mapped_field_moves_the_suggestion(admin, site, setting, kind):
    field = site.add_field("Clue", kind)
    quick, slow = play_two_speeds(site, field.id, *KINDS[kind][:2])
    admin.configure(fields={setting: ["Clue"] if setting == "extra" else "Clue"})
    assert admin.check() == []
    admin.run()
    assert admin.value(quick) < 3
    assert admin.value(slow) > 8


def test_the_range_and_the_risk_can_be_filtered_on(admin, site, ticket):
    names = {"low": "Low", "high": "High", "risk": "Risk"}
    for name in names.values():
        site.add_field(name)
    unestimated = site.create(sprint=site.sprints_of(1, "future")[0])
    admin.configure(fields=names)
    assert admin.check() == []
    assert sum(finding["name"] == "writable" for finding in admin.findings) == 4
    admin.run()
    low, high, risk = (site.value(ticket, name) for name in names.values())
    assert 0 < low <= admin.value(ticket) <= high
    assert 0.5 < risk <= 1  # this team takes twice what it estimates
    assert site.value(unestimated, "Risk") is None
    assert [found.key for found in admin.sandbox.jira().search_issues("Risk > 0.5")] == [ticket.key]


def test_a_table_of_outputs_with_a_star_for_the_rest(admin, site, ticket):
    site.add_project("OPS")
    site.add_field("Ops effort", projects=["OPS"])
    site.set_filter(1, "project in (PAY, OPS)")
    other = site.create(project="OPS", sprint=site.sprints_of(1, "future")[0])
    admin.configure(fields={"output": {"ops": "Ops effort"}})
    assert "PAY: `fields.output` names no field" in admin.problem(exits=0)
    admin.configure(fields={"output": {"ops": "Ops effort", "*": OUTPUT}})
    assert admin.check() == []
    admin.run()
    assert admin.value(ticket) > 0
    assert site.value(other, "Ops effort") > 0
    assert admin.value(other) is None
