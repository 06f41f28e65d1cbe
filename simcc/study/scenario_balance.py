"""`simcc.tilt`: how far a scenario's additions shift its balance, and the starting VP that restores it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import ceil
from os import PathLike, fspath
from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.battle.model import BattleModel
from simcc.engine.errors import UserError
from simcc.engine.parameters import Integer, Number, normalize_identifier
from simcc.engine.stats.estimates import UNKNOWN, Interval, estimate_mean
from simcc.engine.stats.intervals import Floats, compute_trial_count
from simcc.engine.stats.root_finding import find_root, interpolate_root
from simcc.games import DEFAULT_GAME
from simcc.study.execution.runner import ThreadRunner, resolve_thread_count
from simcc.study.execution.sampling import DEFAULT_SEED, Progress, Sampler, validate_stopping_rule
from simcc.study.prices.matchup_runner import CYCLE, compute_scores, estimate_score
from simcc.study.prices.request import find_battle_model, get_vp_parameter
from simcc.study.prices.study_result import StudyResult, parse_table_names
from simcc.study.sweep import RosterFile, parse_grid

TABLES = ("tilt", "curve")
DEFAULT_TRIALS = 8_000
TRIALS = Integer("trials", "Battles for each version of the scenario.", low=100, high=2_000_000)
TARGET = Number("target", "The score to give side a.", low=0.01, high=0.99)
MAX_BATCH_SIZE = 50_000  # trials
COARSE_SEARCH_SHARE = 1 / 8  # of the trials, for each step of the bisection
MAX_VP = 80  # searched, in either direction
CURVE_OFFSETS = (-6, -3, -1, 0, 1, 3, 6)  # the VP played in full, relative to the coarse root


@dataclass
class ScenarioRunner:
    """Plays versions of one scenario on common random numbers."""

    model: BattleModel
    settings: Mapping[str, Any]
    units: RosterFile
    sampler: Sampler
    notes: dict[str, None] = field(default_factory=dict)

    def play_version(self, trials: range, additions: bool = True, vp: int = 0) -> Floats:
        """Return side a's mean score in each `CYCLE` of `trials`."""
        settings = {**self.settings, "additions": additions, get_vp_parameter(self.model).name: vp}
        cells = parse_grid(self.model, settings, self.units)
        if len(cells) > 1:
            raise UserError("tilt plays one scenario at a time, so give each setting one value.")
        inputs = self.model.prepare(cells)
        self.notes |= dict.fromkeys(inputs.notes)
        sampler = self.sampler
        if progress := sampler.progress:
            stage = f"With the additions and {vp:+} VP" if additions else "As published"
            sampler = replace(sampler, progress=lambda done, total, _="": progress(done, total, stage))
        batches = (
            sampler.play(self.model, inputs, start, min(start + MAX_BATCH_SIZE, trials.stop))[0]
            for start in trials[::MAX_BATCH_SIZE]
        )
        return np.concatenate([compute_scores(batch).reshape(-1, CYCLE).mean(axis=1) for batch in batches])


