"""Draws: the ways in which rules read dice. Each draw passes one integer to its rule.

Each argument of a draw is a number or the name of a stat. A `count` may also be a function of the stats and the state,
so that one stage's result sizes the next stage's pool. A pool of no dice has the value 0.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from simcc.engine.compilation.jit import inlined, to_int16

MAX_POOL = 200
MAX_SIDES = 1_000
MAX_VALUE = 32_767  # draws and states are 16 bits wide

SUM, PRODUCT, SUCCESSES, HIGHEST, LOWEST, DOUBLES, PAIR, CHANCE = range(8)

Count = int | str | Callable[[Any, int], int]


@dataclass(frozen=True)
class Draw:
    """`deck` names a stat. If that stat is true, two six-sided dice are read from a card of the deck of that name."""

    kind: ClassVar[int]
    count: Count = 2
    sides: int | str = 6
    target: float | str = field(default=0, kw_only=True)
    deck: str | None = field(default=None, kw_only=True)


class Sum(Draw):
    """The total of `count` dice.

    Args:
        count: The number of dice.
        sides: The number of sides of each die.
    """

    kind = SUM


class Die(Sum):
    """One die.

    Args:
        sides: The number of sides.
    """

    def __init__(self, sides: int | str = 6) -> None:
        super().__init__(1, sides)


class Highest(Draw):
    """The highest of `count` dice.

    Args:
        count: The number of dice.
        sides: The number of sides of each die.
    """

    kind = HIGHEST


class Lowest(Draw):
    """The lowest of `count` dice.

    Args:
        count: The number of dice.
        sides: The number of sides of each die.
    """

    kind = LOWEST


class Successes(Draw):
    """The number of dice that show `at_least` or more.

    Args:
        count: The number of dice.
        at_least: The lowest face that is a success.
        sides: The number of sides of each die.
    """

    kind = SUCCESSES

    def __init__(self, count: Count, at_least: int | str = 4, sides: int | str = 6) -> None:
        super().__init__(count, sides, target=at_least)


class Chance(Draw):
    """An event that either happens (1, or True) or does not.

    Args:
        chance: The probability of the event, from 0 to 1.
    """

    kind = CHANCE

    def __init__(self, chance: float | str) -> None:
        super().__init__(1, 2, target=chance)


class TwoDice(Draw):
    def __init__(self, deck: str | None = None) -> None:
        super().__init__(2, 6, deck=deck)


class Product(TwoDice):
    """One six-sided die times another."""

    kind = PRODUCT


class SumWithDoubles(TwoDice):
    """Two six-sided dice, to be read with `get_roll_total` and `is_doubles`."""

    kind = DOUBLES


class Pair(TwoDice):
    """Two six-sided dice in order, to be read with `unpack_dice`."""

    kind = PAIR


@inlined
def get_roll_total(roll: int) -> int:
    return roll >> 1


@inlined
def is_doubles(roll: int) -> int:
    return roll & 1


@inlined
def unpack_dice(roll: int) -> tuple[int, int]:
    return roll >> 3, roll & 7


@inlined
def add_die(kind: int, accumulated: int, die: int, target: int) -> int:
    """Return a draw's value after one more die, starting from 0. Both sampling and exact odds use this."""
    if kind == SUM:
        return to_int16(accumulated + die)
    if kind == SUCCESSES:
        return to_int16(accumulated + (die >= target))
    if kind == HIGHEST:
        return max(accumulated, die)
    if accumulated == 0:
        return die
    if kind == LOWEST:
        return min(accumulated, die)
    if kind == PRODUCT:
        return to_int16(accumulated * die)
    if kind == DOUBLES:
        return to_int16(2 * (accumulated + die) + (accumulated == die))
    return to_int16(8 * accumulated + die)


def count_distinct_values(kind: int, count: int, sides: int) -> int:
    """Return an upper bound on the number of distinct values of a draw."""
    counts_by_kind = {SUM: count * (sides - 1) + 1, SUCCESSES: count + 1, PRODUCT: 18, DOUBLES: 15, PAIR: 36}
    return counts_by_kind.get(kind, sides)
