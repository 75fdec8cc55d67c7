"""The host's pages: how everybody is doing, announcements, and what to do about one entrant."""

from __future__ import annotations

from collections import Counter
from typing import Annotated, Literal

from fastapi import Query
from fastapi.responses import RedirectResponse, Response

from upcard_server.competition import announcements, entrants, overview, progress
from upcard_server.competition.leaderboard import leaderboard
from upcard_server.competition.names import MAX_NAME
from upcard_server.competition.refusal import Refused
from upcard_server.competition.results import HostResult, host_results
from upcard_server.competition.state import CompetitionState
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant
from upcard_server.web.competition import answers
from upcard_server.web.competition.access import HOST_ONLY, Page, Readable, TheCompetition
from upcard_server.web.competition.pages.layout import HOME, Render, page_router
from upcard_server.web.context import Db
from upcard_server.web.forms import Typed, answering
from upcard_server.web.paging import TABLE_ROWS, Paging
from upcard_server.web.render import SentForm

router = page_router()
router.dependencies += HOST_ONLY


@router.get("/host")
def _host(
    db: Db,
    html: Render,
    competition: TheCompetition,
    show: Literal[progress.Condition, ""] = "",
    search: Annotated[str, Query(max_length=300)] = "",
    done: str = "",
    page: Page = 1,
) -> str:
    board = leaderboard(db, competition)
    everyone = progress.of_everyone(db, board)
    people = [each for each in everyone if not each.entrant.house]
    listed = [each for each in people if show in ("", each.condition)]
    listed = [each for each in listed if each.matches(search)] if search else listed
    return html(
        "competition/host.html",
        board=board,
        totals=Counter(each.condition for each in people),
        listed=listed,
        paging=Paging.of(len(listed), page),
        house=[] if show or search else [each for each in everyone if each.entrant.house],
        show=show,
        search=search,
        done=done,
    )


@router.get("/host/results.csv")
def _host_results(db: Db) -> Response:
    return answers.results_csv(host_results(db), HostResult)


@router.get("/host/announcements")
def _announcements(html: Render) -> str:
    return _announcements_page(html)


@router.post("/host/announcements")
def _announce(db: Db, html: Render, text: Typed = "") -> Response:
    with answering("announce", lambda form: _announcements_page(html, form), text=text):
        announcements.post(db, text)
    return RedirectResponse(f"{HOME}/host/announcements", 303)


@router.post("/host/announcements/{number}/withdraw")
def _withdraw(db: Db, number: int) -> Response:
    announcements.withdraw(db, number)
    return RedirectResponse(f"{HOME}/host/announcements", 303)


@router.get("/host/entrants/{entrant}")
def _manage(
    db: Db, html: Render, competition: TheCompetition, owner: Readable, done: str = ""
) -> str:
    return _about(db, html, competition, owner, "manage", done=done)


@router.post("/host/entrants/{entrant}/name")
def _rename(
    db: Db, html: Render, competition: TheCompetition, owner: Readable, name: Typed = ""
) -> Response:
    def page(form: SentForm) -> str:
        return _about(db, html, competition, owner, "manage", form=form, done="")

    with answering("rename", page, "name", name=name):
        entrants.rename(db, owner.id, name)
    return RedirectResponse(f"{HOME}/host/entrants/{owner.id}?done=renamed", 303)


@router.get("/host/entrants/{entrant}/removal")
def _confirm_removal(db: Db, html: Render, competition: TheCompetition, owner: Readable) -> str:
    return _about(db, html, competition, owner, "remove")


# Not `Readable`, since a double click's second request finds them gone.
@router.post("/host/entrants/{entrant}/removal")
def _remove(db: Db, entrant: int, confirmed: Typed = "") -> Response:
    if not confirmed:
        raise Refused("invalid", "a removal must be confirmed. Open its page again.")
    entrants.remove(db, entrant)
    return RedirectResponse(f"{HOME}/host?done=removed", 303)


@router.get("/host/entrants/{entrant}/disqualification")
def _confirm_disqualification(
    db: Db, html: Render, competition: TheCompetition, owner: Readable
) -> str:
    return _about(db, html, competition, owner, "disqualify")


@router.post("/entrants/{entrant}/disqualify")
def _disqualify(db: Db, owner: Readable) -> Response:
    entrants.set_disqualified(db, owner.id, True)
    return _back_to(db, owner)


@router.post("/entrants/{entrant}/reinstate")
def _reinstate(db: Db, owner: Readable) -> Response:
    entrants.set_disqualified(db, owner.id, False)
    return _back_to(db, owner)


def _back_to(db: Database, owner: Entrant) -> Response:
    """Their row of the list, unless that may be on any of its pages."""
    listed = overview.counts(db)[0] <= TABLE_ROWS
    place = f"host#entrant-{owner.id}" if listed else f"host/entrants/{owner.id}"
    return RedirectResponse(f"{HOME}/{place}", 303)


def _announcements_page(html: Render, form: SentForm | None = None) -> str:
    limits = announcements.MAX_CHARACTERS, announcements.MAX_LINES, announcements.MAX_SHOWN
    return html("competition/host/announce.html", form=form, limits=limits)


def _about(
    db: Database,
    html: Render,
    competition: CompetitionState,
    owner: Entrant,
    page: str,
    **more: object,
) -> str:
    board = leaderboard(db, competition)
    who = progress.of_entrant(db, board, owner)
    template = f"competition/host/{page}.html"
    return html(template, entrant=owner, who=who, board=board, max_name=MAX_NAME, **more)
