"""Runs Alembic on the connection that `Database` has opened."""

from alembic import context
from sqlmodel import SQLModel

from upcard_server.store.database import has_model

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=SQLModel.metadata,
    version_table="upcard_version",
    include_name=has_model,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
