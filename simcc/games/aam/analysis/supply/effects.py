"""The effect of the supply ranks on the result, the rosters and the supply accounts, and that of players' policies."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import pandas as pd

from simcc.engine.stats.estimates import Interval, estimate_mean, estimate_proportion, estimate_proportion_change
from simcc.games.aam.analysis.supply.runner import SupplyRunner
from simcc.games.aam.campaign.parameters import RANKS, ROLES
from simcc.games.aam.campaign.state import ACCOUNTS

Analysis = tuple[pd.DataFrame, list[str]]  # a table and its verdicts
RANK_PAIRS = [
    {"attacker_rank": attacker_rank, "defender_rank": defender_rank}
    for attacker_rank, defender_rank in product(range(len(RANKS)), repeat=2)
]
LIMIT_TEMPLATES = {
    "held_by_cap": "has {:.0f} held back by the point cap",
    "held_by_slots": "has {:.0f} held back for want of slots",
    "lost_to_bank": "loses {:.0f} over the bank limit",
}
POLICY_DESCRIPTIONS = {
    ("buying", "worth"): "buys by worth",
    ("buying", "mixed"): "buys a mixed force",
    ("buying", "armour"): "buys mostly tanks",
    ("buying", "infantry"): "buys mostly infantry",
    ("banking", "chance"): "banks by its chance",
    ("banking", "spend"): "spends all it can",
    ("retiring", "worth"): "retires by worth",
    ("retiring", "never"): "never retires a unit",
    ("retreat", None): "concedes by its chance",
    ("retreat", 0.0): "never retreats",
    ("retreat", 0.9): "retreats when outnumbered",
    ("obstacles", 2): "buys two obstacles a day",
    ("tactics", "balanced"): "fights in a balanced way",
    ("tactics", "aggressive"): "fights aggressively",
    ("tactics", "cautious"): "fights cautiously",
}
MIN_CONCEDED_DAYS = 0.1  # that a verdict mentions
COUNTED_ACCOUNTS = ("conceded", "abilities")  # the others are in points


def format_probability(probability: Interval) -> str:
    return f"{probability.value:.0%} ({100 * probability.low:.0f} to {100 * probability.high:.0f})"


def estimate_points(runner: SupplyRunner, points: pd.Series) -> Interval:
    """Estimate the mean of `points`, allowing for events too rare to be sampled that are worth one day's supply."""
    step = max(1, *runner.given.table)
    return estimate_mean(points / step).scale(step).clip(0)._replace(value=points.mean())


def analyze_ranks(runner: SupplyRunner) -> Analysis:
    """In a campaign, each operation's ranks are varied after the earlier operations as given."""
    tables, verdicts = [], []
    for index, terms in enumerate(runner.given.operations):
        tables.append(table := pd.DataFrame(tabulate_ranks(runner, index, pair) for pair in RANK_PAIRS))
        by_lead = table.groupby(table["attacker_rank"] - table["defender_rank"])["attacker_wins"].mean()
        attacker, defender = runner.get_role_names(index)
        verdicts += [
            f"{runner.label_operation(index)}: "
            * runner.is_campaign
            + f"{attacker} wins {format_probability(runner.estimate_chance(runner.given, index))} of operations, at "
            f"rank {terms['attacker_rank']} against {defender}'s {terms['defender_rank']} and "
            f"{'/'.join(map(str, runner.given.table))} points a day.",
            f"It wins about {by_lead.iloc[0]:.0%} when two ranks behind, {by_lead.loc[0]:.0%} at equal ranks, and "
            f"{by_lead.iloc[-1]:.0%} when two ranks ahead.",
        ]
    return pd.concat(tables), verdicts


def tabulate_ranks(runner: SupplyRunner, index: int, pair: dict[str, int]) -> dict[str, Any]:
    trials = runner.play_trials(index + 1, **runner.convert_to_settings(runner.given.with_terms(index, pair)))
    row: dict[str, Any] = {**runner.tabulate_operation(index), **pair}
    for role in ROLES:
        row |= estimate_proportion(runner.get_role_wins(trials, index, role)).to_columns(f"{role}_wins")
    if not runner.is_campaign:
        row |= estimate_mean(trials["days"]).clip(0).to_columns("days")
    return row | {"trials": len(trials)}


