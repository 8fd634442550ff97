import os

import pytest

from jira_effort_bot.credentials import Credentials, base_url, load_credentials
from jira_effort_bot.errors import InputError

CLOUD = "https://example.atlassian.net"
CLEAN = f"JIRA_URL={CLOUD}\nJIRA_EMAIL=bot@example.com\nJIRA_API_TOKEN=s3cret$X#y=1\n"
EXPECTED = Credentials(CLOUD, "bot@example.com", "s3cret$X#y=1")


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.upper().startswith("JIRA_")]:
        monkeypatch.delenv(name)

    def load(text, encoding="utf-8"):
        (tmp_path / ".env").write_bytes(text.encode(encoding))
        return load_credentials()

    return load


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("JIRA_URL", "jira_url").replace("JIRA_EMAIL=", "Jira_Email = "),
        CLEAN.replace("JIRA_", "export JIRA_"),
        CLEAN.replace("=s3", '="s3').replace("=1", '=1"  # the token'),
        "# Set JIRA_URL below\nanother program's line\nNOTE=see JIRA_URL\n" + CLEAN,
    ],
)
def test_variants(load, text):
    assert load(text) == EXPECTED


def test_the_environment_wins(load, monkeypatch):
    monkeypatch.setenv("JIRA_API_TOKEN", '"other"')
    monkeypatch.setenv("JIRA_URL", "")
    assert load(CLEAN) == Credentials(CLOUD, "bot@example.com", "other")


def test_a_folder_called_env_is_passed_over(load, tmp_path, monkeypatch):
    (tmp_path / ".env").mkdir()
    monkeypatch.setenv("JIRA_URL", "jira.example.com")
    monkeypatch.setenv("JIRA_API_TOKEN", "s3cret")
    assert load_credentials() == Credentials("https://jira.example.com", "", "s3cret")
    assert "s3cret" not in repr(load_credentials())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Set JIRA_URL and JIRA_API_TOKEN"),
        (CLEAN.replace("JIRA_EMAIL", "JIRA_USER"), "Set JIRA_EMAIL"),
        (CLEAN.replace("JIRA_EMAIL=", "\nJIRA_EMAIL: "), "line 3: write it as JIRA_EMAIL=value"),
        (CLEAN.replace("JIRA_API", "set JIRA_API"), "line 3: write it as JIRA_API_TOKEN="),
        (CLEAN.replace("=s3", '="s3'), "line 3.*quotes in pairs"),
        (CLEAN.replace("=s3", "=Bearer s3"), "JIRA_API_TOKEN holds a space"),
        (CLEAN.replace("=s3", "=“s3"), "JIRA_API_TOKEN holds"),
        (CLEAN.replace("//", "//bot:s3cret@"), "holds a login"),
    ],
)
def test_errors_name_the_cause_and_no_secret(load, text, message):
    with pytest.raises(InputError, match=message) as error:
        load(text)
    assert "s3cret" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_powershell_encodings(load, encoding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        load(CLEAN, encoding)


CLOUD_PAGES = ["/jira/software/c/projects/PAY/boards/1?x=1", "/jira/your-work", "/browse/PAY-1"]
DATA_CENTER_PAGES = [
    "/secure/RapidBoard.jspa?rapidView=1",
    "/browse/PAY-1",
    "/projects/PAY/issues/PAY-1",
    "/issues/?jql=order+by+key",
    "/servicedesk/customer/portal/1",
    "/login.jsp",
    "/rest/api/2/",
]


@pytest.mark.parametrize(
    ("base", "pages"),
    [
        (CLOUD, [*CLOUD_PAGES, "/jira", "/wiki/home"]),
        ("https://jira.example.com", CLOUD_PAGES + DATA_CENTER_PAGES),
        ("http://example.com:8080/jira", [*DATA_CENTER_PAGES, "/projects"]),
        ("https://example.com/issues", DATA_CENTER_PAGES),
        ("https://example.com/tools/Jira", DATA_CENTER_PAGES),
        ("https://api.atlassian.com/ex/jira/11223344-a1b2", ["/rest/api/3/myself"]),
    ],
)
def test_any_page_gives_the_base_address(base, pages):
    pages = ["", "/", "/#top", *pages]
    assert [base_url(base + page) for page in pages] == [base] * len(pages)


@pytest.mark.parametrize("pasted", ["Example.Atlassian.net", "HTTP://example.atlassian.net/"])
def test_cloud_is_always_https(pasted):
    assert base_url(pasted) == CLOUD


@pytest.mark.parametrize(
    "pasted",
    [
        "ftp://example.com",
        "https://",
        "https:/example.com",
        "https://https://example.com",
        "https://example.com:port",
        "“example.com”",
        "our jira",
        "https://api.atlassian.com",
        "https://home.atlassian.com/o/1",
    ],
)
def test_not_a_site(pasted):
    with pytest.raises(InputError, match="JIRA_URL"):
        base_url(pasted)
