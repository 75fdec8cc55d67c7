"""Adds a stage's salt, a league's abandonment and a replaced version's last ratings."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("stage", sa.Column("salt", sa.String(), nullable=False, server_default=""))
    op.add_column(
        "league", sa.Column("abandoned", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("entry", sa.Column("last_ratings", sa.JSON()))
