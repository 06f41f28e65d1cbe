import numpy as np
import pytest

from simcc.study.prices import study_prices
from simcc.study.prices.force_sampling import pad_forces
from simcc.study.prices.price_estimation import estimate_held_out_error
from simcc.study.prices.win_model import FEATURE_COUNT, SHARED_SIZES, Matchups, WinModel
from tests.support.synthetic_game import GAME, VP_LOGIT, build_roster

POOL = np.array([2, 0, 1])


@pytest.fixture
def model():
    return WinModel(POOL, np.random.default_rng(0).normal(0, 0.5, len(POOL) * FEATURE_COUNT + sum(SHARED_SIZES)))


@pytest.fixture
def forces():
    return pad_forces([[0, 0, 1], [2], [], [1, 2]], 4), pad_forces([[1], [2, 2, 0], [0], [1, 2]], 4)


def test_swapping_the_forces_gives_the_complement(model, forces):
    (a, b), vp = forces, np.array([3, 0, -2, 5])
    assert model.compute_probability(a, b, vp) + model.compute_probability(b, a, -vp) == pytest.approx(1)


def test_jacobian_matches_finite_differences(model, forces):
    matchups = Matchups.from_forces(*forces, POOL, np.array([3, 0, -2, 5]))
    by_units, by_shared = model.compute_jacobian(matchups)
    shifted = [WinModel(POOL, model.parameters + step) for step in 1e-6 * np.eye(len(model.parameters))]
    expected = [(other.compute_logits(matchups) - model.compute_logits(matchups)) / 1e-6 for other in shifted]
    assert np.hstack([by_units.toarray(), by_shared]) == pytest.approx(np.transpose(expected), abs=1e-4)


def test_payoff_matrix_has_the_logit_of_each_pair(model, forces):
    a, b = forces
    assert model.compute_payoff_matrix(a, b, 2).diagonal() == pytest.approx(
        model.compute_logits(Matchups.from_forces(a, b, POOL, 2))
    )


@pytest.mark.slow
def test_fit_recovers_a_counter_and_the_worth_of_a_vp():
    roster = build_roster(Scout={"prey": "Heavy"})
    [estimate] = study_prices(game=GAME, units=roster, base=20, battles=200_000).price_estimates
    scout, medium, heavy = map(roster.find_index, ("Scout", "Medium", "Heavy"))
    a, b = pad_forces([[scout, medium]], 40), pad_forces([[heavy], [medium, medium]], 40)
    against_heavy, against_mediums = estimate.win_model.compute_payoff_matrix(a, b)[0]
    assert against_heavy - against_mediums == pytest.approx(1.5, abs=0.4)  # the two enemies have equal values
    assert estimate.win_model.compute_payoff_matrix(a, a, 5).item() == pytest.approx(5 * VP_LOGIT, abs=0.08)
    assert estimate_held_out_error(estimate, estimate.win_model).value < 0.04


def test_held_out_error_measures_a_wrong_model():
    [estimate] = study_prices(game=GAME, units=build_roster(), battles=20_000).price_estimates
    uninformed = WinModel(estimate.config.pool, np.zeros_like(estimate.win_model.parameters))
    assert (
        estimate_held_out_error(estimate, uninformed).low
        > 0.2
        > estimate_held_out_error(estimate, estimate.win_model).high
    )
