"""The recommended list in a form that outlives the search: what plays it, and what predicts its games."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simcc.engine.battle.model import Forces
from simcc.engine.battle.starting_vp import compute_starting_vp
from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats
from simcc.study.balance.proposal import Proposal
from simcc.study.prices.legal_purchases import Army
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.prices.win_model import FEATURE_COUNT, WinModel


@dataclass(frozen=True)
class Recommendation:
    runner: MatchupRunner  # with the recommended roster and settings
    win_model: WinModel  # its pool is the units that some army may buy
    model_error: Interval  # the RMS error of predicted scores, on held-out pairs
    armies: Sequence[Army]

    @staticmethod
    def from_proposal(
        runner: MatchupRunner, proposal: Proposal, model: WinModel, model_error: Interval, armies: Sequence[Army]
    ) -> Recommendation:
        """`model` has a column for each listed unit, and one for each unit that `proposal` changes."""
        units = np.unique(np.concatenate([army.sampler.available for army in armies]))
        changed_columns = {change.unit: change.column for change in proposal.unit_changes.values()}
        columns = [changed_columns.get(unit, int(np.argmax(model.pool == unit))) for unit in units.tolist()]
        by_unit, shared = np.split(model.parameters, [model.unit_weights.size])
        parameters = np.append(by_unit.reshape(-1, FEATURE_COUNT)[columns], shared)
        return Recommendation(
            proposal.apply(runner), replace(model, pool=units, parameters=parameters), model_error, armies
        )

    def predict_scores(self, a: Forces, b: Forces) -> Floats:
        """Return force a's expected score in each row, with the starting VP that the rules give it."""
        leads = compute_starting_vp(self.runner.roster, a, b, self.runner.settings)
        return self.win_model.compute_probability(a, b, leads)
