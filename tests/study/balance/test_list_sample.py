from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from simcc.engine.battle.starting_vp import compute_starting_vp
from simcc.study.balance.confirmation import sample_pairs
from simcc.study.balance.list_sample import ListSample
from simcc.study.balance.proposal import Proposal
from simcc.study.prices import study_prices
from simcc.study.prices.legal_purchases import build_armies
from tests.support.synthetic_game import GAME, build_national_roster


@pytest.fixture(scope="module")
def estimate():
    return study_prices(game=GAME, units=build_national_roster(), base=20, battles=20_000).price_estimates[0]


@pytest.fixture
def sample(estimate):
    armies = build_armies(estimate.runner, estimate.config.pool, estimate.runner.costs)
    return ListSample(armies, [10, 20], estimate.win_model, np.random.default_rng(0))


def test_lists_are_legal(estimate, sample):
    proposal, units = Proposal.from_runner(estimate.runner), estimate.runner.roster.units
    a, b, cells = sample_pairs(sample, proposal, 400, False, True)
    for a_force, b_force, budget in zip(a, b, sample.budgets[cells[0]], strict=True):
        sides = [[units[index] for index in force if index >= 0] for force in (a_force, b_force)]
        assert {side[0].alliance for side in sides} == {"axis", "allies"}
        for side in sides:
            assert len({unit.nation for unit in side}) == 1
            assert sum(unit.cost for unit in side) <= budget
            assert max(map(side.count, side)) <= 4


def test_kernels_agree_with_the_win_model(estimate, sample):
    listed = Proposal.from_runner(estimate.runner)
    starting_vp = np.array([3 * (unit.nation == "Italian") for unit in estimate.runner.roster])
    proposal = replace(listed, unspent_vp=1, starting_vp=starting_vp)
    prediction, runner = sample.predict(proposal), proposal.apply(estimate.runner)

    def compute_scores(is_strong):
        a, b, _ = sample_pairs(sample, proposal, 20_000, is_strong, False)
        return a, estimate.win_model.compute_probability(
            a, b, compute_starting_vp(runner.roster, a, b, runner.settings)
        )

    a, scores = compute_scores(False)
    evenness = 1 / (1 + (special.logit(scores) / special.logit(0.6)) ** 4)
    assert prediction.even_share == pytest.approx(evenness.mean(), abs=0.02)
    expected = [scores[(a == unit).any(axis=1)].mean() for unit in range(len(runner.roster))]
    assert prediction.unit_scores == pytest.approx(expected, abs=0.025)
    assert prediction.strong_score == pytest.approx(compute_scores(True)[1].mean(), abs=0.025)


def test_prediction_does_not_depend_on_earlier_proposals(estimate, sample):
    listed = Proposal.from_runner(estimate.runner)
    first = sample.predict(listed)
    sample.predict(replace(listed, costs=listed.costs + 9 * (np.arange(len(listed.costs)) == 2)))
    again = sample.predict(listed)
    assert (again.even_share, again.unit_scores.tolist()) == (first.even_share, first.unit_scores.tolist())
