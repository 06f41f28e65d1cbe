"""Validation of a study's arguments, and the runners and pools that they define."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np

from simcc.engine.battle.model import BattleModel
from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.name_index import normalize_name
from simcc.engine.nations import normalize_nation
from simcc.engine.parameters import Integer, Text
from simcc.engine.roster import MAX_COST, Roster
from simcc.games import find_game, find_model
from simcc.study.execution.sampling import Sampler
from simcc.study.prices.force_sampling import UnitIndices, pad_forces
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.sweep import RosterFile, make_roster_loader, parse_sweep

MAX_VARIANT_COUNT = 500
MAX_POOL_SIZE = 1_000
MAX_BUDGET_COUNT = 30
FORCE_PARAMETERS = ("a", "b")
POINTS = Integer("points", "What each side may spend.", low=1, high=10 * (MAX_COST + 1))
YEAR = Integer("year", "The last year whose units are in the pool.", high=9_999)
NATION = Text("nation", "The nations whose units are in the pool.")

Units = RosterFile | Roster[Any]
Nations = str | Sequence[str] | None
Budgets = int | str | Iterable[int] | None


def find_battle_model(game: str | BattleModel) -> BattleModel:
    if isinstance(game, BattleModel):
        return game
    definition = find_game(game)
    name = f"{definition.name}.battle"
    if name not in definition.models or not isinstance(model := find_model(name), BattleModel):
        raise UserError(f"{definition.title} has no battles between bought forces, so its units cannot be priced.")
    return model


def get_vp_parameter(model: BattleModel) -> Integer:
    for parameter in model.parameters:
        if parameter.name == model.vp_parameter and isinstance(parameter, Integer):
            return parameter
    raise UserError(f"{model.name} has no victory points.")


def parse_budgets(points: Budgets) -> list[int]:
    """Return the distinct point totals in the order given, or none if `points` is None."""
    budgets = [] if points is None else list(dict.fromkeys(POINTS.sweep(points)))
    if len(budgets) > MAX_BUDGET_COUNT:
        raise UserError(f"points has {len(budgets):,} values: the limit is {MAX_BUDGET_COUNT}.")
    return budgets


def build_variants(
    model: BattleModel, units: Units, sweep: Mapping[str, Any], sampler: Sampler, year: int | None = None
) -> list[tuple[dict[str, Any], MatchupRunner]]:
    """Return the values and a runner for each combination of the settings and unit stats in `sweep`.

    A `year` is also played in the battles, if the model has that parameter and its range holds the year.
    """
    roster = units if isinstance(units, Roster) else make_roster_loader(model, units)()
    model, axes = model.bind_roster(roster), parse_sweep(model, sweep, lambda: roster)
    for name in axes:
        if name in (*FORCE_PARAMETERS, model.vp_parameter):
            raise UserError(f"{name} cannot be set here: the forces are drawn at random, and start with equal VP.")
    if (variant_count := prod(map(len, axes.values()))) > MAX_VARIANT_COUNT:
        raise UserError(
            f"This sweep has {variant_count:,} variants, each priced from its own battles: "
            f"the limit is {MAX_VARIANT_COUNT}."
        )
    defaults = {
        parameter.name: parameter.default for parameter in model.parameters if parameter.name not in FORCE_PARAMETERS
    }
    for parameter in model.parameters:
        if parameter.name == YEAR.name and isinstance(parameter, Integer) and year is not None:
            defaults[YEAR.name] = year if parameter.low <= year <= parameter.high else parameter.default
    variants, empty_force = [], pad_forces([()], model.max_purchases)
    for combination in product(*axes.values()):
        values = dict(zip(axes, combination, strict=True))
        settings = defaults | dict(model.pricing_settings) | {name: values[name] for name in defaults if name in values}
        stats = {name.rpartition(".")[::2]: value for name, value in values.items() if name not in defaults}
        runner = MatchupRunner(model, roster.with_changes(stats), settings, sampler)
        model.matchups(runner.roster, empty_force, empty_force, np.zeros(1, np.int64), settings)  # validates settings
        variants.append((values, runner.with_caption(format_variant(values) if variant_count > 1 else "")))
    return variants


def format_variant(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def choose_pool(
    runner: MatchupRunner, year: int | None, nation: Nations, named: Iterable[int] = ()
) -> tuple[UnitIndices, dict[int, str]]:
    """Select the `named` units and those of `nation` available by `year`, then apply `apply_exclusions`."""
    units = runner.roster.units
    is_selected = np.ones(len(units), dtype=np.bool_)
    if year is not None:
        last_year = YEAR.parse(year)
        if all(unit.year is None for unit in units):
            raise UserError(f"year={year} cannot be applied: the roster gives no years.")
        is_selected &= [(unit.year or 0) <= last_year for unit in units]
    if nation is not None:
        is_selected &= np.isin([_get_nation_key(unit.nation or "") for unit in units], _parse_nations(runner, nation))
    is_selected[list(named)] = True
    by_name = sorted(np.flatnonzero(is_selected), key=lambda index: normalize_name(units[index].name))
    pool, exclusions = apply_exclusions(runner, np.array(by_name, dtype=np.intp))
    if len(pool) < 2:
        reasons = [f" {runner.get_unit_name(unit)}: {reason.rstrip('.')}." for unit, reason in exclusions.items()]
        raise UserError(
            f"Prices compare units, so the pool needs two or more that fight. It has {len(pool)}.{''.join(reasons[:3])}"
        )
    if not any(runner.model.can_attack(units[index]) for index in pool):
        raise UserError(
            f"No unit can fire among the pool's {len(pool)}, so the sheet may not fit this game: check its columns "
            "and stats with `simcc units`."
        )
    if len(pool) > MAX_POOL_SIZE:
        raise UserError(f"The pool has {len(pool):,} units: the limit is {MAX_POOL_SIZE:,}. Set year or nation.")
    return pool, exclusions


def apply_exclusions(runner: MatchupRunner, units: UnitIndices) -> tuple[UnitIndices, dict[int, str]]:
    """Return the units that the model can price under the runner's settings, and the reason for each of the others."""
    reasons = {
        int(unit): runner.model.get_pricing_exclusion(runner.roster.units[unit], runner.settings) for unit in units
    }
    exclusions = {unit: reason for unit, reason in reasons.items() if reason}
    return units[~np.isin(units, list(exclusions))], exclusions


def describe_pool(runner: MatchupRunner, pool: UnitIndices, year: int | None, nation: Nations) -> str:
    filters = [*(NATION.sweep(nation) if nation else ()), *([f"up to {year}"] if year is not None else ())]
    return f"Pool: {len(pool)} of the roster's {len(runner.roster)} units" + f" ({', '.join(filters)})" * bool(filters)


def _get_nation_key(nation: str) -> str:
    return normalize_name(normalize_nation(nation))


def _parse_nations(runner: MatchupRunner, nations: str | Sequence[str]) -> list[str]:
    known = {_get_nation_key(unit.nation): unit.nation for unit in runner.roster.units if unit.nation}
    if not known:
        raise UserError(f"nation={nations} cannot be applied: the roster gives no nations.")
    # An exact name is one value, even if it contains a comma.
    is_one_name = isinstance(nations, str) and _get_nation_key(nations) in known
    for nation in (requested := [str(nations)] if is_one_name else NATION.sweep(nations)):
        if _get_nation_key(nation) not in known:
            raise make_unknown_name_error("nation", nation, known.values())
    return [_get_nation_key(nation) for nation in requested]
