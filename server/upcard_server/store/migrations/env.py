"""Runs Alembic on the connection that `Database` has opened."""

from alembic import context
from sqlmodel import SQLModel

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=SQLModel.metadata,
    version_table="upcard_version",
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
