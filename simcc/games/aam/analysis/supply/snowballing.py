"""How much an early win decides, and which change of rule reduces that most.

The swing is P(success | the first result is a win) − P(success | it is a loss). In an operation, the first result is
that of the first day that is fought, and success is the attacker's victory. In a campaign they are the Axis result in
the first operation, and the Axis winning more of the later ones than the Allies. Snowballing is the part of the swing
that independent results would not have.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simcc.engine.stats.estimates import UNKNOWN, Interval, estimate_difference, estimate_mean, estimate_proportion
from simcc.engine.stats.intervals import Floats
from simcc.games.aam.analysis.supply.effects import Analysis, format_probability
from simcc.games.aam.analysis.supply.runner import POINT_KEYS, SupplyRunner
from simcc.games.aam.campaign.fixed_probability import iterate_endings
from simcc.games.aam.campaign.parameters import ALLIANCES, MAX_POINTS, ROLES
from simcc.games.aam.campaign.state import OPERATION_PLAN

OPTIONAL_RULES = ("supply_lines", "experience", "spoils")
AS_GIVEN, INDEPENDENT = "as given", "independent days"
DAILY_CHANCES = np.linspace(0, 1, 401)
EXTRA_SUPPLY, CAP_MARGIN = 10, 15


class Swing(NamedTuple):
    """The trials' flags, and what independent results would give after a first win and after a first loss."""

    has_won: Floats
    has_lost: Floats
    successes: Floats
    independent: tuple[float, float]
    independent_influence: Floats  # of each trial on the difference of those two


def tabulate_independent_chances(operation: Any, attacker_wins: int, defender_wins: int) -> Floats:
    """Return the attacker's chance from a score, by the next day's result (any, a win, a loss) and DAILY_CHANCES."""
    rest = np.zeros(1, OPERATION_PLAN)[0]
    rest.days, rest.wins_needed = operation.days - attacker_wins - defender_wins, operation.wins_needed
    rest.wins_needed[:] -= np.array([attacker_wins, defender_wins], np.int8)
    first_day_chances = np.stack([DAILY_CHANCES, np.ones_like(DAILY_CHANCES), np.zeros_like(DAILY_CHANCES)])
    endings = iterate_endings(rest, np.broadcast_to(DAILY_CHANCES, first_day_chances.shape), first_day_chances)
    return sum((chance for winner, _, _, chance in endings if winner == 0), np.zeros_like(first_day_chances))


def measure_operation_swing(trials: pd.DataFrame, operation: Any) -> Swing:
    """The independent days start from each trial's score, with the daily chance that gives the same win rate."""
    has_won, has_lost = (trials[f"{side}_wins_first_battle"].to_numpy(float) for side in ROLES)
    wins, is_fought = trials["attacker_wins"].to_numpy(float), has_won + has_lost > 0
    influence = np.zeros(len(trials))
    if not is_fought.any():
        return Swing(has_won, has_lost, wins, (np.nan, np.nan), influence)
    early_wins = trials.loc[is_fought, [f"{side}_early_wins" for side in ROLES]]
    scores, score_indices, counts = np.unique(early_wins, axis=0, return_inverse=True, return_counts=True)
    tables = np.array([tabulate_independent_chances(operation, *score) for score in scores.tolist()])
    overall, after_win, after_loss = np.average(tables, axis=0, weights=counts)
    column = np.abs(overall - wins[is_fought].mean()).argmin()
    slope = np.gradient(after_win - after_loss)[column] / max(np.gradient(overall)[column], 1e-9)
    chances, chances_after_win, chances_after_loss = tables[score_indices, :, column].T
    terms = chances_after_win - chances_after_loss + slope * (wins[is_fought] - chances)
    influence[is_fought] = (terms - terms.mean()) / is_fought.mean()
    return Swing(has_won, has_lost, wins, (after_win[column], after_loss[column]), influence)


def measure_campaign_swing(trials: pd.DataFrame) -> Swing:
    axis, allies = (trials.filter(regex=rf"operation_\d+_{side}_wins").to_numpy(float) for side in ALLIANCES)
    successes = np.asarray(axis[:, 1:].sum(axis=1) > allies[:, 1:].sum(axis=1), float)
    return Swing(axis[:, 0], allies[:, 0], successes, (successes.mean(),) * 2, np.zeros(len(trials)))


def estimate_snowball(*swings: Swing) -> Interval:
    """Estimate the snowballing of one sample or, given two with common random numbers, the first's minus the second's.

    It is unknown unless each side has won some first result.
    """
    value, influence, step = 0.0, np.zeros(len(swings[0].successes)), 1.0
    for sign, swing in zip((1, -1), swings, strict=False):
        value -= sign * (swing.independent[0] - swing.independent[1])
        influence -= sign * swing.independent_influence
        for group_sign, mask in ((sign, swing.has_won), (-sign, swing.has_lost)):
            if not mask.any():
                return UNKNOWN
            rate = np.average(swing.successes, weights=mask)
            value += group_sign * rate
            influence += group_sign * mask * (swing.successes - rate) / mask.mean()
            step = max(step, 1 / mask.mean())  # the largest influence that one more trial could have
    return estimate_mean((value + influence) / step).scale(step)._replace(value=value)


