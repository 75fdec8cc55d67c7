import hashlib
import hmac
from collections import Counter

import pytest

from upcard.games import GAMES
from upcard_server.referee import decks


@pytest.mark.parametrize("name", ["66", "hurricane"])
def test_no_deck_repeats_and_every_card_is_as_likely_in_every_position(name):
    game, leagues = GAMES[name], 6000
    dealt = [tuple(decks.deck(decks.new_secret(str(n)), game, 1, 1)) for n in range(leagues)]
    assert len(set(dealt)) == leagues
    size = len(game.cards)
    counts = Counter(place for deck in dealt for place in enumerate(deck))
    expected = leagues / size
    chi2 = sum((counts[p, c] - expected) ** 2 / expected for p in range(size) for c in game.cards)
    mean = size * (size - 1)
    assert abs(chi2 - mean) < 4 * (2 * mean) ** 0.5


def test_fresh_secrets_differ_and_seeded_ones_repeat():
    assert decks.new_secret() != decks.new_secret()
    assert decks.new_secret("1") == hashlib.sha256(b"upcard seed/1").digest()


def test_the_first_dealer_comes_from_the_keyed_hash():
    secret = bytes(32)
    dealers = [decks.first_dealer(secret, GAMES["66"], n) for n in range(1, 41)]
    assert dealers == [
        hmac.digest(secret, f"dealer/66/{n}/0".encode(), "sha512")[0] % 2 for n in range(1, 41)
    ]
