"""Who takes part: invitations, sign-up, tokens, renaming, disqualification and removal."""

from __future__ import annotations

import hmac
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from sqlmodel import Session, col, func, select

from upcard_server.competition.anchor import sync_anchor
from upcard_server.competition.entry_names import sync_names
from upcard_server.competition.names import MAX_NAME
from upcard_server.competition.names import name_key as name_key
from upcard_server.competition.recognition import Listed, Recognition, recognise
from upcard_server.competition.refusal import Refused
from upcard_server.competition.state import CompetitionState, locked, required
from upcard_server.competition.tokens import (
    NONCE_LENGTH,
    TokenBatch,
    code_hash,
    new_token,
    token_from,
    token_hash,
    token_mark,
)
from upcard_server.errors import InputError, did_you_mean
from upcard_server.results.standings import finalize
from upcard_server.store.database import Database
from upcard_server.store.leagues import plan_by_id, set_excluded
from upcard_server.store.models import Competition, Entrant, Entry, Submission, now
from upcard_server.text import checked_name

REPEAT_JOIN = timedelta(minutes=10)

_PRESENT = select(Entrant).where(~col(Entrant.removed))


class Caller(NamedTuple):
    """The holder of a token: the host, or else an entrant."""

    entrant: Entrant | None

    @property
    def is_host(self) -> bool:
        """Whether it is the host."""
        return self.entrant is None

    def may_read(self, entrant_id: int) -> bool:
        """Whether it may see this entrant's code and logs."""
        return self.entrant is None or self.entrant.id == entrant_id


class Invited(NamedTuple):
    """A line of a roster. The token is None for somebody who had been entered before."""

    name: str
    email: str
    token: str | None = None


class Invitations(NamedTuple):
    """What became of a roster."""

    people: list[Invited]
    """In its order, under their names as entrants."""
    recognition: Recognition


def identify(db: Database, token: str) -> Caller | None:
    """Whose token it is, if anybody's."""
    digest = token_hash(token)
    with db.reading() as session:
        row = session.get(Competition, 1)
        if row and hmac.compare_digest(row.host_token_hash, digest):
            return Caller(None)
        entrant = session.exec(select(Entrant).where(Entrant.token_hash == digest)).first()
    return Caller(entrant) if entrant else None


def entrant_name(typed: str) -> str:
    """The name as it will be shown. Raises `Refused`."""
    name = " ".join(typed.split())
    if len(name) > MAX_NAME or "#" in name_key(name) or not name_key(name):
        raise Refused(
            "invalid", f"a name has 1 to {MAX_NAME} characters, and no #. Choose another."
        )
    try:
        return checked_name(name, "name")
    except InputError as error:
        raise Refused("invalid", str(error)) from None


def invite(db: Database, people: Sequence[Invited]) -> list[Invited]:
    """Enter all who are new, or none. Inviting somebody again changes nothing."""
    return invite_roster(db, people).people


def invite_roster(
    db: Database, people: Sequence[Invited], batch: TokenBatch | None = None
) -> Invitations:
    """The same, with how each was told from those who had been entered before.

    With a `batch`, doing it again gives the same tokens again.
    """
    invited = []
    with db.writing() as session:
        _, competition = locked(session)
        recognition, by_key = _recognised(session, competition, people, batch)
        new = [v for v in recognition.verdicts if v.is_new and name_key(v.name) not in by_key]
        tokens = iter(_enter(session, [Listed(v.name, v.email) for v in new], batch))
        for verdict in recognition.verdicts:
            entrant, token = by_key.get(name_key(verdict.name)), None
            if verdict.is_new and entrant is None:
                token = next(tokens)
            elif entrant and verdict.kind != "unclear":
                entrant.email, token = verdict.email, batch.held_by(entrant) if batch else None
                if entrant.original_name and not entrant.email:
                    entrant.original_name = verdict.listed.name
            invited.append(Invited(verdict.name, verdict.listed.email, token))
    return Invitations(invited, recognition)


def preview_roster(db: Database, people: Sequence[Invited], batch: TokenBatch) -> Recognition:
    """What `invite_roster` would make of them, and any refusal of its. Changes nothing."""
    competition = required(db)
    with db.reading() as session:
        return _recognised(session, competition, people, batch)[0]


def holders(db: Database, batch: TokenBatch) -> list[Invited]:
    """Those whose present tokens are from this batch, in the order in which they were entered."""
    entered = sorted(everyone(db), key=lambda entrant: entrant.id)
    return [Invited(e.name, e.email, token) for e in entered if (token := batch.held_by(e))]


