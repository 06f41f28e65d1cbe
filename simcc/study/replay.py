"""Replaying one trial of a run, step by step."""

from collections.abc import Mapping
from typing import Any

from simcc.engine.errors import UserError
from simcc.engine.model import Model, Replay
from simcc.games import find_model
from simcc.study.execution.sampling import DEFAULT_SEED, MAX_TRIALS, Sampler
from simcc.study.sweep import RosterFile, parse_grid


def replay(
    model: str | Model,
    settings: Mapping[str, Any] | None = None,
    /,
    *,
    trial: int = 0,
    battle: int | None = None,
    units: RosterFile = None,
    seed: int = DEFAULT_SEED,
    **parameters: Any,
) -> Replay:
    """Replay one trial of the run that `odds` makes with the same parameters and seed.

    Print the result, or draw it with `plot_replay`.

    Args:
        model: A battle or operation model, or its name.
        settings: Parameters whose names are not Python identifiers, such as `"Tiger I.morale"`.
        trial: The index of the trial, from 0.
        battle: In a trial of several battles, the number of the one to return, from 1.
        units: A roster file, in place of the built-in roster.
        seed: The run's random seed.
        **parameters: The model's parameters, with one value each.
    """
    resolved_model = find_model(model) if isinstance(model, str) else model
    if not (0 <= trial < MAX_TRIALS and trial == int(trial)):
        raise UserError(f"trial must be an integer from 0 to {MAX_TRIALS - 1:,}, not {trial}.")
    if type(resolved_model).replay is Model.replay:
        raise UserError(f"{resolved_model.name} keeps no record to replay: only battles and operations do.")
    cells = parse_grid(resolved_model, {**(settings or {}), **parameters}, units)
    for name, axis in cells.axes.items():
        if len(axis.values) > 1:
            raise UserError(f"A replay is of one trial, so give {name} one value, not {len(axis.values):,}.")
    trial_replay = resolved_model.replay(cells, int(Sampler(seed).seed), int(trial))
    if trial_replay is None:
        raise UserError(f"{resolved_model.name} keeps no record of a trial with these parameters.")
    battles = trial_replay.battles or (trial_replay,)
    if battle is not None and not 1 <= battle <= len(battles):
        raise UserError(f"battle must be from 1 to {len(battles)} in this trial, not {battle}.")
    return trial_replay if battle is None else battles[battle - 1]
