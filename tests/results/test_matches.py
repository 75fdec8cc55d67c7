"""What each audience gets of a match."""

import pytest

from upcard_server.errors import InputError
from upcard_server.records import Forfeit, MatchRecord, Reason, Timing, pack_deals
from upcard_server.results.matches import match_detail
from upcard_server.results.visibility import Audience
from upcard_server.store.leagues import Plan
from upcard_server.store.matches import PlayedMatch
from upcard_server.store.models import Entry, League, LeagueOptions

FORFEIT = Forfeit(1, Reason.ILLEGAL, "it holds AH")
RECORD = MatchRecord(3, 2, 0, (0, 0), (Timing(1, 1, 1),) * 2, FORFEIT, pack_deals([]))


def row(audience, competition=None, record=RECORD):
    league = League(id=1, options=LeagueOptions(competition=competition))
    plan = Plan(league, [Entry(name="ada"), Entry(name="bo")], [])
    return match_detail(plan, PlayedMatch("66", (0, 1), record), audience)


@pytest.mark.parametrize(
    ("audience", "in_a_league", "in_a_competition", "deals"),
    [
        (Audience.OWNER, FORFEIT.detail, FORFEIT.detail, []),
        (Audience.PUBLIC, FORFEIT.detail, None, []),
        (Audience.PUBLIC_WITHOUT_LOGS, None, None, []),
        (Audience.PUBLIC_DURING_PLAY, None, None, None),
        (Audience.EXPORT, FORFEIT.detail, "", []),
    ],
)
def test_details_and_deals_go_only_to_those_who_may_see_them(
    audience, in_a_league, in_a_competition, deals
):
    assert row(audience).forfeit.detail == in_a_league
    assert row(audience, "final").forfeit.detail == in_a_competition
    assert row(audience).deals == deals


@pytest.mark.parametrize(
    "damage", [{"winner": 2}, {"score": ("many", 0)}, {"deals": pack_deals([[0, 5, [], [], []]])}]
)
def test_a_damaged_match_is_named(damage):
    with pytest.raises(InputError, match="L1-3: its record is damaged"):
        row(Audience.OWNER, record=RECORD._replace(**damage))