def analyze_days(runner: SupplyRunner) -> Analysis:
    trials, rows = runner.play_trials(accounts=True), []
    for day in range(1, trials["days"].max() + 1):
        is_played = trials["days"] >= day
        rows.append({"day": day, **estimate_proportion(is_played).to_columns("played")})
        for side in ROLES:
            strength = estimate_points(runner, trials.loc[is_played, f"{side}_strength_{day}"])
            rows[-1] |= strength.to_columns(f"{side}_strength")
    clauses = [
        f"{name} fields {rows[0][f'{side}_strength']:.0f} points on day 1"
        + (f" and {rows[1][f'{side}_strength']:.0f} on day 2" if rows[1:] else "")
        for side, name in zip(ROLES, runner.side_names, strict=True)
    ]
    return pd.DataFrame(rows), [f"On average {clauses[0]}; {clauses[1]}."]


def analyze_accounts(runner: SupplyRunner) -> Analysis:
    trials, verdicts = runner.play_trials(accounts=True), []
    rows: list[dict[str, Any]] = []
    for account in ACCOUNTS:
        rows.append({"account": account})
        for side in ROLES:
            amounts = trials[f"{side}_{account}"]
            mean = estimate_mean(amounts).clip(0) if account in COUNTED_ACCOUNTS else estimate_points(runner, amounts)
            rows[-1] |= mean.to_columns(side)
    for side, name in zip(ROLES, runner.side_names, strict=True):
        means = {row["account"]: row[side] for row in rows}
        limits = [text.format(means[account]) for account, text in LIMIT_TEMPLATES.items() if means[account] >= 0.5]
        losses = " and ".join(limits) or "loses next to nothing to the bank limit or the roster's caps"
        verdicts.append(f"Of {means['supplied']:.0f} points of supply an operation, {name} {losses}.")
        if means["conceded"] >= MIN_CONCEDED_DAYS:
            verdicts[-1] += f" It concedes {means['conceded']:.1f} days without a fight, to build up its roster."
    return pd.DataFrame(rows), verdicts


def iterate_policy_changes(runner: SupplyRunner) -> Iterator[tuple[str, str, Any]]:
    """Yield the description, parameter name and value of each policy that differs from the runner's settings."""
    builder = runner.model.make_input_builder(runner.build_cells())
    operation = builder.build_inputs().rows[0].operations[0]
    for player, (side, name) in enumerate(zip(ROLES, runner.side_names, strict=True)):
        unit = max(
            builder.offer_table.list_offered_units(operation, player), key=lambda unit: unit.is_armed * unit.cost
        )
        preference = {("preferred_unit", unit.name): f"buys {unit.name} first"}
        for (policy, value), description in (POLICY_DESCRIPTIONS | preference).items():
            if value != runner[f"{side}_{policy}"]:
                yield f"{name} {description}", f"{side}_{policy}", value


def analyze_policies(runner: SupplyRunner) -> Analysis:
    baseline_wins, rows = runner.play_trials()["attacker_wins"], []
    for description, name, value in iterate_policy_changes(runner):
        wins = runner.play_trials(**{name: value})["attacker_wins"]
        rows.append(
            {
                "policy": description,
                "setting": f"no {name}" if value is None else f"{name}={value}",
                **estimate_proportion(wins).to_columns("attacker_wins"),
                **estimate_proportion_change(wins, baseline_wins).to_columns("change"),
            }
        )
    table = pd.DataFrame(rows).sort_values("change", kind="stable")
    lowest, highest, is_attacker = table.iloc[0], table.iloc[-1], table["setting"].str.contains("attacker_")
    gains = table["change_low"].where(is_attacker, -table["change_high"])  # lower bounds, for the side that changes
    best = table.iloc[int(gains.argmax())]
    return table, [
        f"With one policy changed at a time, {runner.side_names[0]}'s chance runs from {lowest['attacker_wins']:.0%}, "
        f"if {lowest['policy']}, to {highest['attacker_wins']:.0%}, if {highest['policy']}.",
        f"A side can do better than assumed here: by {100 * abs(best['change']):.0f} points if {best['policy']}."
        if gains.max() > 0
        else "Neither side clearly gains by any of these changes.",
    ]
