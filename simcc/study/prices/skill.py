"""How a verdict depends on the players' skill: prices under `novice`, and an exchange rate under `expert`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from simcc.engine.battle.conditions import TACTICS_PARAMETERS
from simcc.engine.battle.model import BattleModel
from simcc.engine.battle.weights import EXPERT, NOVICE
from simcc.engine.stats.estimates import Interval, estimate_difference
from simcc.engine.stats.intervals import compute_difference_interval, widen_for_comparisons
from simcc.study.prices.fixed_forces import estimate_force_score
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.prices.price_estimation import PriceEstimate, estimate_prices
from simcc.study.prices.study_result import format_list
from simcc.study.prices.verdicts import TOLERANCE, compute_fair_margin

EXPERT_BATTLES = 200


class SkillCheck(NamedTuple):
    table: pd.DataFrame
    sentences: list[str]


def has_skill_level(model: BattleModel, level: str) -> bool:
    return model.player_weights is not None and level in model.player_weights.presets


def compare_skill_prices(
    estimate: PriceEstimate, named: Sequence[int], battles: int, tolerance: float = TOLERANCE, scale: float = 1
) -> SkillCheck:
    """Price the pool between novices and between default players. `estimate` serves for the level that it played.

    The table has each unit's two prices and their `change` from novice to default, largest first. The intervals of
    `change` hold for all units at once. A unit `depends_on_skill` if its interval excludes 0, and the change exceeds
    the margin of a fair cost.

    Args:
        estimate: A priced pool.
        named: The roster indices of the units whose prices get a sentence.
        battles: The number of battles for a level that `estimate` did not play.
        tolerance: The smallest change that matters, as a fraction of the price between default players.
        scale: The factor from the estimate's prices to those that are shown.
    """
    runner, pool = estimate.runner, estimate.config.pool
    default = runner.model.get_player_weights().default_preset
    fits = {level: _estimate_level_prices(estimate, level, battles).fit for level in (NOVICE, default)}
    table = pd.DataFrame({"name": [*map(runner.get_unit_name, pool)]}, index=pool)
    for level, fit in fits.items():
        table[level], (table[f"{level}_low"], table[f"{level}_high"]) = fit.values, fit.bounds
    # The margins are those of the unconstrained values, since a bound that is clipped at 0 understates the error.
    after, before = (
        (fit.values, *(bound + fit.values - fit.unconstrained_values for bound in fit.unconstrained_bounds))
        for fit in (fits[default], fits[NOVICE])
    )
    change = after[0] - before[0]
    low, high = widen_for_comparisons(change, compute_difference_interval(after, before), len(pool))
    margins = np.array([compute_fair_margin(price, tolerance) for price in after[0]])
    table = table.assign(change=change, change_low=low, change_high=high)
    table["depends_on_skill"] = ((low > 0) | (high < 0)) & (np.abs(change) > margins)
    table[table.select_dtypes(float).columns] *= scale
    table = table.sort_values("change", key=np.abs, ascending=False, kind="stable")
    sentences = [
        f"{runner.get_unit_name(unit)} is worth {_get_interval(table, unit, NOVICE).format()} between {NOVICE} "
        f"players, and {_get_interval(table, unit, default).format()} between {default} ones."
        for unit in named
        if unit in pool
    ]
    return SkillCheck(table, [*sentences, _describe_dependence(table, default)])


def check_expert_exchange_rate(
    runner: MatchupRunner, exchange: pd.DataFrame, battles: int = EXPERT_BATTLES
) -> SkillCheck:
    """Replay the most even row of an exchange rate with `expert` on both sides.

    Args:
        runner: The runner that played `exchange`.
        exchange: The table of `estimate_exchange_rate`.
        battles: The number of battles between experts, each of which takes as long as hundreds of others.
    """
    row = int(np.abs(exchange["score"].to_numpy() - 0.5).argmin())
    names = exchange["a"].iloc[row], exchange["b"].iloc[row]
    a, b = ([runner.roster.find_index(unit.name) for unit in runner.roster.parse_force(name)] for name in names)
    experts = _apply_tactics(runner, EXPERT).fork_stream(f"{names[1]}: exchange rate between experts", battles)
    score, played = estimate_force_score(experts, a, b, battles), _get_interval(exchange, exchange.index[row], "score")
    shift = estimate_difference(score, played)
    favourite = names[shift.value < 0]
    conclusion = f"skill favours {favourite}" if shift.low > 0 or shift.high < 0 else "the difference may be chance"
    columns = {**played.to_columns("score"), **score.to_columns("expert_score"), **shift.to_columns("shift")}
    sentence = (
        f"Between {EXPERT} players, {names[0]} scores {score.format('.0%')} against {names[1]}, and otherwise "
        f"{played.format('.0%')}: {conclusion}."
    )
    return SkillCheck(pd.DataFrame([{"a": names[0], "b": names[1], **columns, "battles": battles}]), [sentence])


def _apply_tactics(runner: MatchupRunner, level: str) -> MatchupRunner:
    return runner.with_settings(dict.fromkeys(TACTICS_PARAMETERS, level))


def _estimate_level_prices(estimate: PriceEstimate, level: str, battles: int) -> PriceEstimate:
    """Another level is played on a stream of its own, so that the two estimates are independent."""
    if all(estimate.runner.settings[name] == level for name in TACTICS_PARAMETERS):
        return estimate
    runner = _apply_tactics(estimate.runner, level).fork_stream(f"{level} players")
    return estimate_prices(runner, replace(estimate.config, battles=battles, precision=None))


def _get_interval(table: pd.DataFrame, label: int, name: str) -> Interval:
    return Interval(*(table[column][label] for column in (name, f"{name}_low", f"{name}_high")))


def _describe_dependence(table: pd.DataFrame, default: str) -> str:
    dependent, clauses = table[table["depends_on_skill"]], []
    for word, rows in (("more", dependent[dependent["change"] > 0]), ("less", dependent[dependent["change"] < 0])):
        if len(rows):
            names = [f"{name} ({change:+.1f})" for name, change in zip(rows["name"], rows["change"], strict=True)]
            clauses.append(f"{format_list(names)} {'is' if len(rows) == 1 else 'are'} worth {word}")
    if not clauses:
        return f"No unit's worth differs clearly between {NOVICE} and {default} players."
    return f"Worth depends on skill: between {default} players, rather than {NOVICE} ones, {'; '.join(clauses)}."
