"""The tables and sentences of `balance`, from fresh battles under each proposal."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simcc.engine.battle.starting_vp import UNSPENT_VP
from simcc.engine.stats.estimates import Interval
from simcc.study.balance import objective as goals
from simcc.study.balance.confirmation import Confirmation
from simcc.study.balance.constraints import CostConstraints
from simcc.study.balance.proposal import Proposal
from simcc.study.prices.budgets import format_points
from simcc.study.prices.evenness import BIN_CENTRES, EVEN_HIGH, EVEN_LOW, EVEN_MARGIN, EVEN_RANGE_TEXT
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.legal_purchases import format_army_name
from simcc.study.prices.price_estimation import PriceEstimate
from simcc.study.prices.study_result import StudyResult, format_list
from simcc.study.prices.verdicts import find_reference_unit

LISTED, FORMULA, USER_RULE = "listed", "formula", "your rule"
SCORE_COLUMNS = ["score", "score_low", "score_high"]


@dataclass(frozen=True)
class BalanceOutcome:
    """`lists` holds each proposal and its battles by label. `unit_scores` are those of `units` under `recommended`."""

    estimate: PriceEstimate
    constraints: CostConstraints
    lists: dict[str, tuple[Proposal, Confirmation]]
    recommended: str
    units: UnitIndices
    unit_scores: list[Interval]
    rule_texts: dict[str, str]  # by label
    variant: str = ""

    @property
    def proposal(self) -> Proposal:
        return self.lists[self.recommended][0]

    @property
    def units_even_share(self) -> float:
        return float(np.mean([abs(score.value - 0.5) <= EVEN_MARGIN for score in self.unit_scores]))

    def format_evenness(self, label: str) -> str:
        return self.lists[label][1].random.even_share.format(".0%")


def label_proposal(proposal: Proposal, listed: Proposal) -> str:
    changed_stats = {change.stat for change in proposal.unit_changes.values()}
    has_vp = proposal.unspent_vp != listed.unspent_vp or (proposal.starting_vp != listed.starting_vp).any()
    has_parts = {
        "costs": (proposal.costs != listed.costs).any() or not (has_vp or changed_stats),
        "VP": has_vp or "kill_vp" in changed_stats,
        "stats": changed_stats - {"kill_vp"},
    }
    return f"new {format_list([part for part, is_changed in has_parts.items() if is_changed])}"


def build_balance_tables(outcome: BalanceOutcome) -> StudyResult:
    result = StudyResult(price_estimates=[outcome.estimate])
    _add_costs(outcome, result)
    _add_changes(outcome, result)
    _add_comparison(outcome, result)
    _add_unfixable(outcome, result)
    _add_formula(outcome, result)
    _add_worth(outcome, result)
    for label, (_, confirmation) in outcome.lists.items():
        spread = pd.DataFrame({"win_chance": BIN_CENTRES, "share": confirmation.random.bin_shares})
        result.add_table("spread", spread, keys={"prices": label})
        rows = [(nation, *score) for nation, score in confirmation.nation_scores.items()]
        result.add_table("nations", pd.DataFrame(rows, columns=["nation", *SCORE_COLUMNS]), keys={"prices": label})
        armies = [(*army, *score) for army, score in confirmation.army_scores.items()]
        table = pd.DataFrame(armies, columns=["nation", "year", *SCORE_COLUMNS])
        sentences = _describe_armies(outcome) if label == outcome.recommended else []
        result.add_table("armies", table, *sentences, keys={"prices": label})
    return result


def _describe_armies(outcome: BalanceOutcome) -> list[str]:
    confirmation = outcome.lists[outcome.recommended][1]
    if not confirmation.army_scores:
        return []
    nations = [f"{nation} {score.format('.0%')}" for nation, score in confirmation.nation_scores.items()]
    uneven = [
        f"{format_army_name(nation, year)} ({score.value:.0%})"
        for (nation, year), score in confirmation.army_scores.items()
        if score.low > EVEN_HIGH or score.high < EVEN_LOW
    ]
    subject = "As listed" if outcome.recommended == LISTED else f"With {outcome.recommended}"
    return [
        f"{subject}{f' ({outcome.variant})' * bool(outcome.variant)}, the nations score: {format_list(nations, 12)}.",
        f"Armies that are clearly outside {EVEN_RANGE_TEXT}: {format_list(uneven, 8)}.",
    ]


def _build_unit_table(outcome: BalanceOutcome) -> pd.DataFrame:
    """Return a row for each unit in the roster's order, labelled by roster index."""
    runner, units = outcome.estimate.runner, outcome.units
    table = pd.DataFrame(outcome.unit_scores, index=units, columns=SCORE_COLUMNS)
    table.insert(0, "name", [*map(runner.get_unit_name, units)])
    table.insert(1, "cost", runner.costs[units].astype(int))
    table.insert(2, "new_cost", outcome.proposal.costs[units])
    return table


