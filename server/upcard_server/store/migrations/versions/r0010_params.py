"""Adds the values that an entry is started with."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("entry", sa.Column("params", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("entry", sa.Column("base_name", sa.String()))
