"""Makes deals that differ from a real one only in what one seat may not know."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from upcard.games.base import AnyState, GameError
from upcard.testing.playing import Line, Player, Trace

_DRAWS = 200
_TRIES = 6
_TOKEN = re.compile(r"\w+")


class World(NamedTuple):
    """Another deal. `line.moves` may change as it is played: see `Worlds.positions`."""

    line: Line
    places: list[int]
    """Where its deck differs."""
    swapped: int | None = None
    """Which move differs."""


class Luck:
    """What decks the game can draw, as far as many draws show it."""

    def __init__(self, player: Player) -> None:
        self._rng, self._pack = player.rng, [str(card) for card in player.game.cards]
        self._draws = [] if self._pack else [player.draw(seed) for seed in range(_DRAWS)]
        self.shuffled = bool(self._pack)
        """Whether every order of a deck is a deck."""

    def other_word(self, deck: list[str], place: int) -> str | None:
        """Another word that is drawn at this place."""
        others = [word for word in self._words(place) if word != deck[place]]
        return self._rng.choice(others) if others else None

    def could_draw(self, deck: list[str], changed: list[int]) -> bool:
        """Whether each changed word is seen at its place, and may be there twice if it is."""
        return self.shuffled or all(
            deck[place] in self._words(place) and self._may_repeat(deck, place) for place in changed
        )

    def is_seed(self, place: int) -> bool:
        """Whether hardly any word is drawn twice at this place."""
        return not self.shuffled and len(set(self._words(place))) > _DRAWS * 0.9

    def _words(self, place: int) -> list[str]:
        return self._pack or [draw[place] for draw in self._draws if place < len(draw)]

    def _may_repeat(self, deck: list[str], place: int) -> bool:
        word = deck[place]
        twins = [at for at, other in enumerate(deck) if other == word and at != place]
        return any(draw.count(word) > len(twins) for draw in self._draws) and all(
            any(len(draw) > max(place, at) and draw[place] == draw[at] for draw in self._draws)
            for at in twins[:10]
        )


class Worlds:
    """The other deals for one seat of one real deal."""

    def __init__(self, player: Player, luck: Luck, trace: Trace, seat: int) -> None:
        self._player, self._luck, self._trace, self._seat = player, luck, trace, seat
        self._hidden = [step.hidden[seat] for step in trace.steps]
        self._copies = Counter(trace.line.deck)
        self._probed: dict[int, set[int]] = {}
        self._first_made: dict[str, int] = {}
        for number, move in enumerate(trace.line.moves):
            self._first_made.setdefault(move, number)

    def other_deck(self, step: int) -> World | None:
        """The deal with other words at one, two or all of the places hidden at this step."""
        rng, line = self._player.rng, self._trace.line
        listed = [at for at, word in enumerate(line.deck) if word in self._hidden[step]]
        rng.shuffle(listed)
        doubtful = [at for at in listed if not self._plainly_hidden(at, step)]
        left_out = {at for n, at in enumerate(doubtful) if n >= 4 or not self.hides(at, step)}
        places = [at for at in listed if at not in left_out]
        for _ in range(_TRIES if places else 0):
            deck = line.deck[:]
            chosen = rng.sample(places, min(len(places), rng.choice([2, len(places)])))
            if self._luck.shuffled or rng.randrange(2):
                for at, source in zip(chosen, chosen[1:] + chosen[:1], strict=True):
                    deck[at] = line.deck[source]
            else:
                for at in chosen[: rng.choice([1, len(chosen)])]:
                    deck[at] = self._luck.other_word(deck, at) or deck[at]
            changed = [at for at in chosen if deck[at] != line.deck[at]]
            if changed and self._luck.could_draw(deck, changed):
                return World(Line(deck, line.dealer, line.moves[:]), changed)
        return None

    def other_move(self, step: int) -> World | None:
        """The deal with another move for one of the opponent's that is hidden at this step."""
        rng, line, made = self._player.rng, self._trace.line, self._trace.made
        listed = [
            number
            for number, move in enumerate(line.moves[:step])
            if made[number].seat != self._seat and move in self._hidden[step]
        ]
        if not listed:
            return None
        number = rng.choice([listed[-1], rng.choice(listed)])
        move, seen = line.moves[number], made[number].seen
        # "discard 2" may tell how many cards went, and "bury" that it was no "discard".
        others = [
            other
            for other in seen
            if other != move
            if seen[move] in (move, seen[other]) or shape(other) == shape(move)
        ]
        if not others:
            return None
        moves = [*line.moves[:number], rng.choice(others), *line.moves[number + 1 :]]
        return World(line._replace(moves=moves), [], number)

    def hides(self, place: int, step: int) -> bool:
        """Whether this place of the deck is hidden at this step."""
        if self._trace.line.deck[place] not in self._hidden[step]:
            return False
        if self._plainly_hidden(place, step):
            return True
        if place not in self._probed:
            self._probed[place] = self._probe(place)
        return step in self._probed[place]

    def secret_steps(self, world: World) -> list[int]:
        """The steps at which all that the world changes is listed as hidden."""
        steps = range(len(self._hidden))
        if world.swapped is None:
            # Of two cards alike in one hand, either may be the one that has not been played.
            words = Counter(self._trace.line.deck[at] for at in world.places)
            steps_left = [step for step in steps if words <= self._hidden[step]]
            return [step for step in steps_left if all(self.hides(at, step) for at in world.places)]
        move = self._trace.line.moves[world.swapped]
        return [step for step in steps[world.swapped + 1 :] if move in self._hidden[step]]

    def still_secret(self, world: World, step: int, state: AnyState) -> bool:
        """Whether what the world has instead is hidden there too."""
        hidden = self._player.hidden(state, self._seat)
        if world.swapped is None:
            return all(world.line.deck[at] in hidden for at in world.places)
        old, new = self._trace.line.moves[world.swapped], world.line.moves[world.swapped]
        return _replaced(self._hidden[step], hidden, old, new)

    def positions(self, world: World, last: int) -> Iterator[tuple[int, AnyState]]:
        """The world at each step up to `last`, or until a move is illegal there.

        A card that was laid face down, and is now another, is laid under its new name.
        """
        real, moves = self._trace.line, world.line.moves
        names = {real.deck[at]: world.line.deck[at] for at in world.places}
        state = self._player.deal(world.line)
        yield 0, state
        for step, move in enumerate(moves[:last]):
            made = self._trace.made[step]
            if state.outcome or state.to_move != made.seat:
                return
            if not self._player.apply(state, move):
                listed = self._hidden[step + 1][move] >= max(self._copies[move], 1)
                sealed = listed or made.seen.get(move) != move
                if made.seat == self._seat or not sealed:
                    return
                moves[step] = " ".join(_renamed(word, names) for word in move.split())
                if not self._player.apply(state, moves[step]):
                    return
            yield step + 1, state

    def _plainly_hidden(self, place: int, step: int) -> bool:
        word = self._trace.line.deck[place]
        is_a_move = self._first_made.get(word, step) < step
        return self._hidden[step][word] >= self._copies[word] and not is_a_move

    def _probe(self, place: int) -> set[int]:
        """Of two dice that show 3, the hidden one is that whose change `hidden` follows."""
        line, steps = self._trace.line, set[int]()
        old, new = line.deck[place], self._luck.other_word(line.deck, place)
        if new is None:
            return steps
        deck = [*line.deck[:place], new, *line.deck[place + 1 :]]
        world = World(Line(deck, line.dealer, line.moves[:]), [place])
        last = max(step for step, hidden in enumerate(self._hidden) if old in hidden)
        try:
            for step, state in self.positions(world, last):
                if _replaced(self._hidden[step], self._player.hidden(state, self._seat), old, new):
                    steps.add(step)
        except GameError:
            # The game need not cope with a deck that it would never draw.
            pass
        return steps


def _replaced(before: Counter[str], after: Counter[str], old: str, new: str) -> bool:
    return after[old] < before[old] and after[new] > before[new]


def shape(move: str) -> tuple[int, str]:
    """What moves of one kind share: their number of words, and the first of several."""
    words = _TOKEN.findall(move)
    return len(words), words[0] if len(words) > 1 else ""


def _renamed(word: str, names: dict[str, str]) -> str:
    return names.get(word) or _TOKEN.sub(lambda token: names.get(token[0], token[0]), word)
