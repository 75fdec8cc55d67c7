"""Plays one claimed match again from the secret, and says where it differs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from google.protobuf.message import DecodeError

from upcard import Match
from upcard.games.base import AnyGame, AnyState, IllegalMove
from upcard.games.cards import MalformedMove
from upcard.plugins.plugin import PluginState
from upcard.v1 import referee_pb2 as pb
from upcard_server.audit.claims import Found, MatchClaim
from upcard_server.referee import decks
from upcard_server.referee.terms import Terms
from upcard_server.results.rows import Deal
from upcard_server.text import score_text


class _Differs(Exception):
    """The first thing in a match that the rules do not bear out."""


@lru_cache(maxsize=1024)
def _deck(secret: bytes, game: AnyGame, round_: int, deal: int) -> tuple[object, ...]:
    return tuple(decks.deck(secret, game, round_, deal))


def _dealing(
    terms: Terms, number: int, match: MatchClaim
) -> tuple[int, Callable[[int], tuple[object, ...]]]:
    """The true first dealer, and the true deck of each deal."""
    secret = decks.match_secret(terms.secret, number, terms.fresh_label)
    dealer = decks.first_dealer(terms.secret, terms.rules, match.round)
    return dealer, partial(_deck, secret, terms.rules, match.round)


def deck_problems(terms: Terms, number: int, match: MatchClaim) -> Iterator[str]:
    """Each deck and dealer that the secret does not give."""
    dealer, deck = _dealing(terms, number, match)
    for index, deal in enumerate(match.deals, 1):
        if deal.deck != list(map(str, deck(index))):
            yield f"the deck of deal {index} is not the one that the secret gives"
        if deal.dealer != dealer:
            yield f"deal {index} should be dealt by seat {dealer}"
        dealer = 1 - dealer


def play_problem(terms: Terms, number: int, match: MatchClaim, found: Found) -> str | None:
    """The first thing wrong with the moves or the result, when played on the true decks."""
    dealer, deck = _dealing(terms, number, match)
    true = Match(terms.rules, decks=deck, dealer=dealer)
    try:
        unfinished = _play_deals(match, true)
        _check_result(match, true, unfinished)
        _check_counts(match, found)
        if found.turn:
            _check_turn(match, found.turn, unfinished)
    except _Differs as error:
        return str(error)
    return None


def _play_deals(match: MatchClaim, true: Match) -> AnyState | None:
    """Play the claimed deals on the true decks. Returns the last one if it was cut short."""
    for number, deal in enumerate(match.deals, 1):
        if true.outcome:
            raise _Differs(f"deal {number} comes after the match was over")
        state = true.state
        _play_moves(true, deal, number)
        if not state.outcome and not (match.forfeit and number == len(match.deals)):
            raise _Differs(f"deal {number} stops before its end")
        points = state.outcome.points if state.outcome else (0, 0)
        if deal.points != list(points):
            raise _Differs(
                f"deal {number} scores {score_text(points)}, not {score_text(deal.points)}"
            )
        if not state.outcome:
            return state
    return None


def _play_moves(true: Match, deal: Deal, number: int) -> None:
    state = true.state
    for index, played in enumerate(deal.moves, 1):
        try:
            if state.outcome:
                raise IllegalMove(f"{true.game.parse_move(played.move)}: the deal is over")
            if played.seat != state.to_move:
                raise IllegalMove(f"it was seat {state.to_move}'s turn")
            true.play(played.move)
        except (IllegalMove, MalformedMove) as error:
            raise _Differs(f"deal {number}, move {index}: {error}") from None


def _check_result(match: MatchClaim, true: Match, unfinished: AnyState | None) -> None:
    winner = true.outcome.winner if true.outcome else None
    if match.forfeit:
        if true.outcome:
            raise _Differs("it was played to its end, so it cannot have been forfeited")
        if unfinished is None:
            raise _Differs("the deal in which it was forfeited is missing")
        if match.forfeit.bot not in match.bots:
            raise _Differs(f"it is forfeited by {match.forfeit.bot}, who did not play in it")
        winner = 1 - match.bots.index(match.forfeit.bot)
    elif not true.outcome:
        raise _Differs(f"it stops at {score_text(true.score)}, before its end")
    if match.score != list(true.score):
        raise _Differs(f"the score is {score_text(true.score)}, not {score_text(match.score)}")
    name = None if winner is None else match.bots[winner]
    if match.winner != name:
        raise _Differs(f"the winner is {name or 'nobody'}, not {match.winner or 'nobody'}")


def _check_counts(match: MatchClaim, found: Found) -> None:
    seats = [played.seat for deal in match.deals for played in deal.moves]
    if match.moves != len(seats):
        raise _Differs(f"it has {len(seats)} moves, not {match.moves}")
    counts = seats.count(0), seats.count(1)
    if found.moves_by_seat not in (None, counts):
        raise _Differs(
            f"the seats made {score_text(counts)} moves, not {score_text(found.moves_by_seat)}"
        )


def _check_turn(match: MatchClaim, data: bytes, unfinished: AnyState | None) -> None:
    if not match.forfeit or unfinished is None:
        raise _Differs("it has a forfeit's turn, but no forfeit")
    try:
        turn = pb.Turn.FromString(data)
    except (DecodeError, TypeError):
        raise _Differs("the turn of its forfeit cannot be read") from None
    seat = match.bots.index(match.forfeit.bot)
    if turn.seat != seat or unfinished.to_move != seat:
        raise _Differs(f"it is forfeited by {match.forfeit.bot}, whose turn it was not")
    seen = unfinished.seen[seat] if isinstance(unfinished, PluginState) else match.deals[-1].moves
    if (turn.deal, len(turn.history)) != (len(match.deals), len(seen)):
        raise _Differs("its moves do not end at the turn of its forfeit")
