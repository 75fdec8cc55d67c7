import subprocess
import sys

import pytest

from tests.postgres import execute
from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.leagues import list_leagues

pytestmark = pytest.mark.slow

END_OTHERS = """SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()"""


def test_an_outage_is_told_from_other_errors_and_shows_no_password(postgres, tmp_path):
    with pytest.raises(DatabaseUnavailable) as outage:
        Database(f"postgresql://ada:hush@/upcard?host={tmp_path}&password=hush")
    assert "hush" not in str(outage.value)
    with pytest.raises(InputError, match="createdb") as other:
        Database(postgres.url("absent"))
    assert not isinstance(other.value, DatabaseUnavailable)


def test_a_lost_connection_fails_only_the_transaction_that_was_open(postgres_url):
    with Database(postgres_url) as db:
        with pytest.raises(DatabaseUnavailable), db.writing() as session:
            session.connection().exec_driver_sql("SELECT 1")
            assert execute(postgres_url, END_OTHERS)
        assert list_leagues(db) == []
        assert execute(postgres_url, END_OTHERS)
        assert list_leagues(db) == []


def test_two_processes_can_make_the_tables_at_once(postgres_url):
    code = f"from upcard_server.store.database import Database; Database({postgres_url!r})"
    processes = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
