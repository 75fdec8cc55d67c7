"""The players' page: its examples are what the referee would rule, and they are drawn."""

import re

import pytest

from tests.games.positions import HURRICANE, SIXTY_SIX, hurricane, play, sixty_six
from tests.harness import ROOT
from tests.web.conftest import assert_accessible, follow
from upcard.games import GAMES
from upcard.games.cards import write_cards
from upcard.games.hurricane.scoring import PRIORITY, priority
from upcard.games.hurricane.values import VALUES
from upcard.games.sixty_six.values import POINTS
from upcard_server.web.card_examples import read_example

TEXT = (ROOT / "docs/how-to-play.md").read_text(encoding="utf-8")
EXAMPLES = [read_example(block) for block in re.findall(r"```cards\n(.*?)```", TEXT, re.DOTALL)]


def examples(label):
    found = [example for example in EXAMPLES if label in example]
    assert found
    return found


def marked(row):
    return [shown.card for shown in row if shown.marked]


def test_each_number_is_the_engine_s():
    tables = {"Points": POINTS, "Your hand": POINTS, "Priority": PRIORITY, "You won": PRIORITY}
    for example in EXAMPLES:
        for label, row in example.items():
            for card, _, number in row:
                assert number is None or number == tables.get(label, VALUES)[card], (label, card)


def test_the_marked_card_wins_its_trick():
    for example in examples("Lead"):
        (trumps,), (lead,), (reply,) = example.values()
        state = sixty_six(f"{lead.card} 9D", f"{reply.card} JD", "QD KD")
        state.trump = trumps.card.suit
        play(SIXTY_SIX, state, str(lead.card), str(reply.card))
        assert [lead.marked, reply.marked] == [state.to_move == 0, state.to_move == 1]


def test_the_marked_cards_can_be_captured():
    for example in examples("Table"):
        (played,), table = example.values()
        state = hurricane(f"{played.card} AC", "2C 3C", write_cards(c.card for c in table))
        play(HURRICANE, state, f"{played.card} takes {write_cards(marked(table))}")
        assert set(state.table) == {shown.card for shown in table if not shown.marked}


def test_the_marked_cards_make_the_priority():
    ((won,),) = (example.values() for example in examples("You won"))
    total = priority([shown.card for shown in won], HURRICANE.rules)
    assert total == sum(PRIORITY[card] for card in marked(won))
    assert f"a priority of {total}." in TEXT


@pytest.mark.slow
def test_the_examples_are_drawn_and_fit_a_phone(site, page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(site.url)
    follow(page, "nav >> text=Rules")
    cards = sum(len(row) for example in EXAMPLES for row in example.values())
    page.wait_for_function(f"() => document.querySelectorAll('.example .face').length == {cards}")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert all(page.locator(f"h2[id='{name}']").count() for name in GAMES)
    assert_accessible(page)
    page.click("text=its rules >> nth=0")
    page.wait_for_url(f"{site.url}/rules#schnapsen")
