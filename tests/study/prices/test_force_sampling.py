from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcc.engine.errors import UserError
from simcc.study.prices.force_sampling import ForceSampler, count_units, pad_forces


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 12), min_size=1, max_size=6), st.integers(0, 30), st.none() | st.integers(1, 4))
def test_sampled_force_is_legal_and_maximal(costs, budget, max_copies):
    prices = np.array([99, *costs], dtype=float)
    sampler = ForceSampler(np.arange(1, len(prices)), prices, 30, max_copies)
    for force in sampler.sample_forces(np.random.default_rng(0), np.full(20, float(budget))):
        copies = Counter(force[force >= 0].tolist())
        remaining = budget - sum(prices[unit] * count for unit, count in copies.items())
        assert remaining >= 0
        assert set(copies) <= set(sampler.available)
        assert max(copies.values(), default=0) <= (max_copies or 30)
        assert all(prices[unit] > remaining or copies[unit] == max_copies for unit in sampler.available)


@pytest.mark.parametrize("max_copies", [None, 2])
def test_each_pick_is_uniform_among_the_affordable_units(max_copies):
    costs, exact = (2, 3, 5), Counter()

    def enumerate_forces(force, remaining, probability):
        options = [unit for unit, cost in enumerate(costs) if cost <= remaining and force.count(unit) != max_copies]
        for unit in options:
            enumerate_forces((*force, unit), remaining - costs[unit], probability / len(options))
        if not options:
            exact[force] += probability

    enumerate_forces((), 8, Fraction(1))
    forces = ForceSampler(np.arange(3), np.array(costs, float), 30, max_copies).sample_forces(
        np.random.default_rng(1), np.full(20_000, 8.0)
    )
    sampled = Counter(tuple(force[force >= 0].tolist()) for force in forces)
    assert set(sampled) == set(exact)
    for force, probability in exact.items():
        assert abs(sampled[force] - 20_000 * probability) < 4 * float(20_000 * probability) ** 0.5


def test_oversized_force_is_rejected_not_truncated():
    sampler = ForceSampler(np.arange(1), np.ones(1), 30)
    assert (sampler.sample_forces(np.random.default_rng(0), np.array([30.0])) == 0).all()
    with pytest.raises(UserError, match="more than 30"):
        sampler.sample_forces(np.random.default_rng(0), np.array([31.0]))


def test_counts_follow_the_order_of_the_pool():
    counts = count_units(pad_forces([[4, 2, 4], [], [2]], 5), np.array([4, 2]))
    assert counts.toarray().tolist() == [[2, 1], [0, 0], [0, 1]]
