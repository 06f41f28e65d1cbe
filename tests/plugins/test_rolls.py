"""Each roll's distribution, compared with a count over every way that its dice or cards can fall."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import icepool
import pytest

import simcc
from simcc.dice import BestThree, BestTwo, Cards, Chance, Die, Faces, Highest, Lowest, Roll, Successes, Sum
from simcc.plugins.roll_function import RollFunction

D4, D6, SIGNED = range(1, 5), range(1, 7), [-2, 0, 0, 0.5, 3]
SYMBOLS = ["miss", "hit", "miss", "surge"]


def reroll_once(faces, rerolled):
    return [second if first in rerolled else first for first, second in product(faces, faces)]


def enumerate_dice(faces, count, read):
    return Counter(map(read, product(faces, repeat=count)))


def get_distribution(roll):
    return RollFunction(lambda value=roll: value).compute_distribution({})


@pytest.mark.parametrize(
    ("roll", "counts"),
    [
        (Die(faces=SYMBOLS, reroll=["miss"]), Counter(reroll_once(SYMBOLS, ["miss"]))),
        (Die(4, reroll=D4), Counter(D4)),
        (Sum(0), {0: 1}),
        (Sum(3, faces=SIGNED), enumerate_dice(SIGNED, 3, sum)),
        (Sum(5, faces=[-3, 3, 9]), enumerate_dice([-3, 3, 9], 5, sum)),
        (Sum(3, 4, reroll=[1, 2, 9]), enumerate_dice(reroll_once(D4, [1, 2]), 3, sum)),
        (Sum(5, 4, keep=2), enumerate_dice(D4, 5, lambda dice: sum(sorted(dice)[-2:]))),
        (Sum(4, keep=-3), enumerate_dice(D6, 4, lambda dice: sum(sorted(dice)[:3]))),
        (Sum(2, keep=3), enumerate_dice(D6, 2, sum)),
        (Highest(3, faces=SIGNED), enumerate_dice(SIGNED, 3, max)),
        (Lowest(2, reroll=[1]), enumerate_dice(reroll_once(D6, [1]), 2, min)),
        (Lowest(0), {0: 1}),
        (BestTwo(4, 4), enumerate_dice(D4, 4, lambda dice: tuple(sorted(dice)[:1:-1]))),
        (BestThree(2), enumerate_dice(D6, 2, lambda dice: (max(dice), min(dice), 0))),
        (Successes(3, 3, 4, reroll=[1]), enumerate_dice(reroll_once(D4, [1]), 3, lambda d: sum(x >= 3 for x in d))),
        (Successes(2, 7), {0: 1}),
        (Faces(4, SYMBOLS), enumerate_dice(SYMBOLS, 4, lambda d: tuple(map(d.count, ("miss", "hit", "surge"))))),
        (Faces(2, [5, 1], reroll=[5]), enumerate_dice([5, 1, 1, 1], 2, lambda d: (d.count(5), d.count(1)))),
        (Faces(0, SYMBOLS), {(0, 0, 0): 1}),
        (
            Cards(3, {"z": 2, "a": 4, "none": 0, "m": 1}),
            Counter(tuple(map(hand.count, "zanm")) for hand in combinations("zzaaaam", 3)),
        ),
        (Chance(0.25), {True: 1, False: 3}),
        (Roll(icepool.d4 * icepool.d4), enumerate_dice(D4, 2, lambda dice: dice[0] * dice[1])),
        (Roll(lambda: icepool.d4.pool(3)), enumerate_dice(D4, 3, lambda dice: tuple(sorted(dice)))),
    ],
)
def test_a_roll_matches_brute_force(roll, counts):
    expected = {value: float(Fraction(count, sum(counts.values()))) for value, count in counts.items()}
    assert get_distribution(roll) == pytest.approx(expected, rel=1e-12)


def test_exploding_dice_match_their_geometric_series():
    single = {value: 4.0 ** -(1 + value // 4) for value in range(1, 120) if value % 4}
    pairs = [(first, second, single[first] * single[second]) for first, second in product(single, single)]
    for roll, combine in [(Sum(2, 4, explode=[4]), int.__add__), (Highest(2, 4, explode=[4]), max)]:
        expected = Counter()
        for first, second, probability in pairs:
            expected[combine(first, second)] += probability
        distribution = get_distribution(roll)
        assert [distribution.get(value, 0) for value in expected] == pytest.approx([*expected.values()], abs=1e-14)
    successes = get_distribution(Successes(1, 5, explode=[6]))  # k - 1 sixes and a 5, or k sixes and a miss
    assert [successes[k] for k in range(1, 6)] == pytest.approx([6.0**-k * (1 + 4 / 6) for k in range(1, 6)])


def test_sides_and_targets_depend_on_earlier_rolls_and_on_any_object():
    def attack(unit, size=Die(3), roll=Die(lambda size: 2 * size), hits=Successes(lambda unit: unit["dice"], "roll")):
        return hits - size / 2

    expected = Counter()
    for size, dice in product(range(1, 4), product(D6, D6)):
        for roll in range(1, 2 * size + 1):
            expected[sum(die >= roll for die in dice) - size / 2] += 1 / (3 * 36 * 2 * size)
    assert RollFunction(attack).compute_distribution({"unit": {"dice": 2}, "unused": 1}) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("roll", "message"),
    [
        (Sum(-1), "count must be a whole number from 0"),
        (Sum(2, 2.5), "sides must be a whole number"),
        (Sum(2, faces=SYMBOLS), "faces must be numbers"),
        (Die(faces=[]), "at least one face"),
        (Die(faces=SYMBOLS, reroll=["mis"]), "not one of the faces"),
        (Die(2, explode=[1, 2]), "explode covers 100%"),
        (Faces(100, 10), "different values"),
        (Cards(5, {"ace": 4}), "from 0 to 4"),
        (Chance(2), "from 0 to 1"),
        (Roll(lambda: None), "expected an icepool Die"),
        (Sum(lambda: 1 // 0), "ZeroDivisionError"),
    ],
)
def test_an_invalid_roll_is_reported_with_a_line(roll, message):
    with pytest.raises(simcc.UserError, match=rf"test_rolls.py, line \d+: .*{message}"):
        get_distribution(roll)


def test_the_caches_of_an_icepool_object_do_not_change_the_digest():
    die = icepool.Die([1, 2, 5])

    @simcc.model(mean="total")
    def summed(count=3, total=Roll(lambda count: count @ die + die.pool(count).highest(1).sum() * 0)):
        return total

    digest = summed.digest
    assert simcc.odds(summed).total.item() == pytest.approx(8)
    assert summed.digest == digest