def join(db: Database, code: str, name: str, nonce: str = "") -> str:
    """Sign up with the join code. Gives the new entrant's token.

    With the same secret `nonce`, a repeat soon after gives it again, unless it has been replaced.
    """
    digest, repeatable = code_hash(code), len(nonce) == NONCE_LENGTH
    with db.writing() as session:
        row, competition = locked(session)
        if not competition.can_join:
            raise Refused("forbidden", "sign-up is not open. Ask the host for a token.")
        if not hmac.compare_digest(row.join_code_hash or "", digest):
            raise Refused("forbidden", "that is not the join code. Ask the host for it.", "code")
        try:
            name = entrant_name(name)
        except Refused as error:
            raise Refused(error.kind, str(error), "name") from None
        if earlier := by_name(session, name):
            token, recent = _token_from(nonce, earlier), now() - earlier.joined_at < REPEAT_JOIN
            if repeatable and recent and earlier.token_hash == token_hash(token):
                return token
            raise Refused(
                "taken", f'the name "{name}" is taken. Choose another, or sign in.', "name"
            )
        _check_room(session, competition)
        (token,) = _enter(session, [Listed(name, "")])
        if repeatable and (entrant := by_name(session, name)):
            token = _token_from(nonce, entrant)
            entrant.token_hash = token_hash(token)
        return token


def _token_from(nonce: str, entrant: Entrant) -> str:
    """With the moment in it, so that joining anew never brings back a removed entrant's token."""
    return token_from(nonce, f"{entrant.id} {entrant.joined_at.timestamp()}")


def everyone(db: Database) -> list[Entrant]:
    """All entrants and house bots, by name. Those who were removed are no longer among them."""
    with db.reading() as session:
        return list(session.exec(_PRESENT.order_by(col(Entrant.key))))


def find(db: Database, name: str) -> Entrant:
    """The entrant with this name or email. Raises `Refused`."""
    known = everyone(db)
    found = [e for e in known if e.key == name_key(name)]
    found = found or [e for e in known if e.email and e.email.casefold() == name.casefold()]
    if len(found) != 1:
        hint = did_you_mean(name, [entrant.name for entrant in known])
        raise Refused("missing", f'there is no entrant "{name[:80]}". {hint}')
    return found[0]


def revoke(db: Database, entrant_id: int) -> None:
    """Make the entrant's token worthless. Their bot stays in play."""
    with db.writing() as session:
        _get(session, entrant_id).token_hash = None


def reissue(db: Database, entrant_id: int) -> str:
    """A new token, in place of any other."""
    token = new_token()
    with db.writing() as session:
        entrant = _get(session, entrant_id)
        if entrant.house:
            raise Refused("invalid", f"{entrant.name} is a house bot, and has no token.")
        entrant.token_hash = token_hash(token)
    return token


def reissue_once(db: Database, entrant_id: int, batch: TokenBatch, mark: str) -> None:
    """Replace the token that has this `token_mark`, and no later one, with the batch's."""
    with db.writing() as session:
        locked(session)
        entrant = _get(session, entrant_id)
        if entrant.house:
            raise Refused("invalid", f"{entrant.name} is a house bot, and has no token.")
        if not batch.held_by(entrant) and mark != token_mark(entrant):
            raise Refused(
                "taken",
                "their token has changed since that page was opened, so nothing was done. "
                "Confirm again to replace the newer one.",
            )
        entrant.token_hash = token_hash(batch.token(entrant.id))


def rename(db: Database, entrant_id: int, typed: str) -> str:
    """Change their name everywhere, past matches included. Gives it as it will be shown."""
    name = entrant_name(typed)
    with db.writing() as session:
        locked(session)
        entrant = _person(session, entrant_id, "renamed")
        if (other := by_name(session, name)) and other.id != entrant.id:
            raise Refused("taken", f'the name "{name}" is taken. Choose another.')
        entrant.original_name = entrant.original_name or entrant.name
        entrant.name, entrant.key = name, name_key(name)
        changed = sync_names(session)
    _refit_finished(db, changed)
    return name


def remove(db: Database, entrant_id: int) -> None:
    """Take them out for good, and free their name. Their matches stay, unrated and nameless."""
    with db.reading() as session:
        if entrant_id in session.exec(select(Entrant.id).where(col(Entrant.removed))).all():
            return
        _person(session, entrant_id, "removed")
    # First, so that a crash in between leaves somebody whom the host can remove again.
    with suppress(Refused):
        set_disqualified(db, entrant_id, True)
    with db.writing() as session:
        locked(session)
        entrant = session.get_one(Entrant, entrant_id)
        # Nobody can type a name with a # in it.
        entrant.name = entrant.key = f"removed#{entrant_id}"
        entrant.email, entrant.token_hash, entrant.original_name = "", None, None
        entrant.removed = entrant.disqualified = True
        changed = sync_names(session)
    _refit_finished(db, changed)


