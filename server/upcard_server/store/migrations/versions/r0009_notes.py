"""Adds the notes that bots write on their moves."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("record", sa.Column("notes0", sa.LargeBinary(), nullable=True))
    op.add_column("record", sa.Column("notes1", sa.LargeBinary(), nullable=True))
