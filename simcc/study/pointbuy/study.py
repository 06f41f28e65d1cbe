"""`simcc.pointbuy`: whether the point-buy is fair, at the listed prices and at fitted ones."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.battle.model import BattleModel
from simcc.engine.errors import UserError
from simcc.engine.parameters import Choice, Integer, Text, normalize_identifier
from simcc.engine.roster import MAX_COST
from simcc.engine.stats.intervals import Floats
from simcc.games import DEFAULT_GAME
from simcc.study.execution.runner import ThreadRunner, resolve_thread_count
from simcc.study.execution.sampling import DEFAULT_SEED, Progress, Sampler
from simcc.study.pointbuy.audit import Audit
from simcc.study.pointbuy.dominated_units import build_never_table, describe_never_table
from simcc.study.prices.blas import limit_blas_threads
from simcc.study.prices.evenness import EVEN_RANGE_TEXT
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.formula import Formula, compute_formula_prices, fit_formulas
from simcc.study.prices.legal_purchases import (
    DEFAULT_COPIES,
    FACTION_RULE,
    build_purchase_space,
    has_alliances,
    list_factions,
)
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.prices.pool_plans import BATTLES, compute_audit_effort, plan_pools
from simcc.study.prices.price_estimation import PriceEstimate, estimate_prices
from simcc.study.prices.request import (
    YEAR,
    Budgets,
    Nations,
    Units,
    build_variants,
    find_battle_model,
    format_variant,
    get_vp_parameter,
    parse_budgets,
)
from simcc.study.prices.result_tables import list_method_notes
from simcc.study.prices.study_result import StudyResult, format_list, parse_table_names

THOROUGH_TABLES = ("open_purchase", "victory_points")
TABLES = ("audit", "comparison", "spread", "equilibrium", "counters", "never", "nations", *THOROUGH_TABLES, "lists")
FIRST_LIST_TABLES = frozenset({"equilibrium", "counters", "nations"})
PRICE_LISTS = ("listed", "formula", "fitted")
LEADING_COLUMNS = ["points", "even_share", "best_force", "best_score"]
DEFAULT_BATTLES = 48_000

COPIES = Integer("copies", "The most copies of a unit in a legal purchase.", low=1, high=200)
PRICES = Choice("prices", "The price lists to audit.", choices=PRICE_LISTS)


def pointbuy(
    points: Budgets = None,
    *,
    table: str = "audit",
    thorough: bool = False,
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    progress: Progress | None = None,
    sampler: Sampler | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Estimate, for each point total, the `even_share` of random legal pairs, the `best_force` and its `best_score`.

    Args:
        points: The point totals. The default is the game's, scaled to the pool's costs.
        table: The table to return, one of `TABLES`.
        thorough: Also play open purchase and payment in VP, and add their conclusions to `attrs["verdicts"]`.
        seed: The random seed.
        jobs: The number of threads. The default is one for each core.
        progress: A callback that receives the battles done, their total and the stage's name.
        sampler: Replaces `seed`, `jobs` and `progress`.
        **options: The other arguments of `study_pointbuy`.

    Returns:
        The table. In `audit`, columns such as `fitted_even_share` hold the figures at the other price lists.
    """
    [name] = parse_table_names([table], TABLES)
    sampler = sampler or Sampler(seed, ThreadRunner(resolve_thread_count(jobs)), progress)
    return study_pointbuy(points, tables=[name, *THOROUGH_TABLES * thorough], sampler=sampler, **options).frame(name)


