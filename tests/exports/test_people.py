import pytest

from jira_effort_bot.errors import InputError
from jira_effort_bot.exports.people import read_people
from jira_effort_bot.model.cases import Cases
from jira_effort_bot.settings import Learning
from jira_effort_bot.tickets import Profile

CLEAN = (
    "person,role,seniority,total_experience,company_experience,projects,competence\n"
    "René,Developer,Senior,10.5,0,4,0.8\n"
    "Ann@Example.com,,Junior,,,,\n"
)
EXPECTED = {
    "rené": Profile(
        role="Developer",
        seniority="Senior",
        total_experience=10.5,
        company_experience=0,
        projects=4,
        competence=0.8,
    ),
    "ann@example.com": Profile(seniority="Junior"),
}


@pytest.fixture
def people(tmp_path):
    def people(text, encoding="utf-8"):
        (path := tmp_path / "people.csv").write_bytes(text.encode(encoding))
        return path

    return people


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(",", ";").replace(".5", ",5").replace("0.8", "80 %"),
        CLEAN.replace("person", "Person").replace("total_experience", "Total Experience"),
        CLEAN.replace("competence", "competence,notes").replace("0.8", "0.8,part time"),
        "Our team\n" + CLEAN.replace(",,,,\n", "\n"),
        CLEAN + "RENÉ,Developer,Senior,10.5,0,4,0.8\nnobody\n",
    ],
)
def test_variants(people, text, encoding):
    assert read_people(people(text, encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("person,competence\nsecret,77\n", "line 2, column competence: use a number from 0 to 1"),
        ("person,projects\n\nsecret,secret\n", "line 3, column projects"),
        ("person,role\n,secret\n", "line 2, column person"),
        ("person,role\nsecret,a\nSECRET,b\n", "line 3, column person: line 2"),
        ("person,total_experience\nsecret,7,77\n", "line 2 has more cells"),
        ("person,projects,role\nann,1,\nsecret,7,77,\n", "line 3 has more cells"),
        ("secret,secret\n", "no `person` column"),
        ("person,senority\nsecret,secret\n", "Did you mean `seniority`"),
        ("person,role,Role\n", "`role` twice"),
        ("person,team\nsecret,secret\n", "none of the columns"),
    ],
)
def test_errors_name_the_place_and_no_value(people, text, message):
    path = people(text)
    with pytest.raises(InputError, match=message) as error:
        read_people(path)
    shown = str(error.value).removeprefix(str(path)).lower()
    assert "secret" not in shown and "77" not in shown


def test_profiles_reach_cases_by_name_or_account_id(read, people):
    row = {"Resolved": "2024-02-01", "Time Spent": 3600}
    rows = [row | {"Assignee": "ANN"}, row | {"Assignee": "bob", "Assignee Id": "557058:1f"}]
    export = read(*rows, people=people("person,role\nann,Tester\n557058:1F,Lead\n"))
    cases = Cases(export.history, Learning()).finished()
    assert [case.profile.role for case in cases] == ["Tester", "Lead"]
    assert "Nobody" in read(*rows, people=people("person,role\neve,Tester\n")).warnings[0]
