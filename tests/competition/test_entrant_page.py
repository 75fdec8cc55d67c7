"""What an entrant's page tells them, with results from known strengths."""

import re

import pytest

from tests.competition import test_results
from tests.competition.test_results import LADDER, with_house
from tests.release.releases import serving
from upcard_server.competition import entrants, evidence, overview, state
from upcard_server.competition.recent import recent_series
from upcard_server.competition.version_ratings import rated_versions
from upcard_server.results.standings import finalize, standings
from upcard_server.store.leagues import plan_by_id
from upcard_server.web.competition.cookies import COOKIE

cup = test_results.cup


def entries(cup, name):
    return overview.own_entries(cup.db, entrants.find(cup.db, name).id)


def verdicts(cup, *elos):
    """Ada enters a version of each strength in turn."""
    for elo in elos:
        cup.enter("ada", elo)
        cup.play_ladder()
    rated = rated_versions(entries(cup, "ada"), standings(cup.db, plan_by_id(cup.db, LADDER)))
    return [version.overall and version.overall.verdict for version in reversed(rated)]


@pytest.fixture
def read(cup):
    """Gives the words of an entrant's page, in a competition with a cut of 2."""
    with_house(cup, "final_cut = 2")
    cookie = {"Cookie": f"{COOKIE}={state.reissue_host_token(cup.db)}"}

    def words(name):
        page = site.get(f"/competition/entrants/{entrants.find(cup.db, name).id}", headers=cookie)
        return " ".join(re.sub("<[^>]*>", " ", page.text).split())

    with serving(cup.upcard) as site:
        yield words


def test_only_a_clear_change_is_called_better_or_worse(cup):
    with_house(cup)
    assert verdicts(cup, 0, 150, 160, 0) == [None, "better", "unclear", "worse"]


def test_versions_are_not_compared_where_no_anchor_holds_the_scale(cup):
    cup.set_up()
    cup.enter("bob", 0)
    assert verdicts(cup, 0, 300) == [None, "incomparable"]


def test_an_entrant_is_told_of_the_cut_from_the_ladder_to_the_end(cup, read):
    for name, elo in ("ada", 200), ("bob", 100), ("cy", -100), ("dee", -150):
        cup.enter(name, elo)
    entrants.invite(cup.db, [entrants.Invited("eve", "")])
    cup.play_ladder()
    assert re.search("inside the cut for now.*Place 2nd of 4", read("bob"))
    assert re.search("outside the cut for now.*Place 3rd of 4", read("cy"))
    assert "You have no bot in play" in read("eve")
    entrants.set_disqualified(cup.db, entrants.find(cup.db, "dee").id, True)
    assert "You are disqualified" in read("dee")

    final = cup.start_final()
    assert "You are in the final. So far you are 2nd of 2" in read("bob")
    assert "You missed the cut" in read("cy")
    finalize(cup.db, final)
    assert "You won." in read("ada")
    assert "You finished 2nd of 3." in read("bob")
    assert re.search("You missed the cut.*You finished 3rd of 3", read("cy"))
    assert "You have no place" in read("eve")


def assert_recent_matches_are_from_the_entrants_side(cup):
    with_house(cup)
    cup.enter("ada", 3000)
    cup.play_ladder()
    cup.enter("ada", -3000)
    cup.play_ladder()
    latest = recent_series(cup.db, entries(cup, "ada"))[0]
    assert (latest.version, {match.result for match in latest.matches}) == (2, {"lost"})
    numbers = [match.number for match in latest.matches]
    assert numbers == sorted(set(numbers))
    first = recent_series(cup.db, [own for own in entries(cup, "ada") if own.number == 1])
    assert {match.result for series in first for match in series.matches} == {"won"}


def test_recent_matches_are_from_the_entrants_side(cup):
    assert_recent_matches_are_from_the_entrants_side(cup)


@pytest.mark.slow
def test_recent_matches_on_postgresql(postgres_url, cup):
    assert_recent_matches_are_from_the_entrants_side(cup)
    assert evidence.forfeited(cup.db, entrants.find(cup.db, "ada"), 1) == []
    assert evidence.faults(cup.db, entries(cup, "ada")) == []
    assert evidence.logs(cup.db, entrants.find(cup.db, "ada"), 1) == []
