from jira_effort_bot.model.cases import Cases
from jira_effort_bot.settings import Learning

SOURCES = {
    "role_project_roles": {"Testers": "tester"},
    "seniority_groups": {"seniors": "senior", "staff": "other"},
    "user_property": "profile",
}


def profile(bot):
    return Cases(bot.history(), Learning()).finished()[-1].profile


def test_profiles_come_from_groups_roles_a_property_and_people_csv(bot, site, ticket, openapi):
    site.permit("ADMINISTER")
    site.add_group("seniors", ["dev1"])
    site.add_group("staff", ["dev1", "person"])
    site.add_role("PAY", "Testers", ["dev1"])
    site.users["dev1"].properties["profile"] = {"total_experience": "12", "projects": "many"}
    bot.configure(profiles=SOURCES)
    assert bot.run().warnings == []
    openapi.check(bot.sandbox)
    found = profile(bot)
    assert (found.role, found.seniority, found.total_experience) == ("tester", "senior", 12)
    assert found.projects == 1 and 0.4 < found.competence < 0.6 and found.company_experience > 0

    (bot.folder / "people.csv").write_text("person,role,seniority\nDEV1,analyst,\n")
    assert (profile(bot).role, profile(bot).seniority) == ("analyst", "senior")


def test_a_source_that_is_missing_or_forbidden_only_warns(bot, ticket):
    bot.configure(profiles=SOURCES)
    report = bot.run()
    assert report.written == 1 and len(report.warnings) == 4
    assert all("people.csv" in warning and "dev1" not in warning for warning in report.warnings)
