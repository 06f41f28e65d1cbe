"""Coverage of 95% intervals under sequential stopping. Counts drawn from known probabilities replace many seeds."""

import numpy as np
import pytest

import simcc
from simcc.engine.model import Outcome, OutcomeKind
from simcc.study.execution.sampling import Estimate, Sampler
from simcc.study.experiments.paired_sampling import PairedEstimate

pytestmark = pytest.mark.usefixtures("in_empty_directory", "without_plots")

RUN_COUNT, MIN_COVERAGE = 10_000, 0.93
CHANCES = [*np.geomspace(1e-5, 0.05, 24), 0.1, 0.2, 0.3, 0.5, 0.9, 0.999]


def sample_runs(kind, estimate_type, width, draw_moments, precision):
    """`draw_moments(trials, runs)` returns the moments."""
    empty = estimate_type(
        (Outcome("x", "", kind),), np.zeros((RUN_COUNT, width, 2), np.int64), np.zeros(RUN_COUNT, np.int64)
    )
    return Sampler().sample_to_precision(
        empty, lambda cells, start, stop: draw_moments(stop - start, len(cells)), None, precision
    )


def compute_coverage(bounds, truth):
    return np.mean((bounds[0] <= truth) & (truth <= bounds[1]))


@pytest.mark.parametrize("precision", [0.03, 0.01, 0.002])
@pytest.mark.parametrize("kind", [OutcomeKind.FLAG, OutcomeKind.NUMBER])
def test_intervals_cover_rare_proportions_and_counts(kind, precision):
    rng, covered = np.random.default_rng(1), []
    for chance in CHANCES:

        def draw_moments(trials, runs, chance=chance):
            return rng.binomial(trials, chance, (runs, 1, 1)).repeat(2, axis=2)

        estimate = sample_runs(kind, Estimate, 1, draw_moments, precision)
        assert estimate.compute_precision().max() <= precision
        covered.append(compute_coverage(estimate.compute_bounds(), chance))
    print(f"minimum coverage: {min(covered):.1%}")
    assert min(covered) >= MIN_COVERAGE


@pytest.mark.parametrize("precision", [0.02, 0.003])
@pytest.mark.parametrize("kind", [OutcomeKind.FLAG, OutcomeKind.NUMBER])
def test_intervals_cover_rare_paired_changes(kind, precision):
    rng, covered = np.random.default_rng(2), []
    for gain, loss in [(gain, gain * share) for gain in np.geomspace(1e-4, 0.4, 9) for share in (0, 0.3, 1)]:

        def draw_moments(trials, runs, gain=gain, loss=loss):
            gained, lost, _ = rng.multinomial(trials, [gain, loss, 1 - gain - loss], runs).T
            return np.stack([gained, gained, gained - lost, gained + lost], axis=1).reshape(runs, 2, 2)

        covered.append(
            compute_coverage(
                sample_runs(kind, PairedEstimate, 2, draw_moments, precision).split_estimates()[1].compute_bounds(),
                gain - loss,
            )
        )
    print(f"minimum coverage: {min(covered):.1%}")
    assert min(covered) >= MIN_COVERAGE


@pytest.mark.slow
def test_shot_intervals_cover_over_independent_seeds():
    sweep = {"firepower": 12, "morale": "6,8,10", "distance": "3,30"}
    exact = simcc.odds("afv.shot", sweep)["wrecked"].to_numpy()
    frames = [simcc.odds("afv.shot", sweep, precision=0.02, seed=seed, jobs=1) for seed in range(600)]
    bounds = np.array([[frame[f"wrecked_{end}"] for frame in frames] for end in ("low", "high")])
    assert 0 < exact.min() < 1e-3
    assert min(compute_coverage(bounds[..., cell], exact[cell]) for cell in range(len(exact))) >= MIN_COVERAGE


def test_trials_go_to_the_cells_that_need_them():
    frame = simcc.run({"model": "afv.targeting", "precision": 0.005, "sweep": {"distance": "9,35"}}, "out")
    assert frame["trials"][0] >= 8 * frame["trials"][1]
    assert (frame["hit_high"] - frame["hit"]).max() <= 0.005
