"""The queue of jobs for other machines, on PostgreSQL only."""

from pathlib import Path

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_PROCRASTINATE = "03.04.00"
"""The last of Procrastinate's migrations to apply. Any after it belong in a new one of ours."""
_NEW_STATUSES = "02.06.00"
"""This one adds values to an enum, which cannot be used until they are committed."""

_TABLES = """
CREATE TABLE queue_worker (
    id bigint PRIMARY KEY REFERENCES procrastinate_workers ON DELETE CASCADE,
    slots integer NOT NULL,
    sandbox boolean NOT NULL
);
CREATE TABLE queue_ticket (
    id text PRIMARY KEY,
    job_id bigint,
    renewed_at timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE queue_news (
    id bigserial PRIMARY KEY,
    ticket text NOT NULL REFERENCES queue_ticket ON DELETE CASCADE,
    items json NOT NULL
);
CREATE INDEX ix_queue_news_ticket ON queue_news (ticket);
"""


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name != "postgresql":
        return
    with connection.engine.begin() as apart:
        # An earlier try may have got this far.
        if not apart.scalar(sa.text("SELECT to_regtype('procrastinate_job_status')")):
            _run(apart, _scripts(after="", up_to=_NEW_STATUSES))
    _run(connection, [*_scripts(after=_NEW_STATUSES, up_to=_PROCRASTINATE), _TABLES])


def _scripts(after: str, up_to: str) -> list[str]:
    # Alembic loads this file for SQLite too.
    from procrastinate.schema import SchemaManager

    paths = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    return [path.read_text("utf-8") for path in paths if after < path.name.split("_")[0] <= up_to]


def _run(connection: sa.Connection, scripts: list[str]) -> None:
    for script in scripts:
        connection.exec_driver_sql(script, execution_options={"no_parameters": True})
