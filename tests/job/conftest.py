import pytest

from tests.harness.bot import Bot, play_sprint


@pytest.fixture
def site(sandbox):
    """Three closed sprints."""
    for seed in range(3):
        play_sprint(sandbox.site, seed=seed)
    return sandbox.site


@pytest.fixture
def bot(sandbox, site, tmp_path):
    return Bot(sandbox, tmp_path)


@pytest.fixture
def sprint(site):
    """The next one."""
    return site.add_sprint()


@pytest.fixture
def plan(site, sprint):
    def create(summary="Retry failed card refunds", **values):
        return site.create(summary, **{"estimate": 4, "sprint": sprint, **values})

    return create


@pytest.fixture
def ticket(plan):
    return plan()
