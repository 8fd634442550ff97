"""The script to beat: plain `jira` and scikit-learn, with everything refetched and refitted."""

import os
from collections.abc import Iterator
from typing import Any

from jira import JIRA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsRegressor

SYSTEM_FIELDS = (
    "summary description project issuetype parent status resolution priority components labels "
    "created updated resolutiondate security timeoriginalestimate timespent aggregatetimespent "
    "assignee reporter"
)
CUSTOM_FIELDS = ("Sprint", "Story Points", "Area", "Activity", "Suggested effort")


def all_issues(jira: JIRA, fields: list[str]) -> Iterator[Any]:
    query: dict[str, Any] = {"fields": fields, "expand": "changelog", "maxResults": 100}
    jql, start, token = "project = PAY ORDER BY id", 0, None
    while True:
        if jira.deploymentType == "Cloud":
            page = jira.enhanced_search_issues(jql, nextPageToken=token, **query)
            more = token = page.nextPageToken
        else:
            page = jira.search_issues(jql, startAt=start, **query)
            start += len(page)
            more = start < page.total
        yield from page
        if not more:
            return


def main() -> None:
    email, token = os.environ["JIRA_EMAIL"], os.environ["JIRA_API_TOKEN"]
    login: dict[str, Any] = {"basic_auth": (email, token)} if email else {"token_auth": token}
    jira = JIRA(os.environ["JIRA_URL"], **login)
    ids = {field["name"]: field["id"] for field in jira.fields()}
    output = ids["Suggested effort"]
    texts, hours, planned = [], [], []
    for issue in all_issues(jira, SYSTEM_FIELDS.split() + [ids[name] for name in CUSTOM_FIELDS]):
        fields = issue.fields
        text = f"{fields.issuetype.name} {fields.summary} {fields.description or ''}"
        if fields.status.statusCategory.key == "done":
            if fields.timespent:
                texts.append(text)
                hours.append(fields.timespent / 3600)
        elif issue.get_field(ids["Sprint"]) and issue.get_field(output) is None:
            planned.append((issue, text))
    words = TfidfVectorizer()
    model = KNeighborsRegressor(5).fit(words.fit_transform(texts), hours)
    values = model.predict(words.transform([text for _, text in planned])) if planned else []
    for (issue, _), value in zip(planned, values, strict=True):
        issue.update(fields={output: round(float(value), 2)})
        jira.add_comment(issue, f"Suggested effort: {value:.1f}h")
    print(len(planned))


if __name__ == "__main__":
    main()
