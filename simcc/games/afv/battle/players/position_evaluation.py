"""A side's chance to win from the position in which a rollout stops: a logistic function of a few differences."""

import math

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.assessment import compute_deficit, compute_worth
from simcc.games.afv.battle.players.goal_selection import can_take_objectives
from simcc.games.afv.battle.rules.queries.board import get_distance
from simcc.games.afv.battle.rules.queries.objectives import get_known_value
from simcc.games.afv.battle.rules.queries.orders import can_take_order, count_order_cards
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.game import DRAW, GameState, Side, get_enemy
from simcc.games.afv.battle.state.pieces import Status, WeaponState, is_deployed
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.cards import Order

BASE_STRENGTH = 3.0  # added to each side's, so that a ratio is finite
MAX_DISTANCE = 16  # from an objective
DISTANCE_OFFSET = 4


@battle_function
def compute_strength(player: Player, side: Side) -> float:
    """The worth of the units in play, less a share for each condition that hampers them."""
    weights, strength = player.weights, BASE_STRENGTH
    for piece in side.pieces[: side.piece_count]:
        if piece.status != Status.ELIMINATED and not piece.bailed_out:
            hindrance_count = piece.suppressed + piece.immobilized + (piece.main.state == WeaponState.BROKEN)
            share = (1 - weights.value_broken_loss * piece.broken) / (1 + weights.value_hampered_loss * hindrance_count)
            strength += compute_worth(player, piece) * share
    return strength


@battle_function
def compute_objective_distance(game: GameState, tables: MapTables, side: Side, hex: int) -> int:
    """The distance from `hex` of the nearest unit that can take it."""
    distance = MAX_DISTANCE
    for piece in side.pieces[: side.piece_count]:
        if is_deployed(piece) and can_take_objectives(game, piece):
            if piece.hex == hex or can_take_order(piece, Order.MOVE):
                distance = min(distance, get_distance(tables, piece.hex, hex))
    return distance


@battle_function
def compute_objective_reach(game: GameState, tables: MapTables, side: Side) -> float:
    """The VP of the objectives, each times a number from −1 to 1 for the side that is nearer."""
    reach = 0.0
    for objective in range(game.objective_count):
        hex = i64(game.objectives[objective])
        own = compute_objective_distance(game, tables, side, hex)
        other = compute_objective_distance(game, tables, get_enemy(game, side), hex)
        reach += get_known_value(game, side.side, objective) * (other - own) / (other + own + DISTANCE_OFFSET)
    return reach


@battle_function
def count_spare_losses(side: Side) -> int:
    """The losses at which the side surrenders."""
    return max(min(side.conditions.surrender - side.casualties, side.remaining_count), 0)


@battle_function
def count_useful_cards(side: Side) -> int:
    return min(count_order_cards(side, Order.FIRE), 2) + min(count_order_cards(side, Order.MOVE), 2)


@battle_function
def compute_position_features(
    game: GameState, tables: MapTables, player: Player
) -> tuple[float, float, float, float, float]:
    """The VP lead, objective reach, strength, losses before surrender and cards of the player, against the enemy's.

    VP count for more, and units for less, as time runs out.
    """
    side, enemy = game.sides[player.side], get_enemy(game, player)
    scale = math.sqrt(max(player.weights.expected_end_time + 1 - game.time, game.special.sudden_death - game.time, 1))
    return (
        -(compute_deficit(game, player) + enemy.secret_lead) / scale,
        compute_objective_reach(game, tables, side),
        math.log(compute_strength(player, side) / compute_strength(player, enemy)) * scale,
        math.log((count_spare_losses(side) + 1) / (count_spare_losses(enemy) + 1)),
        float(count_useful_cards(side) - count_useful_cards(enemy)),
    )


@battle_function
def estimate_win_chance(game: GameState, tables: MapTables, player: Player) -> float:
    if game.ending:
        return 0.5 if game.winner == DRAW else 1.0 * (game.winner == player.side)
    weights = player.weights
    lead, reach, strength, spare_losses, cards = compute_position_features(game, tables, player)
    logit = weights.value_lead * lead + weights.value_reach * reach + weights.value_strength * strength
    logit += weights.value_spare_losses * spare_losses + weights.value_cards * cards
    return 1 / (1 + math.exp(-logit))
