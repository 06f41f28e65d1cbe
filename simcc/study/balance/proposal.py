"""A proposal: a cost list, with any further changes to the VP rules or to units."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.starting_vp import UNSPENT_VP
from simcc.study.prices.matchup_runner import MatchupRunner

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class UnitChange:
    """A new value of one stat. `size` is its distance from the old one, in steps of the search."""

    unit: int
    stat: str
    old: int
    new: int
    size: int
    column: int  # of the changed unit in the win model's pool


@dataclass(frozen=True)
class Proposal:
    """`costs` and `starting_vp` are by roster index, and so are the keys of `unit_changes`."""

    costs: Integers
    starting_vp: Integers
    unspent_vp: float
    unit_changes: Mapping[int, UnitChange] = frozendict()

    @staticmethod
    def from_runner(runner: MatchupRunner) -> Proposal:
        starting_vp = np.array([getattr(unit, "starting_vp", None) or 0 for unit in runner.roster], dtype=np.int64)
        return Proposal(runner.costs.astype(np.int64), starting_vp, runner.settings.get(UNSPENT_VP.name, 0))

    def list_column_changes(self, runner: MatchupRunner) -> dict[str, dict[str, int]]:
        """Return the roster's new values, by column and unit name. Every unit has a cost."""
        listed, names = Proposal.from_runner(runner), [unit.name for unit in runner.roster]
        changes = {"cost": dict(zip(names, self.costs.tolist(), strict=True))}
        for unit in np.flatnonzero(self.starting_vp != listed.starting_vp):
            changes.setdefault("starting_vp", {})[names[unit]] = int(self.starting_vp[unit])
        for change in self.unit_changes.values():
            changes.setdefault(change.stat, {})[names[change.unit]] = change.new
        return changes

    def list_setting_changes(self, runner: MatchupRunner) -> dict[str, Any]:
        return {} if self.unspent_vp == runner.settings.get(UNSPENT_VP.name, 0) else {UNSPENT_VP.name: self.unspent_vp}

    def apply(self, runner: MatchupRunner) -> MatchupRunner:
        """Return a runner that plays this proposal."""
        columns = self.list_column_changes(runner)
        changes = {(name, column): value for column, values in columns.items() for name, value in values.items()}
        return runner.with_roster(runner.roster.with_changes(changes)).with_settings(self.list_setting_changes(runner))
