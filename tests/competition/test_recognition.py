"""Everybody on a roster has one place, however often and in whatever form it is invited."""

import csv
import io

import pytest

from upcard_server.competition import entrants, state
from upcard_server.competition.entrants import Invited
from upcard_server.competition.names import MAX_NAME
from upcard_server.competition.refusal import Refused
from upcard_server.competition.settings import read_competition_file
from upcard_server.errors import NeedsOption
from upcard_server.store.database import Database
from upcard_server.store.models import Entrant

CODE = "open sesame"
ONE, TWO, THREE = (("Student A", f"a{n}@example.edu") for n in (1, 2, 3))
OTHER = "Student B", "b@example.edu"


@pytest.fixture
def db(upcard):
    file = upcard.write("c.toml", f'deadline = 2999-07-01T18:00:00Z\njoin_code = "{CODE}"')
    with Database(str(upcard.folder / "upcard.db"), create=True) as db:
        state.set_up(db, read_competition_file(upcard.folder / file))
        yield db


def invite(db, *people):
    """Each one's name as an entrant, and how they were recognised."""
    invited, recognition = entrants.invite_roster(db, [Invited(*person) for person in people])
    assert [bool(p.token) for p in invited] == [v.is_new for v in recognition.verdicts]
    return [(verdict.name, verdict.kind) for verdict in recognition.verdicts]


def emails(db):
    return {entrant.name: entrant.email for entrant in entrants.everyone(db)}


def test_namesakes_keep_their_names_in_any_order_and_beside_a_newcomer(db):
    assert invite(db, ONE, TWO) == [("Student A", "new"), ("Student A (2)", "namesake")]
    assert invite(db, THREE, TWO, ONE) == [
        ("Student A (3)", "namesake"),
        ("Student A (2)", "known"),
        ("Student A", "known"),
    ]
    assert invite(db, THREE) == [("Student A (3)", "known")]
    assert invite(db, ("Student A", "a4@example.edu")) == [("Student A (4)", "namesake")]
    assert emails(db)["Student A (2)"] == TWO[1]


def test_a_number_fits_the_longest_name_and_is_never_somebody_elses(db):
    squatter = entrants.join(db, CODE, "Student A (2)")
    long = [("x" * MAX_NAME, login) for login in "ab"]
    people = ONE, TWO, ("Student A (3)", "c@example.edu"), *long
    names = [name for name, _ in invite(db, *people)]
    assert names[:3] == ["Student A", "Student A (4)", "Student A (3)"]
    assert len(names[4]) == MAX_NAME and names[4].endswith(" (2)")
    assert invite(db, *people) == [(name, "known") for name in names]
    assert entrants.identify(db, squatter).entrant.email == ""


@pytest.mark.parametrize("listed", ["student  é", "É, Student", "Student E"])
def test_somebody_who_joined_by_code_keeps_their_token_and_gains_their_email(db, listed):
    token = entrants.join(db, CODE, "Student É")
    assert invite(db, (listed, ONE[1]), OTHER) == [("Student É", "same_name"), (OTHER[0], "new")]
    assert entrants.identify(db, token).entrant.email == ONE[1]
    assert not any(p.token for p in entrants.invite(db, [Invited(listed, ONE[1])]))


def test_a_joiner_with_two_listed_namesakes_gets_neither_place_until_the_host_says(db):
    token = entrants.join(db, CODE, "Student A")
    assert [kind for _, kind in invite(db, ONE, TWO, OTHER)] == ["unclear", "unclear", "new"]
    assert emails(db) == {"Student A": "", OTHER[0]: OTHER[1]}
    invite(db, TWO)
    assert invite(db, ONE, TWO) == [("Student A (2)", "namesake"), ("Student A", "known")]
    assert entrants.identify(db, token).entrant.email == TWO[1]


def test_joining_under_an_invited_name_gains_nothing(db):
    invite(db, ONE)
    with pytest.raises(Refused, match="taken"):
        entrants.join(db, CODE, "student a")
    entrants.join(db, CODE, "A, Student")
    assert invite(db, ("A, Student", ONE[1])) == [("Student A", "same_email")]
    assert emails(db)["A, Student"] == ""


def test_another_sites_export_of_the_class_doubles_nobody(db):
    logins = ("Student A", "a1"), ("Student A", "a2"), ("Student B", "1007")
    invite(db, *logins)
    expected = [("Student A (2)", "known"), ("Student A", "known"), ("Student B", "same_name")]
    assert invite(db, TWO, ONE, OTHER) == expected
    invite(db, *logins)
    before = {"Student A": ONE[1], "Student A (2)": TWO[1], "Student B": OTHER[1]}
    assert emails(db) == before
    with pytest.raises(NeedsOption, match="2 of these people are entered with other emails"):
        invite(db, ("Student A", "a@example.org"), ("Student B", "b@example.org"))
    assert emails(db) == before


def test_teams_may_share_an_email(db):
    teams = [(name, "coach@example.edu") for name in ("Team 1", "Team 2", "Team 3")]
    assert [kind for _, kind in invite(db, *teams[:2])] == ["new", "new"]
    assert [kind for _, kind in invite(db, *reversed(teams))] == ["new", "known", "known"]


def test_a_house_bots_name_enters_nobody(db):
    with db.writing() as session:
        session.add(Entrant(name="greedy", key="greedy", house=True))
    with pytest.raises(Refused, match="house bot"):
        invite(db, ONE, ("Greedy", ""))
    assert list(emails(db)) == ["greedy"]


def test_the_host_is_told_whom_to_ask_and_can_give_the_place_back(upcard, db):
    impostor = entrants.join(db, CODE, "Student B")
    entrants.join(db, CODE, "nickname")
    upcard.write(
        "r.csv",
        "Imię,Nazwisko,Poczta,Role\nStudent,A,a1@example.edu,\nStudent,A,a2@example.edu,\n"
        "Student,B,b@example.edu,\n[red]T,T,t@example.edu,Teacher\n",
    )
    columns = "--name-column", "Imię", "--name-column", "Nazwisko", "--email-column", "Poczta"
    done = upcard.run("host", "invite", "r.csv", *columns)
    rows = [(row[0], bool(row[2])) for row in csv.reader(io.StringIO(done.stdout))]
    assert rows[1:] == [("Student A", True), ("Student A (2)", True), ("Student B", False)]
    for words in (
        'line 5: [red]T T: the role is "Teacher"',
        '<a2@example.edu> is "Student A (2)"',
        '<b@example.edu> is taken to be "Student B"',
        "upcard host token NAME",
        "not on this roster:\n  nickname\n",
    ):
        assert words in done.stderr
    token = upcard.run("host", "token", "b@example.edu").stdout.strip()
    assert entrants.identify(db, impostor) is None
    assert entrants.identify(db, token).entrant.name == "Student B"
