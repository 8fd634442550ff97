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
