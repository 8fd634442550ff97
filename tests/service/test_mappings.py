import html
import re

import pytest

from jira_effort_bot.settings import load_settings

PATH = "/teams/1/mappings"
COMMENTED = """\
# Payments, since March
[[teams]]
name = "PAY"
board = 1  # the main board

[teams.fields]
# made by our admin
output = "suggested effort"
Area = "Area"  # agreed in planning
"""


def fields(bot, team=0):
    return load_settings(bot.config).teams[team].fields


def options(text, name):
    select = re.search(rf'<select id="{name}".*?</select>', text, re.DOTALL)[0]
    return [html.unescape(label) for label in re.findall(r"<option.*?>(.*?)</option>", select)]


def test_a_change_keeps_comments_and_the_spelling_of_the_rest(bot, admin):
    bot.write(COMMENTED)
    response = admin.submit(PATH, {"area-0": bot.sandbox.site.field("Activity").id})
    assert "Saved." in response.text
    assert bot.config.read_text() == COMMENTED.replace('= "Area"', '= "Activity"')
    assert not bot.sandbox.wire.writes


def test_drop_downs_hold_the_sites_fields_that_suit_each_part(bot, admin):
    risk = bot.sandbox.site.add_field("Overrun risk")
    text = admin.get(PATH).text
    assert f"Overrun risk (number, {risk.id})" in options(text, "risk-0")
    assert not [o for o in options(text, "output-0") if o.startswith(("Story", "Area"))]
    assert [o for o in options(text, "points-0") if o.startswith("Story Points")]
    assert not [o for o in options(text, "area-0") if o.startswith(("Time Spent", "Sprint"))]


def test_a_repeated_or_numeric_name_is_saved_as_an_id(bot, admin):
    site = bot.sandbox.site
    twin, _, year = (site.add_field(name, "select") for name in ("Tier", "Tier", "2027"))
    admin.submit(PATH, {"extra-0": twin.id}).raise_for_status()
    admin.submit(PATH, {"extra-1": year.id}).raise_for_status()
    assert fields(bot).extra == (twin.id, year.id)
    admin.submit(PATH, {"extra-0": ""}).raise_for_status()
    assert fields(bot).extra == (year.id,)


def test_a_field_for_one_project_is_changed_alone(bot, admin):
    other = bot.sandbox.site.add_field("Bot hours")
    table = '{ pay = "Suggested effort", "*" = "Suggested effort" }'
    bot.write(COMMENTED.replace('"suggested effort"', table))
    admin.submit(PATH, {"output-0": other.id}).raise_for_status()
    assert fields(bot).output == {"PAY": "Bot hours", "*": "Suggested effort"}


def test_a_team_without_a_fields_table_gets_its_own(bot, admin):
    bot.write('[[teams]]\nname = "PAY"\nboard = 1\n\n[[teams]]\nname = "Other"\nboard = 2\n')
    admin.submit(PATH, {"area-0": bot.sandbox.site.field("Area").id}).raise_for_status()
    assert (fields(bot, 0).area, fields(bot, 1).area) == ("Area", "")


@pytest.mark.parametrize(
    ("slot", "field", "cause"),
    [
        ("output-0", "Story Points", "own estimate"),
        ("output-0", "Area", "no custom number field"),
        ("output-0", "Elsewhere", "cannot be written"),
        ("low-0", "Suggested effort", "mapped twice"),
    ],
)
def test_what_check_would_fail_is_not_saved(bot, admin, slot, field, cause):
    site, before = bot.sandbox.site, bot.config.read_text()
    site.add_field("Elsewhere", types=["Epic"])
    response = admin.submit(PATH, {slot: site.field(field).id})
    assert response.status_code == 422
    assert cause in response.text
    assert bot.config.read_text() == before


def test_a_form_opened_before_another_edit_does_not_undo_it(bot, admin):
    form = admin.hidden(PATH) | {"area-0": ""}
    bot.write(COMMENTED)
    assert admin.post(PATH, data=form).status_code == 409
    assert bot.config.read_text() == COMMENTED


def test_a_deleted_field_and_a_refused_login_are_explained(bot, admin):
    bot.sandbox.site.delete_field("Area")
    assert options(admin.get(PATH).text, "area-0")[0] == "Area (not found)"
    bot.sandbox.site.expire_token()
    assert "Jira refused the login" in admin.get(PATH).text
