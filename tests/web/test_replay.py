"""The replay viewer, in a real browser, and the frames that it draws."""

import json
import random
import re

import pytest
from playwright.sync_api import expect

from tests.harness import Upcard
from tests.web.conftest import SHARP_NAME, assert_accessible, copied_database, follow, serving
from upcard.games import GAMES
from upcard.games.cards import write_cards
from upcard_server.records import DealRecord
from upcard_server.web.frames import frames

CARD = re.compile(r"\b[2-9ATJQK][CDHS]\b")
NAMES = ["ada", "bob"]


def random_deal(game, seed):
    rng = random.Random(seed)
    deck = rng.sample(GAMES[game].cards, len(GAMES[game].cards))
    state, seats, moves = GAMES[game].deal(deck, 0), [], []
    hands = [set(map(str, state.view(0).hand))]
    while not state.outcome:
        move = rng.choice(state.legal_moves())
        seats.append(state.to_move)
        moves.append(str(move))
        state.play(move)
        hands.append(set(map(str, state.view(0).hand)))
    return DealRecord(0, write_cards(deck), seats, moves, state.outcome.points), hands


@pytest.mark.parametrize("game", GAMES)
def test_no_frame_loses_or_doubles_a_card(game):
    for seed in range(5):
        deal, _ = random_deal(game, seed)
        for seat in (None, 0, 1):
            (told,) = frames(GAMES[game], [deal], NAMES, seat=seat)["deals"]
            assert len(told["frames"]) == len(deal.moves) + 1
            assert told["scoring"]["reasons"]
            for scene in (f[key] for f in told["frames"] for key in ("scene", "after") if key in f):
                cards = CARD.findall(json.dumps([scene["places"], scene["middle"]]))
                unseen = scene["stock"] + sum(place["hidden"] for place in scene["places"])
                assert len(set(cards)) == len(cards) == len(GAMES[game].cards) - unseen


@pytest.mark.parametrize("game", GAMES)
def test_a_seat_gets_only_the_cards_that_it_has_held_or_seen(game):
    for seed in range(5):
        deal, hands = random_deal(game, seed)
        (first,) = frames(GAMES[game], [deal._replace(seats=[], moves=[])], NAMES, seat=None)[
            "deals"
        ]
        known = {
            *first["frames"][0]["scene"]["middle"].split(),
            first["frames"][0]["scene"]["turned"],
        }
        for played, hand in enumerate(hands):
            known |= hand
            if played:
                known |= shown_by(
                    game, deal.moves[played - 1], first["frames"][0]["scene"]["trump"]
                )
            so_far = deal._replace(seats=deal.seats[:played], moves=deal.moves[:played])
            told = frames(GAMES[game], [so_far], NAMES, seat=0)
            assert set(CARD.findall(json.dumps(told))) <= known


def shown_by(game, text, trump):
    move = GAMES[game].parse_move(text)
    if getattr(move, "marriage", False):
        return {rank + str(move.card)[1] for rank in "KQ"}
    if getattr(move, "exchange", False):
        return {("J" if game == "schnapsen" else "9") + trump}
    return {str(move.card)}


@pytest.fixture(scope="module")
def rows(site):
    return site.rows("matches", "L1")


def find(rows, game, bots):
    return next(row["id"] for row in rows if row["game"] == game and row["bots"] == bots)


def cards_in(page, selector):
    return page.eval_on_selector_all(f"{selector} [data-card]", "n => n.map(c => c.dataset.card)")


@pytest.mark.slow
def test_a_replay_is_stepped_scrubbed_and_linked(site, rows, page):
    page.goto(f"{site.url}/matches/{find(rows, '66', ['greedy', SHARP_NAME])}#deal=2&move=5")
    assert page.inner_text("#where") == "Deal 2, move 5"
    assert SHARP_NAME in page.inner_text("h1")
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**#deal=2&move=6")
    while "takes the trick" not in page.inner_text("#words"):
        page.keyboard.press("ArrowLeft")
    assert len(cards_in(page, ".middle")) == 2
    assert_accessible(page)

    page.keyboard.press("Shift+ArrowLeft")
    assert page.inner_text("#where") == "Deal 2, as dealt"
    dealt = [cards_in(page, ".near .hand"), cards_in(page, ".far .hand")]
    page.select_option("#onlooker", "1")
    assert [cards_in(page, ".near .hand"), cards_in(page, ".far .hand")] == [dealt[1], []]
    follow(page, "#mirror")
    page.wait_for_selector(f"h1 a:first-child:text-is('{SHARP_NAME}')")
    page.wait_for_selector("#where:text-is('Deal 2, as dealt')")
    assert cards_in(page, ".near .hand") == dealt[1]
    assert page.inner_text(".near .plate b") == "greedy"

    page.keyboard.press("Space")
    page.wait_for_selector("#where:text-matches('Deal 2, move [2-9]')")
    page.locator("#scrub").press("End")
    assert page.inner_text(".score-sheet .ending") == page.inner_text("#result")
    assert page.get_attribute("#autoplay", "aria-pressed") == "false"


