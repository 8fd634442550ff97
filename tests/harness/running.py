"""A site that is being served."""

from dataclasses import dataclass

import requests
from jira import JIRA

from jira_effort_bot.sandbox import config
from jira_effort_bot.sandbox.app import GATEWAY
from jira_effort_bot.sandbox.site import Site
from tests.harness.wire import Wire


@dataclass
class Sandbox:
    site: Site
    url: str
    wire: Wire

    @property
    def gateway_url(self):
        """The other address of a Cloud site, for scoped and bearer tokens."""
        return self.url + GATEWAY

    def env(self, user="bot"):
        """The three JIRA_ variables. Another user gives the bot a new account."""
        return config.variables(self.site, self.url, user)

    def write_config(self, folder, user="bot"):
        config.write_config(folder, self.site, self.url, user)

    def jira(self, user="bot"):
        """A client of the plain `jira` package."""
        account = self.site.users[user]
        basic = {"basic_auth": (account.email, account.token)}
        login = basic if self.site.cloud else {"token_auth": account.token}
        return JIRA(self.url, max_retries=0, timeout=10, **login)

    def call(self, method, path, body=None, *, user="bot", timeout=10, **query):
        """A path with no leading slash is under /rest/api/2. User None sends no login."""
        auth, headers = None, {}
        if user and self.site.cloud:
            auth = (self.site.users[user].email, self.site.users[user].token)
        elif user:
            headers["Authorization"] = f"Bearer {self.site.users[user].token}"
        url = self.url + (path if path.startswith("/") else f"/rest/api/2/{path}")
        with requests.Session() as session:
            session.trust_env = False
            return session.request(
                method, url, query, json=body, auth=auth, headers=headers, timeout=timeout
            )

    def get(self, path, **options):
        """The body of a GET that must succeed."""
        response = self.call("GET", path, **options)
        assert response.status_code == 200, response.text
        return response.json()
