"""What the host should know about a roster besides its tokens, for the terminal and the site."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from upcard_server.competition.recognition import Kind, Listed, Recognition, Verdict
from upcard_server.competition.roster import Roster


class Remark(NamedTuple):
    """One kind of row that needs the host's eye."""

    title: str
    items: Sequence[str]
    advice: Sequence[str] = ()


def remarks(roster: Roster, recognition: Recognition, undo: str, reissue: str) -> list[Remark]:
    """`undo` and `reissue` say how the reader takes a place back, and replaces a token."""
    found: defaultdict[Kind, list[Verdict]] = defaultdict(list)
    for verdict in recognition.verdicts:
        found[verdict.kind].append(verdict)
    may_double = (found["new"] or found["namesake"]) and any(p.email for p in roster.people)
    every = [
        Remark(
            "Left out, with no token:",
            [
                f"line {r.line}: {f'{r.name}: ' if r.name else ''}{r.reason}"
                for r in roster.left_out
            ],
        ),
        Remark(
            "Taken for students, although their roles do not say so:",
            [f"{role}: {'; '.join(names)}" for role, names in roster.unknown_roles.items()],
        ),
        Remark(
            "Namesakes, told apart by a number:",
            [
                f'{_who(v.listed)} is "{v.name}", beside {_who(v.other)}'
                for v in found["namesake"]
                if v.other
            ],
            [f"If two are one person, take a token back: {undo}"],
        ),
        Remark(
            "Entered before with the same email, under another name:",
            [f'{_who(v.listed)} is "{v.name}"' for v in found["same_email"]],
            ["If they are two entrants with one email, list both in one roster."],
        ),
        Remark(
            "Entered before, by the join code or another roster, and recognised only by name:",
            [f'{_who(v.listed)} is taken to be "{v.name}"' for v in found["same_name"]],
            [
                "Whoever has the join code can type any name, so ask each whether they have a "
                "token.",
                "If not, this takes the place from whoever holds it, and prints a token to send: "
                + reissue,
            ],
        ),
        Remark(
            "Not entered yet, because the name does not tell who is who:",
            [f"{_who(v.listed)} may be {_who(v.other)}" for v in found["unclear"] if v.other],
            [
                "Ask who has a token. Invite a roster of that one row, with its email, "
                "then this again."
            ],
        ),
        Remark(
            "Entered before, with no email, and not on this roster:",
            recognition.unlisted if may_double else [],
            ["One who is on it under another name now has two places. Do not send the new token."],
        ),
    ]
    return [remark for remark in every if remark.items]


def _who(person: Listed) -> str:
    return f'"{person.name}"' + (f" <{person.email}>" if person.email else "")
