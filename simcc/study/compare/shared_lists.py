"""Random pairs of lists that two versions share, even if their pools differ.

Lists are drawn from the union of the pools. In each version, a unit that it lacks is replaced by a random one of the
same army, so that its lists have the distribution that `simcc price` would give them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from simcc.engine.battle.armies import ArmyCodes
from simcc.engine.battle.model import NO_UNIT, Forces
from simcc.engine.errors import UserError
from simcc.engine.roster import Roster
from simcc.engine.stats.intervals import Floats
from simcc.study.compare.edits import UnitMatch
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.list_design import ListDesign, ListPairs, sample_true_columns
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.prices.pool_plans import PoolPlan
from simcc.study.prices.win_model_fit import compute_unit_similarity

OLD, NEW = VERSIONS = range(2)


class VersionPairs(NamedTuple):
    """The `rows` of a shared sample that one version can play, with its own roster indices."""

    rows: UnitIndices
    a: Forces
    b: Forces
    armies: ArmyCodes


@dataclass(frozen=True)
class SharedDesign:
    """The union has an entry for each unit, or two if its nation or year changed, since it is then in other armies."""

    runners: tuple[MatchupRunner, ...]  # each version's settings, with a roster of the entries
    budget: float
    indices: UnitIndices  # by version and entry: the roster index, or `NO_UNIT`
    edited_entries: UnitIndices  # those with new stats, or in one version alone
    similarity: Floats  # the prior correlation of the entries
    worth: Floats | None = None  # by entry, for large forces

    @staticmethod
    def from_plans(plans: Sequence[PoolPlan], matches: Sequence[UnitMatch], budget: float) -> SharedDesign:
        entries = _list_entries(plans, matches)
        indices = np.array([entry[:2] for entry in entries]).T
        if (shared_count := (indices != NO_UNIT).all(axis=0).sum()) < 2:
            raise UserError(
                f"The versions have {shared_count} priced units in common with the same nation and year, and a "
                "comparison needs two. If units were renamed, give rename as OLD=NEW."
            )
        old_runner, new_runner = (plan.runner for plan in plans)
        old_indices, new_indices = indices[:, (indices != NO_UNIT).all(axis=0)]
        cost_ratio = old_runner.costs[old_indices].sum() / new_runner.costs[new_indices].sum()
        units: list[Any] = [
            old_runner.roster.units[old].model_copy(update={"name": str(entry)})
            if old != NO_UNIT
            else new_runner.roster.units[new].model_copy(
                update={"name": str(entry), "cost": ceil(cost_ratio * new_runner.costs[new])}
            )
            for entry, (old, new, _) in enumerate(entries)
        ]
        # Both fits have one prior, so that only battles make them differ. It assumes nothing about an edited unit.
        is_edited, similarity = np.array([entry[2] for entry in entries]), np.eye(len(entries))
        if len(unedited := np.flatnonzero(~is_edited)):
            stats = old_runner.model.priced_stats
            similarity[np.ix_(unedited, unedited)] = compute_unit_similarity(
                [units[entry] for entry in unedited], stats
            )
        runners = tuple(plan.runner.with_roster(Roster(units)) for plan in plans)
        return SharedDesign(runners, budget, indices, np.flatnonzero(is_edited), similarity)

    @cached_property
    def designs(self) -> list[ListDesign]:
        """By version, over the entries. Only their army codes differ."""
        entries = np.arange(self.indices.shape[1])
        designs = [ListDesign.from_pool(runner, entries, self.budget, self.worth) for runner in self.runners]
        return [replace(design, min_size=max(each.min_size for each in designs)) for design in designs]

    def with_worth(self, worth_by_version: Sequence[Floats]) -> SharedDesign:
        """Buy large forces at the mean of the versions' rough values, which are in the order of their pools."""
        values, is_shared = np.full(self.indices.shape, np.nan), (self.indices != NO_UNIT).all(axis=0)
        for version, worth in enumerate(worth_by_version):
            values[version, self.list_entries(version)] = worth.clip(0)
        values /= np.maximum(values[:, is_shared].sum(axis=1, keepdims=True), 1e-12)
        return replace(self, worth=np.nanmean(values, axis=0))

    def list_entries(self, version: int) -> UnitIndices:
        return np.flatnonzero(self.indices[version] != NO_UNIT)

    def get_pool(self, version: int) -> UnitIndices:
        pool: UnitIndices = self.indices[version, self.list_entries(version)]
        return pool

    def convert_pairs(self, rng: np.random.Generator, pairs: ListPairs, version: int) -> VersionPairs:
        """Replace the units that `version` lacks, and drop the pairs in which an army has none of its units."""
        design, indices = self.designs[version], self.indices[version]
        members = design.members & (indices != NO_UNIT)
        is_playable = members.any(axis=1)[pairs.armies].all(axis=1)
        if design.point_lists:  # a substitute at another price would make large forces one-sided
            is_playable &= ~np.isin(np.hstack([pairs.a, pairs.b]), np.flatnonzero(indices == NO_UNIT)).any(axis=1)
        rows = np.flatnonzero(is_playable)
        armies, sides = pairs.armies[rows], [pairs.a[rows], pairs.b[rows]]
        for forces, side_armies in zip(sides, armies.T, strict=True):
            for entry in np.flatnonzero(indices == NO_UNIT):
                holders = np.flatnonzero((forces == entry).any(axis=1))
                substitutes = sample_true_columns(rng, members, side_armies[holders])
                forces[holders] = np.where(forces[holders] == entry, substitutes[:, None], forces[holders])
        a, b = (np.append(indices, NO_UNIT).astype(np.int16)[forces] for forces in sides)
        return VersionPairs(rows, a, b, design.army_codes[armies])


def _list_entries(plans: Sequence[PoolPlan], matches: Sequence[UnitMatch]) -> list[tuple[int, int, bool]]:
    """Return each entry's two roster indices and whether it was edited, in the order of the old and the new pool."""
    old_pool, new_pool = (plan.pool.tolist() for plan in plans)
    old_units, new_units = set(old_pool), set(new_pool)
    shared = {
        match.old: match
        for match in matches
        if match.old in old_units and match.new in new_units and not match.changes.keys() & {"nation", "year"}
    }
    entries = [
        (old, shared[old].new or 0, shared[old].has_new_stats) if old in shared else (old, NO_UNIT, True)
        for old in old_pool
    ]
    shared_units = {match.new for match in shared.values()}
    return entries + [(NO_UNIT, new, True) for new in new_pool if new not in shared_units]
