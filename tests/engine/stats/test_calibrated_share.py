import numpy as np
import pytest

from simcc.engine.stats.calibrated_share import draw_probabilities, estimate_share

SAMPLE_SIZE, PLAYED_COUNT, BATTLES_PER_PAIR = 400, 150, 64


def build_population(rng, kind):
    """Return true win probabilities and their predictions."""
    size = {"one pair": 1, "five pairs": 5}.get(kind, 20_000)
    signs, errors = rng.choice([-1, 1], size), rng.normal(0, 0.03, size)
    spread = rng.normal(0.5, 0.09, size)
    true, predicted = {
        "calibrated": (spread + errors, spread),
        "overconfident": (0.5 + 0.6 * (spread - 0.5) + errors, spread),
        "heavy tails": (spread + 0.02 * rng.standard_t(3, size), spread),
        "uninformative": (spread, 0.5 + errors),
        "cluster inside": (0.5 + signs * (0.09 + errors / 6), 0.5 + signs * 0.09 + rng.normal(0, 0.03, size)),
        "cluster outside": (0.5 + signs * (0.11 + errors / 6), 0.5 + signs * 0.11 + rng.normal(0, 0.03, size)),
        "one pair": (np.full(size, 0.57), 0.57 + errors),
        "five pairs": (spread, spread + errors),
    }[kind]
    return true.clip(0.02, 0.98), predicted.clip(0.02, 0.98)


def estimate_even_share(rng, true, predicted):
    sample = rng.integers(len(true), size=SAMPLE_SIZE)
    pairs, inverse, counts = np.unique(sample, return_inverse=True, return_counts=True)
    battles = BATTLES_PER_PAIR * np.bincount(inverse[:PLAYED_COUNT], minlength=len(pairs))
    with np.errstate(divide="ignore", invalid="ignore"):
        scores, variances = rng.binomial(battles, true[pairs]) / battles, true[pairs] * (1 - true[pairs]) / battles
    draws = draw_probabilities(rng, predicted[pairs], scores, variances)
    return estimate_share(rng, np.abs(draws - 0.5) <= 0.1, counts)


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind",
    [
        "calibrated",
        "overconfident",
        "heavy tails",
        "uninformative",
        "cluster inside",
        "cluster outside",
        "one pair",
        "five pairs",
    ],
)
def test_interval_covers_the_even_share(kind):
    rng, covered = np.random.default_rng(1), []
    for _ in range(150):
        true, predicted = build_population(rng, kind)
        _, low, high = estimate_even_share(rng, true, predicted)
        covered.append(low <= np.mean(np.abs(true - 0.5) <= 0.1) <= high)
    assert np.mean(covered) >= 0.93


def test_good_predictions_give_a_narrow_interval():
    rng = np.random.default_rng(2)
    _, low, high = estimate_even_share(rng, *build_population(rng, "calibrated"))
    assert 0 < high - low < 0.25
