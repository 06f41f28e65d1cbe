"""The rolls of `simcc.dice`. Each holds its arguments, and names the function that tabulates it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from simcc.engine.errors import UserError
from simcc.plugins import roll_tables
from simcc.plugins.roll_tables import RollTable

type Argument[T] = T | str | Callable[..., T]
type FaceList = Argument[Iterable[Any]] | None


class BaseRoll:
    """Each of `arguments` is a value, the name of a parameter or an earlier roll, or a function of these."""

    face_list_names: tuple[str, ...] = ()  # the names of the last few `arguments`

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def reject_flags(self, values: Sequence[Any]) -> None:
        """Raise if `reroll` or `explode` is True or False, which would otherwise mean the face 1 or 0."""
        for name, value in zip(self.face_list_names[::-1], values[::-1], strict=False):
            if isinstance(value, bool):
                raise UserError(f"{name} must list faces, as in {name}=[6], or be [] for none, not {value}")

    def build_table(self, *values: Any) -> RollTable:
        """Return the distribution, given the value of each of `arguments`."""
        raise NotImplementedError


class NumericRoll(BaseRoll):
    face_list_names = ("reroll", "explode")


class Die(NumericRoll):
    """One die.

    Args:
        sides: The number of sides, numbered from 1.
        faces: The number or word on each side, in place of `sides`.
        reroll: The faces that are rolled again, once.
        explode: The faces on which the die is rolled again and added, without end.
    """

    def __init__(
        self, sides: Argument[int] = 6, *, faces: FaceList = None, reroll: FaceList = None, explode: FaceList = None
    ) -> None:
        super().__init__(sides, faces, reroll, explode)

    build_table = staticmethod(roll_tables.tabulate_die)


class Sum(NumericRoll):
    """The total of `count` dice.

    Args:
        count: The number of dice.
        sides: The number of sides of each die.
        keep: Add only this many of the highest dice, or of the lowest if it is negative.
        faces: The number on each side, in place of `sides`.
        reroll: The faces that are rolled again, once.
        explode: The faces on which a die is rolled again and added to itself, without end.
    """

    def __init__(
        self,
        count: Argument[int] = 2,
        sides: Argument[int] = 6,
        *,
        keep: Argument[int] | None = None,
        faces: FaceList = None,
        reroll: FaceList = None,
        explode: FaceList = None,
    ) -> None:
        super().__init__(count, keep, sides, faces, reroll, explode)

    build_table = staticmethod(roll_tables.tabulate_sum)


class RankedRoll(NumericRoll):
    kept_count: int

    def __init__(
        self,
        count: Argument[int] = 2,
        sides: Argument[int] = 6,
        *,
        faces: FaceList = None,
        reroll: FaceList = None,
        explode: FaceList = None,
    ) -> None:
        super().__init__(count, self.kept_count, sides, faces, reroll, explode)


class Highest(RankedRoll):
    """The highest of `count` dice. The arguments are those of `Sum`, without `keep`."""

    kept_count, build_table = 1, staticmethod(roll_tables.tabulate_sum)


class Lowest(RankedRoll):
    """The lowest of `count` dice. The arguments are those of `Highest`."""

    kept_count, build_table = -1, staticmethod(roll_tables.tabulate_sum)


class BestTwo(RankedRoll):
    """A tuple of the two highest dice, highest first, with 0 for a die not rolled. See `Highest` for the arguments."""

    kept_count, build_table = 2, staticmethod(roll_tables.tabulate_best)


class BestThree(RankedRoll):
    """As `BestTwo`, for the three highest dice."""

    kept_count, build_table = 3, staticmethod(roll_tables.tabulate_best)


class Successes(NumericRoll):
    """The number of dice that show `at_least` or more.

    Args:
        count: The number of dice.
        at_least: The lowest face that is a success.
        sides: The number of sides of each die.
        faces: The number on each side, in place of `sides`.
        reroll: The faces that are rolled again, once.
        explode: The faces that add another die to the pool, without end.
    """

    def __init__(
        self,
        count: Argument[int],
        at_least: Argument[float] = 4,
        sides: Argument[int] = 6,
        *,
        faces: FaceList = None,
        reroll: FaceList = None,
        explode: FaceList = None,
    ) -> None:
        super().__init__(count, at_least, sides, faces, reroll, explode)

    build_table = staticmethod(roll_tables.tabulate_successes)


class Faces(BaseRoll):
    """A tuple: how many of `count` dice show each distinct face, in order of first mention.

    Args:
        count: The number of dice.
        faces: The word or number on each side, or the number of sides.
        reroll: The faces that are rolled again, once.
    """

    face_list_names = ("reroll",)

    def __init__(self, count: Argument[int], faces: FaceList | int = 6, *, reroll: FaceList = None) -> None:
        super().__init__(count, faces, reroll)

    build_table = staticmethod(roll_tables.tabulate_faces)


class Cards(BaseRoll):
    """A tuple: how many cards of each kind are among `count` that are drawn without replacement.

    Args:
        count: The number of cards drawn.
        deck: The number of cards of each kind, as `{"ace": 4, "other": 48}`.
    """

    def __init__(self, count: Argument[int], deck: Argument[Mapping[Any, int]]) -> None:
        super().__init__(count, deck)

    def build_table(self, *values: Any) -> RollTable:
        count, deck = values
        # Mappings that differ only in order are equal, so the cache key is a tuple.
        return roll_tables.tabulate_cards(count, (*deck.items(),) if isinstance(deck, Mapping) else None)


class Chance(BaseRoll):
    """True or False.

    Args:
        chance: The probability of True, from 0 to 1.
    """

    def __init__(self, chance: Argument[float]) -> None:
        super().__init__(chance)

    build_table = staticmethod(roll_tables.tabulate_chance)


class Roll(BaseRoll):
    """The outcome of any icepool expression. A pool or a deal gives a tuple, lowest first.

    Args:
        expression: An icepool `Die`, pool or deal, or a function of parameters and earlier rolls that returns one.
    """

    def __init__(self, expression: Any) -> None:
        super().__init__(expression)

    build_table = staticmethod(roll_tables.tabulate_expression)
