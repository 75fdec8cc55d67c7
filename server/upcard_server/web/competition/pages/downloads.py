"""What an entrant starts from: a bot to change, and Upcard itself."""

from __future__ import annotations

from fastapi import HTTPException
from fastapi.responses import Response

from upcard_server.competition import starter_zips
from upcard_server.competition.wheel import wheel, wheel_name
from upcard_server.web.competition import access
from upcard_server.web.competition.pages.layout import page_router

router = page_router()


@router.get("/starters/{language}.zip")
def _starter(competition: access.TheCompetition, language: str) -> Response:
    accepted = starter_zips.accepted_languages(competition.settings)
    if language not in accepted:
        raise HTTPException(404, f"This server has starters only for: {', '.join(accepted)}.")
    return _download(starter_zips.starter_zip(language), f"{starter_zips.NAME}.zip")


@router.get("/install/{wheel_file}")
def _wheel(wheel_file: str) -> Response:
    if wheel_file != wheel_name():
        raise HTTPException(404, "There is no such file. Copy the line on the competition's page.")
    return _download(wheel(), wheel_file)


def _download(data: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(data, headers=headers, media_type="application/zip")
