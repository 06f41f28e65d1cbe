"""Default budgets on the scale of a roster's costs."""

from collections.abc import Iterable

import numpy as np

from simcc.engine.battle.model import BattleModel
from simcc.engine.stats.intervals import Floats

BUDGET_SPREAD = 0.25  # each sampled force's budget is within this fraction of the nominal one
MIN_FORCE_SIZE = 2  # in units of median cost
TARGET_FORCE_SIZE = 5
ROUND_SCALES = np.outer(10.0 ** np.arange(-3, 7), [1, 2, 5]).ravel()


def compute_cost_scale(model: BattleModel, costs: Floats) -> float:
    """Return the factor that adapts the game's budgets to `costs`.

    It is 1 if `model.default_budget` buys at least `MIN_FORCE_SIZE` units of median cost, and no more than a battle
    holds. Otherwise it is the round number that buys about `TARGET_FORCE_SIZE`.
    """
    force_size = model.default_budget / np.median(costs)
    if MIN_FORCE_SIZE <= force_size <= model.max_purchases / (1 + BUDGET_SPREAD):
        return 1.0
    return float(ROUND_SCALES[np.abs(np.log(ROUND_SCALES * force_size / TARGET_FORCE_SIZE)).argmin()])


def scale_budgets(budgets: Iterable[int], cost_scale: float) -> list[int]:
    return list(dict.fromkeys(max(round(budget * cost_scale), 1) for budget in budgets))


def format_points(points: float) -> str:
    return f"{points:,.10g} point{'s' * (points != 1)}"