def tilt(
    scenario: str | PathLike[str],
    *,
    table: str = "tilt",
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    progress: Progress | None = None,
    sampler: Sampler | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Estimate side a's `score` as published, with the additions, and with the starting `vp` that restores it.

    Args:
        scenario: A scenario's name or path.
        table: `tilt`, or `curve` for the score at each VP played.
        seed: The random seed.
        jobs: The number of threads. The default is one for each core.
        progress: A callback that receives the trials done, their total and the stage's name.
        sampler: Replaces `seed`, `jobs` and `progress`.
        **options: The other arguments of `study_tilt`.

    Returns:
        The table, with the conclusions in `attrs["verdicts"]`.
    """
    [name] = parse_table_names([table], TABLES)
    sampler = sampler or Sampler(seed, ThreadRunner(resolve_thread_count(jobs)), progress)
    return study_tilt(scenario, sampler=sampler, **options).frame(name)


def study_tilt(
    scenario: str | PathLike[str],
    *,
    sweep: Mapping[str, Any] | None = None,
    game: str | BattleModel = DEFAULT_GAME,
    units: RosterFile = None,
    trials: int | None = None,
    precision: float | None = None,
    target: float | None = None,
    sampler: Sampler | None = None,
    **settings: Any,
) -> StudyResult:
    """Play a scenario without and with its additions, and find the VP that restores side a's published score.

    Args:
        scenario: A scenario's name or path.
        sweep: `settings` as a mapping, for names that are not identifiers.
        game: A game's name, or a battle model.
        units: A roster's path. The default is the game's built-in roster.
        trials: The number of battles for each version.
        precision: The half-width of each score's interval, instead of `trials`.
        target: The score to reach instead of the published one, such as 0.5.
        sampler: The seed, runner and progress callback.
        **settings: Other parameters of the battle model and unit stats, with one value each.
    """
    model, settings = find_battle_model(game), {**(sweep or {}), **settings}
    if reserved := {"scenario", "additions", get_vp_parameter(model).name} & set(map(normalize_identifier, settings)):
        raise UserError(f"{reserved.pop()} cannot be set here, since tilt sets it.")
    defaults = {parameter.name: parameter.default for parameter in model.parameters}
    if not model.has_base_force(defaults | {"scenario": fspath(scenario)}):
        raise UserError(f"{scenario} has no troops of its own, so it has no balance for additions to tilt.")
    trial_count = _resolve_trial_count(trials, precision)
    target = None if target is None else TARGET.parse(target)
    runner = ScenarioRunner(model, {"scenario": [fspath(scenario)], **settings}, units, sampler or Sampler())
    search_trials, held_out_trials = range(trial_count), range(trial_count, 2 * trial_count)
    published, added = runner.play_version(search_trials, additions=False), runner.play_version(search_trials)
    if np.array_equal(published, added) and target is None and 0 < published.mean() < 1:
        raise UserError(f"{scenario} has no additions that change a battle. List them under `additions` in its file.")

    target_scores = published if target is None else np.full_like(published, target)
    coarse_vp = _find_coarse_vp(runner, target_scores, added)
    amounts = np.unique([0, coarse_vp // 4, coarse_vp // 2, *(coarse_vp + offset for offset in CURVE_OFFSETS)])
    curve = [runner.play_version(search_trials, vp=vp) if vp else added for vp in amounts.tolist()]
    vp_needed = _estimate_vp(amounts, [estimate_mean(scores - target_scores) for scores in curve])

    rows = [("as published", 0, published, published), ("with additions", 0, added, published)]
    if not np.isnan(vp_needed.value) and (rounded_vp := round(vp_needed.value)):
        restored = runner.play_version(held_out_trials, vp=rounded_vp)
        rows.append(("restored", rounded_vp, restored, runner.play_version(held_out_trials, additions=False)))
    versions = pd.DataFrame(
        {"version": name, "vp": vp, **estimate_score(scores).to_columns("score")}
        | (UNKNOWN if scores is baseline else estimate_mean(scores - baseline).clip(-1, 1)).to_columns("shift")
        | {"trials": trial_count}
        for name, vp, scores, baseline in rows
    )
    result = StudyResult(facts={"target": float(target_scores.mean()), "vp_needed": tuple(vp_needed)})
    result.add_table("tilt", versions, *_format_verdicts(versions, vp_needed, target))
    points = zip(amounts, map(estimate_score, curve), strict=True)
    result.add_table("curve", pd.DataFrame({"vp": vp, **score.to_columns("score")} for vp, score in points))
    result.add_notes(
        "A score is side a's chance to win, with a draw as half a win. VP are added to side a's.", *runner.notes
    )
    return result


def _resolve_trial_count(trials: int | None, precision: float | None) -> int:
    validate_stopping_rule(trials, precision)
    if precision is not None:
        trials = max(compute_trial_count(precision), int(TRIALS.low))
        if trials > TRIALS.high:
            raise UserError(
                f"precision={precision:g} takes {trials:,} battles for each version: the limit is {TRIALS.high:,.0f}."
            )
    return ceil(TRIALS.parse(trials or DEFAULT_TRIALS) / CYCLE) * CYCLE


def _find_coarse_vp(runner: ScenarioRunner, target_scores: Floats, added: Floats) -> int:
    """Bisect on a fraction of the trials. If no VP reaches the target, return the limit in the helpful direction."""
    cycle_count = ceil(len(target_scores) * COARSE_SEARCH_SHARE)
    root = find_root(
        lambda vp: runner.play_version(range(cycle_count * CYCLE), vp=vp).mean(),
        range(-MAX_VP, MAX_VP + 1),
        target_scores[:cycle_count].mean(),
    )
    return ceil(np.copysign(MAX_VP, target_scores.mean() - added.mean()) if np.isnan(root.value) else root.value)


def _estimate_vp(amounts: Floats, differences: list[Interval]) -> Interval:
    """Return the VP at which the score's difference from the target is zero, taking the curve as non-decreasing."""
    band = np.maximum.accumulate(np.transpose(differences), axis=1)
    root = interpolate_root(amounts, band, 0)
    if band[0, amounts == 0] == 0:  # a flat curve has many roots, and zero VP is preferred
        return root._replace(value=0.0)
    return UNKNOWN if np.isnan(root.value) else root


def _format_verdicts(versions: pd.DataFrame, vp_needed: Interval, target: float | None) -> list[str]:
    published, added, *restored = (Interval(*row) for row in versions.filter(like="score").to_numpy())
    shift = Interval(*versions.filter(like="shift").to_numpy()[1]).scale(100)
    effect = "do not clearly tilt the scenario"
    if shift.low > 0 or shift.high < 0:
        effect = f"tilt the scenario towards side {'a' if shift.value > 0 else 'b'}"
    goal = "restore the published balance" if target is None else f"give side a {target:.0%}"
    if np.isnan(vp_needed.value):
        advice = f"No starting VP up to {MAX_VP} was found to {goal}: VP decide too few of these battles."
    elif not restored:
        advice = f"It takes no VP to {goal}."
    else:
        side, amount = ("a", vp_needed) if vp_needed.value > 0 else ("b", vp_needed.scale(-1))
        advice = (
            f"To {goal}, start side {side} with {round(amount.value)} more VP: unrounded, "
            f"{amount.format()}. On fresh dice, side a then scores {restored[0].format('.0%')}."
        )
    return [
        f"The additions {effect}: side a scores {published.value:.0%} as published and {added.value:.0%} with them, "
        f"a shift of {shift.format('+.1f')} points in 100.",
        advice,
    ]