def tabulate_swing(swing: Swing, baseline: Swing) -> dict[str, float]:
    after_win, after_loss = (estimate_proportion(swing.successes[mask > 0]) for mask in swing[:2])
    return {
        **after_win.to_columns("after_win"),
        **after_loss.to_columns("after_loss"),
        **estimate_difference(after_win, after_loss).to_columns("swing"),
        **estimate_snowball(swing).to_columns("snowball"),
        **(UNKNOWN if swing is baseline else estimate_snowball(swing, baseline)).to_columns("change"),
    }


def list_rule_changes(runner: SupplyRunner) -> dict[str, dict[str, Any]]:
    """Return the settings of each change that may reduce snowballing, by its description."""
    changes: dict[str, dict[str, Any]] = {
        f"{'without' if runner[name] else 'with'} {name.replace('_', ' ')}": {name: not runner[name]}
        for name in OPTIONAL_RULES
    }
    if runner["supply_lines"] and runner["streak"] > 1:
        changes["with ranks that shift after every day"] = {"streak": 1}
    if runner["capture_range"]:
        changes["with captures only in the same hex"] = {"capture_range": 0}
    cap = CAP_MARGIN + max(terms[f"{role}_core_points"] for terms in runner.given.operations for role in ROLES)
    if cap < runner["roster_cap"]:
        changes[f"with a roster cap of {cap}"] = {"roster_cap": cap}
    table = [min(points + EXTRA_SUPPLY, MAX_POINTS) for points in runner.given.table]
    changes[f"with {EXTRA_SUPPLY} more points at every rank"] = dict(zip(POINT_KEYS, table, strict=True))
    if not runner.is_campaign:
        limit = min(runner.given.operations[0]["bank_limit"] + runner.given.table[1], MAX_POINTS)
        changes[f"with a bank limit of {limit}"] = {"bank_limit": limit}
    elif runner["replacement_points"] < (cap := runner["roster_cap"]):
        changes[f"with replacements up to {cap} points"] = {"replacement_points": cap}
    return changes


def measure_swing(runner: SupplyRunner, overrides: dict[str, Any], operation: Any) -> Swing:
    trials = runner.play_trials(accounts=True, **overrides)
    return measure_campaign_swing(trials) if runner.is_campaign else measure_operation_swing(trials, operation)


def analyze_snowballing(runner: SupplyRunner) -> Analysis:
    operation, changes = runner.prepare_inputs().rows[0].operations[0], list_rule_changes(runner)
    swings = {
        label: measure_swing(runner, overrides, operation) for label, overrides in {AS_GIVEN: {}, **changes}.items()
    }
    baseline, success_column = swings[AS_GIVEN], "axis_leads" if runner.is_campaign else "attacker_wins"
    rows: list[dict[str, Any]] = [
        {
            "rules": label,
            **estimate_proportion(swing.successes).to_columns(success_column),
            **tabulate_swing(swing, baseline),
        }
        for label, swing in swings.items()
    ]
    if not runner.is_campaign:
        after_win, after_loss = baseline.independent
        rows.append({"rules": INDEPENDENT, success_column: rows[0][success_column], "swing": after_win - after_loss})
        rows[-1] |= {"after_win": after_win, "after_loss": after_loss}
    table, first_result = pd.DataFrame(rows), "operation" if runner.is_campaign else "battle"
    if np.isnan(rows[0]["swing"]) or (runner.is_campaign and len(runner.campaign.operations) == 1):
        reason = f"only one side won a first {first_result}" if np.isnan(rows[0]["swing"]) else "there is one operation"
        return table, [f"Snowballing cannot be measured, since {reason}."]
    snowball = estimate_snowball(baseline).scale(100)
    finding = (
        f"That swing is {snowball.scale(-1).format('.0f')} percentage points less than independent results would "
        "give, so there is no snowballing: the loser tends to recover."
        if snowball.high < 0
        else f"Of that swing, {snowball.format('.0f')} percentage points are snowballing: what the first "
        f"{first_result} does to the later ones."
    )
    success = "win most of the later operations in" if runner.is_campaign else "wins"
    verdicts = [
        f"{'The ' * runner.is_campaign}{runner.side_names[0]} {success} {rows[0]['after_win']:.0%} of "
        f"{'campaigns' if runner.is_campaign else 'operations'} after winning the first {first_result}, and "
        f"{rows[0]['after_loss']:.0%} after losing it. {finding}"
    ]
    if table["change"].notna().any():
        label = rows[int(table["change"].argmin())]["rules"]
        fresh_runner = runner.derive_runner(runner.trial_count, seed_stream=1)
        changed, unchanged = (measure_swing(fresh_runner, overrides, operation) for overrides in (changes[label], {}))
        subject = (
            "the Axis chance in the later operations" if runner.is_campaign else f"{runner.side_names[0]}'s chance"
        )
        verdicts.append(describe_best_change(label, changed, unchanged, len(changes), subject))
    return table, verdicts


def describe_best_change(label: str, changed: Swing, unchanged: Swing, change_count: int, subject: str) -> str:
    reduction = estimate_snowball(unchanged, changed).scale(100)
    if not reduction.low > 0:
        return (
            f"None of the {change_count} rule changes tried clearly reduces it. The best candidate is to play {label}."
        )
    return (
        f"Of {change_count} rule changes, playing {label} reduces it most: by {reduction.format('.0f')} points on "
        f"fresh dice. It moves {subject} from {unchanged.successes.mean():.0%} to "
        f"{format_probability(estimate_proportion(changed.successes))}."
    )
