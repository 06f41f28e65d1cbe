"""A function that is called on whole arrays gives what plain Python gives."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest

import simcc
from simcc.dice import Die
from simcc.plugins.tabulation import Tabulation

TABLE, ARRAY = {0: 5, 1: -2, 2: 0.5}, np.array([3, 1, 4])
get_square = cache(lambda value: value * value)


def divide_safely(first, second):
    try:
        return first // second
    except ZeroDivisionError:
        return 99


ARRAY_RULES = [
    lambda a, b: a * 1000 * b - b // 7 + a % -5,
    lambda a, b: (a > b) + (a > 0) - (b == 2),
    lambda a, b: ((a > b) & (b > 0)) ^ (a & b | 3),
    lambda a, b: a / b if b else -abs(a) * 0.5 % 3,
    lambda a, b: max(a, b, 0) if any(each < -9 for each in (a, b)) else min(a, 4),
    lambda a, b: TABLE[a % 3] * ARRAY[b % 3] + [1, 2][a > b],
    lambda a, b: (a % 4 + 2) ** 70 % 11 + int(b > 0) * 2**60 // 2**59,
    lambda a, b: (a % 2 + 2**40) * 2**40 % 7 + math.sqrt(b % 3),
    lambda a, b: sum([a / 2, b * 1.5, 0.25]) >= 1.75,
]
SCALAR_RULES = [
    lambda a, b: a if isinstance(a, int) else b,
    lambda a, b: (a > 0) is (b > 0),
    lambda a, b: get_square(a % 2) + b,
    lambda a, b: Fraction(a, 1 + abs(b)),
    lambda a, b: len(f"{a * b}"),
    divide_safely,
    lambda a, b: sum([a / 10, b / 10, 0.7]) >= 1.8,
]


@pytest.mark.parametrize("rule", ARRAY_RULES + SCALAR_RULES)
def test_every_value_has_the_chance_that_python_gives(rule, monkeypatch):
    @simcc.model(mean="result")
    def applied(first=Die(80), second=Die(80)):
        return rule(first - 40, second - 40)

    if rule in ARRAY_RULES:
        monkeypatch.setattr(Tabulation, "_add_scalars", None)  # restoring a deleted method would change the digest
    expected = Counter(round(float(rule(a, b)), 7) for a, b in product(range(-39, 41), repeat=2))
    frame = simcc.odds(applied, distribution="result")
    assert frame.value.tolist() == pytest.approx(sorted(expected), abs=1e-6)
    assert frame.chance.tolist() == pytest.approx([expected[value] / 6400 for value in sorted(expected)])


def test_a_sweep_is_evaluated_in_slices_with_labels_and_flags(monkeypatch):
    monkeypatch.setattr("simcc.plugins.tabulation.MAX_ARRAY_SIZE", 5_000)

    @simcc.model(chance="hit", mean="margin")
    def shot(armour=0, facing=("front", "rear"), cover=False, first=Die(30), second=Die(8)):
        margin = first + second - (armour if facing == "front" else armour / 2) - cover
        return margin > 0, max(margin, 0)

    frame = simcc.odds(shot, armour="1:30", facing="front,rear", cover="true,false")
    for row in frame.itertuples():
        results = [shot(row.armour, row.facing, row.cover, *dice) for dice in product(range(1, 31), range(1, 9))]
        assert [row.hit, row.margin] == pytest.approx(np.mean(results, axis=0))
