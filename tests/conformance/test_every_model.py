"""The contract of every registered model, and of the tutorial's."""

import random
import shlex
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import simcc
from simcc.cli.options import parse_assignments
from simcc.engine.battle.weights import EXPERT
from simcc.engine.model import Job, OutcomeKind
from simcc.engine.parameters import Choice, Flag, Integer, Number
from simcc.games import find_game, find_model, list_model_names
from simcc.study.sweep import parse_grid

TEST_DIRECTORY = Path(__file__).parent
ROOT = TEST_DIRECTORY.parents[1]
PARAMETER_CASES = tomllib.loads((TEST_DIRECTORY / "parameter_cases.toml").read_text())


@cache
def get_model(name):
    if name != "risk":
        return find_model(name)
    with mock.patch("simcc.games._added_models", {}):
        return simcc.load_plugin(ROOT / "examples" / "risk.py")[0]


@pytest.fixture(params=[*list_model_names(), "risk"])
def model(request, monkeypatch):
    monkeypatch.chdir(ROOT)
    return get_model(request.param)


def parse_arguments(text):
    return parse_assignments(shlex.split(text))


def build_cells(model, sweep):
    return parse_grid(model, {name: sweep[name] for name in sweep if name != "units"}, sweep.get("units"))


def is_battle_scale(model):
    """Whether a trial is a battle or more."""
    return model.default_trials < 100_000


def get_trial_count(model):
    return 12 if is_battle_scale(model) else 500


def list_outcome_names(model, *kinds):
    return [outcome.name for outcome in model.outcomes if outcome.kind in kinds]


@cache
def sample_example(name, seed, jobs=1):
    model = get_model(name)
    return simcc.odds(model, parse_arguments(model.example), trials=get_trial_count(model), seed=seed, jobs=jobs)


def test_everything_is_documented(model):
    assert [part.name for part in (model, *model.parameters, *model.outcomes) if len(part.doc.split()) < 2] == []
    names = [part.name for part in (*model.parameters, *model.outcomes)]
    assert len(names) == len(set(names))
    for parameter in model.parameters:
        assert parameter.default is None or parameter.parse(parameter.default) == parameter.default


def test_exclusive_outcomes_sum_to_one(model):
    frames = [sample_example(model.name, 1)]
    if model.prepare(parse_grid(model, parse_arguments(model.example))).exact:
        frames.append(simcc.odds(model, parse_arguments(model.example)))
    for frame in frames:
        chances = frame[list_outcome_names(model, OutcomeKind.CATEGORY, OutcomeKind.FLAG)].to_numpy()
        assert ((chances >= 0) & (chances <= 1)).all()
        if categories := list_outcome_names(model, OutcomeKind.CATEGORY):
            np.testing.assert_allclose(frame[categories].sum(axis=1), 1, rtol=1e-12)


def test_sampled_agrees_with_exact(model, assert_agrees):
    sweeps = [parse_arguments(text) for text in (model.example, *PARAMETER_CASES.get(model.name, ()))]
    sweeps = [sweep for sweep in sweeps if model.prepare(build_cells(model, sweep)).exact]
    if not sweeps:
        pytest.skip("It has no exact form.")
    for sweep in sweeps:
        exact, sampled = simcc.odds(model, **sweep), simcc.odds(model, **sweep, trials=50_000)
        if chances := list_outcome_names(model, OutcomeKind.CATEGORY, OutcomeKind.FLAG):
            assert_agrees(sampled, exact, chances)
        for mean in list_outcome_names(model, OutcomeKind.NUMBER):
            five_errors = (sampled[f"{mean}_high"] - sampled[f"{mean}_low"]) * 5 / 3.92
            assert (abs(sampled[mean] - exact[mean]) <= five_errors + 1e-12).all(), mean


def test_a_seed_repeats_on_any_threads_and_another_differs(model):
    pd.testing.assert_frame_equal(
        sample_example(model.name, 1), sample_example(model.name, 1, jobs=3), check_exact=True
    )
    assert not sample_example(model.name, 1).equals(sample_example(model.name, 2))


