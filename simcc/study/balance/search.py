"""Coordinate descent over costs, VP rules and unit changes, on the win model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from simcc.study.balance.objective import Objective
from simcc.study.balance.proposal import Proposal, UnitChange

START_SCALES = (0.4, 0.6, 0.8, 1.0, 1.3, 1.7, 2.5)  # the dearest unit's worth, as a multiple of the maximum cost
START_OFFSETS = (0.0, 0.05, 0.12)  # added to every cost, likewise
TARGET_SCALES = np.geomspace(0.8, 1.25, 46)  # of target costs, since some scales round much better than others
TARGET_START_COUNT = 2
SCALE_FACTORS = (0.9, 1.1)
UNSPENT_VP_RATES = (0, 0.5, 1, 2)  # VP for each price unit
VP_STEPS = (1, -1, 3, -3)
MAX_STARTING_VP = 20
MIN_VP_LOGIT = 0.005
MIN_GAIN = 2e-4


@dataclass
class ProposalSearch:
    objective: Objective
    varies_costs: bool
    varies_vp: bool = False
    price_unit: float = 1.0
    unit_changes: Sequence[UnitChange] = ()
    report_progress: Callable[[int, int], None] = lambda done, total: None
    _best: Proposal = field(init=False)
    _loss: float = field(init=False)

    def list_starts(self, base: Proposal) -> list[Proposal]:
        """Return `base` with a cost list that is linear in the units' worth, for each scale. The best comes first."""
        objective, constraints = self.objective, self.objective.constraints
        if (targets := constraints.targets) is not None:
            cost_lists = np.unique([constraints.project(scale * targets) for scale in TARGET_SCALES], axis=0)
            starts = sorted((replace(base, costs=costs) for costs in cost_lists), key=objective.compute_loss)
            return starts[:TARGET_START_COUNT]
        relative_worth = objective.worth / max(objective.worth[objective.units].max(), 1e-12)
        max_cost = constraints.high[objective.units].max()

        def choose_offset(scale: float) -> Proposal:
            cost_lists = (max_cost * (offset + scale * relative_worth) for offset in START_OFFSETS)
            starts = (replace(base, costs=constraints.project(costs)) for costs in cost_lists)
            return min(starts, key=objective.compute_loss)

        return sorted(map(choose_offset, START_SCALES), key=objective.compute_loss)

    def estimate_troop_vp(self, base: Proposal) -> Proposal:
        """Return `base` with further starting VP for each nation that has weaker troops, if that lowers the loss.

        Coordinate descent alone cannot raise the VP of all nations but one.
        """
        sample, units = self.objective.sample, self.objective.units
        logits, vp_logit = sample.model.get_troop_logits(sample.army_codes), sample.compute_vp_logit(base)
        starting_vp = base.starting_vp.astype(np.float64)
        for nation_units in self._iterate_nations():
            cells = sample.is_available[:, nation_units].any(axis=1)
            starting_vp[nation_units] -= logits[cells].mean() / max(vp_logit, MIN_VP_LOGIT)
        starting_vp[units] = (starting_vp[units] - starting_vp[units].min()).round().clip(max=MAX_STARTING_VP)
        return min(base, replace(base, starting_vp=starting_vp.astype(np.int64)), key=self.objective.compute_loss)

    def optimize(self, start: Proposal, sweep_count: int) -> Proposal:
        """Each sweep but the last has a new sample of lists, so that the result is not fitted to one sample."""
        self._best = start
        for sweep in range(sweep_count):
            self.report_progress(sweep, sweep_count)
            if sweep < sweep_count - 1:
                self.objective.sample.reseed()
            self._loss = self.objective.compute_loss(self._best)
            if self.varies_vp:
                self._sweep_vp_rules()
            for change in self.unit_changes:
                self._try_unit_change(change)
            if self.varies_costs:
                self._sweep_costs()
        return self._best

    def _try_proposal(self, proposal: Proposal) -> bool:
        if (loss := self.objective.compute_loss(proposal)) < self._loss - MIN_GAIN:
            self._best, self._loss = proposal, loss
            return True
        return False

    def _try_cost(self, unit: int, change: int) -> bool:
        proposal = self._best
        costs = self.objective.constraints.with_cost(proposal.costs, unit, proposal.costs[unit] + change)
        return bool((costs != proposal.costs).any()) and self._try_proposal(replace(proposal, costs=costs))

    def _sweep_costs(self) -> None:
        constraints, rng = self.objective.constraints, self.objective.sample.rng
        groups = list(self._iterate_nations())
        for units in (self.objective.units, *groups):
            for factor in SCALE_FACTORS:
                costs = self._best.costs.astype(np.float64)
                costs[units] *= factor
                self._try_proposal(replace(self._best, costs=constraints.project(costs)))
        # Nation by nation, since consecutive changes to one nation buy the fewest lists again.
        for unit in np.concatenate([rng.permutation(units) for units in groups]).tolist():
            jump = int(rng.integers(2, max(self._best.costs[unit] // constraints.step // 2, 3) + 1))
            for steps in (1, -1, jump, -jump):
                while self._try_cost(unit, steps * constraints.step):
                    pass

    def _sweep_vp_rules(self) -> None:
        for rate in UNSPENT_VP_RATES:
            self._try_proposal(replace(self._best, unspent_vp=round(rate / self.price_unit, 6)))
        for units in nations if len(nations := list(self._iterate_nations())) > 1 else ():
            for step in (*VP_STEPS, -MAX_STARTING_VP):
                starting_vp = self._best.starting_vp.copy()
                starting_vp[units] = np.clip(starting_vp[units].max() + step, 0, MAX_STARTING_VP)
                self._try_proposal(replace(self._best, starting_vp=starting_vp))

    def _try_unit_change(self, change: UnitChange) -> None:
        """Apply the change, or undo it if it is in force."""
        changes = dict(self._best.unit_changes)
        if changes.pop(change.unit, None) != change:
            changes[change.unit] = change
        self._try_proposal(replace(self._best, unit_changes=changes))

    def _iterate_nations(self) -> Iterator[np.ndarray]:
        armies = self.objective.sample.armies
        for nation in dict.fromkeys(army.nation for army in armies):
            yield np.unique(np.concatenate([army.sampler.available for army in armies if army.nation == nation]))
