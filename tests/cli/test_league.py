import csv
import hashlib
import io
from collections import Counter

import pytest

from tests.harness import Upcard
from upcard import __version__
from upcard.games import GAMES
from upcard.games.cards import Card

FIELD = ["greedy", "random", "first.py", "--matches", "10", "--seed", "7"]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    upcard = Upcard(tmp_path_factory.mktemp("a folder with é"))
    upcard.bot("first", "print('thinking')\nreturn str(turn.legal_moves[0])")
    proxy = dict.fromkeys(("http_proxy", "https_proxy", "grpc_proxy"), "http://127.0.0.1:9")
    upcard.printed = upcard.fresh.rows("league", *FIELD, "--name", "Spring", env=proxy)
    upcard.matches = upcard.rows("matches", "--deals")
    return upcard


def test_standings_show_again_what_the_league_printed(played):
    assert played.rows("standings", "Spring") == played.printed
    assert [(row["game"], row["rank"]) for row in played.printed] == [
        (game, rank) for game in ("66", "hurricane") for rank in (1, 2, 3)
    ]


def test_standings_count_the_stored_matches(played):
    wins = Counter((match["game"], match["winner"]) for match in played.matches)
    for row in played.printed:
        assert row["wins"] == wins[row["game"], row["bot"]]
        assert row["wins"] + row["draws"] + row["losses"] == 20
        assert row["forfeits"] == 0
        assert row["low"] < row["elo"] < row["high"]


def test_matches_come_in_mirrored_pairs_and_all_pairings_share_decks(played):
    matches = played.matches
    assert len(matches) == 60
    for one, other in zip(matches[::2], matches[1::2], strict=True):
        assert one["bots"] == other["bots"][::-1]
        for a, b in zip(one["deals"], other["deals"], strict=False):
            assert (a["deck"], a["dealer"]) == (b["deck"], b["dealer"])
    assert set(Counter(tuple(m["deals"][0]["deck"]) for m in matches).values()) == {6}


def test_every_stored_match_replays_through_the_rules(played):
    for match in played.matches:
        game = GAMES[match["game"]]
        for deal in match["deals"]:
            state = game.deal([Card(card) for card in deal["deck"]], deal["dealer"])
            for move in deal["moves"]:
                assert state.to_move == move["seat"]
                state.play(game.parse_move(move["move"]))
            assert list(state.outcome.points) == deal["points"]
        assert match["score"] == [sum(d["points"][s] for d in match["deals"]) for s in (0, 1)]
        assert match["moves"] == sum(len(deal["moves"]) for deal in match["deals"])


def test_a_seed_gives_the_same_matches_whatever_the_jobs_and_tables(played):
    played.run("league", *FIELD, "--jobs", "3", "--tables", "1", "--db", "again.db")
    assert played.rows("matches", "--deals", "--db", "again.db") == played.matches


def test_the_secret_matches_its_hash(played):
    (league,) = played.rows("leagues")
    assert (league["name"], league["played"], league["scheduled"]) == ("Spring", 60, 60)
    assert hashlib.sha256(bytes.fromhex(league["secret"])).hexdigest() == league["secret_hash"]


def test_tables_and_csv_hold_the_same_rows(played):
    assert "vs 3" in played.run("standings").stdout
    assert len(played.run("matches").stdout.splitlines()) == 61
    rows = list(csv.DictReader(io.StringIO(played.run("standings", "--format", "csv").stdout)))
    assert [float(row["elo"]) for row in rows] == [row["elo"] for row in played.printed]


def test_names_stay_text(upcard):
    upcard.write("a/bot.toml", 'name = "=1+1"\nrun = "exit 3"')
    done = upcard.run("league", "a", "[red]x=random", "--matches", "2", "--game", "66")
    assert "[red]x" in done.stdout
    assert "'=1+1" in upcard.run("standings", "--format", "csv").stdout


def test_version(upcard):
    assert upcard.run("--version").stdout == f"upcard {__version__}\n"


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("league nope.py random", "nope.py: no such bot"),
        ("league random", "two bots or more"),
        ("league random random", 'two bots are named "random"'),
        ("league --game huricane", 'Did you mean "hurricane"?'),
        ("league --move-time 5", "Write it as 200ms"),
        ("league --reserve=-1s", "is not a duration"),
        ("league --matches 7", "Use 6 or 8"),
        ("league --jobs 0", "from 1 to 256"),
        ("league --matchs 2", "--matches"),
        ("league . random", "there is no bot.toml"),
        ("standings", "Run `upcard league` first"),
    ],
)
def test_bad_input_gets_one_line_and_stores_nothing(upcard, args, words):
    assert words in upcard.refusal(*args.split())
    assert not list(upcard.folder.iterdir())
