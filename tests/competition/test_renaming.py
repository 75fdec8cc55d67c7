"""A roster still finds its people after the host has renamed or removed some."""

from datetime import timedelta

import pytest

from upcard_server.competition import entrants, state
from upcard_server.competition.entrants import Invited
from upcard_server.competition.settings import CompetitionFile, CompetitionSettings
from upcard_server.store.database import Database
from upcard_server.store.models import now

LONG = "Long " * 10 + "Name"


@pytest.fixture
def db(tmp_path, location):
    settings = CompetitionSettings(deadline=now() + timedelta(days=1))
    with Database(location, create=True) as db:
        state.set_up(db, CompetitionFile(settings, [], tmp_path, None))
        yield db


@pytest.mark.parametrize(
    "rows",
    [
        [("A", ""), ("B", "")],
        [("A", "team@x.example"), ("B", "team@x.example")],
        [("A", "a1@x.example"), ("A", "a2@x.example"), ("A", "a3@x.example")],
        [(LONG, "a1@x.example"), (LONG, "a2@x.example")],
    ],
)
def test_the_same_roster_enters_nobody_twice_after_renames(db, rows):
    people = [Invited(*row) for row in rows]
    entrants.invite(db, people)
    for who, name in (1, "X"), (1, "Y"), (2, "Z"):
        entrants.rename(db, who, name)
        again = entrants.invite(db, people)
        assert again[who - 1].name == name
        assert not any(person.token for person in again)


def test_a_namesake_is_found_after_the_first_is_removed(db):
    entrants.invite(db, [Invited("A", "a1"), Invited("A", "a2")])
    entrants.remove(db, 1)
    assert entrants.invite(db, [Invited("A", "a2@x.example")]) == [("A (2)", "a2@x.example", None)]
