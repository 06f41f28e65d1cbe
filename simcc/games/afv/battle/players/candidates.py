"""The orders that the search player tries besides the default one."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.assessment import update_surrender_bonuses
from simcc.games.afv.battle.players.hex_scoring import find_best_route
from simcc.games.afv.battle.players.move_ranking import compute_move_priority, count_groups, rank_movers
from simcc.games.afv.battle.players.move_selection import plan_move
from simcc.games.afv.battle.players.order_selection import has_shaken_unit, set_order_choice
from simcc.games.afv.battle.players.shot_cache import estimate_shot_value, locate_unit
from simcc.games.afv.battle.players.target_selection import plan_best_shots
from simcc.games.afv.battle.rules.queries.orders import (
    can_activate,
    can_order_recover,
    can_order_rout,
    can_take_order,
    count_order_cards,
)
from simcc.games.afv.battle.state.game import GameState, Side, get_enemy
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, is_vehicle
from simcc.games.afv.battle.state.player import NO_ORDER, Player
from simcc.games.afv.cards import Order

# By move style (usual, bold, wary, hasty): the factors of the caution and goal_progress weights.
CAUTION_FACTORS = (1.0, 0.1, 5.0, 0.5)
PROGRESS_FACTORS = (1.0, 0.5, 0.5, 6.0)


@battle_function
def get_destination(tables: MapTables, player: Player, side: Side, order: int, number: int) -> int:
    """The end of the planned route, or `NO_HEX` if `order` moves no unit."""
    if order != Order.MOVE and order != Order.ADVANCE:
        return NO_HEX
    hex = locate_unit(player, side.pieces[number]).hex
    for step in range(player.route.step_count):
        hex = tables.hex_terrain[hex].neighbour[player.route.directions[step]]
    return hex


@battle_function
def update_valuations(game: GameState, tables: MapTables, player: Player) -> None:
    """Value the units, groups, objectives and flanks, as the default player does before it plans an order."""
    update_surrender_bonuses(game, player)
    count_groups(game, tables, player)
    rank_movers(game, tables, player, Order.MOVE, compute_move_priority)


@battle_function
def plan_styled_move(game: GameState, tables: MapTables, player: Player, number: int, order: Order, style: int) -> bool:
    weights, piece = player.weights, game.sides[player.side].pieces[number]
    caution, goal_progress = weights.caution, weights.goal_progress
    weights.caution, weights.goal_progress = caution * CAUTION_FACTORS[style], goal_progress * PROGRESS_FACTORS[style]
    is_useful = plan_move(game, tables, player, piece, order, find_best_route)
    weights.caution, weights.goal_progress = caution, goal_progress
    return is_useful


@battle_function
def plan_candidate(game: GameState, tables: MapTables, player: Player, candidate: Any) -> None:
    """Fill `order_choice` and the route for a candidate other than the default."""
    update_valuations(game, tables, player)
    if candidate.order == Order.MOVE or candidate.order == Order.ADVANCE:
        order = Order.MOVE if candidate.order == Order.MOVE else Order.ADVANCE
        plan_styled_move(game, tables, player, candidate.number, order, candidate.style)
        set_order_choice(game, player, order, candidate.number, NO_HEX)
    elif candidate.order != NO_ORDER:
        set_order_choice(game, player, Order.FIRE, candidate.number, NO_HEX)
    player.order_choice.order = candidate.order


@battle_function
def add_candidate(candidates: Any, order: int, number: int, hex: int, style: int) -> None:
    """Append a candidate, unless it repeats one or the list is full."""
    for other in candidates.entries[: candidates.count]:
        if other.order == order and (number == NO_INDEX or (other.number == number and other.hex == hex)):
            return
    if candidates.count < candidates.limit:
        entry = candidates.entries[candidates.count]
        entry.order, entry.number, entry.hex, entry.style = order, number, hex, style
        candidates.count += 1


@battle_function
def rank_units(game: GameState, tables: MapTables, player: Player, candidates: Any, is_move: bool) -> int:
    """Fill `units` with the best few to move or to fire, best first, and return their count."""
    side, count, limit = game.sides[player.side], 0, player.weights.search_units
    for piece in side.pieces[: side.piece_count]:
        if not can_activate(game, piece) or piece.civilian:
            continue
        if is_move:
            can_move = can_take_order(piece, Order.MOVE) or can_take_order(piece, Order.ADVANCE)
            value = compute_move_priority(game, tables, player, piece) * can_move
        else:
            value = estimate_shot_value(game, tables, player, piece, 0.0, plan_best_shots)
        if value > 0 or (is_move and is_vehicle(piece)):
            position = count
            while position and candidates.values[position - 1] < value:
                candidates.units[position] = candidates.units[position - 1]
                candidates.values[position] = candidates.values[position - 1]
                position -= 1
            candidates.units[position], candidates.values[position] = piece.number, value
            count = min(count + 1, limit)
    return count


@battle_function
def add_moves(game: GameState, tables: MapTables, player: Player, candidates: Any) -> None:
    """Add each style's moves in turn. A vehicle that stays in its hex may still take its free shot (A.1)."""
    side, unit_count = game.sides[player.side], rank_units(game, tables, player, candidates, True)
    for style in range(len(CAUTION_FACTORS)):
        for number in candidates.units[:unit_count]:
            piece = side.pieces[number]
            for order in (Order.MOVE, Order.ADVANCE):
                if count_order_cards(side, order) and can_take_order(piece, order):
                    if plan_styled_move(game, tables, player, number, order, style) or (
                        is_vehicle(piece) and estimate_shot_value(game, tables, player, piece, 0.0, plan_best_shots) > 0
                    ):
                        hex = get_destination(tables, player, side, order.value, number)
                        add_candidate(candidates, order.value, number, hex, style)


@battle_function
def list_candidates(game: GameState, tables: MapTables, player: Player, candidates: Any) -> None:
    """Fill `candidates`, starting with the default order, which `player` has just chosen."""
    side, choice = game.sides[player.side], player.order_choice
    candidates.count, candidates.limit = 0, player.weights.search_candidates
    number = NO_INDEX if choice.order == NO_ORDER else choice.number
    add_candidate(candidates, choice.order, number, get_destination(tables, player, side, choice.order, number), 0)
    add_candidate(candidates, NO_ORDER, NO_INDEX, NO_HEX, 0)
    update_valuations(game, tables, player)
    if can_order_recover(game, side) and has_shaken_unit(side, True):
        add_candidate(candidates, Order.RECOVER.value, NO_INDEX, NO_HEX, 0)
    if can_order_rout(game, side) and has_shaken_unit(get_enemy(game, side), False):
        add_candidate(candidates, Order.ROUT.value, NO_INDEX, NO_HEX, 0)
    if count_order_cards(side, Order.FIRE):
        for shooter in candidates.units[: rank_units(game, tables, player, candidates, False)]:
            add_candidate(candidates, Order.FIRE.value, shooter, NO_HEX, 0)
    add_moves(game, tables, player, candidates)
