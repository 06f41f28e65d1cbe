"""The sampler: coverage, stopping rules, and independence from job boundaries."""

import numpy as np
import pytest

import simcc
from simcc.games import find_model
from simcc.study.execution.runner import ThreadRunner
from simcc.study.execution.sampling import Sampler
from simcc.study.sweep import parse_grid

SHOT = {"firepower": 12, "morale": 10, "distance": 8}


@pytest.mark.parametrize("sample_size", [{"trials": 2_000}, {"precision": 0.02}])
@pytest.mark.slow
def test_intervals_cover_over_independent_seeds(sample_size):
    model = find_model("afv.shot")
    inputs = model.prepare(parse_grid(model, SHOT))
    exact, covered, seeds = model.solve(inputs), 0, 2_000
    for seed in range(seeds):
        low, high = Sampler(seed, ThreadRunner(1)).estimate(model, inputs, **sample_size).compute_bounds()
        covered += (low <= exact) & (exact <= high)
    assert (covered / seeds).min() >= 0.93


def test_precision_spends_trials_where_they_are_needed():
    frame = simcc.odds("afv.targeting", distance=[9, 30, 36], precision=0.002)
    assert frame.trials.is_monotonic_decreasing
    assert frame.trials.is_unique
    assert ((frame.hit_high - frame.hit <= 0.002) & (frame.hit - frame.hit_low <= 0.002)).all()


def test_one_seed_gives_one_table_on_any_number_of_threads():
    one, three, other = (
        simcc.odds("afv.shot", SHOT, facing="front,rear", trials=40_000_001, jobs=jobs, seed=seed)
        for jobs, seed in [(1, 5), (3, 5), (3, 6)]
    )
    assert one.equals(three)
    assert not one.equals(other)


@pytest.mark.parametrize(
    ("name", "sweep"),
    [
        ("afv.shot", SHOT | {"deck": "fair,german", "weapon": "gun,artillery", "morale": "9,10"}),
        ("afv.kill", SHOT | {"shots": "1,3,1", "rally_chance": "0,0.5"}),
        ("afv.duel", {"a": "Tiger I", "b": "IS-2", "distance": "2,9"}),
    ],
)
def test_a_trial_depends_only_on_its_cell_seed_and_index(name, sweep):
    model, sampler = find_model(name), Sampler()
    inputs = model.prepare(parse_grid(model, sweep))
    all_trials = sampler.play(model, inputs, 0, 5_000)
    assert np.array_equal(sampler.play(model, inputs, 1_234, 4_100), all_trials[:, 1_234:4_100])
    for cell in range(len(inputs.rows)):
        assert np.array_equal(
            sampler.play(model, inputs.select_cells(slice(cell, cell + 1)), 0, 5_000)[0], all_trials[cell]
        )
    assert np.array_equal(
        sampler.accumulate_moments(model, inputs, 0, 5_000), np.stack([all_trials.sum(1), (all_trials**2).sum(1)], -1)
    )


def test_variants_share_random_numbers():
    model = find_model("afv.kill")
    weak, strong = Sampler().play(
        model, model.prepare(parse_grid(model, SHOT | {"firepower": "12,13", "shots": 3})), 0, 20_000
    )
    assert (strong >= weak).all()
    assert (strong > weak).any()


def test_a_sweep_in_batches_is_the_same_table(monkeypatch):
    sweep = SHOT | {"deck": "fair,german", "morale": "8:12"}
    all_trials = simcc.odds("afv.shot", sweep, trials=1_000)
    monkeypatch.setattr("simcc.study.odds.BATCH_CELLS", 3)
    assert simcc.odds("afv.shot", sweep, trials=1_000).equals(all_trials)
