from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlmodel import SQLModel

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
