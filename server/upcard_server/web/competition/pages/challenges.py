"""Asking for a challenge, and watching it."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import HTTPException, Path
from fastapi.responses import RedirectResponse, Response

from upcard_server.competition import challenge_scores, challenges
from upcard_server.competition.challenge_sittings import LONGEST_SITTING_SECONDS
from upcard_server.competition.state import CompetitionState
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant
from upcard_server.web.competition.access import Myself, Page, TheCaller, TheCompetition
from upcard_server.web.competition.pages.layout import HOME, Render, page_router
from upcard_server.web.context import Db
from upcard_server.web.forms import Typed, answering
from upcard_server.web.paging import MOST_CHOICES

router = page_router()
_Id = Annotated[int, Path(ge=1, lt=2**31)]


@router.get("/challenges")
def _list(
    db: Db,
    html: Render,
    competition: TheCompetition,
    caller: TheCaller,
    page: Page = 1,
    opponent: str = "",
) -> str:
    return _list_page(db, html, competition, caller.entrant, page, opponent)


def _list_page(
    db: Database,
    html: Callable[..., str],
    competition: CompetitionState,
    me: Entrant | None,
    page: int = 1,
    opponent: str = "",
) -> str:
    return html(
        "competition/challenges.html",
        me=me,
        offer=challenges.offer(db, competition, me.id) if me else None,
        chosen=opponent,
        most_choices=MOST_CHOICES,
        rows=challenge_scores.newest(db, me.id if me else None, page),
        page=page,
        size=challenge_scores.PAGE_SIZE,
        matches=challenges.MATCHES,
    )


@router.post("/challenges")
def _ask(
    db: Db,
    html: Render,
    competition: TheCompetition,
    me: Myself,
    opponent: Typed = "",
    game: Typed = "",
) -> Response:
    with answering(
        "challenge",
        lambda form: _list_page(db, partial(html, form=form), competition, me),
        opponent=opponent,
        game=game,
    ):
        opponent_id = int(opponent) if re.fullmatch(r"[0-9]{1,9}", opponent) else 0
        challenge = challenges.ask(db, me.id, opponent_id, game)
    return RedirectResponse(f"{HOME}/challenges/{challenge}", 303)


@router.get("/challenges/{challenge}")
def _challenge(db: Db, html: Render, challenge: _Id) -> str:
    card = challenge_scores.find(db, challenge)
    if card is None:
        raise HTTPException(404, "There is no such challenge.")
    return html(
        "competition/challenge.html",
        card=card,
        matches=challenges.MATCHES,
        minutes=LONGEST_SITTING_SECONDS // 60,
    )


@router.post("/challenges/{challenge}/withdraw")
def _withdraw(db: Db, me: Myself, challenge: _Id) -> Response:
    challenges.withdraw(db, challenge, me.id)
    return RedirectResponse(f"{HOME}/challenges/{challenge}", 303)
