"""What a seeded league of random bots stores. Tuning must change neither."""

import hashlib
import json

import pytest

DIGESTS = {"66": "4ae0ae2674965b20", "hurricane": "e0d25c2b3f24a81c"}


@pytest.mark.parametrize(("game", "most"), [("66", 1000), ("hurricane", 2000)])
@pytest.mark.slow
def test_the_same_matches_take_little_room(upcard, game, most):
    league = "league", "a=random", "b=random", "--game", game, "--seed", 1, "--matches"
    upcard.run(*league, 2, "--db", "small.db")
    upcard.run(*league, 202)
    small, large = ((upcard.folder / name).stat().st_size for name in ("small.db", "upcard.db"))
    assert (large - small) / 200 < most
    deals = json.dumps([match["deals"] for match in upcard.rows("matches", "--deals")])
    assert hashlib.sha256(deals.encode()).hexdigest()[:16] == DIGESTS[game]
