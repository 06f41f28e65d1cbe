"""The conditions under which a battle game's players are compared."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simcc.engine.battle.model import BattleModel
from simcc.engine.parameters import normalize_identifier
from simcc.study.execution.sampling import Sampler
from simcc.study.prices.budgets import compute_cost_scale, scale_budgets
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.prices.request import Units, build_variants, choose_pool


@dataclass(frozen=True)
class Condition:
    """One combination of the settings `values`, with the units that fight in it and the default points for a side."""

    values: Mapping[str, Any]
    runner: MatchupRunner
    pool: UnitIndices
    budget: int


def build_conditions(model: BattleModel, units: Units, sweep: Mapping[str, Any], sampler: Sampler) -> list[Condition]:
    """Combine `sweep` with those of the model's `skill_settings` that it does not set."""
    given = {normalize_identifier(name) for name, value in sweep.items() if value is not None}
    defaults = {name: value for name, value in model.skill_settings if name not in given}
    conditions = []
    for values, runner in build_variants(model, units, {**sweep, **defaults}, sampler):
        pool, _ = choose_pool(runner, None, None)
        [budget] = scale_budgets([model.default_budget], compute_cost_scale(model, runner.costs[pool]))
        conditions.append(Condition(values, runner, pool, budget))
    return conditions
