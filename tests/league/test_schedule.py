"""The schedule defines every export's numbering, so its order is pinned here."""

import random

import pytest

from upcard_server.league import schedule
from upcard_server.store.leagues import Plan
from upcard_server.store.models import Entry, League

BOTH = ["66", "hurricane"]


def plan_of(*games):
    return Plan(League(games=BOTH), [Entry(position=n, games=g) for n, g in enumerate(games)], [])


def add(plan, bots, rounds, focus=None):
    plan.stages.append(schedule.next_stage(plan, bots, rounds, focus))


def test_matches_go_by_stage_round_game_pairing_and_seat():
    plan = plan_of(BOTH, ["66"], BOTH)
    add(plan, [0, 1, 2], range(1, 2))
    add(plan, [0, 1, 2], range(2, 4), focus=1)
    assert [(n, r, game, *bots) for n, r, (game, bots) in schedule.scheduled(plan)] == [
        (1, 1, "66", 0, 1),
        (2, 1, "66", 1, 0),
        (3, 1, "66", 0, 2),
        (4, 1, "66", 2, 0),
        (5, 1, "66", 1, 2),
        (6, 1, "66", 2, 1),
        (7, 1, "hurricane", 0, 2),
        (8, 1, "hurricane", 2, 0),
        (9, 2, "66", 1, 0),
        (10, 2, "66", 0, 1),
        (11, 2, "66", 1, 2),
        (12, 2, "66", 2, 1),
        (13, 3, "66", 1, 0),
        (14, 3, "66", 0, 1),
        (15, 3, "66", 1, 2),
        (16, 3, "66", 2, 1),
    ]
    assert (plan.size, schedule.last_round(plan)) == (16, 3)


@pytest.mark.parametrize("seed", range(30))
def test_blocks_hold_each_missing_match_once_and_no_deck_twice(seed):
    rng = random.Random(seed)
    size = rng.randint(2, 5)
    plan = plan_of(*(rng.choice([BOTH, ["66"], ["hurricane"]]) for _ in range(size)))
    for _ in range(rng.randint(1, 3)):
        first = rng.randint(1, 9)
        add(plan, range(size), range(first, first + rng.randint(1, 40)), rng.choice([None, 0]))
    stored = bytearray(rng.random() < 0.3 for _ in range(plan.size + 1))
    blocks = list(schedule.blocks(plan, stored, rng.randint(1, 16)))
    handed_out = sorted((*match, block.pairing) for block in blocks for match in block.matches)
    assert handed_out == [match for match in schedule.scheduled(plan) if not stored[match[0]]]
    for block in blocks:
        assert len({round_ for _, round_ in block.matches}) == len(block.matches)


def test_a_long_pairing_is_cut_up_for_every_worker_and_at_the_limit():
    plan = plan_of(["66"], ["66"])
    add(plan, [0, 1], range(1, 2 * schedule.MAX_SITTING + 1))
    for jobs, lengths in (1, [10_000] * 4), (8, [5000] * 8):
        blocks = schedule.blocks(plan, bytearray(plan.size + 1), jobs)
        assert [len(block.matches) for block in blocks] == lengths
