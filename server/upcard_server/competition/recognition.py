"""Decides which people on a roster are entrants already, and what the others will be called.

Only the host can give an entrant an email, so an email is proof. A name is not: whoever has the
join code may type any.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, count
from typing import Literal, NamedTuple

from upcard_server.competition.names import name_key, name_words, numbered, without_number
from upcard_server.competition.refusal import Refused
from upcard_server.errors import NeedsOption
from upcard_server.store.models import Entrant

Kind = Literal["new", "namesake", "known", "same_email", "same_name", "unclear"]


class Listed(NamedTuple):
    """Somebody on a roster. Where it has no emails, `email` is a login, or empty."""

    name: str
    email: str


class Verdict(NamedTuple):
    """Who a listed person is, with the name and the email that they have as an entrant."""

    listed: Listed
    kind: Kind
    name: str
    email: str
    other: Listed | None = None
    """The entrant who has a namesake's name, or whom an unclear person may be."""

    @property
    def is_new(self) -> bool:
        """Whether they are to be entered."""
        return self.kind in ("new", "namesake")


class Recognition(NamedTuple):
    """A verdict for each listed person, in the roster's order."""

    verdicts: list[Verdict]
    unlisted: list[str]
    """Entrants with no email whom the roster does not name. One may be on it by another name."""

    @property
    def known(self) -> int:
        """How many had been entered before."""
        return sum(not verdict.is_new and verdict.kind != "unclear" for verdict in self.verdicts)


def recognise(people: Sequence[Listed], entrants: Sequence[Entrant]) -> Recognition:
    """Raises `Refused` for a house bot's name, or a roster that would enter a class twice."""
    pairing = _Pairing(list(dict.fromkeys(people)), entrants)
    pairing.by_name_and_email()
    pairing.by_email()
    pairing.by_name(name_key)
    pairing.by_name(name_words)
    pairing.check_other_emails()
    pairing.name_newcomers()
    verdicts, seen = [], set()
    for person in people:
        verdict = pairing.verdicts[person]
        verdicts.append(verdict._replace(kind="known") if person in seen else verdict)
        if verdict.is_new:
            seen.add(person)
    return Recognition(verdicts, [e.name for e in pairing.unclaimed.values() if not e.email])


