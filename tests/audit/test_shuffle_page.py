"""The page's test vector holds for the referee, and for a shuffle made from the page's words."""

import hashlib
import hmac
import itertools
import re

from tests.harness import ROOT
from upcard.games import GAMES
from upcard_server.referee import decks

PAGE = (ROOT / "docs/verify.md").read_text()
VECTOR = dict(
    line.split(" = ") for line in PAGE.split("```text\n")[1].split("\n```")[0].split("\n")
)
RANKS = {game: ranks for ranks, game in re.findall(r"`(A\w+K)` for `([\w-]+)`", PAGE)}


def stream(secret, label):
    for block in itertools.count():
        yield from hmac.new(secret, f"{label}/{block}".encode(), hashlib.sha512).digest()


def page_dealer(secret, game, round_):
    return next(stream(secret, f"dealer/{game}/{round_}")) & 1


def page_deck(secret, game, round_, deal):
    pack = [rank + suit for rank in RANKS[game] for suit in "CDHS"]
    source = stream(secret, f"deck/{game}/{round_}/{deal}")
    for n in reversed(range(2, len(pack) + 1)):
        b = next(source)
        while not b < 256 - 256 % n:
            b = next(source)
        pack[b % n], pack[n - 1] = pack[n - 1], pack[b % n]
    return pack


def our_deck(secret, game, round_, deal):
    return [str(card) for card in decks.deck(secret, GAMES[game], round_, deal)]


def test_both_implementations_give_the_vector():
    secret = hashlib.sha256(b"upcard seed/" + VECTOR["seed"].encode()).digest()
    assert secret == decks.new_secret(VECTOR["seed"]) == bytes.fromhex(VECTOR["secret"])
    assert hashlib.sha256(secret).hexdigest() == decks.secret_hash(secret) == VECTOR["hash"]
    for game in ("66", "hurricane"):
        dealers = list(map(int, VECTOR[f"dealers {game}"].split()))
        assert dealers == [page_dealer(secret, game, n) for n in range(1, 9)]
        assert dealers == [decks.first_dealer(secret, GAMES[game], n) for n in range(1, 9)]
    listed = [key for key in VECTOR if key.startswith("deck ")]
    assert len(listed) == 3
    for key in listed:
        _, game, round_, deal = key.split()
        where = secret, game, int(round_), int(deal)
        assert VECTOR[key].split() == page_deck(*where) == our_deck(*where)


def test_the_two_agree_beyond_the_vector():
    for game, round_ in itertools.product(RANKS, range(1, 300)):
        where = decks.new_secret(str(round_)), game, round_, round_ % 40 + 1
        assert page_deck(*where) == our_deck(*where)


def test_both_implementations_give_the_fresh_vector():
    secret, label = bytes.fromhex(VECTOR["secret"]), "match/7/5a17/aa/bb"
    own = hmac.new(secret, label.encode(), hashlib.sha256).digest()
    assert own == decks.match_secret(secret, 7, decks.fresh_label("5a17", ["aa", "bb"]))
    assert own.hex() == VECTOR[label]
