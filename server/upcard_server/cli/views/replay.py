"""Prints a match so that a card player can follow it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from rich.cells import cell_len

from upcard.games.cards import write_cards
from upcard.games.words import Place, Row, Scene
from upcard.plugins.rows import view_rows
from upcard.turn import GenericTurn, parse_turn
from upcard_server.bots.process.system import shell_line
from upcard_server.cli.output import command
from upcard_server.errors import InputError
from upcard_server.games.loading import rules_of
from upcard_server.records import Forfeit, Notes, Reason
from upcard_server.replay.result import verdict
from upcard_server.replay.story import DealStory, tell
from upcard_server.results.matches import deals_of, match_id
from upcard_server.results.visibility import shows_evidence
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import PlayedMatch
from upcard_server.text import score_text

_LISTED_MOVES = 30
_HAND_WIDTH = 17
_FIELD_WIDTH = 24


def replay_lines(
    plan: Plan, match: PlayedMatch, seat: int | None, deal: int | None, notes: Sequence[Notes] = ()
) -> Iterator[str]:
    """The match, or one deal of it. With a seat, nothing that it did not know."""
    record, names = match.record, [plan.entries[bot].name for bot in match.bots]
    title = (
        f"{match_id(plan, record.number)}, {match.game}: {names[0]} (seat 0) vs {names[1]} (seat 1)"
    )
    yield title if seat is None else f"{title}, as {names[seat]} saw it"
    deals = deals_of(plan, match)
    if deal is not None and not 1 <= deal <= len(deals):
        raise InputError(f"this match has no deal {deal}. Give --deal from 1 to {len(deals)}.")
    rules = rules_of(plan.league.spec(match.game))
    for story in tell(rules, deals, names, seat=seat, notes=notes):
        if deal in (None, story.number):
            yield ""
            yield from _deal(story, names)
    if deal not in (None, len(deals)):
        return
    yield ""
    if record.forfeit:
        yield from _forfeit(record.forfeit, names, len(deals[-1].moves), seat=seat)
    score = f"{names[0]} {record.score[0]}, {names[1]} {record.score[1]}"
    yield f"{verdict(names, record.winner, forfeited=bool(record.forfeit))}: {score}."


def next_command(plan: Plan, match: PlayedMatch, seat: int | None, db: str) -> Iterator[str]:
    """What to run next about a forfeit, unless it is the opponent who is looking."""
    forfeit = match.record.forfeit
    if not forfeit or not shows_evidence(forfeit, seat=seat):
        return
    entry = plan.entries[match.bots[forfeit.seat]]
    if forfeit.turn:
        again = command(db, "reproduce", match_id(plan, match.record.number))
        yield f"To give it that turn again: {again}"
    elif forfeit.reason in (Reason.NO_START, Reason.PROTOCOL) and Path(entry.origin) == Path.cwd():
        yield f"To be told the fix: {shell_line(['upcard', 'check', entry.source])}"


def _hand(place: Place) -> str:
    return " ".join([*map(str, place.hand), *["??"] * place.hidden])


def _deal(story: DealStory, names: Sequence[str]) -> Iterator[str]:
    width = max(map(cell_len, names))
    padded = [name + " " * (width - cell_len(name)) for name in names]
    kind = ", a decider" if story.decider else ""
    dealt = f"{names[story.dealer]} deals. {story.opening}".rstrip()
    yield f"Deal {story.number}{kind}, at {score_text(story.score)}. {dealt}"
    for name, place, rows in zip_longest(padded, story.scene.places, story.scene.views):
        if not story.scene.views:
            yield f"     {name}  {_hand(place)}"
        elif rows:
            yield from _rows(f"     {name}  ", rows)
    if story.moves:
        yield ""
    scene = story.scene
    for number, move in enumerate(story.moves, 1):
        hand, words = _hand(scene.places[move.seat]), move.words
        if move.aside:
            words = f"{words:<36}  {move.aside}"
        if not scene.views:
            words = f"{hand:<{_HAND_WIDTH}}  {words}"
        yield f"{number:>3}  {padded[move.seat]}  {words}"
        if note := story.notes.get(number):
            yield from _rows(" " * (width + 7), [Row("note", note)])
        if move.then:
            yield " " * (width + _HAND_WIDTH + 9) + " ".join(move.then)
        yield from _changes(scene, move.scene, padded)
        scene = move.scene
    if note := story.notes.get(len(story.moves) + 1):
        yield from _rows(" " * (width + 7), [Row("note on the forfeited turn", note)])
    yield from (f"     {sentence}" for sentence in story.scoring)


def _changes(before: Scene, after: Scene, padded: Sequence[str]) -> Iterator[str]:
    """The rows that a move has changed: once if every onlooker sees the same, or else by seat."""
    changes = {}
    for seat, rows in enumerate(after.views):
        if rows is not None:
            was = (before.views and before.views[seat]) or ()
            labels = {row.label for row in rows}
            gone = [Row(row.label, "-") for row in was if row.label not in labels]
            changes[seat] = [row for row in rows if row not in was] + gone
    shared = [r for r in next(iter(changes.values()), []) if all(r in c for c in changes.values())]
    margin = " " * (cell_len(padded[0]) + 9)
    yield from _rows(margin, shared)
    for seat, changed in changes.items():
        own = [row for row in changed if row not in shared]
        yield from _rows(f"{margin}{padded[seat]} sees ", own)


def _rows(opening: str, rows: Sequence[Row], width: int = 0) -> Iterator[str]:
    """Labels and texts in two columns. Only the first line has the opening."""
    rows = [Row(f"{row.label}:", row.text) for row in rows]
    width, margin = max([width, *(cell_len(row.label) for row in rows)]), " " * cell_len(opening)
    for label, text in rows:
        for line in text.split("\n"):
            yield f"{opening}{label}{' ' * (width - cell_len(label))} {line}".rstrip()
            opening, label = margin, ""


def _forfeit(
    forfeit: Forfeit, names: Sequence[str], made: int, *, seat: int | None
) -> Iterator[str]:
    name = names[forfeit.seat]
    if not shows_evidence(forfeit, seat=seat):
        yield f"{name} forfeits: {forfeit.reason}."
        return
    yield f"{name} forfeits: {forfeit.reason}: {forfeit.detail}"
    if forfeit.turn:
        turn = parse_turn(forfeit.turn)
        where = f"deal {turn.deal}, move {(made if seat is None else len(turn.history)) + 1}"
        clock = f"{turn.move_time:g} s, and {turn.reserve:g} s of reserve"
        yield f"\nThe turn that it had ({where}; {clock}):"
        if isinstance(turn, GenericTurn):
            yield from _rows("  ", view_rows(turn.view), _FIELD_WIDTH)
        else:
            for field, value in turn.view._asdict().items():
                if field != "rules" and value not in (None, ()):
                    text = write_cards(value) if type(value) is tuple else value
                    yield f"  {field:<{_FIELD_WIDTH}} {text}"
        more = len(turn.legal_moves) - _LISTED_MOVES
        listed = ", ".join(map(str, turn.legal_moves[:_LISTED_MOVES]))
        rest = f" and {more:,} more" if more > 0 else ""
        yield f"  {'legal_moves':<{_FIELD_WIDTH}} {listed}{rest}"
    if forfeit.log.strip() and forfeit.log.strip() not in forfeit.detail:
        yield f"\nIts log by then:\n{forfeit.log.rstrip()}"
    yield ""
