"""Describes the competition, its entrants and their submissions."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from fastapi.responses import Response

from upcard_server.competition import intake, overview, submissions
from upcard_server.competition.refusal import Refused
from upcard_server.competition.results import Result
from upcard_server.competition.state import CompetitionState
from upcard_server.results.formats import to_csv
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant, Submission
from upcard_server.web.competition import schemas


def terms(competition: CompetitionState, practice_port: int | None) -> schemas.Competition:
    """What anybody may know."""
    return schemas.Competition(
        **vars(competition.settings),
        phase=competition.phase,
        can_join=competition.can_join,
        ladder=f"L{competition.ladder_id}",
        final=f"L{competition.final_id}" if competition.final_id else None,
        practice_port=practice_port,
    )


def submission(row: Submission) -> schemas.Submission:
    """One upload, and how its check went."""
    return schemas.Submission(**row.model_dump(), submitted=row.submitted_at, sha256=row.bundle)


def rated_submissions(
    db: Database, entrant_id: int, rows: Sequence[Submission]
) -> list[schemas.RatedSubmission]:
    """The same for these uploads of one entrant, each with its hash and last ratings."""
    last = overview.last_ratings(db, entrant_id)
    hashes = {number: entry.version for number, entry in overview.own_entries(db, entrant_id)}
    return [
        schemas.RatedSubmission(
            **vars(submission(row)), last_ratings=last[row.id], version=hashes.get(row.number)
        )
        for row in rows
    ]


def code(db: Database, row: Submission) -> Response:
    """The upload as a download. It may be anything, so a browser must not show it."""
    name = f"entrant-{row.entrant_id}-version-{row.number}.zip"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(submissions.archive(db, row), headers=headers, media_type="application/zip")


def results_csv(rows: Sequence[Result], model: type[Result]) -> Response:
    """The results as a download."""
    return csv_file("results.csv", rows, model.model_fields)


def csv_file(
    name: str, rows: Sequence[Result | Mapping[str, object]], columns: Collection[str]
) -> Response:
    """A download, with the BOM that makes a spreadsheet read names as UTF-8."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    data = to_csv(rows, columns).encode("utf-8-sig")
    return Response(data, headers=headers, media_type="text/csv")


def entrant(db: Database, row: Entrant) -> schemas.EntrantDetail:
    """One entrant in full."""
    theirs, refusal = submissions.of_entrant(db, row.id), None
    try:
        intake.may_submit(db, row.id)
    except Refused as error:
        refusal = str(error)
    return schemas.EntrantDetail(
        **vars(overview.entrant_row(row, theirs)),
        submissions=rated_submissions(db, row.id, theirs),
        refusal=refusal,
    )
