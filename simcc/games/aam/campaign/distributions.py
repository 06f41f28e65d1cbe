"""The exact distribution of one outcome of an operation or campaign in which a fixed probability decides each day."""

from collections import defaultdict
from typing import Any

import numpy as np

from simcc.engine.model import Distribution, build_distribution
from simcc.games.aam.campaign.fixed_probability import iterate_endings
from simcc.games.aam.campaign.rules.queries.formulas import (
    compute_campaign_points,
    determine_campaign_winner,
    is_goal_reached,
)

RESULT_COUNT = 3  # the outcomes start with each player's win and a draw, followed by the days and the points
MAX_STATE_COUNT = 100_000


def solve_distribution(plan: Any, is_scored_by_points: bool, outcome: int, given: int | None) -> Distribution | None:
    """Return `Model.solve_distributions` for one `plan`, or None if it has too many states."""
    win_chance = np.array(plan.win_chance)
    states = {(0, 0, 0, 0): 1.0}  # by both scores, the outcome's total, and the winner so far
    for operation in plan.operations[: plan.operation_count]:
        endings: list[tuple[Any, ...]] = []
        for winner, *wins, chance in iterate_endings(operation, win_chance, win_chance):
            points = [int(compute_campaign_points(operation, player, wins[player], winner)) for player in range(2)]
            endings.append((*points, (*[0] * RESULT_COUNT, sum(wins), *points)[outcome], winner, float(chance)))
        next_states: dict[tuple[int, int, int, int], float] = defaultdict(float)
        for (score_0, score_1, total, leader), probability in states.items():
            if is_goal_reached(score_0, score_1, plan.goal):
                next_states[score_0, score_1, total, leader] += probability
                continue
            for points_0, points_1, increment, winner, ending_chance in endings:
                scores = score_0 + points_0, score_1 + points_1
                shared = 0 if plan.goal else min(scores)  # without a goal, only the lead matters
                result = determine_campaign_winner(*scores) if is_scored_by_points else winner
                key = scores[0] - shared, scores[1] - shared, total + increment, result
                next_states[key] += probability * ending_chance
        if len(states := next_states) > MAX_STATE_COUNT:
            return None
    values = [result == outcome if outcome < RESULT_COUNT else total for *_, total, result in states]
    return build_distribution(values, [chance * (given in (None, key[-1])) for key, chance in states.items()])
