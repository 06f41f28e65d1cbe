"""The ways in which the search player tries to play a phase, and the value of a rollout."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.aam.battle.state.game import DRAW

# Each has a factor of caution, one of the objective's attraction, and a gain that is added to min_move_gain.
CANDIDATES = {
    "its usual moves": (1.0, 1.0, 0.0),
    "bold moves": (0.2, 1.0, 0.0),
    "wary moves": (3.0, 1.0, 0.0),
    "haste to the objective": (1.0, 5.0, 0.0),
    "moves that ignore the objective": (1.0, 0.0, 0.0),
    "a charge to the objective": (0.1, 5.0, 0.0),
    "taking cover": (4.0, 0.2, 0.0),
    "holding its hexes": (1.0, 1.0, 0.5),
}
ADJUSTMENTS, CANDIDATE_COUNT = tuple(CANDIDATES.values()), len(CANDIDATES)


@battle_function
def apply_candidate(memory: Any, candidate: int) -> tuple[float, float, float]:
    """Adjust `caution`, `attraction` and the weight `min_move_gain`, and return their earlier values."""
    usual = memory.caution, memory.attraction, memory.weights.min_move_gain
    caution_factor, attraction_factor, extra_gain = ADJUSTMENTS[candidate]
    memory.caution, memory.attraction = usual[0] * caution_factor, usual[1] * attraction_factor
    memory.weights.min_move_gain = usual[2] + extra_gain
    return usual


@battle_function
def estimate_result_value(game: Any, memory: Any, side_index: int, winner: int) -> float:
    """Return the side's score, mixed with its share of the points left, which varies less between rollouts."""
    points, share = game.sides[side_index].points, memory.weights.search_points_share
    score = 0.5 if winner == DRAW else 1.0 * (winner == side_index)
    return float((1 - share) * score + share * points / max(points + game.sides[1 - side_index].points, 1))
