import gc
import os

import pytest

from tests.harness import Upcard
from tests.postgres import location, postgres, postgres_url  # noqa: F401

# As in the command. Once a test has used gRPC, its handling of forks aborts about one in 150 of the
# processes that are started as another user, such as PostgreSQL. It reads this as it loads.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"

LONGEST = [
    *("test_starters", "web", "test_kills", "test_interruptions"),
    *("test_installs", "test_trained_bots", "test_whole_competition", "test_stored_competition"),
    *("test_queue", "test_guide", "test_training_guide", "test_new_game_guide"),
    # Wine crawls beside the starters' compilers, which have finished by now.
    *("test_promises", "test_faces", "test_same"),
]
"""These groups start first, in this order, so that a run does not end with one of them alone."""


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """No test touches the user's database or cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("UPCARD_")]:
            patch.delenv(name)
        patch.setenv("UPCARD_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def upcard(tmp_path):
    return Upcard(tmp_path)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What collection imports lives to the end, so the garbage collector need never search it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "windows" in item.fixturenames:
            item.add_marker(pytest.mark.wine)
        if item.get_closest_marker("wine") or {"browser", "postgres"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(_group(item)))
    places = {group: place for place, group in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(_group(item), len(places)))


def _group(item):
    """A file's tests stay in one process, so that the league that they share is played once."""
    return "web" if item.path.parent.name == "web" else item.path.stem
