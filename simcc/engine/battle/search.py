"""The search of the `expert` players: successive halving over a few candidates, by rollouts with common random numbers.

Candidate 0 is the default player's choice. Every other one is scored by its paired gain over it, on the same sampled
worlds, and is chosen only on evidence. A game supplies the candidates and the rollout, and these player weights:

- `search_rollouts`: the most worlds in which a candidate is tried. 0 turns the search off.
- `search_min_gain`: the gain that a candidate must exceed to replace the default.
- `search_z_score`: the standard errors by which it must exceed that.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from simcc.engine.compilation.linking import battle_function
from simcc.engine.dtypes import make_record_dtype
from simcc.engine.rng import Stream, compute_stream_key

MAX_CANDIDATE_COUNT = 16
DEFAULT_CANDIDATE = 0
MIN_WORLD_COUNT = 2  # for a standard error
DOUBLING_COUNT = 4  # of the worlds, between the first round and the last
DECISIVE_Z_SCORE = 2.5  # from which a candidate is dropped, or the last one is accepted, before the last round
GAIN_SCALE = 1_000
SEARCH = make_record_dtype(
    ("gain", np.float64),  # the mean gain of the chosen candidate
    ("sums", np.float64, MAX_CANDIDATE_COUNT),  # of the gains, by candidate
    ("squares", np.float64, MAX_CANDIDATE_COUNT),
    ("ranking", np.int64, MAX_CANDIDATE_COUNT),  # the default, and then the remaining candidates, best first
)


def format_disagreement(side: str, chosen: str, default: str, gain: int) -> str:
    """The line of a replay for a search that rejects the default. `gain` is that of `scale_gain`."""
    return f"{side}'s search prefers {chosen}, instead of {default}: {100 * gain / GAIN_SCALE:+.1f} points in 100"


@battle_function
def scale_gain(search: Any) -> int:
    """The estimated gain of the chosen candidate, as an integer for an event log."""
    return int(GAIN_SCALE * search.gain + 0.5)


@battle_function
def compute_search_seed(policy_rng: Stream, turn: int, step: int) -> int:
    """A seed for one decision. It draws nothing, so a search that keeps the default leaves the battle unchanged."""
    return int(np.int64(compute_stream_key(policy_rng[0], policy_rng[1], turn, step) >> np.uint64(2)))


@battle_function
def compute_gain_bound(search: Any, candidate: int, world_count: int, z_score: float) -> float:
    """The mean gain of `candidate`, plus `z_score` standard errors."""
    mean = search.sums[candidate] / world_count
    variance = max(search.squares[candidate] / world_count - mean * mean, 0.0) / (world_count - 1)
    return float(mean + z_score * math.sqrt(variance))


@battle_function
def rank_candidates(search: Any, count: int, world_count: int, min_gain: float) -> int:
    """Sort the first `count` of `ranking` by insertion, without those that clearly gain too little. Return the rest."""
    ranking, kept_count = search.ranking, 1
    for index in range(1, count):
        candidate, position = ranking[index], kept_count
        if compute_gain_bound(search, candidate, world_count, DECISIVE_Z_SCORE) > min_gain:
            while position > 1 and search.sums[ranking[position - 1]] < search.sums[candidate]:
                ranking[position] = ranking[position - 1]
                position -= 1
            ranking[position] = candidate
            kept_count += 1
    return kept_count


@battle_function
def search_candidates(search: Any, weights: Any, count: int, play_rollout: Callable[..., float], context: Any) -> int:
    """Return the best of `count` candidates. `play_rollout(context, candidate, world)` returns a value from 0 to 1."""
    for candidate in range(count):
        search.sums[candidate], search.squares[candidate], search.ranking[candidate] = 0.0, 0.0, candidate
    start, stop = 0, max(weights.search_rollouts >> DOUBLING_COUNT, MIN_WORLD_COUNT)
    while count > 1:
        for world in range(start, stop):
            default_value = 0.0
            for candidate in search.ranking[:count]:
                value = play_rollout(context, candidate, world)
                default_value = value if candidate == DEFAULT_CANDIDATE else default_value
                search.sums[candidate] += value - default_value
                search.squares[candidate] += (value - default_value) * (value - default_value)
        alternative_count = count - 1
        count = min(rank_candidates(search, count, stop, weights.search_min_gain), 1 + (alternative_count + 1) // 2)
        best, is_last_round = search.ranking[1], stop >= weights.search_rollouts
        if count > 1 and (is_last_round or alternative_count == 1):
            z_score = weights.search_z_score if is_last_round else DECISIVE_Z_SCORE + weights.search_z_score
            if compute_gain_bound(search, best, stop, -z_score) > weights.search_min_gain:
                search.gain = search.sums[best] / stop
                return int(best)
        if is_last_round:
            break
        start, stop = stop, min(2 * stop, weights.search_rollouts)
    return DEFAULT_CANDIDATE
