"""The tables and sentences that are derived from a priced pool."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simcc.engine.battle.weights import EXPERT, NOVICE
from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats
from simcc.study.prices.budgets import format_points
from simcc.study.prices.diagnostics import compute_calibration, find_interactions
from simcc.study.prices.exchange_rate import estimate_exchange_rate
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.formula import fit_formulas
from simcc.study.prices.grid import estimate_price_grid
from simcc.study.prices.point_lists import MAX_TYPE_COUNT
from simcc.study.prices.price_estimation import MIN_PRICE, PriceEstimate, estimate_held_out_error
from simcc.study.prices.robustness import compute_robustness
from simcc.study.prices.skill import check_expert_exchange_rate, compare_skill_prices, has_skill_level
from simcc.study.prices.stat_worth import estimate_stat_worth
from simcc.study.prices.study_result import StudyResult, format_list
from simcc.study.prices.unit_analysis import estimate_break_even, estimate_rival_scores
from simcc.study.prices.upgrade_worth import describe_upgrades, estimate_upgrade_worth
from simcc.study.prices.verdicts import (
    MIN_TOLERANCE,
    TOO_CHEAP,
    TOO_DEAR,
    VERDICTS,
    build_price_table,
    choose_reference_unit,
    format_verdict,
)

MIN_TABLE_BATTLES = 2_000


@dataclass(frozen=True)
class TableContext:
    estimate: PriceEstimate
    named: Sequence[int]
    exclusions: dict[int, str]
    tolerance: float
    variant: str = ""  # the settings and stats that were specified
    is_sweep: bool = False
    main_table: str = "prices"

    def allocate_battles(self, share: float) -> int:
        """Return the battle count of a further table, as `share` of that of the fit."""
        return max(int(share * self.estimate.battle_counts.battles), MIN_TABLE_BATTLES)


def build_tables(context: TableContext, tables: Collection[str]) -> StudyResult:
    result = StudyResult(price_estimates=[context.estimate])
    tables = [*tables, *["exchange"] * ("expert" in tables)]  # the rate that the experts replay
    _add_prices(context, result)
    by_unit = {
        "break_even": _add_break_even,
        "exchange": _add_exchange,
        "rivals": _add_rivals,
        "stats": _add_stats,
        "robustness": _add_robustness,
        "expert": _add_expert,
    }
    for unit in context.named:
        for name, add_unit_table in by_unit.items():
            if name in tables and unit not in context.exclusions:
                add_unit_table(context, unit, result)
    if "skill" in tables:
        _add_skill(context, result)
    if "rules" in tables or "grid" in tables:
        _add_rules(context, result)
    by_pool = {"calibration": _add_calibration, "interactions": _add_interactions, "roster": _add_roster}
    for name, add_pool_table in by_pool.items():
        if name in tables:
            add_pool_table(context, result)
    return result


def list_method_notes(estimate: PriceEstimate) -> list[str]:
    """Return notes on the assumptions and the precision of the prices."""
    runner, config, counts, precision = estimate.runner, estimate.config, estimate.battle_counts, estimate.precision
    scale = "The pool keeps its total cost"
    if config.anchor is not None:
        scale = f"{runner.get_unit_name(config.anchor)} keeps its cost"
    error = estimate_held_out_error(estimate, estimate.win_model).scale(100)
    variety = f"have 1 to {MAX_TYPE_COUNT} unit types" if runner.model.has_large_forces else "are of every size"
    notes = [
        f"A fair price is the one at which random legal lists that hold the unit score 50% against equal points. The "
        f"lists {variety}, and average {format_points(config.budget)}. {scale}.",
        f"{counts.battles:,} battles ({counts.draws / counts.battles:.1%} drawn, {counts.shots / counts.battles:.1f} "
        f"shots in each). Precision reached: ±{precision:.1%} of a price or ±{precision * config.small_price:.2f} "
        "points, whichever is more.",
        f"The win model's RMS error on held-out pairs of lists is {error.format()} points in 100.",
    ]
    if len(estimate.win_model.armies):
        notes.append(
            "Each army plays with its own troops of its year. Fair prices leave out the troops' strength, but a score "
            "from played battles includes it."
        )
    if config.cost_scale != 1:
        notes.append(f"Default budgets are {config.cost_scale:,g} times the game's, to match the pool's median cost.")
    if config.precision and precision > config.precision:
        notes.append(f"The limit on battles was reached before the requested precision, ±{config.precision:.1%}.")
    if estimate.is_noise:
        notes.append("Purchases had almost no effect on these battles, so no price rule is derived from them.")
    elif not estimate.fit.is_local:
        notes.append("No prices gave every unit even games at equal points, so these also rest on unequal lists.")
    return [*notes, *runner.list_notes(config.pool)]


def _add_prices(context: TableContext, result: StudyResult) -> None:
    estimate = context.estimate
    table = build_price_table(estimate, context.exclusions, context.tolerance)
    cheap, dear = (table.index[table["verdict"] == verdict] for verdict in (TOO_CHEAP, TOO_DEAR))
    quoted = context.named or [*cheap[:1], *dear[-1:]]
    sentences = [format_verdict(estimate, dict(table.loc[unit]), context.variant) for unit in quoted]
    if context.is_sweep and context.named:
        table = table.loc[list(context.named)]
    else:
        counts = [f"{count} {verdict}" for verdict in VERDICTS if (count := (table["verdict"] == verdict).sum())]
        sentences.append(f"Of {len(table)} units{f' ({context.variant})' * context.is_sweep}: {format_list(counts)}.")
    result.add_table("prices", table, *sentences)
    reference, _ = choose_reference_unit(estimate)
    result.add_notes(
        f"Fair means worth within {100 * context.tolerance:g}% of the cost, or {MIN_TOLERANCE:g} point if that is "
        "more. Unsettled means that the interval crosses that line, so more battles are needed.",
        f"References are worth as a multiple of that of {estimate.runner.get_unit_name(reference)}.",
        *list_method_notes(estimate),
    )


def _add_break_even(context: TableContext, unit: int, result: StudyResult) -> None:
    estimate = context.estimate
    name, cost = estimate.runner.get_unit_name(unit), estimate.runner.costs[unit]
    table, price = estimate_break_even(estimate, unit, context.allocate_battles(1 / 10))
    score_at_cost = Interval(*table.set_index("price").loc[cost])
    location = "at none of the prices tried" if np.isnan(price.value) or price.high < 0 else f"at {price.format()}"
    result.add_table(
        "break_even",
        table,
        f"A side that buys {name} at {cost:g} scores {score_at_cost.format('.0%')} against equal points at fair "
        f"prices. It breaks even {location}.",
        keys={"name": name},
    )


def _add_exchange(context: TableContext, unit: int, result: StudyResult) -> None:
    estimate, reference = context.estimate, choose_reference_unit(context.estimate)[0]
    if unit == reference:  # compare it with the strongest other unit instead
        others = estimate.config.pool[estimate.config.pool != unit]
        reference = int(others[estimate.worth[others].argmax()])
    table, sentence = estimate_exchange_rate(estimate.runner, unit, reference, context.allocate_battles(1 / 10))
    result.add_table("exchange", table, sentence, keys={"name": estimate.runner.get_unit_name(unit)})


def _add_rivals(context: TableContext, unit: int, result: StudyResult) -> None:
    name = context.estimate.runner.get_unit_name(unit)
    table = estimate_rival_scores(context.estimate, unit, context.allocate_battles(1 / 8))
    sentences = []
    for column, price_list in (("at_cost", "listed"), ("at_fair", "fair")):
        weaker = table[table[f"{column}_low"] > 0.5].sort_values("rival_worth", ascending=False, kind="stable")
        stronger = table[table[f"{column}_high"] < 0.5].sort_values(column, kind="stable")
        sentences.append(
            f"Point for point at {price_list} prices, {name} clearly beats {format_list(list(weaker['rival']), 3)}; "
            f"it is beaten by {format_list(list(stronger['rival']), 3)}."
        )
    result.add_table("rivals", table, *sentences, keys={"name": name})


def _add_stats(context: TableContext, unit: int, result: StudyResult) -> None:
    name = context.estimate.runner.get_unit_name(unit)
    battles = context.allocate_battles(1 / 2 if context.main_table == "stats" else 1 / 6)
    if context.estimate.runner.model.has_large_forces:
        table = estimate_upgrade_worth(context.estimate, unit, battles)
        result.add_table("stats", table, describe_upgrades(name, table), keys={"name": name})
        return
    table = estimate_stat_worth(context.estimate, unit, battles)
    gains = [f"{stat.replace('_', ' ')} {Interval(*worth).format('+.2f')}" for stat, _, *worth in table.to_numpy()]
    sentence = f"+1 on a stat of {name} is worth, in points (the slope from −1 to +1): {format_list(gains)}."
    result.add_table("stats", table, sentence, keys={"name": name})


def _add_robustness(context: TableContext, unit: int, result: StudyResult) -> None:
    name = context.estimate.runner.get_unit_name(unit)
    table = compute_robustness(context.estimate, unit, context.allocate_battles(1 / 10), context.tolerance)
    baseline, variations = table.iloc[0], table.iloc[1:]
    sentence = (
        f"The verdict on {name} ({baseline['verdict']}) survives {(variations['survives'] == 'yes').sum()} of "
        f"{len(variations)} variations, in which it is worth {variations['fair'].min():.1f} to "
        f"{variations['fair'].max():.1f}."
    )
    for survives, prefix in (("no", "It changes with"), ("unsettled", "It is unsettled with")):
        if labels := list(variations["variation"][variations["survives"] == survives]):
            sentence += f" {prefix} {format_list(labels)}."
    result.add_table("robustness", table, sentence, keys={"name": name})


def _add_expert(context: TableContext, unit: int, result: StudyResult) -> None:
    runner = context.estimate.runner
    if has_skill_level(runner.model, EXPERT):
        exchange, name = result.tables["exchange"], runner.get_unit_name(unit)
        table, sentences = check_expert_exchange_rate(runner, exchange[exchange["name"] == name])
        result.add_table("expert", table, *sentences, keys={"name": name})


def _add_skill(context: TableContext, result: StudyResult) -> None:
    estimate = context.estimate
    if has_skill_level(estimate.runner.model, NOVICE):
        table, sentences = compare_skill_prices(estimate, context.named, context.allocate_battles(1), context.tolerance)
        result.add_table("skill", table, *sentences)
        result.add_notes("The intervals of the changes with skill hold for all the units at once.")


def _add_rules(context: TableContext, result: StudyResult) -> None:
    estimate, formulas = context.estimate, fit_formulas(context.estimate)
    rules = [(formula.kind, f"cost = {formula.text}", formula.units, formula.costs) for formula in formulas]
    if grid := estimate_price_grid(estimate, context.allocate_battles(1 / 8)):
        rules.append((grid.kind, "the price table", grid.units, grid.costs))
        sentence = f"The price table holds for any unit whose other stats are like those of {grid.template}."
        result.add_table("grid", grid.table, sentence)
    elif estimate.runner.model.formula_stats:
        result.add_notes(
            "There is no price table: it needs more battles, or stronger units that have both of its stats."
        )
    rows, sentences = [], []
    for kind, text, units, costs in rules:
        listed_gap, gap = (_compute_gap(estimate, units, prices) for prices in (estimate.runner.costs[units], costs))
        closed = 1 - gap / listed_gap if listed_gap else 0.0
        rows.append((kind, text, len(units), listed_gap, gap, closed))
        gain = f"closes {closed:.0%} of the gap to the fitted prices" if closed > 0 else "does no better than the list"
        sentences.append(f"For each {estimate.runner.model.get_kind_label(kind)}, {text} {gain}.")
    columns = ["kind", "rule", "units", "listed_gap", "gap", "gap_closed"]
    result.add_table("rules", pd.DataFrame(rows, columns=columns), *sentences)
    if rules:
        result.add_notes(
            "Formulas round down, to at least 1. A gap is the RMS distance in points from the fitted prices."
        )


def _compute_gap(estimate: PriceEstimate, units: UnitIndices, costs: Floats) -> float:
    return float(np.sqrt(((costs - np.maximum(estimate.worth[units], MIN_PRICE)) ** 2).mean()))


def _add_calibration(context: TableContext, result: StudyResult) -> None:
    table = compute_calibration(context.estimate, context.allocate_battles(1 / 20))
    max_error = (table["observed"] - table["predicted"]).abs().max()
    result.add_table(
        "calibration",
        table,
        f"On {table['battles'].sum():,} fresh battles in {len(table)} groups, the predicted scores were off by at "
        f"most {100 * max_error:.1f} points in 100.",
    )


def _add_interactions(context: TableContext, result: StudyResult) -> None:
    table = find_interactions(context.estimate)
    pairs = [f"{unit} {relation} {other} ({shift:+.0%})" for unit, relation, other, shift, *_ in table.to_numpy()]
    sentence = "No counter or synergy stands out from chance."
    if pairs:
        sentence = f"Effects that one price per unit cannot capture: {format_list(pairs, 3)}."
    result.add_table("interactions", table, sentence)


def _add_roster(context: TableContext, result: StudyResult) -> None:
    """Add the roster with fair integer costs. Units outside the pool keep theirs."""
    table = context.estimate.runner.roster.to_frame()
    table["cost"], table.attrs = context.estimate.integer_prices.astype(int), {}
    result.add_table("roster", table)
