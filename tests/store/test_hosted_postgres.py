"""PostgreSQL as hosts have it set up: each way works, or is refused with its fix."""

from contextlib import contextmanager, suppress
from urllib.parse import quote

import psutil
import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.harness import wait_for
from tests.postgres import execute
from upcard_server.errors import InputError
from upcard_server.store.database import Database
from upcard_server.store.failures import DatabaseUnavailable
from upcard_server.store.leagues import list_leagues
from upcard_server.store.queue import PLAIN, Queue

pytestmark = pytest.mark.slow

LEAGUE = ["league", "greedy", "random", "--game", "66", "--move-time", "30s"]


@contextmanager
def running(upcard, *args):
    process = upcard.start(*args)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def refusal(location, create=False):
    """It must not pass for an outage, which workers would wait out."""
    with pytest.raises(InputError) as error, Database(location, create) as db:
        Queue(db).put(PLAIN, name="Лига")
    assert not isinstance(error.value, DatabaseUnavailable), error.value
    assert "\n" not in str(error.value) and "hush" not in str(error.value)
    return str(error.value)


def test_keywords_several_hosts_and_a_socket_all_name_the_same_database(
    upcard, postgres, postgres_url
):
    name = conninfo_to_dict(postgres_url)["dbname"]
    keywords = f"host={postgres.folder} dbname={name} user=upcard password=hush"
    done = upcard.run(*LEAGUE, "--matches", 2, "--db", keywords)
    assert "hush" not in done.stdout + done.stderr
    assert not list(upcard.folder.iterdir())
    up, down = (quote(str(folder), safe="") for folder in (postgres.folder, upcard.folder))
    for hosts in (up, f"{down},{up}", f"{down}:1,{up}:5432"):
        with Database(f"postgresql://upcard@{hosts}/{name}") as db:
            assert [league.played for league in list_leagues(db)] == [2]


def test_migrations_a_worker_and_a_league_work_behind_pgbouncer(upcard, postgres, postgres_url):
    with postgres.pooled(postgres_url) as pooled:
        url = f"{pooled}&password=hush&sslpassword=hush"
        with running(upcard, "worker", "--db", url, "--jobs", 1) as worker:
            first = worker.stderr.readline()
            with running(upcard, *LEAGUE, "--matches", 40, "--workers", "--db", url) as league:
                arguments = set()

                def ended():
                    with suppress(psutil.Error):
                        for child in psutil.Process(worker.pid).children(recursive=True):
                            arguments.update(child.cmdline())
                    return league.poll() is not None or worker.poll() is not None

                wait_for(ended)
                worker.terminate()
                said = first + worker.stderr.read()
                assert worker.wait() == 0, said
                assert league.wait() == 0, league.stderr.read()
                said += league.stdout.read() + league.stderr.read()
        assert arguments and "hush" not in said + str(arguments)
        assert "Trying again" not in said
        assert "PgBouncer has no such" in refusal(url.replace("/test", "/absent"))
        assert "take it out of --db" in refusal(f"{url}&options=-cwork_mem%3D1MB")
        upcard.run("verify", "--db", url)


def test_clients_that_share_a_pooled_connection_repeat_their_queries(postgres, postgres_url):
    with postgres.pooled(postgres_url) as url, Database(url) as one, Database(url) as other:
        for db in (one, other) * 20:
            assert Queue(db).offers() == []


def test_pgbouncer_in_statement_mode_is_told_apart(postgres, postgres_url):
    with postgres.pooled(postgres_url, "statement") as url:
        assert "pool_mode = transaction" in refusal(url)


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("sslmode=required", "no such sslmode. Choose from: disable"),
        ("target_session_attrs=writable", "Correct that option"),
        ("connect_timeout=soon", "Correct that option"),
        ("channel_binding=require", "Correct that option"),
        ("port=99999", "Correct that option"),
        ("port=1,2", "Correct that option"),
        ("options=-cdefault_transaction_read_only%3Don", "read-only. Give --db the primary"),
    ],
)
def test_a_bad_option_is_named(postgres_url, option, words):
    assert words in refusal(f"{postgres_url}&password=hush&{option}")


@pytest.mark.parametrize("right", ["CREATE", "ALL"])
def test_a_user_without_rights_is_given_the_grant_that_mends_it(postgres_url, right):
    user = f"lacks_{right.lower()}"
    execute(postgres_url, f"CREATE USER {user}; REVOKE {right} ON SCHEMA public FROM PUBLIC")
    url = f"{postgres_url}&user={user}"
    execute(postgres_url, refusal(url).partition("run: ")[2].replace("user_name", user))
    with Database(url) as db:
        assert list_leagues(db) == []


def test_another_programs_table_is_left_alone(postgres_url):
    execute(postgres_url, "CREATE TABLE league (name text)")
    assert "a database of its own" in refusal(postgres_url)


def test_a_latin1_database_is_refused_before_anything_is_made(postgres):
    url = postgres.new_database("ENCODING LATIN1 TEMPLATE template0")
    assert "LATIN1, cannot hold every name and log. Make a database with" in refusal(url)
    assert not execute(url, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'")


def test_a_latin1_database_that_has_tables_can_be_read_but_takes_no_new_league(postgres):
    url = postgres.new_database("ENCODING LATIN1 TEMPLATE template0")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Database, "_require_unicode", lambda *_: None)
        with Database(url):
            pass
    with Database(url) as db:
        assert list_leagues(db) == []
    assert "its encoding, LATIN1" in refusal(url, create=True)
    assert "cannot hold a name or a log. Make a database with" in refusal(url)


def test_a_database_with_no_encoding_holds_any_name(upcard, postgres):
    url = postgres.new_database("ENCODING SQL_ASCII TEMPLATE template0")
    bot = upcard.bot("Лига", setup="print('♠')")
    with running(upcard, "worker", "--db", url, "--jobs", 1):
        upcard.run("league", bot, *LEAGUE[2:], "--matches", 2, "--workers", "--db", url)
    assert "♠" in upcard.run("logs", "Лига", "--db", url).stdout