def test_a_trial_depends_on_its_cell_and_number_alone(model):
    inputs = model.prepare(parse_grid(model, parse_arguments(model.example))).select_cells(slice(3))
    all_trials = model.play(Job(model.name, inputs, 5, 0, 12)).astype(np.int64)
    last = inputs.select_cells(slice(-1, None))
    np.testing.assert_array_equal(model.play(Job(model.name, last, 5, 7, 12)), all_trials[-1:, 7:])
    moments = np.stack([all_trials.sum(axis=1), (all_trials**2).sum(axis=1)], axis=-1)
    np.testing.assert_array_equal(model.accumulate_moments(Job(model.name, inputs, 5, 0, 12)), moments)


def list_candidate_values(parameter, sweep, rng):
    """The values in `sweep`, the default, and a few others, most of them near these."""
    values = [*(parameter.sweep(sweep[parameter.name]) if parameter.name in sweep else ()), parameter.default]
    if isinstance(parameter, Flag | Choice):
        values += parameter.choices if isinstance(parameter, Choice) else (False, True)
    elif isinstance(parameter, Number):
        near = rng.choice([value for value in values if value is not None] or [4])
        steps = (-60, 60, 1, -2, 3) if isinstance(parameter, Integer) or parameter.high > 1 else (-0.2, 0.3)
        values += [min(max(near + step, parameter.low), parameter.high) for step in steps] + [parameter.low]
    return [value for value in dict.fromkeys(values) if value != EXPERT]  # it is slow, and has its own tests


def compute_outcomes(model, inputs):
    return model.solve(inputs) if inputs.exact else model.play(Job(model.name, inputs, 1, 0, get_trial_count(model)))


def is_different(one, other):
    return one.shape != other.shape or not np.allclose(one, other, rtol=0, atol=1e-9)


def serialize_inputs(inputs):
    return inputs.exact, inputs.extra_outcomes, [array.tobytes() for array in (inputs.rows, *inputs.tables.values())]


def is_inherited(model, parameter):
    """A campaign has the settings of its battles. They are tried there, and here need only reach the kernel."""
    names = [*find_game(model.name.partition(".")[0]).models] if is_battle_scale(model) else [model.name]
    earlier = map(find_model, names[: names.index(model.name)])
    return any(is_battle_scale(other) and parameter in other.parameters for other in earlier)


def has_effect_in_sweep(model, parameter, sweep, rng, perturbation_rate):
    """Whether two of its values give different answers in a cell of `sweep`, with some other parameters changed."""
    cell = sweep | {name: rng.choice(axis.values) for name, axis in build_cells(model, sweep).axes.items()}
    for other in model.parameters:
        if not other.player_weight and rng.random() < perturbation_rate:
            cell[other.name] = rng.choice(list_candidate_values(other, sweep, rng))
    tried, first = [], None
    for value in list_candidate_values(parameter, sweep, rng):
        with suppress(simcc.UserError):
            inputs = model.prepare(build_cells(model, cell | {parameter.name: value}))
            if serialize_inputs(inputs) in tried:
                continue
            tried.append(serialize_inputs(inputs))
            if is_inherited(model, parameter):
                if len(tried) > 1:
                    return True
            elif first is None:
                first = compute_outcomes(model, inputs)
            elif is_different(first, compute_outcomes(model, inputs)):
                return True
    return False


def test_each_parameter_has_an_effect(model):
    sweeps = [parse_arguments(text) for text in (*PARAMETER_CASES.get(model.name, ()), model.example)]
    attempts = [
        (sweep, perturbation_rate)
        for perturbation_rate in [0] + [0.25] * (10 if is_battle_scale(model) else 100)
        for sweep in sweeps
    ]

    def has_effect(parameter):
        rng = random.Random(parameter.name)
        named_first = sorted(attempts, key=lambda attempt: (attempt[1], parameter.name not in attempt[0]))
        return any(
            has_effect_in_sweep(model, parameter, sweep, rng, perturbation_rate)
            for sweep, perturbation_rate in named_first
        )

    settings = [parameter for parameter in model.parameters if not parameter.player_weight]
    ineffective = [parameter.name for parameter in settings if not has_effect(parameter)]
    assert not ineffective, (
        f"No effect was found for {ineffective}. Add a case in which they matter to parameter_cases.toml."
    )
