"""`simcc.playtests`: whether real games agree with the simulator."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.battle.conditions import is_pricing_hint
from simcc.engine.battle.model import BattleModel
from simcc.engine.errors import UserError
from simcc.engine.io.validation import make_validation_error
from simcc.engine.parameters import Integer
from simcc.engine.roster import Roster
from simcc.games import DEFAULT_GAME
from simcc.study.execution.runner import ThreadRunner, resolve_thread_count
from simcc.study.execution.sampling import DEFAULT_SEED, Progress, Sampler
from simcc.study.playtests.log import LoggedGame, LogSource, read_log
from simcc.study.playtests.result_tables import PlaytestAnalysis, add_next_games, build_playtest_tables
from simcc.study.playtests.simulation import Simulator
from simcc.study.prices.request import FORCE_PARAMETERS, Units, find_battle_model, format_variant
from simcc.study.prices.study_result import StudyResult, parse_table_names
from simcc.study.sweep import make_roster_loader, parse_sweep

TABLES = ("games", "sides", "units", "calibration", "next")
BATTLES = Integer("battles", "Battles for each game of the log.", low=100, high=100_000)
DEFAULT_BATTLES, MIN_DEFAULT_BATTLES, DEFAULT_TOTAL_BATTLES = 2_000, 400, 400_000
MAX_TOTAL_BATTLES = 20_000_000


def playtests(
    log: LogSource,
    *,
    table: str = "games",
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    progress: Progress | None = None,
    sampler: Sampler | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Simulate each real game of a log, and put side a's `predicted` score beside the real `winner`.

    Args:
        log: A sheet's path or a DataFrame, with a row for each game: the two forces, the winner, and optionally the
            margin and any parameter of the battle model, such as the scenario and the map.
        table: The table to return, one of `TABLES`.
        seed: The random seed.
        jobs: The number of threads. The default is one for each core.
        progress: A callback that receives the work done, its total and the stage's name.
        sampler: Replaces `seed`, `jobs` and `progress`.
        **options: The other arguments of `study_playtests`.

    Returns:
        The table. `attrs["is_flagged"]` tells whether the log disagrees with the simulator by more than chance,
        `attrs["verdicts"]` has the conclusions, and `attrs["notes"]` the assumptions.
    """
    [name] = parse_table_names([table], TABLES)
    sampler = sampler or Sampler(seed, ThreadRunner(resolve_thread_count(jobs)), progress)
    return study_playtests(log, sampler=sampler, **options).frame(name)


def study_playtests(
    log: LogSource,
    *,
    sweep: Mapping[str, Any] | None = None,
    game: str | BattleModel = DEFAULT_GAME,
    units: Units = None,
    battles: int | None = None,
    tables: Collection[str] = TABLES,
    sampler: Sampler | None = None,
    **settings: Any,
) -> StudyResult:
    """Simulate each game of a log, test for disagreement, and propose the games to play next.

    Args:
        log: As for `playtests`.
        sweep: `settings` as a mapping, for names that are not identifiers.
        game: A game's name, or a battle model.
        units: A roster or its path. The default is the game's built-in roster.
        battles: The number of battles for each distinct game. The default is 2,000, or fewer for a long log.
        tables: The tables to compute, from `TABLES`. Only `next` takes further battles.
        sampler: The seed, runner and progress callback.
        **settings: Parameters of the battle model and unit stats, for the games that do not give their own.
    """
    model, requested = find_battle_model(game), parse_table_names(tables, TABLES)
    roster = units if isinstance(units, Roster) else make_roster_loader(model, units)()
    axes = parse_sweep(model, {**(sweep or {}), **settings}, lambda: roster)
    for name, values in axes.items():
        if name in FORCE_PARAMETERS:
            raise UserError(f"{name} cannot be set here: the forces come from the log.")
        if len(values) > 1:
            raise UserError(f"{name} has {len(values)} values, but a game has one. Give it a column in the log.")
    simulator = Simulator(model, roster, {name: values[0] for name, values in axes.items()}, sampler or Sampler())
    games, notes = read_log(log, model, roster)
    matchups = [(logged.forces, logged.settings) for logged in games]
    count = len(set(matchups))
    default_battles = int(np.clip(DEFAULT_TOTAL_BATTLES // count, MIN_DEFAULT_BATTLES, DEFAULT_BATTLES))
    battles = default_battles if battles is None else BATTLES.parse(battles)
    if battles * count > MAX_TOTAL_BATTLES:
        raise UserError(f"{count:,} games at battles={battles:,} exceed the limit of {MAX_TOTAL_BATTLES:,} battles.")
    try:
        simulations = simulator.play_matchups(matchups, battles, "Playing the log's games")
    except UserError as error:
        raise (
            _locate_errors(simulator, games, "The log" if isinstance(log, pd.DataFrame) else str(log)) or error
        ) from None

    analysis = PlaytestAnalysis(simulator, games, [simulations[matchup] for matchup in matchups])
    result = build_playtest_tables(analysis)
    result.add_notes(f"Each game was simulated {battles:,} times or more.", *notes, *_list_condition_notes(analysis))
    if "next" in requested:
        add_next_games(analysis, result, battles)
    # For the plot.
    result.facts["summary"] = result.sentences["sides"][0]
    result.facts["panels"] = {name: result.tables[name].to_dict("list") for name in ("calibration", "units")}
    return result


def _locate_errors(simulator: Simulator, games: Sequence[LoggedGame], source: str) -> UserError | None:
    """Return an error that names the first row for each reason why a game cannot be set up."""
    locations: dict[str, str] = {}
    for matchup, game in {(game.forces, game.settings): game for game in reversed(games)}.items():
        try:
            simulator.prepare_matchups([matchup])
        except UserError as error:
            locations[str(error)] = game.location
    errors = [f"{location}: {message}" for message, location in reversed(locations.items())]
    return make_validation_error(source, errors) if errors else None


def _list_condition_notes(analysis: PlaytestAnalysis) -> list[str]:
    simulator, model, notes = analysis.simulator, analysis.simulator.model, []
    if model.pricing_settings and (
        count := sum(simulator.uses_pricing_settings(game.settings) for game in analysis.games)
    ):
        notes.append(
            f"{count:,} of the games give no {model.pricing_settings[0][0]}, and are played as for prices: "
            f"{format_variant(dict(model.pricing_settings))}."
        )
    if analysis.simulations[0].margins is None and any(game.margin is not None for game in analysis.games):
        notes.append(f"{model.name} has no VP margin, so the log's margins are not used.")
    return [*notes, *(note for note in simulator.notes if not is_pricing_hint(note))]
