"""The loss of a proposal on the win model.

Evenness between random lists alone can be gamed, by pricing good units out of the sample. So the loss also counts
strong lists and each unit's score.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from simcc.engine.stats.intervals import Floats
from simcc.study.balance.constraints import CostConstraints
from simcc.study.balance.list_sample import ListSample, Prediction
from simcc.study.balance.proposal import Proposal
from simcc.study.prices.evenness import EVEN_MARGIN
from simcc.study.prices.force_sampling import UnitIndices

# The goals. Further changes are sought only if costs alone miss one.
MIN_EVEN_SHARE = 0.7
MIN_STRONG_EVEN_SHARE = 0.8
MAX_STRONG_SCORE = 0.6
MIN_UNITS_EVEN_SHARE = 0.9
MAX_CAPPED_SHARE = 0.1  # of the units at the highest cost, where stronger and weaker ones cost the same

EVEN_WEIGHT, STRONG_EVEN_WEIGHT = 1.0, 0.4
STRONG_SCORE_WEIGHT, STRONG_SCORE_THRESHOLD = 2.0, 0.56
UNIT_SCORE_WEIGHT = 0.5  # of the mean squared distance of unit scores from 50%, in multiples of `EVEN_MARGIN`
UNIT_EXCESS_WEIGHT = 20.0  # of their mean distance beyond `UNIT_SCORE_THRESHOLD`
UNIT_SCORE_THRESHOLD = 0.075
SHORTFALL_WEIGHT = 4.0  # on top of the others, for the distance from each goal
GOAL_MARGIN = 0.05  # added to a goal for a share, since an optimized prediction is optimistic
COSTS_ALONE_WEIGHT, COSTS_ALONE_EVEN_SHARE = 8.0, 0.83  # with no other change, evenness has priority over worth
WORTH_WEIGHT = 5.0
MAX_SCALE_DRIFT, DRIFT_WEIGHT = 0.22, 20.0  # in the logarithm of the total of target costs
EMPTY_WEIGHT = 20.0
INVERSION_WEIGHT = 5.0
RULE_PENALTY = 0.015  # for each VP rule, nation or stat point that changes


@dataclass(frozen=True)
class Objective:
    sample: ListSample
    constraints: CostConstraints
    units: UnitIndices  # those that some army may buy
    worth: Floats  # by roster index
    listed: Proposal

    def compute_loss(self, proposal: Proposal) -> float:
        prediction = self.sample.predict(proposal)
        distances = self._compute_unit_distances(prediction)
        shortfall = max(MIN_EVEN_SHARE + GOAL_MARGIN - prediction.even_share, 0)
        if self._count_changes(proposal):
            shortfall += max(MIN_STRONG_EVEN_SHARE + GOAL_MARGIN - prediction.strong_even_share, 0)
        else:
            shortfall += COSTS_ALONE_WEIGHT * max(COSTS_ALONE_EVEN_SHARE - prediction.even_share, 0)
        return float(
            -EVEN_WEIGHT * prediction.even_share
            - STRONG_EVEN_WEIGHT * prediction.strong_even_share
            + STRONG_SCORE_WEIGHT * max(prediction.strong_score - STRONG_SCORE_THRESHOLD, 0)
            + UNIT_SCORE_WEIGHT * ((distances / EVEN_MARGIN) ** 2).mean()
            + UNIT_EXCESS_WEIGHT * np.maximum(distances - UNIT_SCORE_THRESHOLD, 0).mean()
            + SHORTFALL_WEIGHT * shortfall
            + EMPTY_WEIGHT * prediction.empty_share
            + WORTH_WEIGHT * self._compute_worth_distance(proposal)
            + RULE_PENALTY * self._count_changes(proposal)
        )

    def compute_unconstrained_loss(self, proposal: Proposal) -> float:
        """For costs that come from a formula, and so may break the order of strength."""
        return self.compute_loss(proposal) + INVERSION_WEIGHT * self.constraints.measure_inversions(proposal.costs)

    def meets_goals(self, proposal: Proposal) -> bool:
        prediction = self.sample.predict(proposal)
        return bool(
            prediction.even_share >= MIN_EVEN_SHARE
            and prediction.strong_even_share >= MIN_STRONG_EVEN_SHARE
            and self._count_capped_units(proposal) <= max(MAX_CAPPED_SHARE * len(self.units), 1)
            and prediction.strong_score <= MAX_STRONG_SCORE
            and (self._compute_unit_distances(prediction) <= EVEN_MARGIN).mean() >= MIN_UNITS_EVEN_SHARE
        )

    def _count_capped_units(self, proposal: Proposal) -> int:
        return int((proposal.costs[self.units] >= self.constraints.high[self.units].max()).sum())

    def _compute_unit_distances(self, prediction: Prediction) -> Floats:
        """A unit that no list holds counts as far from even."""
        return np.abs(np.nan_to_num(prediction.unit_scores[self.units], nan=0.25) - 0.5)

    def _compute_worth_distance(self, proposal: Proposal) -> float:
        """The Kullback-Leibler divergence of the units' shares of cost from their shares of worth.

        It grows quickly when strong units are crowded at the highest cost.
        """
        costs, worth = proposal.costs[self.units], self.worth[self.units]
        if (targets := self.constraints.targets) is not None:  # the generalized divergence, which counts the scale
            total = targets[self.units].sum()
            excess_drift = max(abs(np.log(costs.sum() / total)) - MAX_SCALE_DRIFT, 0)
            return float(special.kl_div(targets[self.units], costs).sum() / total + DRIFT_WEIGHT * excess_drift)
        return float(special.rel_entr(worth / max(worth.sum(), 1e-12), costs / costs.sum()).sum())

    def _count_changes(self, proposal: Proposal) -> int:
        changed = proposal.starting_vp != self.listed.starting_vp
        nations = {army.nation for army in self.sample.armies if changed[army.sampler.available[0]]}
        stat_points = sum(change.size for change in proposal.unit_changes.values())
        return (proposal.unspent_vp != self.listed.unspent_vp) + len(nations) + stat_points
