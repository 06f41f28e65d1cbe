"""The arithmetic of the campaign rules. Docstrings start with the heading in the rule text."""

from typing import Any

from simcc.engine.compilation.linking import inline_battle_function
from simcc.games.aam.battle.state.game import DRAW, UNDECIDED
from simcc.games.aam.campaign.parameters import MAX_RANK


@inline_battle_function
def compute_platoon_value(cost: int, survivor_count: int, size: int) -> int:
    """Ruling: in a roster, a platoon counts as `cost` times its surviving fraction, rounded up."""
    return -(-cost * survivor_count // size)


@inline_battle_function
def compute_refund(cost: int, survivor_count: int, size: int, percent: int) -> int:
    """Retired Units: `percent` of `cost`, times the platoon's surviving fraction, rounded up."""
    return -(-cost * survivor_count * percent // (100 * size))


@inline_battle_function
def compute_replacement_points(roster_points: int, target_points: int) -> int:
    """Unit Replacements: the points that raise a roster to `target_points`."""
    return max(target_points - roster_points, 0)


@inline_battle_function
def get_allotment(plan: Any, army: Any, day: int) -> int:
    """Operation Resources: the supply that arrives on `day` of an operation, counted from 0."""
    return int(plan.supply[army.rank] * (1 if day else plan.first_day_allotments))


@inline_battle_function
def extend_streak(streak: int, result: int) -> int:
    """Count consecutive wins as positive and losses as negative. `result` is 1, −1, or 0 for a draw."""
    return streak + result if streak * result > 0 else result


@inline_battle_function
def shift_rank(rank: int, streak: int, min_streak: int) -> int:
    """Lengthening Supply Lines: `min_streak` wins lower the rank by 1, and as many losses raise it by 1."""
    return min(max(rank - (streak >= min_streak) + (streak <= -min_streak), 0), MAX_RANK)


@inline_battle_function
def determine_operation_winner(operation: Any, wins_0: int, wins_1: int, days_played: int) -> int:
    """Victory Conditions: the first player to reach `wins_needed`. Ruling: a draw if the days run out first."""
    if wins_0 >= operation.wins_needed[0] or wins_1 >= operation.wins_needed[1]:
        return int(wins_0 < operation.wins_needed[0])
    return UNDECIDED if days_played < operation.days else DRAW


@inline_battle_function
def is_decisive_day(game: Any, operation: Any, player: int) -> bool:
    """Return whether the current day is the last one, or losing it would lose `player` the operation."""
    return bool(game.armies[1 - player].wins + 1 == operation.wins_needed[1 - player] or game.day + 1 == operation.days)


@inline_battle_function
def compute_campaign_points(operation: Any, player: int, wins: int, winner: int) -> int:
    """Return 1 for each day won, plus the operation's bonus if `player` is its `winner`."""
    return wins + int(operation.bonus_points[player]) * (winner == player)


@inline_battle_function
def is_goal_reached(score_0: int, score_1: int, goal: int) -> bool:
    """Return whether a campaign ends early. Ruling: `goal` is checked only when an operation ends."""
    return 0 < goal <= max(score_0, score_1)


@inline_battle_function
def determine_campaign_winner(score_0: int, score_1: int) -> int:
    return DRAW if score_0 == score_1 else int(score_1 > score_0)