def set_disqualified(db: Database, entrant_id: int, disqualified: bool) -> None:
    """Take the entrant's matches out of the ratings, or put them back."""
    with db.writing() as session:
        _, competition = locked(session)
        entrant = _get(session, entrant_id)
        entrant.disqualified = disqualified
    for league_id in filter(None, (competition.ladder_id, competition.final_id)):
        theirs = [bot for bot, owner in owners(db, league_id).items() if owner == entrant_id]
        # Their older versions stay out, as they were.
        set_excluded(db, league_id, theirs if disqualified else theirs[-1:], disqualified)
        sync_anchor(db, league_id)
        if (plan := plan_by_id(db, league_id)).league.finished_at:
            finalize(db, plan)


def owners(db: Database, league_id: int) -> dict[int, int]:
    """The entrant's id for each entry of the ladder or the final, in order of position."""
    query = select(Entry.position, Submission.entrant_id).join(Submission)
    with db.reading() as session:
        ordered = query.where(Entry.league_id == league_id).order_by(col(Entry.position))
        return dict(session.exec(ordered).all())


def readable_entries(db: Database, caller: Caller, league_id: int) -> list[int]:
    """The positions of the league's entries whose logs and notes the caller may read."""
    query = select(Entry.position, Entrant.id).select_from(Entry).join(Submission).join(Entrant)
    query = query.where(Entry.league_id == league_id, ~col(Entrant.removed))
    with db.reading() as session:
        return [position for position, owner in session.exec(query) if caller.may_read(owner)]


def by_name(session: Session, name: str) -> Entrant | None:
    """The entrant whose name could be taken for this one."""
    return session.exec(select(Entrant).where(Entrant.key == name_key(name))).first()


def _get(session: Session, entrant_id: int) -> Entrant:
    entrant = session.get(Entrant, entrant_id) if 0 < entrant_id < 2**31 else None
    if entrant is None or entrant.removed:
        raise Refused("missing", "there is no such entrant.")
    return entrant


def _person(session: Session, entrant_id: int, done: str) -> Entrant:
    entrant = _get(session, entrant_id)
    if entrant.house:
        words = f"{entrant.name} is a house bot, and cannot be {done}. Disqualify it instead."
        raise Refused("invalid", words)
    return entrant


def _refit_finished(db: Database, league_ids: Iterable[int]) -> None:
    for league_id in league_ids:
        plan = plan_by_id(db, league_id)
        if plan.league.finished_at and plan.league.options.competition != "challenge":
            finalize(db, plan)


def _recognised(
    session: Session,
    competition: CompetitionState,
    people: Sequence[Invited],
    batch: TokenBatch | None,
) -> tuple[Recognition, dict[str, Entrant]]:
    """With the entrants by key. Those whom the batch has entered already still count as new."""
    entered = session.exec(_PRESENT.order_by(col(Entrant.id))).all()
    recognition = recognise([Listed(name, email) for name, email, _ in people], entered)
    most, new = competition.settings.max_entrants, sum(v.is_new for v in recognition.verdicts)
    if new > (free := max(most - sum(not entrant.house for entrant in entered), 0)):
        raise Refused(
            "forbidden",
            f"{new:,} would be entered, but {most - free:,} of all {most:,} places are taken. "
            "Raise max_entrants, or shorten the roster.",
        )
    own = {entrant.name for entrant in entered if batch and batch.held_by(entrant)}
    verdicts = [
        v._replace(kind="new") if v.name in own and v.kind != "unclear" else v
        for v in recognition.verdicts
    ]
    return recognition._replace(verdicts=verdicts), {entrant.key: entrant for entrant in entered}


def _check_room(session: Session, competition: CompetitionState) -> None:
    most = competition.settings.max_entrants
    if (
        session.scalar(select(func.count()).where(~col(Entrant.house), ~col(Entrant.removed))) or 0
    ) >= most:
        raise Refused(
            "forbidden", f"all {most:,} places are taken. The host can raise max_entrants."
        )


def _enter(
    session: Session, people: Sequence[Listed], batch: TokenBatch | None = None
) -> list[str]:
    """Gives their tokens."""
    entered = [Entrant(name=name, key=name_key(name), email=email) for name, email in people]
    session.add_all(entered)
    session.flush()
    tokens = [batch.token(entrant.id) if batch else new_token() for entrant in entered]
    for entrant, token in zip(entered, tokens, strict=True):
        entrant.token_hash = token_hash(token)
    return tokens
