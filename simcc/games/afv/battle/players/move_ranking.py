"""Which unit to move: a quick estimate for each, before any move is planned in full."""

from collections.abc import Callable

from simcc.engine.board import OFF_MAP
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.assessment import get_worth
from simcc.games.afv.battle.players.goal_selection import can_take_objectives
from simcc.games.afv.battle.players.goal_values import (
    evaluate_nearby_objectives,
    evaluate_objective_goal,
    find_flank_goal,
    select_flank_target,
    update_objective_factor,
)
from simcc.games.afv.battle.rules.queries.orders import can_activate, can_take_order, find_leader, is_in_command
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.game import GameState
from simcc.games.afv.battle.state.pieces import (
    NO_INDEX,
    Piece,
    PieceKind,
    is_gun_crew,
    is_on_map,
    is_squad_or_team,
    is_vehicle,
)
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.cards import Order


@battle_function
def count_groups(game: GameState, tables: MapTables, player: Player) -> None:
    """Fill `group_sizes`."""
    side = game.sides[player.side]
    for number in side.leaders[: side.leader_count]:
        leader, count = side.pieces[number], 0
        for piece in side.pieces[: side.piece_count * is_on_map(leader)]:
            count += is_in_command(tables, leader, piece) & can_activate(game, piece) & (piece.broken == 0)
        player.group_sizes[number] = count


@battle_function
def get_group_size(game: GameState, tables: MapTables, player: Player, piece: Piece) -> int:
    """The squads and teams that a leader can activate with this squad or team, itself included, or else 0."""
    if not (game.sides[piece.side].leader_count and is_squad_or_team(piece)):
        return 0
    number = find_leader(game, tables, piece)
    return 0 if number == NO_INDEX else max(1, player.group_sizes[number])


@battle_function
def compute_group_move_factor(player: Player, group_size: int) -> float:
    weights = player.weights
    return weights.group_move_factor + weights.follower_move_share * (group_size - 1) if group_size else 1.0


@battle_function
def get_cached_shot_value(game: GameState, player: Player, piece: Piece) -> float:
    """The value of a vehicle's free shot, if it has been evaluated on the present board, or else 0."""
    memory = player.units[piece.number]
    return memory.shot_value * (is_vehicle(piece) & (memory.shot_version == game.board_version))


@battle_function
def compute_move_priority(game: GameState, tables: MapTables, player: Player, piece: Piece) -> float:
    """Higher near a valuable goal, with a shot, and for the last mover, so that a plan lasts several cards.

    A share goes in rotation to the units that are valuable, broken, loaded or led, and have waited longest.
    """
    weights, memory = player.weights, player.units[piece.number]
    group_size = get_group_size(game, tables, player, piece)
    priority = get_worth(player, piece) * (1 + weights.broken_move_priority * piece.broken) / memory.risk_weight
    priority += weights.rider_move_priority * piece.seats_taken
    support_factor = 1 - weights.support_move_discount * (is_gun_crew(piece) | (piece.kind == PieceKind.LEADER))
    priority *= support_factor
    if group_size:
        priority *= weights.led_move_priority
    priority *= min(game.turn - memory.move_turn + 1, weights.max_waiting_turns) * weights.rotation_share
    if not weights.goal_priority_share or piece.broken:
        return priority
    goal_value = find_flank_goal(game, tables, player, piece)[1]
    if can_take_objectives(game, piece):
        goal_value = max(goal_value, evaluate_nearby_objectives(game, tables, player, piece, piece.hex))
    if piece.kind != PieceKind.LEADER or player.group_sizes[piece.number]:  # a lone leader can take objectives
        goal_value *= support_factor
    goal_value *= 1 + weights.plan_bonus * (piece.number == player.last_mover)
    goal_value *= compute_group_move_factor(player, group_size) / memory.risk_weight
    shot_share = weights.mover_shot_share * player.factors.mover_shot
    return priority + weights.goal_priority_share * goal_value + shot_share * get_cached_shot_value(game, player, piece)


@battle_function
def is_next_to_enemy_unit(game: GameState, tables: MapTables, piece: Piece) -> bool:
    is_next = False
    for hex in tables.hex_terrain[piece.hex].neighbour:
        state = game.hex_states[max(hex, 0)]
        is_next |= (hex != OFF_MAP) & (state.figures[1 - piece.side] + state.vehicles[1 - piece.side] > 0)
    return is_next


@battle_function
def rank_movers(
    game: GameState, tables: MapTables, player: Player, order: Order, get_priority: Callable[..., float]
) -> None:
    """Fill `priorities`. It is 0 for a unit that cannot take `order`, or that lately had no use for it."""
    side, weights = game.sides[player.side], player.weights
    if weights.goal_priority_share:
        update_objective_factor(game, player)
        player.flank_target = select_flank_target(game, tables, player)
        for objective in range(game.objective_count):
            player.objective_values[objective] = evaluate_objective_goal(game, player, objective)
    for piece in side.pieces[: side.piece_count]:
        priority = 0.0
        if can_activate(game, piece) & can_take_order(piece, order) & (piece.civilian == 0):
            is_due = player.units[piece.number].idle_until[order.value] <= game.turn
            if order == Order.ADVANCE and not is_vehicle(piece) and is_next_to_enemy_unit(game, tables, piece):
                priority = weights.assault_priority
            if is_due or (weights.mover_shot_share and get_cached_shot_value(game, player, piece) > 0):
                priority += get_priority(game, tables, player, piece)
        player.priorities[piece.number] = priority


@battle_function
def find_top_mover(game: GameState, player: Player) -> tuple[int, float]:
    """The number with the highest of `priorities` above 0, or `NO_INDEX`, and its priority."""
    chosen, best = NO_INDEX, 0.0
    for number in range(i64(game.sides[player.side].piece_count)):
        priority = player.priorities[number]
        chosen, best = number if priority > best else chosen, max(priority, best)
    return chosen, best