def _add_costs(outcome: BalanceOutcome, result: StudyResult) -> None:
    runner, table = outcome.estimate.runner, _build_unit_table(outcome)
    changed = table[table["cost"] != table["new_cost"]]
    suffix = f" ({outcome.variant})" * bool(outcome.variant)
    if outcome.recommended == LISTED:
        sentences = [f"No change was found that improves on {outcome.format_evenness(LISTED)} even games{suffix}."]
    else:
        sentences = [
            f"With {outcome.recommended}{suffix}, {outcome.format_evenness(outcome.recommended)} of games between "
            f"random legal lists are even, against {outcome.format_evenness(LISTED)} as listed."
        ]
    if len(changed):
        quoted = list((changed["new_cost"] - changed["cost"]).abs().nlargest(3).index)
        reference = find_reference_unit(runner, outcome.units)
        quoted += [reference] * (reference is not None and reference not in quoted)
        costs = [f"{name} {new_cost} (now {cost})" for name, cost, new_cost, *_ in table.loc[quoted].to_numpy()]
        sentences.append(f"{len(changed)} of {len(table)} costs change. Among the new costs: {format_list(costs)}.")
    result.add_table("costs", table, *sentences)


def _add_changes(outcome: BalanceOutcome, result: StudyResult) -> None:
    runner, proposal, listed = outcome.estimate.runner, outcome.proposal, outcome.lists[LISTED][0]
    rows: list[tuple[str, str, float, float]] = []
    rules = []
    if (rate := proposal.unspent_vp) != listed.unspent_vp:
        rows.append(("all", UNSPENT_VP.name, listed.unspent_vp, rate))
        amount = f"1 VP for every {format_points(1 / rate)}" if 0 < rate < 1 else f"{rate:g} VP for each point"
        rules.append(f"a side starts with {amount} that it spends less than its enemy")
    changed = np.flatnonzero(proposal.starting_vp != listed.starting_vp)
    if by_nation := {runner.roster.units[unit].nation: unit for unit in changed}:
        rows += [(n, "starting_vp", listed.starting_vp[u], proposal.starting_vp[u]) for n, u in by_nation.items()]
        amounts = [f"{nation} {proposal.starting_vp[unit]}" for nation, unit in by_nation.items()]
        rules.append(f"starting VP by nation are {format_list(amounts, 20)}")
    for change in proposal.unit_changes.values():
        rows.append((name := runner.get_unit_name(change.unit), change.stat, change.old, change.new))
        rules.append(f"{name} has {change.stat.replace('_vp', ' VP').replace('_', ' ')} {change.new}, not {change.old}")
    sentences, result.facts["rules"] = [], rules
    if rules:
        costs_label = label_proposal(listed, listed)
        prefix = "The changes"
        if costs_label in outcome.lists:
            costs_alone, confirmation = outcome.lists[costs_label]
            costs = costs_alone.costs[outcome.units]
            capped_count = (costs == costs.max()).sum()
            is_even = confirmation.random.even_share.value >= goals.MIN_EVEN_SHARE
            is_even &= confirmation.strong.even_share.value >= goals.MIN_STRONG_EVEN_SHARE
            is_only_crowded = bool(is_even and capped_count > 1)
            prefix = (
                f"Costs alone {'make' if is_only_crowded else 'are not enough: they make'} "
                f"{outcome.format_evenness(costs_label)} of random games even, "
                f"and {confirmation.strong.even_share.format('.0%')} of those between strong lists"
                + f", {'but only ' * is_only_crowded}with {capped_count} units all at the top cost of {costs.max()}"
                * bool(capped_count > 1)
                + (", whatever their strength. To keep costs nearer to worth" if is_only_crowded else ". So also")
            )
        sentences.append(f"{prefix}: {'; '.join(rules)}.")
    result.add_table("changes", pd.DataFrame(rows, columns=["subject", "setting", "old", "new"]), *sentences)


