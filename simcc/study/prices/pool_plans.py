"""The start of every study of a pool: each variant's units, and the scale of the default budgets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simcc.engine.battle.model import BattleModel
from simcc.engine.errors import UserError
from simcc.engine.parameters import Integer
from simcc.study.prices.budgets import compute_cost_scale, scale_budgets
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.prices.price_estimation import MAX_BATTLES, PricingConfig
from simcc.study.prices.request import Nations, choose_pool, describe_pool

BATTLES = Integer("battles", "Battles to fit the prices on.", low=1_000, high=MAX_BATTLES)
MIN_BATTLES_PER_UNIT = 100
LARGE_FORCE_EFFORT = 4  # their battles are played from tables, and so are quick


def compute_default_battles(unit_count: int) -> int:
    return int(np.clip(5_000 * unit_count, 80_000, 200_000))


def compute_audit_effort(model: BattleModel) -> int:
    """Return the factor on the default battles that measure a cost list."""
    return LARGE_FORCE_EFFORT if model.has_large_forces else 1


@dataclass(frozen=True)
class PoolPlan:
    """One variant. `cost_scale` is that of the first, so that variants are played at the same budgets."""

    values: dict[str, Any]
    runner: MatchupRunner
    pool: UnitIndices
    exclusions: dict[int, str]
    cost_scale: float
    description: str

    @property
    def default_budget(self) -> int:
        return scale_budgets([self.runner.model.default_budget], self.cost_scale)[0]

    @property
    def default_budgets(self) -> list[int]:
        return scale_budgets(self.runner.model.budgets, self.cost_scale)

    @property
    def default_battles(self) -> int:
        return compute_default_battles(len(self.pool))

    @property
    def min_battles(self) -> int:
        return MIN_BATTLES_PER_UNIT * len(self.pool)

    def build_config(self, budget: float, battles: int | None, activity: str = "Pricing") -> PricingConfig:
        """Return the configuration of a fit on `battles`, or on the default. `activity` starts the error message."""
        if battles and battles < self.min_battles:
            raise UserError(
                f"{activity} {len(self.pool)} units takes at least {self.min_battles:,} battles, not {battles:,}."
            )
        return PricingConfig(self.pool, budget, battles or self.default_battles, cost_scale=self.cost_scale)


def plan_pools(
    variants: Sequence[tuple[dict[str, Any], MatchupRunner]],
    year: int | None,
    nation: Nations,
    named: Iterable[int] = (),
) -> list[PoolPlan]:
    """Choose the pool of each of `variants`, from `build_variants`. The `named` units pass the filters."""
    pools = [choose_pool(runner, year, nation, named) for _, runner in variants]
    first_runner = variants[0][1]
    cost_scale = compute_cost_scale(first_runner.model, first_runner.costs[pools[0][0]])
    return [
        PoolPlan(values, runner, pool, exclusions, cost_scale, describe_pool(runner, pool, year, nation))
        for (values, runner), (pool, exclusions) in zip(variants, pools, strict=True)
    ]
