"""Sampling of random forces within budgets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from simcc.engine.battle.model import NO_UNIT, Forces
from simcc.engine.compilation.jit import compile_kernel, compile_rule, inlined
from simcc.engine.errors import UserError
from simcc.engine.rng import compute_splitmix, scale_word
from simcc.engine.stats.intervals import Floats

UnitIndices = NDArray[np.intp]  # into the roster
BUDGET_TOLERANCE = 1e-9  # so that rounding error in a sum of prices does not exclude an exactly affordable unit
MAX_ATTEMPT_COUNT = 40


@dataclass(frozen=True)
class ForceSampler:
    """Samples forces from the `available` units. `prices` has an entry for every unit of the roster."""

    available: UnitIndices
    prices: Floats
    max_purchases: int
    max_copies: int | None = None

    def allocate_forces(self, count: int) -> Forces:
        return np.full((count, self.max_purchases), NO_UNIT, dtype=np.int16)

    def compute_costs(self, forces: Forces) -> Floats:
        costs: Floats = np.where(forces == NO_UNIT, 0.0, self.prices[forces]).sum(axis=1)
        return costs

    def sample_forces(self, rng: np.random.Generator, budgets: Floats, initial: Forces | None = None) -> Forces:
        """Extend each of `initial` with uniformly chosen affordable units, until no unit is affordable.

        A force is never truncated. One that exceeds `max_purchases` is resampled, up to `MAX_ATTEMPT_COUNT` times.
        """
        initial = self.allocate_forces(len(budgets)) if initial is None else initial
        forces, rows = initial.copy(), np.arange(len(budgets))
        for _ in range(MAX_ATTEMPT_COUNT):
            forces[rows], has_overflowed = self.fill_forces(rng, budgets[rows], initial[rows])
            rows = rows[has_overflowed]
            if not len(rows):
                return forces
        raise make_oversized_force_error(budgets[rows].min(), self.max_purchases)

    def fill_forces(
        self, rng: np.random.Generator, budgets: Floats, forces: Forces
    ) -> tuple[Forces, NDArray[np.bool_]]:
        """Extend `forces` in place, and flag those that reached `max_purchases` with a unit still affordable."""
        keys, has_overflowed = rng.integers(2**64, size=len(forces), dtype=np.uint64), np.zeros(len(forces), np.bool_)
        remaining, available = budgets - self.compute_costs(forces), np.ascontiguousarray(self.available, np.int64)
        max_copies = self.max_copies or self.max_purchases + 1
        _fill_forces(keys, available, self.prices.astype(np.float64), remaining, max_copies, forces, has_overflowed)
        return forces, has_overflowed


def make_oversized_force_error(budget: float, max_purchases: int) -> UserError:
    return UserError(
        f"{budget:.0f} points buy more than {max_purchases} of these units, which is the limit for one side of a "
        "battle. Set points lower."
    )


@compile_rule
def fill_force(key: Any, available: Any, prices: Any, points: float, max_copies: int, force: Any, size: int) -> int:
    """Spend `points` on units that follow the first `size` of `force`. Return the new size, or one more on overflow.

    Candidates are drawn from all of `available` and rejected if illegal, so that one `key` gives similar forces at
    similar prices.
    """
    remaining, step = points + BUDGET_TOLERANCE, 0
    min_price = _find_min_price(available, prices, max_copies, force, size)
    while min_price <= remaining:
        if size == len(force):
            return size + 1
        step += 1
        unit = available[scale_word(compute_splitmix(key, step) >> np.uint64(32), len(available))]
        if prices[unit] > remaining:
            continue
        copy_count = _count_copies(force, size, unit) if size + 1 >= max_copies else 0  # linear without a limit
        if copy_count < max_copies:
            force[size], size, remaining = unit, size + 1, remaining - prices[unit]
            if copy_count + 1 == max_copies:
                min_price = _find_min_price(available, prices, max_copies, force, size)
    return size


@inlined
def _count_copies(force: Any, size: int, unit: int) -> int:
    count = 0
    for slot in range(size):
        count += force[slot] == unit
    return count


@inlined
def _find_min_price(available: Any, prices: Any, max_copies: int, force: Any, size: int) -> float:
    min_price = np.inf
    for unit in available:
        if prices[unit] < min_price and (size < max_copies or _count_copies(force, size, unit) < max_copies):
            min_price = prices[unit]
    return min_price


@compile_kernel
def _fill_forces(
    keys: Any, available: Any, prices: Floats, points: Floats, max_copies: int, forces: Forces, has_overflowed: Any
) -> None:
    width = forces.shape[1]
    for row in range(len(forces)):
        size = width - _count_copies(forces[row], width, NO_UNIT)
        has_overflowed[row] = (
            fill_force(keys[row], available, prices, points[row], max_copies, forces[row], size) > width
        )


def pad_forces(forces: Sequence[Sequence[int]], width: int) -> Forces:
    rows = np.full((len(forces), width), NO_UNIT, dtype=np.int16)
    for row, force in zip(rows, forces, strict=True):
        row[: len(force)] = force
    return rows


def build_uniform_forces(units: UnitIndices | int, copy_counts: NDArray[np.integer], width: int) -> Forces:
    """Return a force of one unit type for each of `copy_counts`."""
    return np.where(np.arange(width) < copy_counts[:, None], np.reshape(units, (-1, 1)), NO_UNIT).astype(np.int16)


def count_units(forces: Forces, pool: UnitIndices) -> csr_array:
    """Return the number of copies of each unit of `pool` (columns) in each force (rows)."""
    columns = np.zeros(pool.max() + 1, dtype=np.int32)
    columns[pool] = np.arange(len(pool))
    is_unit = forces != NO_UNIT
    offsets = np.concatenate([[0], np.cumsum(is_unit.sum(axis=1))])
    counts = csr_array((np.ones(offsets[-1]), columns[forces[is_unit]], offsets), shape=(len(forces), len(pool)))
    counts.sum_duplicates()
    return counts
