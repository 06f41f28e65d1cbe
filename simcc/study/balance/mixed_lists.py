"""A win model for long random lists alone, in a game of large forces.

Every such list mixes the units in about the same proportions. Near that mix, the logit is proportional to the
logarithm of the ratio of two sums of values. These differ a little from the units' worth in lists of a few types, and
the difference decides a large battle.
"""

from dataclasses import replace

import numpy as np

from simcc.engine.battle.model import NO_UNIT
from simcc.engine.stats.intervals import Floats
from simcc.study.balance.confirmation import sample_pairs
from simcc.study.balance.list_sample import ListSample
from simcc.study.balance.proposal import Proposal
from simcc.study.prices.matchup_runner import CYCLE, MatchupRunner
from simcc.study.prices.point_lists import regress_worth
from simcc.study.prices.win_model import FEATURE_COUNT, SHARED_SIZES, Matchups, WinModel

MIN_LIST_SIZE = 8  # shorter lists are far from any one mix
SHORTENED_SHARE = 1 / 3
PRIOR_DEVIATION = 0.08  # of a value, relative to its target
WEIGHT_FACTOR = 1_000  # so that log(1 + sum) is log(sum)


def fit_mixed_lists(
    runner: MatchupRunner, sample: ListSample, listed: Proposal, targets: Floats, battles: int
) -> tuple[WinModel, Floats] | None:
    """Play random lists at the costs `targets`. Return the model and new targets, or None if it does not apply."""
    pool, targets = sample.model.pool, targets.clip(1)
    if sample.budgets.min() < MIN_LIST_SIZE * targets[pool].mean():
        return None
    a, b, _ = sample_pairs(
        sample, replace(listed, costs=targets.round().astype(np.int64)), battles // CYCLE, False, False
    )
    # Equal points alone would not show what a point is worth, so some lists lose their first unit.
    rows = runner.rng.random(len(a)) < SHORTENED_SHARE
    a[rows] = np.pad(a[rows, 1:], ((0, 0), (0, 1)), constant_values=NO_UNIT)
    values = regress_worth(Matchups.from_forces(a, b, pool), runner.play_pairs(a, b), targets[pool], PRIOR_DEVIATION)
    if values.min() <= 0:
        return None
    scale = values.sum() / targets[pool].sum()
    targets[pool] = values / scale
    unit_parameters, shared_parameters = np.zeros((len(pool), FEATURE_COUNT)), np.zeros(sum(SHARED_SIZES))
    unit_parameters[:, 0], shared_parameters[0] = np.log(WEIGHT_FACTOR * targets[pool]), scale / 2
    return WinModel(pool, np.append(unit_parameters, shared_parameters)), targets