@pytest.mark.slow
def test_the_keys_step_and_play_whatever_was_clicked_last(site, rows, page):
    page.goto(f"{site.url}/matches/{find(rows, '66', ['greedy', 'random'])}")
    page.select_option("#onlooker", "0")
    page.press("#onlooker", "ArrowRight")
    assert page.inner_text("#where") == "Deal 1, move 1"
    page.press(".skip", "Enter")
    page.wait_for_url("**#deal=1&move=1&seat=0")
    assert (page.input_value("#onlooker"), cards_in(page, ".far .hand")) == ("0", [])
    for control in ("#forward", "#deals button", "#moves button", "#scrub", "#guide summary"):
        page.click(control)
        for playing in ("true", "false"):
            page.keyboard.press("Space")
            assert page.get_attribute("#autoplay", "aria-pressed") == playing, control
    page.click("#deals button")
    page.press("#autoplay", "Tab")
    page.keyboard.press("Space")
    assert page.inner_text("#where") == "Deal 1, move 1"
    assert page.get_attribute("#autoplay", "aria-pressed") == "false"


@pytest.mark.slow
def test_a_forfeit_opens_at_the_failing_move_with_its_reason(site, rows, page):
    row = next(row for row in rows if row["forfeit"])
    for width, height in ((1280, 720), (360, 640)):
        page.set_viewport_size({"width": width, "height": height})
        page.goto(f"{site.url}/matches/{row['id']}")
        assert page.inner_text("#evidence p") in row["forfeit"]["detail"]
        for part in ("#forfeit", ".shout:text('Forfeit')", ".far .hand", ".near .hand"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.select_option("#onlooker", str(1 - row["bots"].index("cheat")))
    assert page.inner_text("#forfeit") == "cheat forfeits: illegal"


@pytest.mark.slow
def test_a_table_of_39_cards_fits_a_phone(site, rows, page):
    deck = GAMES["hurricane"].cards
    state, moves = GAMES["hurricane"].deal(deck, 0), []
    for _ in range(35):
        moves.append(next(move for move in state.legal_moves() if not move.takes))
        state.play(moves[-1])
    deal = DealRecord(0, write_cards(deck), [], list(map(str, moves)), (0, 0))
    view = frames(GAMES["hurricane"], [deal], NAMES, seat=None)
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    page.goto(f"{site.url}/matches/{find(rows, 'hurricane', ['greedy', 'random'])}#move=99")
    assert_accessible(page)
    page.evaluate("v => new CardTable(felt).draw(v, momentsOf(v).at(-1))", view)
    boxes = [card.bounding_box() for card in page.locator(".middle > *").all()]
    assert len(boxes) == 39
    assert all(box["width"] >= 30 and 0 < box["x"] < 360 - box["width"] for box in boxes)
    assert page.locator("#felt").bounding_box()["height"] < 740
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.slow
def test_every_captured_card_can_be_read_when_a_deal_is_scored(site, rows, page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{site.url}/matches/{find(rows, 'hurricane', ['greedy', 'random'])}#move=99")
    widths = page.eval_on_selector_all(".won-pile > *", "all => all.map(n => n.offsetWidth)")
    assert (len(widths), min(widths) >= 14) == (40, True)
    counted = cards_in(page, ".won-pile :has(> .marked)")
    assert len(counted) == page.locator(".score-sheet .working .written").count() >= 4


@pytest.mark.slow
def test_a_forfeit_shows_its_evidence_as_text(site, rows, page):
    row = next(row for row in rows if row["forfeit"])
    page.goto(f"{site.url}/matches/{row['id']}#deal=99&move=99")
    assert page.inner_text("#words") == f"cheat forfeits: illegal. {row['winner']} wins by forfeit."
    assert page.inner_text(".plate.active b") == "cheat"
    assert page.locator(".score-sheet").count() == 0
    assert row["forfeit"]["detail"] in page.text_content("#forfeit")
    assert "<b>bold</b>" in page.text_content("#forfeit")


@pytest.mark.slow
def test_cards_and_evidence_are_withheld_while_the_league_is_open(site, rows, page, tmp_path):
    with copied_database(site, tmp_path) as db:
        db.execute("UPDATE league SET finished_at = NULL")
    row = next(row for row in rows if row["forfeit"])
    with serving(Upcard(tmp_path)) as url:
        html = page.request.get(f"{url}/matches/{row['id']}").text()
    assert "wins by forfeit" in html
    assert "cheat forfeits: illegal" in html
    assert "The cards are withheld while" in html
    assert not CARD.search(html)
    assert "bold" not in html
