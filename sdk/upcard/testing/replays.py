"""Checks that a deal's deck and moves decide everything, and that `copy` and `sample` are true."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from random import Random

from upcard.games.base import AnyState, Game, GameError
from upcard.plugins.plugin import Plugin, PluginState
from upcard.testing.playing import Line, Player, Trace, difference, sight, sights

_SAME_AGAIN = (
    "Draw all luck in chance(rng), not from the random module or the time, and keep all that "
    "changes in the state: make its lists in __init__, not in a class or a module."
)
_ONLY_READ = "Let view, legal_moves, as_seen and hidden change nothing, and use no luck or clock."
_OWN_LISTS = "Give the copy every attribute, and lists of its own. Or delete copy: there is one."
_PLAYED_ON = 30


def check_chance(player: Player) -> None:
    """The same generator gives the same deck."""
    for seed in range(20):
        first, second = player.draw(seed), player.draw(seed)
        if first != second:
            raise player.fault(
                "does not replay: chance gave two decks for one seed.",
                Line(first, 0, []),
                "Draw from rng alone, and shuffle a new list, not one that the game keeps.",
                f"  then:   {' '.join(second)[:200]}",
            )


def check_replay(player: Player, trace: Trace) -> None:
    """The deal repeats, however often it is looked at, and beside another deal."""
    _follow(player, trace, "the same deck and moves were played again", _SAME_AGAIN)

    def look(state: AnyState, step: int) -> AnyState:
        # Irregularly, since a change may undo itself when it is made twice.
        for seat in player.rng.sample((0, 1), player.rng.randrange(3)):
            state.view(seat)
        if isinstance(state, PluginState) and player.rng.randrange(2):
            # The wrapper keeps the legal moves, so it has to be made to ask again.
            with state.game.blaming:
                state._read()
        return state

    other_line = Line(player.draw(trace.seed + 1), 1 - trace.line.dealer, [])
    others: list[AnyState] = []

    def play_another(state: AnyState, step: int) -> AnyState:
        # A fault of the other deal's own is for a deal that is recorded to find.
        with suppress(GameError):
            if not step:
                others.append(player.deal(other_line))
            for other in others:
                player.play_out(other, 1)
        return state

    if player.rng.randrange(2):
        _follow(player, trace, "a position was looked at twice", _ONLY_READ, look)
    else:
        _follow(player, trace, "another deal was in play", _SAME_AGAIN, play_another)


def check_copy(player: Player, trace: Trace) -> None:
    """A copy plays on as its original would, and leaves the original alone."""
    moves = range(len(trace.line.moves))
    steps = {player.rng.choice(moves), player.rng.choice(moves)}

    def play_on_a_copy(state: AnyState, step: int) -> AnyState:
        if step in steps:
            player.play_out(state.copy(), _PLAYED_ON)
        return state

    def take_a_copy(state: AnyState, step: int) -> AnyState:
        return state.copy() if step in steps else state

    _follow(player, trace, "a copy() of the state was played on", _OWN_LISTS, play_on_a_copy)
    _follow(player, trace, "the deal went on from a copy()", _OWN_LISTS, take_a_copy)


def _follow(
    player: Player,
    trace: Trace,
    when: str,
    fix: str,
    meddle: Callable[[AnyState, int], AnyState] = lambda state, step: state,
) -> None:
    line = trace.line.until(0)
    with player.blaming(line):
        state = player.deal(line)
        for step, before in enumerate(trace.steps):
            state = meddle(state, step)
            if (now := sights(state)) != before.sights:
                part, first, second = difference(before.sights, now)
                what = f"does not replay: {part} changed when {when}."
                fix = f"{fix} {_ONLY_READ}" if fix == _SAME_AGAIN else fix
                raise player.fault(what, line, fix, f"  first:  {first}", f"  then:   {second}")
            if step < len(trace.line.moves):
                line.moves.append(trace.line.moves[step])
                player.apply(state, line.moves[-1])


def check_sample(player: Player, trace: Trace) -> None:
    """A sample looks to its seat like the state that it was made for, and can be played."""
    game = player.game
    if isinstance(game, Plugin) and type(game.own).sample is Game.sample:
        return
    sample = game.sample_from if isinstance(game, Plugin) else game.sample
    moves = trace.line.moves
    steps = player.rng.sample(range(len(moves)), min(len(moves), 6))
    state = player.deal(trace.line)
    for step in range(max(steps) + 1):
        if step in steps:
            line, seat, seed = trace.line.until(step), state.to_move, player.rng.getrandbits(32)
            with player.blaming(line):
                view = state.view(seat)
                first = sample(view, seat, Random(seed))
                second = sample(state.view(seat), seat, Random(seed))
                _compare_sample(player, line, state, first)
                if sights(first) != sights(second):
                    what = "has a sample that gave two states for one seed."
                    raise player.fault(what, line, "Draw from its rng alone.")
                player.play_out(first, _PLAYED_ON if step == steps[0] else 2)
                if view != state.view(seat):
                    what = "has a sample that changes the view which it was given."
                    raise player.fault(what, line, "Copy each list that you take from the view.")
        player.apply(state, moves[step])


def _compare_sample(player: Player, line: Line, state: AnyState, sample: AnyState) -> None:
    seat = state.to_move
    real, sampled = (
        shown._replace(history=(), legal_moves=tuple(sorted(shown.legal_moves)))
        for shown in (sight(state, seat), sight(sample, seat))
    )
    if state.view(seat) == sample.view(seat):
        sampled = sampled._replace(view=real.view)
    if real != sampled:
        part, first, second = difference([real], [sampled])
        raise player.fault(
            f"has a sample that disagrees with seat {seat}'s turn, in {part}.",
            line,
            "Set to_move to the seat, and take from the view all that it says.",
            f"  real:   {first}",
            f"  sample: {second}",
        )
