"""Keeps a job's progress in its ticket, and drops the jobs that were queued in the old form."""

from alembic import op

revision = "0004"
down_revision = "0003"

# Queued jobs are deleted by the first statement, and running ones by the second. No result goes
# with them: `upcard resume --workers` plays whatever is not stored.
_SCRIPT = """
SELECT procrastinate_cancel_job_v1(job_id, false, true) FROM queue_ticket;
SELECT procrastinate_finish_job_v1(job_id, 'aborted', true) FROM queue_ticket
    WHERE procrastinate_cancel_job_v1(job_id, true, false) IS NOT NULL;
DROP TABLE queue_news, queue_ticket, queue_worker;
CREATE TABLE queue_worker (
    name text PRIMARY KEY,
    slots integer NOT NULL,
    sandbox boolean NOT NULL,
    renewed_at timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE queue_ticket (
    job_id bigint PRIMARY KEY,
    renewed_at timestamptz NOT NULL DEFAULT now(),
    tried text[] NOT NULL DEFAULT '{}',
    stored integer[] NOT NULL DEFAULT '{}',
    outcome json
);
"""


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(_SCRIPT)
