import pytest

from tests.referee.rig import Rig
from upcard_server.workers.local_pool import LocalPool


@pytest.fixture(scope="module")
def _pool():
    with LocalPool(1) as pool:
        yield pool


@pytest.fixture
def rig(_pool, tmp_path):
    yield Rig(_pool, tmp_path)
    # A test that failed in mid-sitting must not leave its job to the next.
    list(_pool.stop() if _pool.busy else ())
