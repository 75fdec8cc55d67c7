"""Adds the opponents of a process that has played in several sittings."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("log", sa.Column("opponents", sa.JSON(), nullable=False, server_default="[]"))
