"""Operations and campaigns in which a fixed probability decides each day: sampled, or solved exactly."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import compile_kernel
from simcc.engine.rng import draw_integer, seed_stream
from simcc.games.aam.battle.state.game import UNDECIDED
from simcc.games.aam.campaign.parameters import MAX_DAYS, MAX_OPERATIONS
from simcc.games.aam.campaign.rules.queries.formulas import (
    compute_campaign_points,
    determine_operation_winner,
    is_goal_reached,
)

Probabilities = NDArray[np.float64]  # by cell
RESOLUTION = 1 << 31  # a power of two, so that draws are unbiased
MAX_OPERATION_POINTS = 2 * MAX_DAYS  # for one player: its wins and its bonus
MAX_STATE_VALUES = 1 << 18  # cells times states that are solved together, to stay in the processor's cache


@compile_kernel
def sample_campaigns(plans: Any, seed: int, start: int, rng: Any, results: Any) -> None:
    """Fill `results`, by cell and trial offset from `start`."""
    for cell in range(len(plans)):
        plan = plans[cell]
        for offset in range(results.shape[1]):
            result = results[cell, offset]
            seed_stream(rng, seed, start + offset, 0, 0)
            for index in range(plan.operation_count):
                operation, day, wins_0, result.winner = plan.operations[index], 0, 0, UNDECIDED
                while result.winner == UNDECIDED:
                    day += 1
                    wins_0 += (draw_integer(rng, RESOLUTION) < plan.win_chance * RESOLUTION) ^ operation.attacker
                    result.winner = determine_operation_winner(operation, wins_0, day - wins_0, day)
                result.days += day
                result.score[0] += compute_campaign_points(operation, 0, wins_0, result.winner)
                result.score[1] += compute_campaign_points(operation, 1, day - wins_0, result.winner)
                if is_goal_reached(result.score[0], result.score[1], plan.goal):
                    break


def iterate_endings(
    operation: Any, win_chance: Probabilities, first_day_chance: Probabilities
) -> Iterator[tuple[int, int, int, Probabilities]]:
    """Yield the winner, each player's wins and the probability of each ending, given the attacker's daily chances."""
    undecided = {0: np.ones_like(win_chance)}  # by the wins of player 0
    for day in range(1, operation.days + 1):
        attacker_chance = first_day_chance if day == 1 else win_chance
        chance_0 = 1 - attacker_chance if operation.attacker else attacker_chance
        reached: dict[int, Any] = defaultdict(float)
        for wins_0, probability in undecided.items():
            reached[wins_0 + 1] += probability * chance_0
            reached[wins_0] += probability * (1 - chance_0)
        undecided = {}
        for wins_0, probability in reached.items():
            winner = determine_operation_winner(operation, wins_0, day - wins_0, day)
            if winner == UNDECIDED:
                undecided[wins_0] = probability
            else:
                yield winner, wins_0, day - wins_0, probability


def solve_operation(operation: Any, win_chance: Probabilities) -> NDArray[np.float64]:
    """Return, by cell, the chance that each player wins, that of a draw, and the mean number of days."""
    means = np.zeros((len(win_chance), 4))
    for winner, wins_0, wins_1, probability in iterate_endings(operation, win_chance, win_chance):
        means[:, winner] += probability
        means[:, 3] += probability * (wins_0 + wins_1)
    return means


def solve_campaign(plan: Any, win_chance: Probabilities) -> NDArray[np.float64]:
    """Return the columns of `solve_operation` for the whole campaign, followed by each player's mean points."""
    state_count = (
        (int(plan.goal) + MAX_OPERATION_POINTS) ** 2 if plan.goal else 2 * MAX_OPERATION_POINTS * MAX_OPERATIONS
    )
    chunks = np.array_split(win_chance, -(-len(win_chance) // max(MAX_STATE_VALUES // state_count, 1)))
    return np.concatenate([convolve_scores(plan, chunk) for chunk in chunks])


def convolve_scores(plan: Any, win_chance: Probabilities) -> NDArray[np.float64]:
    """Propagate the joint distribution of the two scores through the operations, for `solve_campaign`.

    Without a goal only the lead matters, so player 1's points are moved to player 0's axis, with a fixed offset.
    """
    means, offset = np.zeros((len(win_chance), 6)), 0
    states: NDArray[np.float64] = np.ones((len(win_chance), 1, 1))  # still in play, by cell and each player's score

    def add_results(ended_states: NDArray[np.float64]) -> None:
        leads = np.subtract.outer(*map(np.arange, ended_states.shape[1:])) - offset
        means[:, :3] += np.tensordot(ended_states, np.stack([leads > 0, leads < 0, leads == 0], axis=-1), 2)

    for operation in plan.operations[: plan.operation_count]:
        in_play, shifts = states.sum(axis=(1, 2)), []
        offset += 0 if plan.goal else MAX_OPERATION_POINTS
        for winner, wins_0, wins_1, probability in iterate_endings(operation, win_chance, win_chance):
            points_0 = compute_campaign_points(operation, 0, wins_0, winner)
            points_1 = compute_campaign_points(operation, 1, wins_1, winner)
            means[:, 3:] += np.outer(in_play * probability, (wins_0 + wins_1, points_0, points_1))
            shift = (points_0, points_1) if plan.goal else (points_0 - points_1 + MAX_OPERATION_POINTS, 0)
            shifts.append((shift, probability))
        (_, row_count, column_count), previous_states = states.shape, states
        states = np.zeros(np.add(states.shape, [0, *np.max([shift for shift, _ in shifts], axis=0)]))
        for (row, column), probability in shifts:
            states[:, row : row + row_count, column : column + column_count] += (
                previous_states * probability[:, None, None]
            )
        if plan.goal and max(states.shape[1:]) > plan.goal:
            ended_states, states = states, states[:, : plan.goal, : plan.goal].copy()
            ended_states[:, : plan.goal, : plan.goal] = 0
            add_results(ended_states)
    add_results(states)
    return means
