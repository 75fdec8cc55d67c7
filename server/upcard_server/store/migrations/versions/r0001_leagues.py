"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "bundle",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_bundle")),
    )
    op.create_table(
        "entrant",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("email", sa.String(), nullable=False),
        sa.Column("token_hash", sa.String(), nullable=True),
        sa.Column("house", sa.Boolean(), nullable=False),
        sa.Column("disqualified", sa.Boolean(), nullable=False),
        sa.Column("joined_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_entrant")),
        sa.UniqueConstraint("key", name=op.f("uq_entrant_key")),
        sa.UniqueConstraint("token_hash", name=op.f("uq_entrant_token_hash")),
    )
    op.create_table(
        "league",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("games", sa.JSON(), nullable=False),
        sa.Column("move_time_ms", sa.Integer(), nullable=False),
        sa.Column("reserve_ms", sa.Integer(), nullable=False),
        sa.Column("secret", sa.LargeBinary(), nullable=False),
        sa.Column("secret_hash", sa.String(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_league")),
    )
    op.create_table(
        "competition",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("host_token_hash", sa.String(), nullable=False),
        sa.Column("join_code_hash", sa.String(), nullable=True),
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("final_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["final_id"], ["league.id"], name=op.f("fk_competition_final_id")),
        sa.ForeignKeyConstraint(
            ["ladder_id"], ["league.id"], name=op.f("fk_competition_ladder_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_competition")),
    )
    op.create_table(
        "entry",
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("games", sa.JSON(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("excluded", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["league_id"], ["league.id"], name=op.f("fk_entry_league_id")),
        sa.PrimaryKeyConstraint("league_id", "position", name=op.f("pk_entry")),
        sa.UniqueConstraint("league_id", "name", "version", name=op.f("uq_entry_league_id")),
    )
    op.create_table(
        "log",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("game", sa.String(), nullable=False),
        sa.Column("bot", sa.Integer(), nullable=False),
        sa.Column("opponent", sa.Integer(), nullable=False),
        sa.Column("seat", sa.Integer(), nullable=False),
        sa.Column("first_number", sa.BigInteger(), nullable=False),
        sa.Column("last_number", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["league_id"], ["league.id"], name=op.f("fk_log_league_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_log")),
    )
    op.create_index(op.f("ix_log_league_id"), "log", ["league_id"], unique=False)
    op.create_table(
        "match",
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("game", sa.String(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("bot0", sa.Integer(), nullable=False),
        sa.Column("bot1", sa.Integer(), nullable=False),
        sa.Column("winner", sa.Integer(), nullable=True),
        sa.Column("score0", sa.Integer(), nullable=False),
        sa.Column("score1", sa.Integer(), nullable=False),
        sa.Column("moves0", sa.Integer(), nullable=False),
        sa.Column("moves1", sa.Integer(), nullable=False),
        sa.Column("seconds0", sa.Float(), nullable=False),
        sa.Column("seconds1", sa.Float(), nullable=False),
        sa.Column("slowest0", sa.Float(), nullable=False),
        sa.Column("slowest1", sa.Float(), nullable=False),
        sa.Column("forfeit_seat", sa.Integer(), nullable=True),
        sa.Column("forfeit_reason", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["league_id"], ["league.id"], name=op.f("fk_match_league_id")),
        sa.PrimaryKeyConstraint("league_id", "number", name=op.f("pk_match")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_match_forfeit",
        "match",
        ["league_id", "forfeit_reason", "game", "bot0", "bot1", "forfeit_seat"],
        sqlite_where=sa.text("forfeit_reason IS NOT NULL"),
        postgresql_where=sa.text("forfeit_reason IS NOT NULL"),
    )
    op.create_table(
        "rating",
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("game", sa.String(), nullable=False),
        sa.Column("bot", sa.Integer(), nullable=False),
        sa.Column("as_of", sa.BigInteger(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("elo", sa.Float(), nullable=False),
        sa.Column("low", sa.Float(), nullable=False),
        sa.Column("high", sa.Float(), nullable=False),
        sa.Column("provisional", sa.Boolean(), nullable=False),
        sa.Column("group", sa.Integer(), nullable=False),
        sa.Column("above_next", sa.Float(), nullable=True),
        sa.Column("forfeits", sa.Integer(), nullable=False),
        sa.Column("against", sa.JSON(), nullable=False),
        sa.Column("history", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["league_id"], ["league.id"], name=op.f("fk_rating_league_id")),
        sa.PrimaryKeyConstraint("league_id", "game", "bot", name=op.f("pk_rating")),
    )
    op.create_table(
        "record",
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("deals", sa.LargeBinary(), nullable=False),
        sa.Column("forfeit_detail", sa.String(), nullable=True),
        sa.Column("forfeit_turn", sa.LargeBinary(), nullable=True),
        sa.Column("forfeit_log", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["league_id"], ["league.id"], name=op.f("fk_record_league_id")),
        sa.PrimaryKeyConstraint("league_id", "number", name=op.f("pk_record")),
    )
    op.create_table(
        "stage",
        sa.Column("league_id", sa.Integer(), nullable=False),
        sa.Column("first_number", sa.BigInteger(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("first_round", sa.Integer(), nullable=False),
        sa.Column("rounds", sa.Integer(), nullable=False),
        sa.Column("bots", sa.JSON(), nullable=False),
        sa.Column("focus", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["league_id"], ["league.id"], name=op.f("fk_stage_league_id")),
        sa.PrimaryKeyConstraint("league_id", "first_number", name=op.f("pk_stage")),
    )
    op.create_table(
        "submission",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("entrant_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("bundle", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("problem", sa.String(), nullable=True),
        sa.Column("steps", sa.JSON(), nullable=False),
        sa.Column("submitted_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["bundle"], ["bundle.digest"], name=op.f("fk_submission_bundle")),
        sa.ForeignKeyConstraint(
            ["entrant_id"], ["entrant.id"], name=op.f("fk_submission_entrant_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_submission")),
        sa.UniqueConstraint("entrant_id", "number", name=op.f("uq_submission_entrant_id")),
    )
    op.create_index(op.f("ix_submission_status"), "submission", ["status"], unique=False)
