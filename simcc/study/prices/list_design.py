"""Random pairs of legal lists. They are of every size and depend on no price list, unless forces are large."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.armies import NO_ARMY, ArmyCodes
from simcc.engine.battle.model import NO_UNIT, Forces
from simcc.engine.stats.intervals import Floats
from simcc.study.prices.force_sampling import UnitIndices, make_oversized_force_error
from simcc.study.prices.legal_purchases import build_armies
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.prices.point_lists import MAX_TYPE_COUNT, PointLists

SIZE_SHAPE = 2  # of the gamma distribution of list sizes
MIN_MEAN_SIZE = 1.5
REPEAT_PROBABILITY = 0.3  # that a purchase repeats an earlier one, so that lists with several copies are common
FOCUS_SHARE = 2 / 3
TROOPS_ALONE_SHARE = 0.25  # of the pairs have an empty list, which tells a nation's own troops from its units


class ListPairs(NamedTuple):
    a: Forces
    b: Forces
    armies: UnitIndices  # by pair and side, as rows of `ListDesign.members`


@dataclass(frozen=True)
class ListDesign:
    """`members` has a row for each army and a column for each unit of `pool`. `enemies` is indexed by two armies."""

    pool: UnitIndices
    members: NDArray[np.bool_]
    enemies: NDArray[np.bool_]
    mean_size: float
    min_size: int
    max_size: int
    army_codes: ArmyCodes
    point_lists: PointLists | None = None  # for large forces

    @staticmethod
    def from_pool(runner: MatchupRunner, pool: UnitIndices, budget: float, worth: Floats | None = None) -> ListDesign:
        """The mean list costs `budget` at any prices that keep the pool's total. Any army may hold a neutral unit.

        Large forces are bought at `worth`, the best estimate so far by roster index, or else at the listed costs.
        """
        armies = build_armies(runner, pool, runner.costs)
        members = np.array([np.isin(pool, army.sampler.available) for army in armies])
        enemies = np.array([[army.can_oppose(other) for other in armies] for army in armies])
        width = runner.model.max_purchases
        mean_size = max(budget / float(runner.costs[pool].mean()), MIN_MEAN_SIZE)
        if mean_size > width:
            raise make_oversized_force_error(budget, width)
        min_size = 0 if runner.model.has_base_force(runner.settings) else 1
        codes = np.array([army.code for army in armies])
        design = ListDesign(pool, members | ~members.any(axis=0), enemies, mean_size, min_size, width, codes)
        if runner.model.has_large_forces:
            return replace(design, point_lists=PointLists.from_prices(pool, runner.costs, worth, budget, width))
        return design

    def sample_pairs(self, rng: np.random.Generator, count: int, focus: Sequence[int] = ()) -> ListPairs:
        """Each unit in turn leads a list, or mostly those of `focus`. That list is a or b at random."""
        leaders = np.resize(rng.permutation(self.pool), count)
        if len(focus):
            leaders = np.where(rng.random(count) < FOCUS_SHARE, rng.choice(focus, count), leaders)
        first, second, armies = self.sample_holder_pairs(rng, leaders)
        if (self.army_codes != NO_ARMY).any():
            second[rng.random(count) < TROOPS_ALONE_SHARE] = NO_UNIT
        is_swapped = rng.random((count, 1)) < 0.5
        a, b = np.where(is_swapped, second, first), np.where(is_swapped, first, second)
        return ListPairs(a, b, np.where(is_swapped, armies[:, ::-1], armies))

    def sample_holders(self, rng: np.random.Generator, units: UnitIndices) -> tuple[Forces, Forces]:
        """Return a list that holds each of `units`, and an enemy list."""
        return self.sample_holder_pairs(rng, units)[:2]

    def sample_holder_pairs(self, rng: np.random.Generator, units: UnitIndices) -> ListPairs:
        """As `sample_holders`, with the lists' armies."""
        order = np.argsort(self.pool)
        armies = sample_true_columns(rng, self.members.T, order[np.searchsorted(self.pool, units, sorter=order)])
        enemies = sample_true_columns(rng, self.enemies, armies)
        opening = self.pool[sample_true_columns(rng, self.members, enemies)]
        if self.point_lists:
            types = self._sample_types(rng, armies, units), self._sample_types(rng, enemies, opening)
            a, b = self.point_lists.sample_pairs(rng, *types)
        else:
            a, b = self._extend_lists(rng, armies, units, 1), self._extend_lists(rng, enemies, opening, self.min_size)
        return ListPairs(a, b, np.column_stack([armies, enemies]))

    def _sample_types(self, rng: np.random.Generator, armies: UnitIndices, first_units: UnitIndices) -> UnitIndices:
        columns = sample_true_columns(rng, self.members, armies.repeat(MAX_TYPE_COUNT - 1))
        return np.column_stack([first_units, self.pool[columns].reshape(-1, MAX_TYPE_COUNT - 1)])

    def _extend_lists(
        self, rng: np.random.Generator, armies: UnitIndices, first_units: UnitIndices, min_size: int
    ) -> Forces:
        sizes = rng.gamma(SIZE_SHAPE, self.mean_size / SIZE_SHAPE, len(armies)).round().clip(min_size, self.max_size)
        forces = np.full((len(armies), self.max_size), NO_UNIT, dtype=np.int16)
        forces[:, 0] = np.where(sizes > 0, first_units, NO_UNIT)
        for slot in range(1, int(sizes.max(initial=0))):
            rows = np.flatnonzero(sizes > slot)
            new_units = self.pool[sample_true_columns(rng, self.members, armies[rows])]
            repeated = forces[rows, rng.integers(slot, size=len(rows))]
            forces[rows, slot] = np.where(rng.random(len(rows)) < REPEAT_PROBABILITY, repeated, new_units)
        return forces


def sample_true_columns(rng: np.random.Generator, mask: NDArray[np.bool_], rows: UnitIndices) -> UnitIndices:
    """Return a uniformly chosen true column of `mask` for each of `rows`."""
    counts = mask.sum(axis=1)
    columns: UnitIndices = np.nonzero(mask)[1][(np.cumsum(counts) - counts)[rows] + rng.integers(counts[rows])]
    return columns
