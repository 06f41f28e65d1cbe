"""`simcc.battle`: two lists under the pricing conditions, with their points, legality and score."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.battle.conditions import TACTICS_PARAMETERS
from simcc.engine.battle.model import BattleModel
from simcc.engine.battle.starting_vp import compute_starting_vp
from simcc.engine.battle.weights import EXPERT, EXPERT_TRIALS
from simcc.engine.errors import UserError
from simcc.engine.name_index import normalize_name
from simcc.engine.parameters import Integer
from simcc.engine.roster import Roster
from simcc.engine.stats.estimates import Interval
from simcc.games import DEFAULT_GAME
from simcc.study.execution.runner import ThreadRunner, resolve_thread_count
from simcc.study.execution.sampling import DEFAULT_SEED, Progress, Sampler
from simcc.study.prices.budgets import format_points
from simcc.study.prices.evenness import EVEN_HIGH, EVEN_LOW, EVEN_RANGE_TEXT
from simcc.study.prices.fixed_forces import estimate_force_score, format_force
from simcc.study.prices.force_sampling import pad_forces
from simcc.study.prices.list_legality import ListLimits, list_violations
from simcc.study.prices.matchup_runner import CYCLE, MatchupRunner
from simcc.study.prices.request import (
    FORCE_PARAMETERS,
    MAX_VARIANT_COUNT,
    POINTS,
    YEAR,
    Units,
    build_variants,
    find_battle_model,
    format_variant,
)
from simcc.study.prices.study_result import StudyResult
from simcc.study.sweep import make_roster_loader, parse_sweep

TABLE = "battle"
NO_FORCE = "none"
DEFAULT_BATTLES = 10_000
BATTLES = Integer("battles", "Battles for each row.", low=10 * CYCLE, high=2_000_000)
COPIES = Integer("copies", "The most copies of a unit in a legal list.", low=1, high=200)
SCORE_NOTE = f"The score is list a's wins plus half the draws. A game is even at {EVEN_RANGE_TEXT}."

Lists = str | Sequence[str]


def battle(
    a: Lists,
    b: Lists,
    *,
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    progress: Progress | None = None,
    sampler: Sampler | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Play two lists under the conditions that `simcc.price` uses, and check their points and legality.

    Args:
        a: A list such as `"2x NAME + NAME"`, or several to compare.
        b: The opposing list or lists.
        seed: The random seed.
        jobs: The number of threads. The default is one for each core.
        progress: A callback that receives the battles done, their total and the stage's name.
        sampler: Replaces `seed`, `jobs` and `progress`.
        **options: The other arguments of `study_battle`.

    Returns:
        A row for each pair of lists and combination of settings, with the conclusions in `attrs["verdicts"]` and the
        conditions in `attrs["notes"]`.
    """
    sampler = sampler or Sampler(seed, ThreadRunner(resolve_thread_count(jobs)), progress)
    return study_battle(a, b, sampler=sampler, **options).frame(TABLE)


def study_battle(
    a: Lists,
    b: Lists,
    *,
    sweep: Mapping[str, Any] | None = None,
    game: str | BattleModel = DEFAULT_GAME,
    units: Units = None,
    points: int | None = None,
    year: int | None = None,
    copies: int | None = None,
    battles: int | None = None,
    sampler: Sampler | None = None,
    **settings: Any,
) -> StudyResult:
    """Play each of `a` against each of `b`, whether or not they are legal. All rows share their random numbers.

    Args:
        a: A list such as `"2x NAME + NAME"`, or several to compare.
        b: The opposing list or lists.
        sweep: `settings` as a mapping, for names that are not identifiers.
        game: A game's name, or a battle model.
        units: A roster or its path. The default is the game's built-in roster.
        points: The most that a legal list may cost.
        year: The year by which a legal list's units must be available.
        copies: The most copies of a unit in a legal list. The default is that of `simcc.pointbuy`.
        battles: The number of battles for each row.
        sampler: The seed, runner and progress callback.
        **settings: Parameters of the battle model and unit stats. Each may be swept.
    """
    model, settings = find_battle_model(game), {**(sweep or {}), **settings}
    limits = ListLimits(
        points=None if points is None else POINTS.parse(points),
        year=None if year is None else YEAR.parse(year),
        copies=None if copies is None else COPIES.parse(copies),
    )
    battles = None if battles is None else BATTLES.parse(battles) // CYCLE * CYCLE
    if repeated := settings.keys() & FORCE_PARAMETERS:
        raise UserError(f"{min(repeated)} is given twice: the two lists are the first two arguments.")
    roster = units if isinstance(units, Roster) else make_roster_loader(model, units)()
    axes = parse_sweep(model, {"a": a, "b": b, **settings}, lambda: roster)
    if (row_count := prod(map(len, axes.values()))) > MAX_VARIANT_COUNT:
        raise UserError(f"This sweep has {row_count:,} rows: the limit is {MAX_VARIANT_COUNT}.")
    a_texts, b_texts = axes.pop("a"), axes.pop("b")
    # `build_variants` rejects a starting lead, since prices are defined without one.
    vp_name = model.vp_parameter or ""
    leads = [{vp_name: vp} for vp in axes.pop(vp_name)] if vp_name in axes else [{}]
    plans = [
        (values | lead, runner.with_settings(lead), _parse_list(runner, a_text), _parse_list(runner, b_text))
        for values, runner in build_variants(model, roster, axes, sampler or Sampler(), limits.year)
        for lead, a_text, b_text in product(leads, a_texts, b_texts)
    ]
    has_expert = any(EXPERT in axes.get(name, ()) for name in TACTICS_PARAMETERS)
    battles = battles or (EXPERT_TRIALS if has_expert else DEFAULT_BATTLES)
    result = StudyResult(parameters=list(plans[0][0]))
    for values, runner, a_force, b_force in plans:
        _add_row(result, runner.fork_stream("battle", battles), values, (a_force, b_force), limits, battles)
    result.sentences[TABLE] = list(dict.fromkeys(result.sentences[TABLE]))
    result.add_notes(SCORE_NOTE)
    return result


