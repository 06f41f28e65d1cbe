"""`simcc.tune`: tune the weights of a model's players, or measure how far they can be exploited."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.battle.model import BattleModel
from simcc.engine.battle.weights import WeightSet
from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.io.output_files import OutputSet
from simcc.engine.model import Model
from simcc.engine.parameters import Choice, Integer, Text, normalize_identifier
from simcc.engine.stats.estimates import Interval, estimate_mean
from simcc.games import find_model
from simcc.study.execution.runner import ThreadRunner, resolve_thread_count
from simcc.study.execution.sampling import DEFAULT_SEED, Progress, Sampler
from simcc.study.players.conditions import build_conditions
from simcc.study.players.contests import ForceContest, SweepContest
from simcc.study.players.tuning import TunedParameter, Values, tune_best_response, tune_by_self_play, tune_sides
from simcc.study.players.weights_file import format_weights_file
from simcc.study.prices.blas import limit_blas_threads
from simcc.study.prices.list_design import ListDesign
from simcc.study.prices.request import FORCE_PARAMETERS, format_variant
from simcc.study.prices.study_result import StudyResult, parse_table_names
from simcc.study.sweep import RosterFile, parse_grid

TABLES = ("weights", "gains")
BATTLES = Integer("battles", "The battles, or trials of a campaign, to tune with.", 300_000, 2_000, 100_000_000)
ONLY = Text("only", "The weights to tune.")
MAX_CONDITION_COUNT = 100
WEIGHT_PREFIX = "weight_"

Presets = dict[str, Values]  # the tuned values, by the name of their preset or side


def tune(
    model: str,
    *,
    table: str = TABLES[0],
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Tune the weights of a model's players with CMA-ES, and check the result on held-out trials.

    Args:
        model: A model with players, such as `"afv.battle"`.
        table: `"weights"` for the tuned values, or `"gains"` for the held-out checks.
        seed: The random seed.
        jobs: The number of threads. The default is one for each core.
        progress: A callback that receives the generations done, their total and the stage's name.
        **options: The other arguments of `study_tuning`.

    Returns:
        The table, with the conclusions in `attrs["verdicts"]`.
    """
    [name] = parse_table_names([table], TABLES)
    sampler = Sampler(seed, ThreadRunner(resolve_thread_count(jobs)), progress)
    return study_tuning(model, sampler=sampler, **options).frame(name)


@limit_blas_threads()
def study_tuning(
    model: str | Model,
    *,
    sweep: Mapping[str, Any] | None = None,
    units: RosterFile = None,
    side: str | None = None,
    only: str | Sequence[str] | None = None,
    resume: bool = False,
    battles: int | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    sampler: Sampler | None = None,
    **settings: Any,
) -> StudyResult:
    """Tune by self-play over random forces or, for given forces and for campaigns, each side against the other.

    Args:
        model: A model with players, or its name.
        sweep: `settings` as a mapping, for names that are not identifiers.
        units: A roster's path. The default is the game's built-in roster.
        side: Tune only this side, against the default player, to measure how far that player can be exploited.
        only: The weights to tune. The default is all that have a `step`.
        resume: Start from the default player's values, and not from each weight's `default`. `side` implies it.
        battles: The approximate number of trials to play.
        out: A path for a copy of the game's weights file with the tuned values.
        overwrite: Whether `out` may replace a file that simcc did not write.
        sampler: The seed, runner and progress callback.
        **settings: Parameters of the model. The players are tuned for the mean over the values of a sweep.
    """
    model = find_model(model) if isinstance(model, str) else model
    settings, sampler, weights = {**(sweep or {}), **settings}, sampler or Sampler(), model.get_player_weights()
    trial_count = BATTLES.parse(BATTLES.default if battles is None else battles)
    parameters = _select_parameters(weights, only, resume or side is not None)
    has_forces = any(normalize_identifier(name) in FORCE_PARAMETERS for name in settings)
    output = None if out is None else OutputSet(out, overwrite=overwrite)
    if output:
        if has_forces or side is not None:
            raise UserError("out writes the default player's weights, so it cannot be combined with side, a or b.")
        output.check()
    result = StudyResult()
    if isinstance(model, BattleModel) and not has_forces and side is None:
        values = _tune_over_forces(result, model, units, settings, sampler, parameters, trial_count)
        presets = {weights.default_preset: values}
    else:
        grid = parse_grid(model, settings, units)
        _check_condition_count(len(grid))
        contest = SweepContest(model, grid, sampler, model.sides)
        result.add_notes(*model.prepare(grid).notes)
        if side is None:
            presets = _tune_both_sides(result, contest, parameters, trial_count)
        else:
            presets = _tune_one_side(result, contest, parameters, trial_count, side)
    presets = {
        preset: {name.removeprefix(WEIGHT_PREFIX): value for name, value in values.items()}
        for preset, values in presets.items()
    }
    starts = [each.parameter.default for each in parameters]
    for player, values in presets.items():
        table = pd.DataFrame({"weight": list(values), "start": starts, "tuned": list(values.values())})
        result.add_table("weights", table, keys={"player": player})
    result.add_notes("A gain is in score: wins plus half the draws. It is measured on trials that tuning did not use.")
    if output:
        output.write(format_weights_file(weights, presets))
    return result


