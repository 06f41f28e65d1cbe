"""`simcc.players`: each skill level against the one below it, and each style against the default, in mirror matches."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.battle.conditions import TACTICS_PARAMETERS
from simcc.engine.battle.model import BattleModel
from simcc.engine.battle.weights import EXPERT, NOVICE, RANDOM, WeightSet
from simcc.engine.errors import UserError
from simcc.engine.parameters import Integer
from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats
from simcc.games import DEFAULT_GAME
from simcc.study.execution.runner import ThreadRunner, resolve_thread_count
from simcc.study.execution.sampling import DEFAULT_SEED, Progress, Sampler
from simcc.study.players.conditions import Condition, build_conditions
from simcc.study.prices.budgets import format_points
from simcc.study.prices.legal_purchases import build_purchase_space
from simcc.study.prices.matchup_runner import CYCLE, estimate_score
from simcc.study.prices.request import POINTS, Units, find_battle_model
from simcc.study.prices.study_result import StudyResult

TABLE = "ladder"
BATTLES = Integer("battles", "Battles for each row.", 4_000, 10 * CYCLE, 2_000_000)
EXPERT_BATTLES = Integer("expert_battles", "Battles for each row of the search player.", None, 0, 100_000)
EXPERT_BATTLE_TOTAL = 480  # by default, over all conditions


def players(
    *,
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    progress: Progress | None = None,
    sampler: Sampler | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Measure the strength of a battle game's simulated players against each other.

    Args:
        seed: The random seed.
        jobs: The number of threads. The default is one for each core.
        progress: A callback that receives the battles done, their total and the stage's name.
        sampler: Replaces `seed`, `jobs` and `progress`.
        **options: The other arguments of `study_players`.

    Returns:
        A row for each pair of players and combination of settings, with the conclusions in `attrs["verdicts"]`.
    """
    sampler = sampler or Sampler(seed, ThreadRunner(resolve_thread_count(jobs)), progress)
    return study_players(sampler=sampler, **options).frame(TABLE)


def study_players(
    *,
    sweep: Mapping[str, Any] | None = None,
    game: str | BattleModel = DEFAULT_GAME,
    units: Units = None,
    points: int | None = None,
    battles: int | None = None,
    expert_battles: int | None = None,
    sampler: Sampler | None = None,
    **settings: Any,
) -> StudyResult:
    """Play mirror matches: both players get the same random legal list, and take each role in turn.

    Args:
        sweep: `settings` as a mapping, for names that are not identifiers.
        game: A game's name, or a battle model.
        units: A roster or its path. The default is the game's built-in roster.
        points: Each side's budget. The default is the game's, scaled to the roster's costs.
        battles: The number of battles for each row.
        expert_battles: The same for the rows of `expert`, which is slow. 0 omits them.
        sampler: The seed, runner and progress callback.
        **settings: Parameters of the battle model and unit stats. Each may be swept.
    """
    model = find_battle_model(game)
    pairings = list_pairings(model.get_player_weights())
    conditions = build_conditions(model, units, {**(sweep or {}), **settings}, sampler or Sampler())
    if fixed := conditions[0].values.keys() & TACTICS_PARAMETERS:
        raise UserError(f"{min(fixed)} cannot be set here: the ladder plays each preset in turn.")
    budgets = [condition.budget if points is None else POINTS.parse(points) for condition in conditions]
    battles = BATTLES.parse(BATTLES.default if battles is None else battles)
    if expert_battles is None:
        expert_battles = max(EXPERT_BATTLE_TOTAL // len(conditions), int(BATTLES.low))
    if 0 < (expert_battles := EXPERT_BATTLES.parse(expert_battles)) < BATTLES.low:
        raise UserError(f"expert_battles must be 0, or at least {BATTLES.low}, not {expert_battles}.")
    result = StudyResult(parameters=list(conditions[0].values))
    for player, opponent in pairings:
        if count := (expert_battles if player == EXPERT else battles) // CYCLE * CYCLE:
            scores = [
                play_mirror_matches(condition, budget, player, opponent, count)
                for condition, budget in zip(conditions, budgets, strict=True)
            ]
            for condition, sample in zip(conditions, scores, strict=True):
                row = {"player": player, "opponent": opponent, **estimate_score(sample).to_columns("score")}
                result.add_table(TABLE, pd.DataFrame([row | {"battles": count}]), keys=condition.values)
            result.sentences[TABLE].append(_describe_score(player, opponent, estimate_score(np.mean(scores, axis=0))))
    result.add_notes(
        f"Both sides get the same random legal list of {format_points(budgets[0])}, and take each role in turn. The "
        "score is the player's wins plus half the draws. A sentence gives the mean of the player's rows."
    )
    return result


def list_pairings(weights: WeightSet) -> list[tuple[str, str]]:
    """Return each skill level with the next lower one, strongest first, and then each other style with the default."""
    default = weights.default_preset
    levels = [name for name in (EXPERT, default, NOVICE, RANDOM) if name in weights.presets]
    return [*pairwise(levels), *((style, default) for style in weights.styles if style != default)]


def play_mirror_matches(condition: Condition, points: int, player: str, opponent: str, battles: int) -> Floats:
    """Return the score of `player` in each cycle of battles. All pairs of players get the same lists and dice."""
    runner = condition.runner.fork_stream("ladder", battles)
    runner.caption = ", ".join(filter(None, [f"{player} against {opponent}", condition.runner.caption]))
    space = build_purchase_space(runner, condition.pool, runner.costs, points, None, None)
    forces = space.sample_forces(runner.rng, runner.rng.integers(len(space.armies), size=battles // CYCLE))
    return runner.play_pairs(
        forces, forces, setting_changes=dict(zip(TACTICS_PARAMETERS, (player, opponent), strict=True))
    )


def _describe_score(player: str, opponent: str, score: Interval) -> str:
    relation = "beats" if score.low > 0.5 else "loses to" if score.high < 0.5 else "cannot be told from"
    return f"{player} {relation} {opponent}: it scores {score.format('.0%')}."
