import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("UPLIFT_BRIEF_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set UPLIFT_BRIEF_DATA to a folder that holds the public experiments")
    return Path(folder)
