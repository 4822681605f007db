import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def resources():
    return ROOT / "resources"


@pytest.fixture(scope="session")
def outside_data():
    """The folder of data that cannot be redistributed; tests that need it skip without it."""
    folder = Path(os.environ.get("GIBBS_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set GIBBS_DATA to the folder of real data")
    return folder.resolve()