@limit_blas_threads()
def study_pointbuy(
    points: Budgets = None,
    *,
    sweep: Mapping[str, Any] | None = None,
    game: str | BattleModel = DEFAULT_GAME,
    units: Units = None,
    battles: int | None = None,
    year: int | None = None,
    nation: Nations = None,
    copies: int | None = None,
    prices: str | Iterable[str] = PRICE_LISTS,
    tables: Collection[str] = ("audit",),
    sampler: Sampler | None = None,
    **settings: Any,
) -> StudyResult:
    """Price the pool, then audit each point total under each price list.

    Args:
        points: The point totals. The default is the game's, scaled to the pool's costs.
        sweep: `settings` as a mapping, for names that are not identifiers.
        game: A game's name, or a battle model.
        units: A roster or its path. The default is the game's built-in roster.
        battles: The number of battles in each audit.
        year: Play this year alone.
        nation: Restrict the pool to these nations.
        copies: The largest number of copies of a unit in a legal purchase.
        prices: The price lists to audit, from `PRICE_LISTS`.
        tables: The tables to compute, from `TABLES`.
        sampler: The seed, runner and progress callback.
        **settings: Parameters of the battle model and unit stats. Each may be swept.
    """
    model, requested = find_battle_model(game), parse_table_names(tables, TABLES)
    budgets = parse_budgets(points)
    battles = DEFAULT_BATTLES * compute_audit_effort(model) if battles is None else BATTLES.parse(battles)
    list_names, copies = _parse_price_lists(prices), None if copies is None else COPIES.parse(copies)
    year = None if year is None else YEAR.parse(year)
    if requested[0] == "victory_points":
        get_vp_parameter(model)  # rejects a game that has none
    variants = build_variants(model, units, {**(sweep or {}), **settings}, sampler or Sampler(), year)
    plans, result = plan_pools(variants, year, nation), StudyResult()
    budgets = budgets or plans[0].default_budgets
    for plan in plans:
        values, runner, pool, exclusions = plan.values, plan.runner, plan.pool, plan.exclusions
        if requested[0] == "nations" and not has_alliances(runner, pool) and len(list_factions(runner, pool)) < 2:
            raise UserError(
                "The nations table needs a pool of several factions, or of both Axis and Allied units with years."
            )
        errors = _validate_budgets(runner, pool, budgets, copies, year) if "listed" in list_names else {}
        if errors and (points is not None or len(errors) == len(budgets)):  # a default budget may be skipped
            raise UserError(next(iter(errors.values())))
        # More battles sharpen the audit alone, so that the fit stays that of `simcc price`.
        fit_battles = max(plan.default_battles * min(battles, DEFAULT_BATTLES) // DEFAULT_BATTLES, plan.min_battles)
        estimate = estimate_prices(runner, plan.build_config(plan.default_budget, fit_battles))
        result.add_notes(f"{plan.description}.", *errors.values())
        playable = [budget for budget in budgets if budget not in errors]
        variant = audit_prices(estimate, playable, list_names, requested, battles, copies, year, format_variant(values))
        if exclusions:
            names = format_list([*map(runner.get_unit_name, exclusions)], 12)
            variant.add_notes(f"Left out, as adding nothing in these battles: {names}.")
        result.add_variant(variant, values)
    return result


def _parse_price_lists(prices: str | Iterable[str]) -> list[str]:
    names = Text(PRICES.name, PRICES.doc).sweep(prices)
    if "trimmed" in map(normalize_identifier, names):
        raise UserError(
            "prices=trimmed was removed, since it looked even only by dropping the weak armies. Use listed, formula or "
            "fitted, or run `simcc balance` for costs that give even games with every army in play."
        )
    return list(dict.fromkeys(map(PRICES.parse, names)))


def _validate_budgets(
    runner: MatchupRunner, pool: UnitIndices, budgets: list[int], copies: int | None, year: int | None
) -> dict[int, str]:
    """Return the error message for each of `budgets` that cannot be played at the listed prices."""
    errors = {}
    for budget in budgets:
        try:
            build_purchase_space(runner, pool, runner.costs, budget, copies, year)
        except UserError as error:
            errors[budget] = str(error)
    return errors


@limit_blas_threads()
def audit_prices(
    estimate: PriceEstimate,
    budgets: list[int],
    list_names: list[str],
    tables: Collection[str],
    battles: int,
    copies: int | None = None,
    year: int | None = None,
    variant: str = "",
) -> StudyResult:
    """Audit a priced pool. The equilibrium, counters, nations and never tables use only the first of `list_names`."""
    runner, formulas = estimate.runner, fit_formulas(estimate)
    price_lists = _build_price_lists(estimate, formulas)
    if not (list_names := [name for name in list_names if name in price_lists]):
        raise UserError(f"{runner.model.name} has no price formula to audit.")
    tables = {*tables, *(["comparison", "equilibrium"] if "audit" in tables else [])}
    result = StudyResult(price_estimates=[estimate])
    result.add_notes(*_list_purchase_notes(estimate, copies, bool(tables & {"equilibrium", "never"})))
    first_list_audits: list[Audit] = []
    for budget in budgets:
        for name in list_names:
            # The lists share one random stream, which is independent of the fit's.
            list_runner = runner.fork_stream(f"{budget} points").with_caption(f"{name} prices")
            list_runner = _apply_prices(list_runner, price_lists[name])
            is_first = name == list_names[0]
            try:
                space = build_purchase_space(list_runner, estimate.config.pool, price_lists[name], budget, copies, year)
                audit = Audit(space, name, estimate, battles, variant)
                audit.add_tables(tables if is_first else tables - FIRST_LIST_TABLES, result)
            except UserError as error:
                if is_first:
                    raise
                result.add_notes(f"At {name} prices: {error}")
                continue
            first_list_audits += [audit] * is_first
    if "comparison" in result.tables:
        audit_table = _pivot_price_lists(result.tables["comparison"], list_names)
        result.add_table("audit", audit_table, *result.sentences["comparison"])
    if "never" in tables:
        never = build_never_table(first_list_audits)
        result.add_table("never", never, describe_never_table(never, list_names[0]))
    pool = estimate.config.pool
    costs = {name: price_lists[name][pool].astype(int) for name in PRICE_LISTS if name in price_lists}
    result.add_table("lists", pd.DataFrame({"name": [*map(runner.get_unit_name, pool)], **costs}))
    if "formula" in list_names:
        texts = [f"{formula.kind}: {formula.text}" for formula in formulas]
        result.add_notes(f"Formula prices, rounded down: {'; '.join(texts)}.")
    first_note, *other_notes = list_method_notes(estimate)
    result.add_notes(f"Fitted prices: {first_note}", *other_notes)
    return result


def _build_price_lists(estimate: PriceEstimate, formulas: list[Formula]) -> dict[str, Floats]:
    """Return those of `PRICE_LISTS` that exist for this pool, with prices by roster index."""
    price_lists = {"listed": estimate.runner.costs, "fitted": estimate.integer_prices}
    if formulas:
        price_lists["formula"] = np.minimum(compute_formula_prices(estimate, formulas), MAX_COST)
    return price_lists


def _apply_prices(runner: MatchupRunner, prices: Floats) -> MatchupRunner:
    """Make `prices` the roster's costs, on which VP rules and tie-breaks depend."""
    changes = {
        (runner.get_unit_name(unit), "cost"): int(prices[unit])
        for unit in np.flatnonzero(prices != runner.costs).tolist()
    }
    return runner.with_roster(runner.roster.with_changes(changes))


def _list_purchase_notes(estimate: PriceEstimate, copies: int | None, has_equilibrium: bool) -> list[str]:
    runner, pool = estimate.runner, estimate.config.pool
    notes = [f"A game is even if the win chance is {EVEN_RANGE_TEXT}, with the dice taken out. A draw is half a win."]
    if not has_alliances(runner, pool):
        limit = f"at most {copies} of each" if copies else "in any number"
        if len(list_factions(runner, pool)) > 1:
            return [*notes, f"{FACTION_RULE}, {limit}."]
        if runner.model.has_large_forces:
            return [*notes, f"A side may buy any units, {limit}."]
        reason = "the pool does not have both Axis and Allied units with years"
        return [*notes, f"A side may buy any units, {limit}, since {reason}."]
    copies = copies or DEFAULT_COPIES
    notes.append(f"Ruled: a side buys from one nation and year, Axis against Allies, at most {copies} of a unit.")
    notes.append("An army that cannot spend the points still plays, with what it can buy.")
    if has_equilibrium:
        notes.append("Ruled: a strong player is dealt an army, and buys without seeing the enemy's nation or list.")
    if neutral := [runner.get_unit_name(unit) for unit in pool if not runner.roster.units[unit].alliance]:
        notes.append(f"Of no Axis or Allied nation, and so never bought: {format_list(neutral)}.")
    return notes


def _pivot_price_lists(comparison: pd.DataFrame, list_names: list[str]) -> pd.DataFrame:
    """Return a row for each point total: every column of the first list, then the main columns of the others."""
    table = comparison[comparison["prices"] == list_names[0]]
    table = table[[*LEADING_COLUMNS, *(column for column in table if column not in LEADING_COLUMNS)]]
    main_columns = [
        "points",
        *comparison.filter(regex="^(even_share|best_force|best_score|rms|underspending|unaffordable)"),
    ]
    for name in list_names[1:]:
        other = comparison.loc[comparison["prices"] == name, main_columns].set_index("points")
        table = table.join(other.add_prefix(f"{name}_"), on="points")
    return table
