from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from simcc.engine.battle.search import DEFAULT_CANDIDATE, SEARCH, search_candidates

WEIGHTS = SimpleNamespace(search_rollouts=64, search_min_gain=0.01, search_z_score=1.0)


def run_search(means, noise, seed=0, weights=WEIGHTS):
    """Each world adds a large error that its candidates share, and each rollout one of deviation `noise`."""
    rng, search, calls = np.random.default_rng(seed), np.zeros(1, SEARCH)[0], []
    world_errors = rng.normal(0, 10, weights.search_rollouts)

    def play_rollout(context, candidate, world):
        calls.append((candidate, world))
        return means[candidate] + world_errors[world] + rng.normal(0, noise)

    return search_candidates(search, weights, len(means), play_rollout, None), search, calls


def test_shared_worlds_reveal_a_small_gain():
    best, search, _ = run_search([0.5, 0.48, 0.53, 0.52], noise=0)
    assert (best, search.gain) == (2, pytest.approx(0.03))


def test_the_best_of_many_is_found_with_a_fraction_of_the_rollouts():
    results = [run_search([0.5, *[0.45] * 6, 0.62, *[0.5] * 4], 0.08, seed) for seed in range(40)]
    assert Counter(best for best, *_ in results)[7] >= 36
    for *_, calls in results:
        assert len(set(calls)) == len(calls) <= 12 * WEIGHTS.search_rollouts / 3


def test_the_default_is_kept_without_evidence():
    assert sum(run_search([0.5] * 8, 0.1, seed)[0] != DEFAULT_CANDIDATE for seed in range(60)) <= 12
    assert run_search([0.5, 0.505], noise=0)[0] == DEFAULT_CANDIDATE  # below search_min_gain


def test_a_single_candidate_needs_no_rollout():
    best, _, calls = run_search([0.5], 0.1)
    assert (best, calls) == (DEFAULT_CANDIDATE, [])


@pytest.mark.parametrize("rollout_count", [2, 3, 50])
def test_no_candidate_exceeds_the_rollout_limit(rollout_count):
    weights = SimpleNamespace(**vars(WEIGHTS) | {"search_rollouts": rollout_count})
    calls = run_search([0.5] * 5, 1.0, weights=weights)[2]
    assert max(Counter(candidate for candidate, _ in calls).values()) == rollout_count
