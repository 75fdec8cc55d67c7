import shutil

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from procrastinate.schema import SchemaManager
from sqlmodel import SQLModel

from tests.postgres import execute
from upcard_server.errors import InputError
from upcard_server.store import models
from upcard_server.store.database import MIGRATIONS, REVISION, Database, has_model


def test_the_named_revision_is_the_newest():
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == REVISION


def test_the_migrations_make_the_tables_of_the_models(location):
    assert models.Match.metadata is SQLModel.metadata
    with Database(location, create=True) as db, db.reading() as session:
        options = {"version_table": "upcard_version", "include_name": has_model}
        context = MigrationContext.configure(session.connection(), opts=options)
        assert compare_metadata(context, SQLModel.metadata) == []


def migrate(url, revision):
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, revision)
    engine.dispose()


def procrastinates_part(schema):
    """Its statements, each as a set of lines: a migration puts a new column last."""
    statements = schema.split("\n--\n-- Name: ")
    return [
        sorted(line.rstrip(",") for line in statement.splitlines())
        for statement in statements[1:-1]
        if "procrastinate_" in statement
    ]


@pytest.mark.slow
def test_the_migrations_make_the_schema_that_the_installed_procrastinate_expects(postgres):
    ours, theirs = postgres.new_database(), postgres.new_database()
    migrate(ours, "head")
    # So that the dump's last statement is not one of Procrastinate's.
    last = "CREATE TABLE z (a int PRIMARY KEY REFERENCES z)"
    execute(ours, last)
    execute(theirs, SchemaManager.get_schema() + last)
    expected = procrastinates_part(postgres.schema(theirs))
    assert len(expected) > 40
    assert procrastinates_part(postgres.schema(ours)) == expected


@pytest.fixture
def procrastinates_files(tmp_path, monkeypatch):
    folder = shutil.copytree(SchemaManager.get_migrations_path(), tmp_path / "migrations")
    monkeypatch.setattr(SchemaManager, "get_migrations_path", lambda: str(folder))
    return folder


@pytest.mark.slow
def test_a_newer_procrastinates_migrations_are_not_applied(postgres_url, procrastinates_files):
    (procrastinates_files / "03.05.00_01_pre_new.sql").write_text("CREATE TABLE newer ()")
    with Database(postgres_url):
        assert execute(postgres_url, "SELECT to_regclass('newer')") == [(None,)]


@pytest.mark.slow
def test_a_first_migration_that_broke_off_can_be_run_again(postgres_url, procrastinates_files):
    broken = procrastinates_files / "03.00.00_99_broken.sql"
    broken.write_text("SELECT 1 / 0")
    with pytest.raises(InputError, match="division by zero"):
        Database(postgres_url)
    broken.unlink()
    with Database(postgres_url):
        assert execute(postgres_url, "TABLE upcard_version") == [(REVISION,)]


@pytest.mark.slow
def test_jobs_in_the_old_form_are_dropped_whether_queued_running_or_finished(postgres_url):
    migrate(postgres_url, "0002")
    execute(
        postgres_url,
        """INSERT INTO procrastinate_jobs (queue_name, task_name, status)
            VALUES ('plain', 'sitting', 'todo'), ('plain', 'sitting', 'doing');
        INSERT INTO queue_ticket (id, job_id) VALUES ('a', 1), ('b', 2), ('finished', 3)""",
    )
    with Database(postgres_url):
        assert execute(postgres_url, "TABLE procrastinate_jobs") == []
        assert execute(postgres_url, "TABLE queue_ticket") == []
