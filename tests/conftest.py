from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.harness.fixtures"]


@pytest.fixture(scope="session")
def shared():
    """The folder of public data, recorded responses and API descriptions."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the public data and recorded responses are not in ../shared")
    return folder
