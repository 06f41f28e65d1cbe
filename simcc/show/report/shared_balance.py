"""The balance study that the report's sections share, so that its battles are played once."""

import pkgutil
from functools import lru_cache

import numpy as np

from simcc.engine.battle.model import BattleModel
from simcc.engine.errors import UserError
from simcc.engine.game import Game
from simcc.games import find_model
from simcc.show.report.parts import Context
from simcc.study.balance import study_balance
from simcc.study.balance.recommendation import Recommendation
from simcc.study.prices.pool_plans import MIN_BATTLES_PER_UNIT
from simcc.study.prices.study_result import StudyResult

QUICK_BATTLES = 8_000


def has_battles(game: Game) -> bool:
    return f"{game.name}.battle" in game.models and isinstance(find_model(f"{game.name}.battle"), BattleModel)


def compute_shared_balance(context: Context) -> StudyResult:
    """Return the result of `simcc balance` for the report's roster and seed. A draft plays fewer battles."""
    if isinstance(result := _compute_result_or_error(context), UserError):
        raise result
    return result


def get_recommendation(result: StudyResult) -> Recommendation:
    [recommendation] = result.recommendations
    return recommendation


def is_estimated(result: StudyResult) -> bool:
    [estimate] = result.price_estimates
    return any(estimate.runner.roster.units[unit].estimated for unit in estimate.config.pool)


def choose_featured_names(context: Context, result: StudyResult) -> list[str]:
    """Return the unit that the report leads with, and if there is another, the one that it is compared with.

    They are the game's choice, or else the unit whose cost changes by the most points and one of median new cost.
    """
    costs, reference = result.tables["costs"].set_index("name"), context.game.featured_units
    declared = pkgutil.resolve_name(reference)(context.roster) if reference else []
    most_changed = costs.index[int(np.argmax((costs["new_cost"] - costs["cost"]).abs()))]
    by_cost = costs["new_cost"].sort_values(kind="stable").index
    candidates = [*declared, most_changed, by_cost[(len(by_cost) - 1) // 2], *by_cost]
    return [name for name in dict.fromkeys(candidates) if name in costs.index][:2]


def choose_featured_forces(context: Context, result: StudyResult) -> list[tuple[str, int]]:
    """Return two opposing forces of about equal new cost: each a featured unit's name and its number of copies."""
    runner, names = get_recommendation(result).runner, choose_featured_names(context, result)
    costs = [runner.roster.find(name).cost for name in (names[0], names[-1])]
    budgets, max_count = result.facts["budgets"], runner.model.max_purchases
    budget = min(budgets[len(budgets) // 2], max_count * min(costs))
    points = max(budget // max(costs), 1) * max(costs)
    counts = [min(round(points / cost), max_count) for cost in costs]
    return list(zip((names[0], names[-1]), counts, strict=True))


@lru_cache(maxsize=1)
def _compute_result_or_error(context: Context) -> StudyResult | UserError:
    """`lru_cache` does not store exceptions, and the error may come after the battles."""
    battles = max(QUICK_BATTLES, MIN_BATTLES_PER_UNIT * len(context.roster)) if context.quick else None
    try:
        return study_balance(
            game=context.game.name, units=context.roster, battles=battles, sampler=context.create_sampler()
        )
    except UserError as error:
        advice = "Run the report without --quick." if context.quick else "Run `simcc balance` with a higher --battles."
        return UserError(str(error).replace("Set battles higher.", advice))  # the report has no such option