class _Pairing:
    """Each step pairs some of the people who are left with entrants who are left."""

    def __init__(self, people: Sequence[Listed], entrants: Sequence[Entrant]) -> None:
        self._people = people
        self._by_key = {entrant.key: entrant for entrant in entrants}
        self._bearers: dict[str, dict[str, list[Entrant]]] = {}
        self._ever_called: dict[str, list[Entrant]] = {}
        self._numbers: dict[str, set[int]] = {}
        for each in entrants:
            for name in _names(each):
                self._ever_called.setdefault(name_key(name), []).append(each)
                stem, number = without_number(name)
                self._numbers.setdefault(name_key(stem), set()).add(number)
        self.unclaimed = {entrant.key: entrant for entrant in entrants if not entrant.house}
        self.verdicts: dict[Listed, Verdict] = {}
        for name, _ in people:
            if (entrant := self._by_key.get(name_key(name))) and entrant.house:
                raise Refused("taken", f'"{name}" is a house bot. Change the name in the roster.')

    def by_name_and_email(self) -> None:
        for same in (_same_email, _login_and_its_address):
            for person in self._left():
                bearers = self._bearers_of(person.name).get(_user(person.email), [])
                found = [
                    e for e in bearers if e.key in self.unclaimed and same(e.email, person.email)
                ]
                if len(found) == 1:
                    self._claim(person, found[0], "known")

    def by_email(self) -> None:
        """Several teams may share an email, so it counts only if it leaves no choice."""
        people, entrants = defaultdict(list), defaultdict(list)
        for person in self._left():
            people[person.email.casefold()].append(person)
        for entrant in self.unclaimed.values():
            entrants[entrant.email.casefold()].append(entrant)
        for email, (person, *others) in people.items():
            if email and not others and len(entrants[email]) == 1:
                self._claim(person, entrants[email][0], "same_email")

    def by_name(self, key: Callable[[str], Hashable]) -> None:
        """Where emails cannot tell. If there is a choice, nobody gets the place, or a new one."""
        people, entrants = defaultdict(list), defaultdict(list)
        for person in self._left():
            people[key(person.name)].append(person)
        for entrant in self.unclaimed.values():
            for name in _names(entrant):
                entrants[key(name)].append(entrant)
        for alike, group in people.items():
            # A numbered name with no email was typed by whoever joined, and proves nothing.
            namesakes = [e for e in self._named(group[0].name) if e.email]
            candidates = {e.key: e for e in entrants[alike] + namesakes if e.key in self.unclaimed}
            choices = {
                person: [e for e in candidates.values() if not _comparable(e.email, person.email)]
                for person in group
            }
            possible = sum(map(len, choices.values()))
            for person, found in choices.items():
                if found and possible == 1:
                    self._claim(person, found[0], "same_name")
                elif found:
                    other = Listed(found[0].name, found[0].email)
                    self.verdicts[person] = Verdict(person, "unclear", *person, other)
                    for entrant in found:
                        self.unclaimed.pop(entrant.key, None)

    def check_other_emails(self) -> None:
        """A few strangers with an entrant's name are namesakes. A class of them is a mistake."""
        by_name = {name_key(person.name): person for person in self._left()}
        doubles = [person for person in by_name.values() if self._named(person.name)]
        if len(doubles) > max(1, len(self._people) / 2):
            name, email = doubles[0]
            raise NeedsOption(
                f"{len(doubles):,} of these people are entered with other emails, such as "
                f'"{name}" with {self._named(name)[0].email}, not {email}. Give the roster that '
                "you gave before, or pick the column of those emails.",
                "email_column",
                "Name it with --email-column.",
            )

    def name_newcomers(self) -> None:
        taken = {key: Listed(e.name, e.email) for key, e in self._by_key.items()}
        left, numbers = self._left(), defaultdict[str, "count[int]"](lambda: count(2))
        # Somebody who is listed as "A (2)" keeps that name, wherever their row is.
        for person in left:
            if taken.setdefault(name_key(person.name), person) is person:
                self.verdicts[person] = Verdict(person, "new", *person)
        for person in self._left():
            key = name_key(person.name)
            names = (numbered(person.name, number) for number in numbers[key])
            name = next(name for name in names if name_key(name) not in taken)
            taken[name_key(name)] = person
            self.verdicts[person] = Verdict(person, "namesake", name, person.email, taken[key])

    def _left(self) -> list[Listed]:
        return [person for person in self._people if person not in self.verdicts]

    def _named(self, name: str) -> list[Entrant]:
        """The unclaimed entrants of this name, with a number or without."""
        bearers = chain.from_iterable(self._bearers_of(name).values())
        return [entrant for entrant in bearers if entrant.key in self.unclaimed]

    def _bearers_of(self, name: str) -> dict[str, list[Entrant]]:
        """By the first part of their emails. A rename or a removal leaves a gap in the numbers."""
        key = name_key(name)
        if key not in self._bearers:
            # A long name is cut short to make room for its number.
            stems = {name_key(without_number(numbered(name, n))[0]) for n in (2, 10, 100, 1000)}
            numbers = {1}.union(*(self._numbers.get(stem, ()) for stem in stems))
            keys = (name_key(numbered(name, number)) for number in sorted(numbers))
            bearers = {e.key: e for taken in keys for e in self._ever_called.get(taken, ())}
            found = self._bearers[key] = {}
            for entrant in bearers.values():
                found.setdefault(_user(entrant.email), []).append(entrant)
        return self._bearers[key]

    def _claim(self, person: Listed, entrant: Entrant, kind: Kind) -> None:
        del self.unclaimed[entrant.key]
        keeps = "@" in entrant.email or (entrant.email and "@" not in person.email)
        email = entrant.email if keeps else person.email
        self.verdicts[person] = Verdict(person, kind, entrant.name, email)


def _names(entrant: Entrant) -> list[str]:
    """A roster may still have the name from before the host changed it."""
    return [entrant.name, *filter(None, [entrant.original_name])]


def _same_email(a: str, b: str) -> bool:
    return bool(a) and a.casefold() == b.casefold()


def _login_and_its_address(a: str, b: str) -> bool:
    return not _comparable(a, b) and _same_email(_user(a), _user(b))


def _user(email: str) -> str:
    return email.partition("@")[0].casefold()


def _comparable(a: str, b: str) -> bool:
    """Whether they are two addresses or two logins, so that a difference means two people."""
    return bool(a and b) and ("@" in a) == ("@" in b)
