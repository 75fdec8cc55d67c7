"""The generator of a turn seeds itself late, which a bot must not be able to tell."""

import copy
import pickle
from collections import Counter
from random import Random

import pytest

from upcard.rng import TurnRandom

CALLS = {
    "betavariate": (2, 3),
    "binomialvariate": (1000, 0.5),
    "choices": (range(1000),),
    "expovariate": (1,),
    "gammavariate": (2, 3),
    "gauss": (0, 1),
    "getrandbits": (64,),
    "getstate": (),
    "lognormvariate": (0, 1),
    "normalvariate": (0, 1),
    "paretovariate": (2,),
    "randbytes": (8,),
    "randint": (1, 1000),
    "random": (),
    "randrange": (1000,),
    "sample": (range(1000), 5),
    "triangular": (),
    "uniform": (0, 1),
    "vonmisesvariate": (0, 1),
    "weibullvariate": (1, 2),
}
MANY = range(1000)


def draws(rng):
    return [rng.choice(MANY), rng.choice(MANY), rng.random(), rng.gauss(0, 1), rng.choice(MANY)]


@pytest.mark.parametrize("name", [name for name in CALLS if hasattr(Random, name)])
@pytest.mark.parametrize("seed", [0, 12345])
def test_each_method_draws_what_the_standard_generator_does(name, seed):
    ours, standard = getattr(TurnRandom(seed), name), getattr(Random(seed), name)
    for _ in range(3):
        assert ours(*CALLS[name]) == standard(*CALLS[name])


@pytest.mark.parametrize("seed", [0, 12345, 2**32 - 1])
def test_the_first_choice_is_read_off_the_seed_and_later_ones_are_standard(seed):
    ours, standard = TurnRandom(seed), Random(seed)
    assert ours.choice(MANY) == seed % len(MANY)
    assert [ours.choice(MANY) for _ in range(5)] == [standard.choice(MANY) for _ in range(5)]


def test_a_choice_after_another_draw_is_the_standard_one():
    ours, standard = TurnRandom(12345), Random(12345)
    assert (ours.random(), ours.choice(MANY)) == (standard.random(), standard.choice(MANY))


def test_a_first_choice_among_too_many_for_the_seed_to_be_fair_is_the_standard_one():
    assert TurnRandom(12345).choice(range(2**16 - 1)) == 12345
    assert TurnRandom(12345).choice(range(2**16)) == Random(12345).choice(range(2**16)) != 12345


def test_shuffle_is_the_standard_one():
    ours, standard = list(MANY), list(MANY)
    TurnRandom(3).shuffle(ours)
    Random(3).shuffle(standard)
    assert ours == standard


def test_the_same_seed_gives_the_same_draws():
    assert draws(TurnRandom(1)) == draws(TurnRandom(1)) != draws(TurnRandom(2))


def test_the_first_choice_is_uniform_and_says_nothing_about_the_second():
    seeds = Random(1)
    generators = (TurnRandom(seeds.getrandbits(32)) for _ in range(12_000))
    counts = Counter((rng.choice(range(6)), rng.choice(range(2))) for rng in generators)
    assert len(counts) == 12
    # 31.3 is the 99.9th percentile of chi-squared with 11 degrees of freedom.
    assert sum((count - 1000) ** 2 / 1000 for count in counts.values()) < 31.3


def test_choosing_from_nothing_is_the_usual_error():
    with pytest.raises(IndexError):
        TurnRandom(1).choice([])


def test_seed_and_setstate_take_over_even_from_a_method_kept_from_before():
    reseeded, restored = TurnRandom(1), TurnRandom(1)
    kept = reseeded.choice, restored.choice
    reseeded.seed(9)
    restored.setstate(Random(9).getstate())
    assert [choice(MANY) for choice in kept] == [Random(9).choice(MANY)] * 2


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda r: pickle.loads(pickle.dumps(r))]
)
@pytest.mark.parametrize("use", [lambda rng: None, lambda rng: rng.choice(MANY), draws])
def test_a_copy_carries_on_alike_and_copying_changes_nothing(clone, use):
    rng, untouched = TurnRandom(77), TurnRandom(77)
    use(rng)
    use(untouched)
    assert draws(clone(rng)) == draws(rng) == draws(untouched)