def _check_condition_count(count: int) -> None:
    if count > MAX_CONDITION_COUNT:
        raise UserError(f"This sweep has {count:,} combinations of settings: the limit is {MAX_CONDITION_COUNT}.")


def _select_parameters(weights: WeightSet, only: str | Sequence[str] | None, resume: bool) -> list[TunedParameter]:
    names = list(weights.steps) if only is None else [*map(normalize_identifier, ONLY.sweep(only))]
    if not names:
        raise UserError(f"No weight in {weights.path.name} has a step, so there is nothing to tune.")
    for name in names:
        if name not in weights.steps:
            raise make_unknown_name_error("tunable weight", name, weights.steps)
    current = weights.presets[weights.default_preset]
    return [
        TunedParameter(
            replace(
                weight, name=WEIGHT_PREFIX + weight.name, default=current[weight.name] if resume else weight.default
            ),
            weights.steps[weight.name],
        )
        for weight in weights.weights
        if weight.name in names
    ]


def _format_gain(gain: Interval) -> str:
    return f"{gain.scale(100).format()} points in 100"


def _add_gain(result: StudyResult, label: str, gain: Interval, *sentences: str) -> None:
    result.add_table("gains", pd.DataFrame([{"check": label, **gain.to_columns("score_shift")}]), *sentences)


def _tune_over_forces(
    result: StudyResult,
    model: BattleModel,
    units: RosterFile,
    settings: Mapping[str, Any],
    sampler: Sampler,
    parameters: Sequence[TunedParameter],
    trial_count: int,
) -> Values:
    conditions = build_conditions(model, units, settings, sampler)
    _check_condition_count(len(conditions))
    designs = [(each.runner, ListDesign.from_pool(each.runner, each.pool, each.budget)) for each in conditions]
    response = tune_by_self_play(ForceContest(designs, sampler, model.sides), parameters, trial_count)
    sentence = (
        f"Against the starting weights, on close pairs of lists, the tuned ones gain {_format_gain(response.gain)}."
    )
    _add_gain(result, "all", response.gain, sentence)
    if len(conditions) > 1:
        for condition, gains in zip(conditions, np.split(response.gains, len(conditions)), strict=True):
            _add_gain(result, format_variant(condition.values), estimate_mean(gains))
    if response.gain.low <= 0:
        result.add_notes("The gain is not significant. Tune with more battles before using these weights.")
    return response.values


def _tune_one_side(
    result: StudyResult, contest: SweepContest, parameters: Sequence[TunedParameter], trial_count: int, side: str
) -> Presets:
    side = Choice("side", "", choices=contest.sides).parse(side)
    response = tune_best_response(contest, parameters, trial_count, contest.sides.index(side))
    sentence = f"Weights tuned for side {side} against the default player gain {_format_gain(response.gain)}."
    _add_gain(result, side, response.gain, sentence)
    return {side: response.values}


def _tune_both_sides(
    result: StudyResult, contest: SweepContest, parameters: Sequence[TunedParameter], trial_count: int
) -> Presets:
    tuning = tune_sides(contest, parameters, trial_count)
    for index, gain in enumerate(tuning.gains):
        _add_gain(result, f"response {index + 1}: {contest.sides[index % 2]}", gain)
    last_gains = " and ".join(map(_format_gain, tuning.gains[-2:]))
    state = "Neither side gains significantly" if tuning.has_converged else "The sides have not converged"
    result.sentences["gains"].append(f"{state} after {len(tuning.gains)} responses: the last two gain {last_gains}.")
    return dict(zip(contest.sides, tuning.values, strict=True))
