"""Estimates of the work that a procedure needs, which size jobs and select between Python, exact odds and sampling."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.rolls.draws import MAX_POOL, Draw, count_distinct_values
from simcc.engine.rolls.procedure import UNTIL_ABSORBED, Procedure

TYPICAL_ROUND_COUNT, TYPICAL_STATE_COUNT, TYPICAL_POOL_SIZE = 100, 50, 20
CARD_COST = 30  # relative to one die


@dataclass(frozen=True)
class Workload:
    """Each estimate is for one cell that has the maximum of every stat in `rows`."""

    procedure: Procedure
    rows: NDArray[np.float64]

    def find_card_cells(self) -> NDArray[np.bool_]:
        """Return whether each cell draws from a deck."""
        decks = {self.procedure.get_stat_index(draw.deck) for draw in self.procedure.all_draws if draw.deck}
        return np.any(self.rows[:, [*decks]], axis=1)

    def count_combinations(self) -> list[int]:
        """Return the number of combinations of draw values in each stage."""
        stages = self.procedure.all_stages
        return [math.prod(self._count_values(draw, TYPICAL_POOL_SIZE) for draw in stage.draws) for stage in stages]

    def count_max_draw_values(self) -> int:
        return max((self._count_values(draw, MAX_POOL) for draw in self.procedure.all_draws), default=1)

    def estimate_trial_cost(self) -> int:
        """Return the cost of sampling one trial, in dice."""
        dice_count = sum(self._get_maximum(draw.count, TYPICAL_POOL_SIZE) for draw in self.procedure.all_draws) + 1
        return dice_count * self._estimate_round_count() * (CARD_COST if self.find_card_cells().any() else 1)

    def estimate_state_count(self) -> int:
        is_single_stage = len(self.procedure.all_stages) == 1 == self.procedure.rounds
        return 1 if is_single_stage else min(self.procedure.states, TYPICAL_STATE_COUNT)

    def estimate_work_per_state(self) -> int:
        """Return the rule applications that exact odds need for each state."""
        return sum(self.count_combinations()) * self._estimate_round_count()

    def estimate_distribution_work(self) -> int:
        """Return the steps needed to compute the distribution of every draw."""
        return sum(
            self._get_maximum(draw.count) * self._get_maximum(draw.sides) * self._count_values(draw, 0)
            for draw in self.procedure.all_draws
        )

    def _get_maximum(self, argument: Any, value_if_callable: int = 0) -> int:
        if isinstance(argument, str):
            return int(self.rows[:, self.procedure.get_stat_index(argument)].max())
        return value_if_callable if callable(argument) else int(argument)

    def _count_values(self, draw: Draw, count_if_callable: int) -> int:
        count = self._get_maximum(draw.count, count_if_callable)
        return count_distinct_values(draw.kind, count, self._get_maximum(draw.sides))

    def _estimate_round_count(self) -> int:
        round_count = self._get_maximum(self.procedure.rounds)
        return TYPICAL_ROUND_COUNT if round_count == UNTIL_ABSORBED else max(round_count, 1)
