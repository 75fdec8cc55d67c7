import pytest

from tests.harness import Upcard
from tests.release.releases import RELEASES


@pytest.fixture(scope="module", params=RELEASES, ids=lambda release: release.folder.name)
def release(request):
    return request.param


@pytest.fixture
def restored(release, upcard):
    """The release's SQLite file and bots, for a test that changes them."""
    release.restore_sqlite(upcard.folder)
    return upcard


@pytest.fixture(scope="module")
def stored(release, tmp_path_factory):
    """The same, shared by tests that only read."""
    upcard = Upcard(tmp_path_factory.mktemp("stored"))
    release.restore_sqlite(upcard.folder)
    return upcard
