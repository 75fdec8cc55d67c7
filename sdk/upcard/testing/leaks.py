"""Changes what a game says is hidden from a seat, and checks that the seat is sent the same."""

from __future__ import annotations

import re

from upcard.games.base import AnyState, GameError
from upcard.testing.playing import Line, Player, Trace, difference, sight
from upcard.testing.worlds import Luck, World, Worlds, shape

_OR_ALLOW = (
    "If the rules do show it by now, leave it out of hidden. If they tell a part of it, "
    "give check_game revealed=, a function of the state and the seat that returns that part."
)
_OR_SEED = "If that word is the seed of a shuffle, list it only until it is first used."
_FIXES = {
    "whose turn it is": "Set to_move from what both seats know.",
    "the view": "Build view(seat) only from what that seat knows.",
    "the history": "Let as_seen return the same words whatever the secret is.",
    "the legal moves": "Let the legal moves, and their order, depend only on what the seat knows.",
}
_PLACES_TRIED = 60
_WORDS_TRIED = 24
_NAMINGS = 30
"""So many moves in a row do not name a hidden card by chance, as "bid 3" may name the 3."""


class LeakCheck:
    """Give it each deal, and then call `finish`."""

    def __init__(self, player: Player) -> None:
        self._player, self._luck = player, Luck(player)
        self.comparisons = 0
        self._compared: set[str] = set()
        self._listed: dict[str, tuple[str, Line]] = {}
        """For "card" and "move", one that `hidden` has listed."""
        self._masked: dict[str | None, tuple[Trace, int]] = {}
        """For each text that `as_seen` gives to several moves, one such move."""
        self._listed_masks: set[str | None] = set()
        self._namings: dict[tuple[int, str], list[tuple[str, int, Line]]] = {}
        """For each shape of move, those that named a hidden card, with the seat that saw it."""
        self._harmless: set[tuple[int, str]] = set()
        """The shapes of the moves that did not."""

    def check(self, trace: Trace, worlds: int = 4) -> None:
        """Raise if the deal shows a leak. For each seat, so many decks and moves are tried."""
        self._note_hidden(trace)
        self._note_masks(trace)
        self._note_namings(trace)
        for seat in (0, 1):
            others = Worlds(self._player, self._luck, trace, seat)
            steps = [number for number, step in enumerate(trace.steps) if step.hidden[seat]]
            for step in self._player.rng.sample(steps, min(len(steps), worlds)):
                for world in (others.other_deck(step), others.other_move(step)):
                    if world:
                        self._try(trace, seat, others, world)

    def finish(self, traces: list[Trace]) -> None:
        """Raise if `hidden` lists too little for the comparisons to have shown anything."""
        for kind_of_move, namings in self._namings.items():
            if kind_of_move not in self._harmless and len(namings) >= _NAMINGS:
                card, seat, line = namings[0]
                raise self._player.fault(
                    f"leaks a hidden card to seat {seat}, through the history.",
                    line,
                    f"{_FIXES['the history']} {_OR_ALLOW}",
                    f"  hidden: {card}, which the last move names",
                )
        for mask, (trace, number) in self._masked.items():
            if mask in self._listed_masks:
                continue
            if not self._listed_masks or self._kept_secret(trace, number):
                raise self._player.fault(
                    f'masks "{trace.line.moves[number]}" in as_seen, but hidden never lists such '
                    "a move, so nothing shows that the view keeps it secret.",
                    trace.line.until(number + 1),
                    "Let hidden(seat) list the opponent's move, for as long as it is sealed.",
                )
        for seat in (0, 1):
            for dealer in (0, 1):
                self._check_opening([t for t in traces if t.line.dealer == dealer], seat)
        for kind, (word, line) in self._listed.items():
            if kind not in self._compared:
                raise self._player.fault(
                    f'was not checked for leaks: hidden lists the {kind} "{word}", but no deal '
                    f"was found that differs only in a hidden {kind}.",
                    line,
                    "List all that the seat has not seen, as the state holds it: the opponent's "
                    "cards, the undealt ones, and each sealed move in full.",
                )

    def _try(self, trace: Trace, seat: int, others: Worlds, world: World) -> None:
        steps = set(others.secret_steps(world))
        try:
            for step, state in others.positions(world, max(steps, default=0)):
                if step in steps and others.still_secret(world, step, state):
                    self._compare(trace, seat, world, step, state)
        except GameError:
            # The game may never draw this deck. A fault on a real one is for `record` to find.
            return

    def _compare(self, trace: Trace, seat: int, world: World, step: int, state: AnyState) -> None:
        real, other = trace.steps[step].sights[seat], sight(state, seat)
        # How a deal ends is no secret, whatever it tells.
        if real.points != other.points:
            return
        if trace.steps[step].revealed[seat] != self._player.revealed(state, seat):
            return
        # A seat that does not notice some moves cannot tell whose turn it is.
        if real.to_move != other.to_move and any(None in m.seen.values() for m in trace.made):
            return
        kind = "card" if world.swapped is None else "move"
        if real == other:
            self.comparisons += 1
            self._compared.add(kind)
            return
        part, first, second = difference([real], [other])
        if world.swapped is None:
            pairs = [(trace.line.deck[at], world.line.deck[at]) for at in sorted(world.places)]
            change = f"the deck {' '.join(world.line.deck)[:600]}"
            secret = ", ".join(old for old, _ in pairs[:12]) + ", ..." * (len(pairs) > 12)
        else:
            secret = f'"{trace.line.moves[world.swapped]}"'
            change = f'"{world.line.moves[world.swapped]}" as move {world.swapped + 1}'
        fixes = [_FIXES[part], _OR_ALLOW]
        if step and any(self._luck.is_seed(place) for place in world.places):
            fixes.append(_OR_SEED)
        raise self._player.fault(
            f"leaks a hidden {kind} to seat {seat}, through {part}.",
            trace.line.until(step),
            " ".join(fixes),
            f"  hidden: {secret}",
            f"  sent:   {first}",
            f"  but with {change}",
            f"  sent:   {second}",
        )

    def _note_hidden(self, trace: Trace) -> None:
        deck, theirs = set(trace.line.deck), (set[str](), set[str]())
        for number, step in enumerate(trace.steps):
            if number:
                theirs[1 - trace.made[number - 1].seat].add(trace.line.moves[number - 1])
            for seat, hidden in enumerate(step.hidden):
                for word in hidden:
                    if word not in deck and word not in theirs[seat]:
                        raise self._player.fault(
                            f'cannot be checked for leaks: hidden({seat}) lists "{word[:60]}", '
                            "which is neither in the deck nor a move that the opponent has made.",
                            trace.line.until(number),
                            "Return one flat list, of cards as the deck has them and of moves "
                            "as legal_moves gave them.",
                        )
                    if word in deck and word in theirs[seat]:
                        continue
                    if (kind := "card" if word in deck else "move") not in self._listed:
                        self._listed[kind] = word, trace.line.until(number)

    def _note_masks(self, trace: Trace) -> None:
        # The last move is left out, since the end of a deal may show everything.
        for number, made in enumerate(trace.made[:-1]):
            move = trace.line.moves[number]
            mask = made.seen[move]
            if mask != move and [*made.seen.values()].count(mask) > 1:
                self._masked.setdefault(mask, (trace, number))
                hidden = trace.steps[number + 1].hidden
                # What is hidden from the mover too is a card that reads like the move.
                if hidden[1 - made.seat][move] > hidden[made.seat][move]:
                    self._listed_masks.add(mask)

    def _note_namings(self, trace: Trace) -> None:
        """No other deck allows a move that names its card, so no comparison shows this leak."""
        for number, made in enumerate(trace.made[:-1]):
            shown, seat = made.seen[trace.line.moves[number]], 1 - made.seat
            if shown is None or (kind_of_move := shape(shown)) in self._harmless:
                continue
            before, after = trace.steps[number : number + 2]
            named = [
                card
                for card in before.hidden[seat] - before.hidden[made.seat]
                if card in trace.line.deck and after.hidden[seat][card] >= before.hidden[seat][card]
                if re.search(rf"(?<!\w){re.escape(card)}(?!\w)", shown)
            ]
            if named and before.revealed[seat] == after.revealed[seat]:
                naming = named[0], seat, trace.line.until(number + 1)
                self._namings.setdefault(kind_of_move, []).append(naming)
            else:
                self._harmless.add(kind_of_move)

    def _kept_secret(self, trace: Trace, number: int) -> bool:
        """Whether the view, too, is the same for the moves that share this one's mask."""
        made, player = trace.made[number], self._player
        mask, seat = made.seen[trace.line.moves[number]], 1 - made.seat
        for other in [other for other, shown in made.seen.items() if shown == mask]:
            state = player.deal(trace.line)
            for move in [*trace.line.moves[:number], other]:
                player.apply(state, move)
            if sight(state, seat) != trace.steps[number + 1].sights[seat]:
                return False
        return True

    def _check_opening(self, traces: list[Trace], seat: int) -> None:
        """When a deal begins, each word of the deck is either listed or makes a difference."""
        if not traces:
            return
        places = range(min(len(trace.line.deck) for trace in traces))
        for place in sorted(self._player.rng.sample(places, min(len(places), _PLACES_TRIED))):
            if self._unlisted_and_unseen(traces, seat, place):
                line = traces[0].line
                raise self._player.fault(
                    f"is not fully checked for leaks: when a deal begins, seat {seat} is shown "
                    f'nothing of deck[{place}], here "{line.deck[place]}", but hidden({seat}) '
                    "leaves it out.",
                    line.until(0),
                    "List all that the seat has not seen: the opponent's cards, and the undealt "
                    "or unused ones too.",
                )

    def _unlisted_and_unseen(self, traces: list[Trace], seat: int, place: int) -> bool:
        if all(trace.line.deck[place] in trace.steps[0].hidden[seat] for trace in traces):
            return False
        for number in range(_WORDS_TRIED):
            trace = traces[number % len(traces)]
            deck = trace.line.deck[:]
            if (word := self._luck.other_word(deck, place)) is None:
                return False
            deck[place] = word
            try:
                state = self._player.deal(trace.line._replace(deck=deck))
                if sight(state, seat) != trace.steps[0].sights[seat]:
                    return False
            except GameError:
                return False
        return True
