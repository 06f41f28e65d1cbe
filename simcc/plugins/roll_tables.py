"""The distribution of each kind of roll, as a table. icepool evaluates dice and pools, and NumPy convolves totals."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import icepool

from simcc.engine.errors import UserError

MAX_DICE_COUNT = 10_000
MAX_TABLE_SIZE = 200_000
MAX_KEEP_WORK = 2 * 10**8  # about 20 s of icepool's time
MAX_EXPLOSION_CHANCE = 0.85
EXPLOSION_TAIL = 1e-16  # a die stops exploding at the depth that is reached with this probability
MAX_MAGNITUDE = 1e100  # so that a sum of squares is finite
WORD_RANGE = 2**32

cache_table = lru_cache(maxsize=4_096)


@dataclass(frozen=True, eq=False)
class RollTable:
    """The values of a roll, and their non-zero probabilities. Tables are cached, and compared by identity."""

    values: list[Any]
    probabilities: list[float]

    @cached_property
    def thresholds(self) -> NDArray[np.int64]:
        """A 32-bit random word selects the first value whose threshold exceeds it."""
        cumulative = np.cumsum(self.probabilities)
        thresholds: NDArray[np.int64] = np.rint(cumulative / cumulative[-1] * WORD_RANGE).astype(np.int64)
        return thresholds


class DieSpec(NamedTuple):
    """The arguments that describe one die, not yet validated."""

    sides: Any
    faces: Any
    reroll: Any
    explode: Any


def is_real(value: Any) -> bool:
    """Return whether `value` is a finite number. Testing the built-in types first is faster."""
    is_number = isinstance(value, (int, float, Real, np.bool_))
    return is_number and bool(-MAX_MAGNITUDE <= value <= MAX_MAGNITUDE)


def read_integer(name: str, value: Any, minimum: int, maximum: int) -> int:
    if not (is_real(value) and minimum <= value <= maximum and value % 1 == 0):
        raise UserError(f"{name} must be a whole number from {minimum:,} to {maximum:,}, not {value!r:.100}")
    return int(value)


def read_count(count: Any) -> int:
    return read_integer("count", count, 0, MAX_DICE_COUNT)


def list_faces(name: str, faces: Any) -> list[Any]:
    """Return `faces` as a list, with each whole number as an `int`. A single face stands for a list of one."""
    items = faces if isinstance(faces, tuple) else () if faces is None else (faces,)
    for face in items:
        if not (isinstance(face, str) or is_real(face)):
            raise UserError(f"{name} must list numbers or words, not {face!r:.100}")
    return [face if isinstance(face, str) or face % 1 else int(face) for face in items]


def check_table_size(value_count: int) -> None:
    if value_count > MAX_TABLE_SIZE:
        raise UserError(f"the roll has over {MAX_TABLE_SIZE:,} different values: split it into smaller rolls")


def convert_quantities(quantities: Iterable[tuple[Any, float]]) -> RollTable:
    pairs = [*quantities]
    total = sum(quantity for _, quantity in pairs)
    pairs = [(value, probability) for value, quantity in pairs if (probability := quantity / total)]
    return RollTable([value for value, _ in pairs], [probability for _, probability in pairs])


def list_die_faces(spec: DieSpec) -> list[Any]:
    if spec.faces is None and not isinstance(spec.sides, tuple):
        return [*range(1, 1 + read_integer("sides", spec.sides, 1, MAX_TABLE_SIZE))]
    if not (faces := list_faces("faces", spec.sides if spec.faces is None else spec.faces)):
        raise UserError("faces must list at least one face")
    return faces


def select_faces(name: str, selected: Any, faces: list[Any]) -> set[Any]:
    """Return those of `selected` that are in `faces`. A number may be absent, so that `sides` can be swept."""
    for face in (selection := list_faces(name, selected)):
        if isinstance(face, str) and face not in faces:
            raise UserError(f"{name} lists {face!r}, which is not one of the faces")
    return {*selection} & {*faces}


@cache_table
def build_die(spec: DieSpec, at_least: Any = None) -> Any:
    """Return an icepool die: its total after re-rolls and explosions, or its successes if `at_least` is given."""
    faces = list_die_faces(spec)
    if word := next((face for face in faces if isinstance(face, str)), None):
        raise UserError(f"faces must be numbers here, not {word!r}: use Faces or Die for words")
    die = icepool.Die(Counter(faces))
    if rerolled := select_faces("reroll", spec.reroll, faces):
        die = die.reroll(rerolled, depth=1) if len(rerolled) < len(die) else die
    exploding = select_faces("explode", spec.explode, faces)
    if at_least is None and not exploding:
        return die
    chance = sum(die.quantity(face) for face in exploding) / die.denominator()
    if chance > MAX_EXPLOSION_CHANCE:
        raise UserError(f"explode covers {chance:.0%} of the rolls, and the limit is {MAX_EXPLOSION_CHANCE:.0%}")

    def score_face(face: Any) -> Any:
        score = face if at_least is None else int(face >= at_least)
        return score + icepool.Again if face in exploding else score

    depth = math.ceil(math.log(EXPLOSION_TAIL, chance)) if exploding else 0
    return die.map(score_face, star=False, again_depth=depth, again_end=0)


@cache_table
def tabulate_face_indices(spec: DieSpec) -> tuple[list[Any], Any]:
    """Return the distinct faces in order of first mention, and an icepool die of indices into them."""
    faces = list_die_faces(spec)
    indices = {face: index for index, face in enumerate(dict.fromkeys(faces))}
    rerolled = select_faces("reroll", spec.reroll, faces)
    return [*indices], build_die(DieSpec(None, (*map(indices.get, faces),), (*map(indices.get, rerolled),), None))


def trim_tails(table: RollTable, spec: DieSpec) -> RollTable:
    """If the dice explode, drop the values at both ends whose probabilities the limited depth makes inexact."""
    if not spec.explode:
        return table
    probabilities = np.array(table.probabilities)
    first, last = (
        int(np.searchsorted(end.cumsum(), 10 * EXPLOSION_TAIL)) for end in (probabilities, probabilities[::-1])
    )
    first *= min(table.values) < 0  # with no negative face, the low end is exact
    return RollTable(
        table.values[first : len(probabilities) - last], table.probabilities[first : len(probabilities) - last]
    )


def sum_dice(count: int, die: Any) -> RollTable:
    single = convert_quantities(die.items())
    if count == 1:
        return single
    if not all(isinstance(value, int) for value in single.values):
        check_table_size(count * len(single.values) ** 2)
        return convert_quantities((count @ die).items())
    # icepool's exact integers would take minutes for a pool of hundreds.
    lowest, step = single.values[0], math.gcd(*(value - single.values[0] for value in single.values)) or 1
    offsets = [(value - lowest) // step for value in single.values]
    check_table_size(count * offsets[-1])
    power, total = np.bincount(offsets, single.probabilities), np.ones(1)
    for bit in range(count.bit_length()):
        power = np.convolve(power, power) if bit else power
        total = np.convolve(total, power) if count >> bit & 1 else total
    indices = np.flatnonzero(total)
    return RollTable([count * lowest + step * index for index in indices.tolist()], total[indices].tolist())


@cache_table
def tabulate_die(*die: Any) -> RollTable:
    spec = DieSpec(*die)
    if spec.explode or not any(isinstance(face, str) for face in list_die_faces(spec)):
        return trim_tails(convert_quantities(build_die(spec).items()), spec)
    faces, indices = tabulate_face_indices(spec)
    return convert_quantities((faces[index], quantity) for index, quantity in indices.items())


@cache_table
def tabulate_sum(count: Any, keep: Any, *die: Any) -> RollTable:
    count, single = read_count(count), build_die(DieSpec(*die))
    keep = count if keep is None else read_integer("keep", keep, -MAX_DICE_COUNT, MAX_DICE_COUNT)
    if abs(keep) >= count or not keep:
        return trim_tails(sum_dice(count if keep else 0, single), DieSpec(*die))
    if abs(keep) > 1 and len(single) ** 2 * keep**2 * count > MAX_KEEP_WORK:
        raise UserError(f"keeping {abs(keep):,} of {count:,} dice with {len(single):,} values is too large to tabulate")
    kept = single.highest(count, keep) if keep > 0 else single.lowest(count, -keep)
    return trim_tails(convert_quantities(kept.items()), DieSpec(*die))


@cache_table
def tabulate_successes(count: Any, at_least: Any, *die: Any) -> RollTable:
    if not is_real(at_least):
        raise UserError(f"at_least must be a number, not {at_least!r:.100}")
    return trim_tails(sum_dice(read_count(count), build_die(DieSpec(*die), at_least)), DieSpec(*die))


@cache_table
def tabulate_best(count: Any, keep: int, *die: Any) -> RollTable:
    count, single = read_count(count), build_die(DieSpec(*die))
    check_table_size(math.comb(len(single) + min(count, keep) - 1, min(count, keep)))
    pools = single.pool(count).highest(keep).expand().items() if count else [((), 1)]
    return convert_quantities(((*dice[::-1], *[0] * (keep - len(dice))), quantity) for dice, quantity in pools)


def count_kinds(pool: Any, kind_count: int) -> RollTable:
    """Tabulate how many of each index an icepool multiset holds."""
    return convert_quantities(
        ((*map(drawn.count, range(kind_count)),), quantity) for drawn, quantity in pool.expand().items()
    )


@cache_table
def tabulate_faces(count: Any, faces: Any, reroll: Any) -> RollTable:
    count, (distinct, die) = read_count(count), tabulate_face_indices(DieSpec(faces, None, reroll, None))
    check_table_size(math.comb(count + len(distinct) - 1, count))
    return count_kinds(die.pool(count), len(distinct))


@cache_table
def tabulate_cards(count: Any, deck: Any) -> RollTable:
    if not deck:
        raise UserError('deck must give the number of cards of each kind, as {"ace": 4, "other": 48}')
    copies = [read_integer(f"the number of {kind!r} cards", number, 0, MAX_DICE_COUNT) for kind, number in deck]
    count, hand_counts = read_integer("count", count, 0, sum(copies)), np.ones(1)
    for copy_count in copies:
        hand_counts = np.convolve(hand_counts, np.ones(copy_count + 1))[: count + 1]
    check_table_size(hand_counts[count])
    return count_kinds(icepool.Deck(dict(enumerate(copies))).deal(count), len(copies))


@cache_table
def tabulate_chance(chance: Any) -> RollTable:
    if not (is_real(chance) and 0 <= chance <= 1):
        raise UserError(f"chance must be from 0 to 1, not {chance!r:.100}")
    return convert_quantities([(False, 1 - float(chance)), (True, float(chance))])


def tabulate_expression(expression: Any) -> RollTable:
    if isinstance(expression, icepool.MultisetExpression):
        expression = expression.expand()
    if isinstance(expression, Real | str | tuple):
        expression = icepool.Die([expression])
    if not isinstance(expression, icepool.Die) or not expression.denominator():
        raise UserError(f"expected an icepool Die with outcomes, a pool or a deal, not {expression!r:.100}")
    return convert_quantities(
        (tuple(value) if isinstance(value, icepool.Vector) else value, quantity)
        for value, quantity in expression.items()
    )
