"""Coverage of the audit's intervals, over populations of pairs with known win probabilities."""

import numpy as np
import pytest
from scipy import special, stats

from simcc.study.pointbuy.win_distribution import BLOCK_SIZE, compute_pair_count, estimate_win_distribution

DEFAULT_BATTLES = 26_400
QUANTILES = stats.norm.ppf(np.linspace(0, 1, 10_002)[1:-1])
POPULATIONS = {
    "cluster at 57%": np.full(10_000, 0.57),
    "cluster at 39.5%": np.full(10_000, 0.395),
    "narrow spread around 59%": 0.59 + 0.01 * QUANTILES,
    "clusters at 50% and 61%": np.repeat([0.5, 0.61], 5_000),
    "cluster within a broad spread": np.append(special.expit(1.5 * QUANTILES), np.full(4_000, 0.605)),
    "one pair": np.array([0.595]),
    "two units": np.array([0.5, 0.61, 0.39, 0.5]),
    "seven pairs": np.array([0.38, 0.5, 0.55, 0.59, 0.62, 0.7, 0.9]),
    "rare one-sided pairs": np.repeat([0.5, 0.999], [9_900, 100]),
}


def simulate_audits(population, battles, count, role_advantage=0):
    """Force a's probability is alternately raised and lowered by `role_advantage`, which reduces the variance."""
    rng, distributions = np.random.default_rng(0), []
    for _ in range(count):
        pair_ids = rng.integers(len(population), size=compute_pair_count(battles))
        by_role = population[pair_ids][:, None] + [role_advantage, -role_advantage]

        def play_blocks(rows, by_role=by_role):
            return rng.binomial(BLOCK_SIZE // 2, by_role[rows]).sum(axis=1) / BLOCK_SIZE

        distributions.append(estimate_win_distribution(play_blocks, pair_ids, battles))
    return distributions


def compute_coverage(distributions, population):
    distances = np.abs(population - 0.5)
    expected = [np.mean(distances < 0.1), np.sqrt(np.mean(distances**2))]
    _, low, high = np.array([(each.even_share, each.rms) for each in distributions]).transpose(2, 0, 1)
    return np.mean((low <= expected) & (expected <= high), axis=0).min()


@pytest.mark.slow
@pytest.mark.parametrize("battles", [2_000, DEFAULT_BATTLES])
@pytest.mark.parametrize("name", POPULATIONS)
def test_intervals_cover_clustered_and_small_populations(name, battles):
    assert compute_coverage(simulate_audits(POPULATIONS[name], battles, 150), POPULATIONS[name]) >= 0.93


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cluster at 57%", "clusters at 50% and 61%", "two units"])
def test_intervals_cover_with_asymmetric_roles(name):
    distributions = simulate_audits(POPULATIONS[name], DEFAULT_BATTLES, 150, role_advantage=0.35)
    assert compute_coverage(distributions, POPULATIONS[name]) >= 0.93


@pytest.mark.slow
@pytest.mark.parametrize(("logit_spread", "max_width"), [(0.05, 0.05), (0.3, 0.4), (0.6, 0.42), (2, 0.2)])
def test_smooth_population_gives_an_unbiased_estimate_of_bounded_width(logit_spread, max_width):
    population = special.expit(logit_spread * QUANTILES)
    distributions = simulate_audits(population, DEFAULT_BATTLES, 100)
    value, low, high = np.mean([each.even_share for each in distributions], axis=0)
    assert value == pytest.approx(np.mean(np.abs(population - 0.5) < 0.1), abs=0.02)
    assert high - low < max_width
    assert compute_coverage(distributions, population) >= 0.93


def test_histogram_is_symmetric_and_agrees_with_the_even_share():
    [distribution] = simulate_audits(special.expit(QUANTILES), DEFAULT_BATTLES, 1)
    assert distribution.bin_shares.sum() == pytest.approx(1)
    assert list(distribution.bin_shares) == list(distribution.bin_shares[::-1])
    assert distribution.bin_shares[4:6].sum() == pytest.approx(distribution.even_share.value)
