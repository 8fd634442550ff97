"""Fixtures for every test. To run one on a single flavour, parametrise `flavor`:

@pytest.mark.parametrize("flavor", ["cloud"])
"""

from contextlib import ExitStack

import pytest

from jira_effort_bot.sandbox.site import Site
from tests.harness.openapi import Checker
from tests.harness.running import Sandbox
from tests.harness.wire import Wire


@pytest.fixture(params=["cloud", "datacenter"])
def flavor(request):
    return request.param


@pytest.fixture
def start_sandbox():
    """`start_sandbox(site, base_path="")` serves any site until the test ends."""
    with ExitStack() as stack:

        def start(site, **options):
            wire = Wire()
            return Sandbox(site, stack.enter_context(wire.serve(site, **options)), wire)

        yield start


@pytest.fixture
def sandbox(flavor, start_sandbox):
    """Project PAY with board 1, and no tickets or sprints. For a history, start `generate(...)`."""
    site = Site(flavor)
    site.add_project("PAY", "Payments")
    site.add_board("PAY", estimation="timeoriginalestimate")
    return start_sandbox(site)


@pytest.fixture(scope="session")
def openapi(shared):
    """`openapi.check(sandbox)` fails if a logged request or response breaks the descriptions."""
    return Checker(shared / "jira" / "openapi")