def _parse_list(runner: MatchupRunner, text: str) -> list[int]:
    if normalize_name(text) == NO_FORCE and runner.model.has_base_force(runner.settings):
        return []
    force = [runner.roster.find_index(unit.name) for unit in runner.roster.parse_force(text)]
    if len(force) > runner.model.max_purchases:
        raise UserError(f"{text!r} has {len(force)} units: the limit for a side is {runner.model.max_purchases}.")
    return force


def _add_row(
    result: StudyResult,
    runner: MatchupRunner,
    values: Mapping[str, Any],
    forces: tuple[list[int], list[int]],
    limits: ListLimits,
    battles: int,
) -> None:
    a, b = forces
    names = [format_force(runner, force) or NO_FORCE for force in forces]
    points = [int(runner.costs[force].sum()) for force in forces]
    violations = [list_violations(runner, a, b, limits), list_violations(runner, b, a, limits)]
    score = estimate_force_score(runner, a, b, battles)
    row = {"a": names[0], "b": names[1], "a_points": points[0], "b_points": points[1]}
    row |= {"a_legal": not violations[0], "b_legal": not violations[1], **score.to_columns("score"), "battles": battles}
    rows = pad_forces(forces, runner.model.max_purchases)
    lead = int(compute_starting_vp(runner.roster, rows[:1], rows[1:], runner.settings)[0])
    lead += runner.settings.get(runner.model.vp_parameter or "", 0)
    labels = [
        f"{name} ({format_points(cost)}{f' and {vp} starting VP' * (vp > 0)})"
        for name, cost, vp in zip(names, points, (lead, -lead), strict=True)
    ]
    prefix = f"With {format_variant(values)}, " * bool(values)
    sentences = [
        f"{prefix}{labels[0]} scores {score.format('.0%')} against {labels[1]}: {_describe_score(score, names)}."
    ]
    for name, force, reasons in zip(names, forces, violations, strict=True):
        if reasons:
            sentences.append(f"{name} is not legal: {'; '.join(reasons)}.")
        elif force:
            year = max(runner.roster.units[unit].year or 0 for unit in force)
            sentences.append(f"{name} is legal{f' from {year}' * bool(year)}.")
    result.add_table(TABLE, pd.DataFrame([row]), *sentences, keys=values)
    _add_notes(result, runner, forces)


def _describe_score(score: Interval, names: Sequence[str]) -> str:
    favourite = names[score.value < 0.5]
    if score.low >= EVEN_LOW and score.high <= EVEN_HIGH:
        return "an even game"
    if score.low > EVEN_HIGH or score.high < EVEN_LOW:
        return f"an uneven game, in favour of {favourite}"
    if score.low <= 0.5 <= score.high:
        return "more battles are needed to tell whether the game is even"
    return f"on the border of an even game, in favour of {favourite}"


def _add_notes(result: StudyResult, runner: MatchupRunner, forces: tuple[list[int], list[int]]) -> None:
    indices = sorted({*forces[0], *forces[1]})
    rows = pad_forces(forces, runner.model.max_purchases)
    inputs = runner.model.matchups(runner.roster, rows[:1], rows[1:], np.zeros(1, np.int64), runner.settings)
    units = [runner.roster.units[index] for index in indices]
    result.add_notes(*inputs.notes, *runner.roster.list_notes(units))
    for unit in units:
        if reason := runner.model.get_pricing_exclusion(unit, runner.settings):
            result.add_notes(f"{unit.name} is not priced under these conditions: {reason.rstrip('.')}.")
