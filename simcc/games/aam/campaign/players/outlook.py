"""A player's estimate of its chance of winning the operation, and the banking and retreating that follow from it.

The estimate solves a simplified operation by backward induction. A side's strength is its roster plus its bank.
A day's log-odds are linear in the logarithm of the rosters' ratio, both lose points in a battle, and either side may
concede before it.
"""

import math
from typing import Any, NamedTuple

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.games.aam.battle.state.game import DRAW, UNDECIDED
from simcc.games.aam.campaign.parameters import MAX_RANK
from simcc.games.aam.campaign.player_memory import STRENGTH_GRID_SIZE
from simcc.games.aam.campaign.rules.queries.formulas import determine_operation_winner

CONCEDE_AT_ONCE = 1e9  # as a retreat ratio
RETREAT_RATIO_COUNT = 10  # the strength ratios at which conceding is compared with fighting on
DIFFERENCE_POINTS = 10.0  # the step of the finite differences that compare spending with banking
MIN_CHANCE_GAIN = 1e-4


class Standing(NamedTuple):
    """One side before a day's battle."""

    wins: int
    points: float  # in its roster
    banked_points: float


@inline_battle_function
def locate_strength(forecast: Any, strength: float) -> tuple[int, float]:
    """Return the grid index below `strength`, and the fraction of the way to the next. The grid is quadratic."""
    coordinate = (STRENGTH_GRID_SIZE - 1) * math.sqrt(min(strength / forecast.max_strength, 1.0))
    index = min(int(coordinate), STRENGTH_GRID_SIZE - 2)
    return index, coordinate - index


@noinline_battle_function
def interpolate_chance(
    forecast: Any, own: Standing, enemy: Standing, has_won: bool, kept: float, enemy_kept: float
) -> float:
    """Return the chance of winning the operation after a day, in which a draw counts as half.

    `kept` and `enemy_kept` are the fractions of each roster that survive the day.
    """
    chances = forecast.chances[own.wins + has_won, enemy.wins + 1 - has_won]
    row, row_fraction = locate_strength(forecast, kept * own.points + own.banked_points)
    column, fraction = locate_strength(forecast, enemy_kept * enemy.points + enemy.banked_points)
    low = (1 - fraction) * chances[row, column] + fraction * chances[row, column + 1]
    high = (1 - fraction) * chances[row + 1, column] + fraction * chances[row + 1, column + 1]
    return float((1 - row_fraction) * low + row_fraction * high)


@inline_battle_function
def estimate_log_odds(weights: Any, own: Standing, enemy: Standing) -> float:
    """Return the log-odds of winning a day that follow from the points alone."""
    return float(weights.day_slope * math.log((own.points + 1) / (enemy.points + 1)))


@noinline_battle_function
def evaluate_fight(weights: Any, forecast: Any, own: Standing, enemy: Standing, bias: float) -> float:
    """Return the chance of winning the operation if the day is fought to its end. `bias` adds to its log-odds."""
    log_odds, loser_kept = bias + estimate_log_odds(weights, own, enemy), weights.day_loser_survival
    loss_factor = math.exp(weights.day_loss_slope * log_odds)
    kept, enemy_kept = 1 / (1 + weights.day_winner_loss / loss_factor), 1 / (1 + weights.day_winner_loss * loss_factor)
    after_win = interpolate_chance(forecast, own, enemy, True, kept, loser_kept)
    after_loss = interpolate_chance(forecast, own, enemy, False, loser_kept, enemy_kept)
    return after_loss + (after_win - after_loss) / (1 + math.exp(-log_odds))


@battle_function
def evaluate_day(weights: Any, forecast: Any, own: Standing, enemy: Standing) -> float:
    """Return the chance of winning the operation by the better of fighting and conceding at once."""
    conceded_chance = interpolate_chance(forecast, own, enemy, False, 1.0, 1.0)
    return max(evaluate_fight(weights, forecast, own, enemy, forecast.day_bias), conceded_chance)


@battle_function
def make_standing(plan: Any, operation: Any, wins: int, strength: float) -> Standing:
    """Return the standing of a side that fields as much of `strength` as the cap allows, and banks the rest."""
    points = min(strength, plan.roster_cap)
    return Standing(wins, points, min(strength - points, operation.bank_limit))


