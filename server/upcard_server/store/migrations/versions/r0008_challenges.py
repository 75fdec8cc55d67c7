"""Adds challenges."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "challenge",
        sa.Column("league_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("challenger_id", sa.Integer(), nullable=False),
        sa.Column("opponent_id", sa.Integer(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("league_id", name="pk_challenge"),
        sa.ForeignKeyConstraint(["league_id"], ["league.id"], name="fk_challenge_league_id"),
        sa.ForeignKeyConstraint(
            ["challenger_id"], ["entrant.id"], name="fk_challenge_challenger_id"
        ),
        sa.ForeignKeyConstraint(["opponent_id"], ["entrant.id"], name="fk_challenge_opponent_id"),
    )
    op.create_index("ix_challenge_status", "challenge", ["status"])
