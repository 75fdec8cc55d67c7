"""The host's pages that give out tokens: for a roster's newcomers, or anew for one entrant."""

from __future__ import annotations

from typing import Annotated

from fastapi import Depends
from fastapi.responses import Response

from upcard_server.competition import entrants
from upcard_server.competition.recognition import Recognition
from upcard_server.competition.roster import Roster
from upcard_server.competition.roster_remarks import Remark, remarks
from upcard_server.competition.tokens import TokenBatch, new_nonce, token_mark
from upcard_server.store.models import Entrant
from upcard_server.web.competition import answers, cookies
from upcard_server.web.competition.access import HOST_ONLY, Readable
from upcard_server.web.competition.pages.layout import Render, page_router
from upcard_server.web.competition.roster_form import (
    ENCODINGS,
    RosterForm,
    SentRoster,
    for_the_form,
)
from upcard_server.web.context import Db
from upcard_server.web.forms import Typed, answering
from upcard_server.web.render import SentForm

router = page_router()
router.dependencies += HOST_ONLY

HostToken = Annotated[str, Depends(cookies.token_of)]


@router.get("/host/invite")
def _invite_form(html: Render) -> str:
    return _roster_page(html, RosterForm(new_nonce()))


@router.post("/host/invite")
def _preview(db: Db, html: Render, host: HostToken, sent: SentRoster) -> str:
    batch = TokenBatch(host, sent.nonce)
    with answering("roster", lambda form: _roster_page(html, sent, form=form)):
        roster, assumed = sent.read()
        with for_the_form():
            recognition = entrants.preview_roster(db, roster.people, batch)
    found = {"roster": roster, "recognition": recognition, "assumed": assumed}
    return _roster_page(html, sent, remarks=_remarks(roster, recognition), **found)


@router.post("/host/invite/tokens")
def _invite(db: Db, html: Render, host: HostToken, sent: SentRoster) -> str:
    batch = TokenBatch(host, sent.nonce)
    with answering("roster", lambda form: _roster_page(html, sent, form=form)):
        roster, _ = sent.read()
        with for_the_form():
            _, recognition = entrants.invite_roster(db, roster.people, batch)
    return html(
        "competition/host/tokens.html",
        people=entrants.holders(db, batch),
        nonce=sent.nonce,
        known=recognition.known,
        remarks=_remarks(roster, recognition),
        entrant=None,
    )


@router.post("/host/tokens.csv")
def _download(db: Db, host: HostToken, nonce: Typed = "") -> Response:
    people = [person._asdict() for person in entrants.holders(db, TokenBatch(host, nonce))]
    return answers.csv_file("tokens.csv", people, entrants.Invited._fields)


@router.get("/host/entrants/{entrant}/token")
def _confirm_token(html: Render, owner: Readable) -> str:
    return _token_page(html, owner)


@router.post("/host/entrants/{entrant}/token")
def _reissue(
    db: Db, html: Render, host: HostToken, owner: Readable, nonce: Typed = "", mark: Typed = ""
) -> str:
    with answering("confirm", lambda form: _token_page(html, owner, form)):
        batch = TokenBatch(host, nonce)
        entrants.reissue_once(db, owner.id, batch, mark)
    people = entrants.holders(db, batch)
    return html(
        "competition/host/tokens.html", people=people, nonce=nonce, remarks=[], entrant=owner
    )


def _roster_page(html: Render, sent: RosterForm, **found: object) -> str:
    context = {"sent": sent, "headings": sent.headings(), "encodings": ENCODINGS, "roster": None}
    return html("competition/host/invite.html", **context | found)


def _token_page(html: Render, owner: Entrant, form: SentForm | None = None) -> str:
    hidden = {"nonce": new_nonce(), "mark": token_mark(owner)}
    return html("competition/host/new_token.html", entrant=owner, hidden=hidden, form=form)


def _remarks(roster: Roster, recognition: Recognition) -> list[Remark]:
    undo, reissue = (f'press "Manage" by the name, then "{it}".' for it in ("Remove", "New token"))
    return remarks(roster, recognition, undo, reissue)