@battle_function
def estimate_supply(plan: Any, operation: Any, player: int, lead: int) -> float:
    """Return a day's supply for a player who leads by `lead` wins, assuming that they came in a row."""
    shift = max(abs(lead) - plan.streak + 1, 0) * plan.supply_lines
    return float(plan.supply[min(max(operation.ranks[player] + (shift if lead < 0 else -shift), 0), MAX_RANK)])


@battle_function
def tabulate_chances(weights: Any, forecast: Any, plan: Any, operation: Any, player: int) -> None:
    """Fill `forecast.chances`, from the last day back to the first. `forecast.day_bias` is already set."""
    max_supply = max(plan.supply[0], plan.supply[1], plan.supply[2]) * (operation.days + plan.first_day_allotments)
    max_points = (max(operation.core_points[0], operation.core_points[1]) + max_supply) * plan.operation_count
    forecast.max_strength = max(min(plan.roster_cap + operation.bank_limit, max_points), 1)
    step = forecast.max_strength / (STRENGTH_GRID_SIZE - 1) ** 2
    for wins in range(operation.wins_needed[player], -1, -1):
        for enemy_wins in range(operation.wins_needed[1 - player], -1, -1):
            wins_0, wins_1 = (enemy_wins, wins) if player else (wins, enemy_wins)
            winner = determine_operation_winner(operation, wins_0, wins_1, wins + enemy_wins)
            supply = estimate_supply(plan, operation, player, wins - enemy_wins)
            enemy_supply = estimate_supply(plan, operation, 1 - player, enemy_wins - wins)
            for row in range(STRENGTH_GRID_SIZE):
                own = make_standing(plan, operation, wins, step * row * row + supply)
                for column in range(STRENGTH_GRID_SIZE):
                    chance = 0.5 if winner == DRAW else 1.0 * (winner == player)
                    if winner == UNDECIDED:
                        enemy = make_standing(plan, operation, enemy_wins, step * column * column + enemy_supply)
                        enemy_conceded_chance = interpolate_chance(forecast, own, enemy, True, 1.0, 1.0)
                        chance = min(evaluate_day(weights, forecast, own, enemy), enemy_conceded_chance)
                    forecast.chances[wins, enemy_wins, row, column] = chance


@battle_function
def compute_bank_factor(weights: Any, forecast: Any, own: Standing, enemy: Standing) -> float:
    """Return the chance that the last of `own.points` add if they are banked, relative to that if they are spent."""
    points = min(DIFFERENCE_POINTS, own.points)
    base_chance = evaluate_day(weights, forecast, Standing(own.wins, own.points - points, own.banked_points), enemy)
    banking = Standing(own.wins, own.points - points, own.banked_points + points)
    banked_gain = max(evaluate_day(weights, forecast, banking, enemy) - base_chance, 0.0)
    spent_gain = max(evaluate_day(weights, forecast, own, enemy) - base_chance, 0.0)
    return float(weights.bank_value * min(banked_gain / (spent_gain + MIN_CHANCE_GAIN), 1.0))


@battle_function
def compute_retreat_ratio(weights: Any, forecast: Any, own: Standing, enemy: Standing, log_odds: float) -> float:
    """Return the share of the enemy's strength below which conceding gives a better chance than fighting on.

    `log_odds` are those of winning the day with the rosters as they stand.
    """
    bias = log_odds - estimate_log_odds(weights, own, enemy)
    conceded_chance = interpolate_chance(forecast, own, enemy, False, 1.0, 1.0)
    if conceded_chance > evaluate_fight(weights, forecast, own, enemy, bias) + weights.concession_margin:
        return CONCEDE_AT_ONCE
    later_enemy = Standing(enemy.wins, weights.retreat_enemy_left * enemy.points, enemy.banked_points)
    for step in range(RETREAT_RATIO_COUNT - 1, 0, -1):
        ratio = step / RETREAT_RATIO_COUNT * own.points / max(enemy.points, 1.0)
        later = Standing(own.wins, ratio * later_enemy.points, own.banked_points)
        conceded_chance = interpolate_chance(forecast, later, later_enemy, False, weights.retreat_escape, 1.0)
        if conceded_chance > evaluate_fight(weights, forecast, later, later_enemy, bias) + weights.retreat_margin:
            return ratio
    return 0.0
