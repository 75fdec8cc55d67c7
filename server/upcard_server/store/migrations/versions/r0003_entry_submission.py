"""Links each entry of a competition to its submission."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

# A ladder's entry was named "NAME #NUMBER". A finalist was named NAME, and was the latest
# submission to have passed; its source named that zip.
_LINK = """
UPDATE entry SET submission_id = (
    SELECT max(submission.id) FROM submission JOIN entrant ON entrant.id = submission.entrant_id
    WHERE entry.source = 'bundle ' || submission.bundle AND submission.status = 'passed'
    AND entry.name IN (entrant.name, entrant.name || ' #' || submission.number)
)
WHERE league_id IN (SELECT ladder_id FROM competition UNION SELECT final_id FROM competition)
"""


def upgrade() -> None:
    with op.batch_alter_table("entry") as entry:
        entry.add_column(sa.Column("submission_id", sa.Integer()))
        entry.create_foreign_key("fk_entry_submission_id", "submission", ["submission_id"], ["id"])
    op.execute(_LINK)
