"""The queue of jobs for other machines, on PostgreSQL only."""

from alembic import op

revision = "0002"
down_revision = "0001"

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
    if connection.dialect.name == "postgresql":
        from procrastinate.schema import SchemaManager

        for script in (SchemaManager.get_schema(), _TABLES):
            connection.exec_driver_sql(script, execution_options={"no_parameters": True})