def _add_comparison(outcome: BalanceOutcome, result: StudyResult) -> None:
    rows = [
        {
            "prices": label,
            **confirmation.random.even_share.to_columns("even_share"),
            **confirmation.strong.even_share.to_columns("strong_even_share"),
            **confirmation.strong_score.to_columns("strong_score"),
            "units_even_share": outcome.units_even_share if label == outcome.recommended else np.nan,
            "recommended": label == outcome.recommended,
            "battles": confirmation.battles,
        }
        for label, (_, confirmation) in outcome.lists.items()
    ]
    after, before = outcome.lists[outcome.recommended][1], outcome.lists[LISTED][1]
    sentences = [
        f"Between strong lists, {after.strong.even_share.format('.0%')} of games are even, against "
        f"{before.strong.even_share.value:.0%} as listed. A strong list scores {after.strong_score.format('.0%')} "
        f"against random ones, and {outcome.units_even_share:.0%} of units score {EVEN_RANGE_TEXT} in lists that "
        "hold them."
    ]
    is_missed = {
        f"{goals.MIN_EVEN_SHARE:.0%} of random games even": after.random.even_share.high < goals.MIN_EVEN_SHARE,
        f"{goals.MIN_STRONG_EVEN_SHARE:.0%} of strong lists' games even": after.strong.even_share.high
        < goals.MIN_STRONG_EVEN_SHARE,
        f"a strong list at {goals.MAX_STRONG_SCORE:.0%} or less": after.strong_score.low > goals.MAX_STRONG_SCORE,
    }
    if missed := [goal for goal, is_goal_missed in is_missed.items() if is_goal_missed]:
        advice = "Try --vary cost,vp,stats, or fewer constraints."
        if outcome.estimate.runner.model.has_large_forces:
            advice = "Unspent points and counters matter less with more --points, and rounding less with higher costs."
        sentences.append(f"That is not enough for {format_list(missed)}. {advice}")
    result.add_table("comparison", pd.DataFrame(rows), *sentences)


def _add_unfixable(outcome: BalanceOutcome, result: StudyResult) -> None:
    """List the units whose whole interval is beyond 40% to 60%, or whose estimate is and whose cost is at its limit."""
    table, constraints, reasons = _build_unit_table(outcome), outcome.constraints, {}
    nation_scores = outcome.lists[outcome.recommended][1].nation_scores
    has_troops = len(outcome.estimate.win_model.armies) > 0
    for unit, score in zip(outcome.units.tolist(), outcome.unit_scores, strict=True):
        cost, low, high = outcome.proposal.costs[unit], constraints.low[unit], constraints.high[unit]
        is_strong, is_weak = score.value > EVEN_HIGH, score.value < EVEN_LOW
        nation_score = nation_scores.get(str(outcome.estimate.runner.roster.units[unit].nation))
        if np.isnan(score.value):
            reasons[unit] = "in none of the lists played"
        elif has_troops and nation_score and abs(score.value - nation_score.value) <= EVEN_MARGIN:
            if score.low > EVEN_HIGH or score.high < EVEN_LOW:
                reasons[unit] = "its nation scores about the same, with its own troops"
        elif is_strong and cost >= high:
            reasons[unit] = "too strong at the highest cost allowed"
        elif is_weak and cost <= low:
            reasons[unit] = "too weak at the lowest cost allowed"
        elif score.low > EVEN_HIGH or score.high < EVEN_LOW:
            reasons[unit] = f"too {'strong' if is_strong else 'weak'}, but another cost makes other games less even"
    table = table.loc[list(reasons)].drop(columns="cost").assign(reason=list(reasons.values()))
    sentences = [
        f"No price fixes {format_list([f'{row.name} ({row.score:.0%})' for row in group.itertuples()], 12)}: {reason}."
        for reason, group in table.dropna().groupby("reason", sort=False)
    ]
    result.add_table("unfixable", table, *sentences)


def _add_formula(outcome: BalanceOutcome, result: StudyResult) -> None:
    table, sentences = _build_unit_table(outcome)[["name", "new_cost"]], []
    for label, column, subject in (
        (FORMULA, "formula_cost", "The best formula found"),
        (USER_RULE, "rule_cost", "Your rule"),
    ):
        if label in outcome.lists:
            table[column] = outcome.lists[label][0].costs[outcome.units]
            sentences.append(
                f"{subject} makes {outcome.format_evenness(label)} of random games even: {outcome.rule_texts[label]}."
            )
    result.add_table("formula", table, *sentences)


def _add_worth(outcome: BalanceOutcome, result: StudyResult) -> None:
    """Add the fair prices of `simcc price`, on the scale at which they total what the new costs do."""
    pool, table = outcome.estimate.config.pool, _build_unit_table(outcome)[["name", "cost", "new_cost"]]
    weights = np.isin(pool, outcome.units).astype(np.float64)
    fit = outcome.estimate.fit.rescale(weights, float(weights @ outcome.proposal.costs[pool]))
    worth = pd.DataFrame(np.transpose([fit.values, *fit.bounds]), pool, ["worth", "worth_low", "worth_high"])
    result.add_table("worth", table.join(worth))
