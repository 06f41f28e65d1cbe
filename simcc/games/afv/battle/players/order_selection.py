"""Which order to give next. Each `try_` function sets `order_choice` if it returns true."""

from collections.abc import Callable
from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.assessment import (
    compute_reveal_cost,
    get_hold_fire_value,
    get_worth,
    update_surrender_bonuses,
)
from simcc.games.afv.battle.players.card_selection import compute_min_order_value, should_discard_hand
from simcc.games.afv.battle.players.hex_scoring import find_best_route
from simcc.games.afv.battle.players.move_ranking import (
    compute_group_move_factor,
    compute_move_priority,
    count_groups,
    find_top_mover,
    get_cached_shot_value,
    get_group_size,
    rank_movers,
)
from simcc.games.afv.battle.players.move_selection import plan_move, plan_stationary_shot, restore_plan, save_plan
from simcc.games.afv.battle.players.odds import compute_chance_above
from simcc.games.afv.battle.players.shot_cache import estimate_shot_value, locate_unit
from simcc.games.afv.battle.players.target_selection import plan_best_shots
from simcc.games.afv.battle.rules.queries.board import compute_rally_morale, get_distance
from simcc.games.afv.battle.rules.queries.orders import (
    can_activate,
    can_call_artillery,
    can_order_recover,
    can_order_rout,
    can_take_order,
    count_order_cards,
)
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.game import GameState, Side, get_enemy
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    is_on_map,
    is_vehicle,
)
from simcc.games.afv.battle.state.player import Player
from simcc.games.afv.cards import Order

USELESS = -1.0  # below the value of any useful move


@battle_function
def set_order_choice(game: GameState, player: Player, order: Order, number: int, hex: int) -> bool:
    choice = player.order_choice
    choice.order, choice.number, choice.hex = order.value, number, hex
    player.pass_count = 0
    if order == Order.MOVE or order == Order.ADVANCE:
        player.units[number].move_turn = game.turn
    if order == Order.MOVE and player.route.step_count:
        player.last_mover = number
    return True


@battle_function
def try_recover(game: GameState, player: Player) -> bool:
    """Recover comes before other orders only for units that are worth it. The last card needs `min_recover_worth`."""
    side, weights = game.sides[player.side], player.weights
    if not (side.needs_recovery & can_order_recover(game, side)):
        return False
    worth = 0.0
    for piece in side.pieces[: side.piece_count]:
        share = piece.broken + weights.suppressed_share * piece.suppressed
        worth += get_worth(player, piece) * share * is_on_map(piece)
    min_worth = weights.min_recover_worth * (count_order_cards(side, Order.RECOVER) == 1)
    if worth * weights.recover_share <= player.min_order_value or worth < max(
        min_worth, weights.min_spare_recover_worth
    ):
        return False
    return set_order_choice(game, player, Order.RECOVER, NO_INDEX, NO_HEX)


@battle_function
def try_rout(game: GameState, tables: MapTables, player: Player) -> bool:
    """Rout is worth the chance of driving a broken unit off its own edge, and a share of that of driving it back."""
    enemy, value = get_enemy(game, player), -1.0
    if not (enemy.needs_recovery & can_order_rout(game, game.sides[player.side])):
        return False
    for piece in enemy.pieces[: enemy.piece_count]:
        if piece.broken & is_on_map(piece) & ~(piece.bailed_out | piece.immobilized):
            morale = compute_rally_morale(game, tables, piece)
            if morale <= player.weights.max_rout_morale:
                chance = compute_chance_above(morale + tables.hex_terrain[piece.hex].from_edge[enemy.edge])
                chance += player.weights.retreat_share * compute_chance_above(morale)
                value = max(value, 0.0) + chance * get_worth(player, piece)
    return value >= player.min_order_value and set_order_choice(game, player, Order.ROUT, NO_INDEX, NO_HEX)


@battle_function
def has_shaken_unit(side: Side, includes_suppressed: bool) -> bool:
    for piece in side.pieces[: side.piece_count * side.needs_recovery]:
        if is_on_map(piece) & (piece.broken | (piece.suppressed & includes_suppressed)):
            return True
    return False


@battle_function
def try_spare_card(game: GameState, player: Player) -> bool:
    """Use an order that is left over on any Rout or surplus Recover, so that the card is replaced."""
    side, weights = game.sides[player.side], player.weights
    if not (game.orders_given and weights.plays_spare_cards):
        return False
    if can_order_rout(game, side) and has_shaken_unit(get_enemy(game, player), False):
        return set_order_choice(game, player, Order.ROUT, NO_INDEX, NO_HEX)
    is_surplus = count_order_cards(side, Order.RECOVER) > player.kept_counts[Order.RECOVER.value]
    if is_surplus and can_order_recover(game, side) and has_shaken_unit(side, True):
        return set_order_choice(game, player, Order.RECOVER, NO_INDEX, NO_HEX)
    return False


@battle_function
def find_best_shooter(
    game: GameState, tables: MapTables, player: Player, vehicles_only: bool, plan_shots: Callable[..., Any]
) -> tuple[int, float]:
    """The number of the unit with the best shot above `min_shot_value`, or `NO_INDEX`, and the shot's value."""
    side, weights = game.sides[player.side], player.weights
    chosen, best, count = NO_INDEX, max(weights.min_shot_value, player.min_order_value), 0
    for piece in side.pieces[: side.piece_count]:  # a branch-free filter
        is_idle = piece.broken & (piece.bailed_out | is_vehicle(piece))
        player.shooters[count] = piece.number
        count += can_activate(game, piece) & (is_idle == 0) & (is_vehicle(piece) | (not vehicles_only))
    for number in player.shooters[:count]:
        piece = side.pieces[number]
        value = estimate_shot_value(game, tables, player, piece, weights.contender_share * best, plan_shots)
        group_size = get_group_size(game, tables, player, piece) if value > 0 else 0
        if group_size:
            value *= weights.group_fire_factor + weights.follower_fire_share * (group_size - 1)
        value -= compute_reveal_cost(game, player, piece)
        chosen, best = number if value > best else chosen, max(value, best)
    return chosen, best


@battle_function
def evaluate_move(
    game: GameState, tables: MapTables, player: Player, piece: Piece, order: Order, find_route: Callable[..., bool]
) -> float:
    """Plan the move of `piece`, and return its value with the free shot, or `USELESS`.

    A unit that has nowhere to go is not planned again for `idle_turns`.
    """
    weights, idle_until = player.weights, player.units[piece.number].idle_until
    is_idle = idle_until[order.value] > game.turn and is_vehicle(piece) and is_on_map(piece) and not piece.seats_taken
    if is_idle:
        plan_stationary_shot(player, piece)
    is_useful = not is_idle and plan_move(game, tables, player, piece, order, find_route)
    if not (is_useful or is_idle):
        idle_until[order.value] = game.turn + weights.idle_turns
    value = player.move_value * compute_group_move_factor(player, get_group_size(game, tables, player, piece))
    if weights.mover_shot_share and (player.route.step_count or game.rulings.stationary_free_shot):
        shot_value = get_cached_shot_value(game, player, piece) - compute_reveal_cost(game, player, piece)
        value += weights.mover_shot_share * player.factors.mover_shot * max(0.0, shot_value)
        is_useful |= shot_value > weights.min_free_shot_value
    return value if is_useful else USELESS


@battle_function
def try_ranked_move(
    game: GameState, tables: MapTables, player: Player, order: Order, find_route: Callable[..., bool]
) -> bool:
    """Plan moves in the order of `priorities`, while the next might be better, and choose the best."""
    side, weights = game.sides[player.side], player.weights
    chosen, planned, best, is_exposed = NO_INDEX, NO_INDEX, USELESS, False
    min_priority = weights.min_move_priority if order == Order.MOVE else weights.min_advance_priority
    min_priority = max(min_priority, weights.refresh_priority_share * player.min_order_value)
    for _ in range(weights.max_planned_moves):
        number, priority = find_top_mover(game, player)
        if priority <= min_priority or priority * weights.contending_mover_share <= best:
            break
        if chosen == planned != NO_INDEX:
            save_plan(tables, player)
        planned, player.priorities[number] = number, 0.0
        value = evaluate_move(game, tables, player, side.pieces[number], order, find_route)
        if value > best:
            chosen, best = number, value
            is_exposed = (
                order == Order.MOVE
                and player.reaction_share > 0
                and is_route_exposed(tables, player, side.pieces[number])
            )
    if best < player.min_order_value:
        return False
    if chosen != planned:
        restore_plan(tables, player)
    if is_exposed:
        player.exposed_turn = game.turn
    return set_order_choice(game, player, order, chosen, NO_HEX)


@battle_function
def is_route_exposed(tables: MapTables, player: Player, piece: Piece) -> bool:
    hex, is_exposed = locate_unit(player, piece).hex, False
    for step in range(player.route.step_count):
        hex = tables.hex_terrain[hex].neighbour[player.route.directions[step]]
        is_exposed |= player.danger[hex] > 0
    return is_exposed


@battle_function
def try_move(
    game: GameState,
    tables: MapTables,
    player: Player,
    order: Order,
    get_priority: Callable[..., float],
    find_route: Callable[..., bool],
) -> bool:
    if not count_order_cards(game.sides[player.side], order):
        return False
    rank_movers(game, tables, player, order, get_priority)
    return try_ranked_move(game, tables, player, order, find_route)


@battle_function
def try_fire(game: GameState, tables: MapTables, player: Player, piece: Piece, value: float, order: Order) -> bool:
    """Take the shot of `piece`. A vehicle takes it with a card for `order` if it can, to save Fire cards."""
    side, weights = game.sides[player.side], player.weights
    fire_count = count_order_cards(side, Order.FIRE)
    is_worth_card, has_spare_card = value > get_hold_fire_value(player), fire_count > weights.reserved_fire_cards
    if not has_spare_card and is_vehicle(piece) and count_order_cards(side, order) and can_take_order(piece, order):
        # Where only infantry takes objectives, the cards are mostly left to it.
        if game.special.vehicles_take_objectives or (value > weights.move_card_shot_value and not fire_count):
            is_useful = plan_move(game, tables, player, piece, order, find_best_route) or is_worth_card
            if is_useful and (player.route.step_count or game.rulings.stationary_free_shot):
                return set_order_choice(game, player, order, piece.number, NO_HEX)
    if has_spare_card or (fire_count and is_worth_card):
        return set_order_choice(game, player, Order.FIRE, piece.number, NO_HEX)
    return False


@battle_function
def try_fire_or_move(game: GameState, tables: MapTables, player: Player) -> bool:
    """The best shot comes first, unless its unit is the best to move, or a move is worth far more."""
    side, weights = game.sides[player.side], player.weights
    fire_count, move_count = count_order_cards(side, Order.FIRE), count_order_cards(side, Order.MOVE)
    shooter, value, is_move_tried = NO_INDEX, 0.0, move_count == 0
    if fire_count + (move_count + count_order_cards(side, Order.ADVANCE)) * side.vehicle_count:
        shooter, value = find_best_shooter(game, tables, player, fire_count == 0, plan_best_shots)
    has_shot = shooter != NO_INDEX
    if move_count:
        rank_movers(game, tables, player, Order.MOVE, compute_move_priority)
    if move_count and has_shot and weights.mover_shot_share:
        mover, priority = find_top_mover(game, player)
        is_move_tried = (
            mover == shooter and is_vehicle(side.pieces[mover])
        ) or priority > weights.move_first_ratio * value
        if is_move_tried and try_ranked_move(game, tables, player, Order.MOVE, find_best_route):
            return True
    order = Order.MOVE if move_count and not weights.mover_shot_share else Order.ADVANCE
    return (
        (has_shot and try_fire(game, tables, player, side.pieces[shooter], value, order))
        or try_artillery(game, tables, player)
        or (not is_move_tried and try_ranked_move(game, tables, player, Order.MOVE, find_best_route))
    )


@battle_function
def evaluate_barrage(game: GameState, tables: MapTables, player: Player, hex: int) -> float:
    """The worth of the enemies at or next to `hex`, or 0 if a friendly unit is too near."""
    side, enemy, value = game.sides[player.side], get_enemy(game, player), 0.0
    for piece in side.pieces[: side.piece_count]:
        if is_on_map(piece) and get_distance(tables, hex, piece.hex) < player.weights.artillery_safe_distance:
            return 0.0
    for piece in enemy.pieces[: enemy.piece_count]:
        if is_on_map(piece) and get_distance(tables, hex, piece.hex) <= 1:
            value += get_worth(player, piece)
    return value


@battle_function
def try_artillery(game: GameState, tables: MapTables, player: Player) -> bool:
    """Repair the radio, or call fire on the best target, or else break or eliminate the enemy's radio."""
    side, enemy = game.sides[player.side], get_enemy(game, player)
    if side.conditions.artillery_firepower and count_order_cards(side, Order.ARTILLERY_REQUEST):
        chosen, hex, best = NO_INDEX, NO_HEX, 0.0
        for number in side.leaders[: side.leader_count]:
            for target in enemy.pieces[: enemy.piece_count]:
                if is_on_map(target) and can_call_artillery(game, tables, side.pieces[number], target.hex):
                    value = evaluate_barrage(game, tables, player, target.hex)
                    if value > best:
                        chosen, hex, best = i64(number), target.hex, value
        if side.radio_broken or chosen != NO_INDEX:
            return set_order_choice(game, player, Order.ARTILLERY_REQUEST, chosen, hex)
    if enemy.conditions.artillery_firepower and count_order_cards(side, Order.ARTILLERY_DENIED):
        return set_order_choice(game, player, Order.ARTILLERY_DENIED, NO_INDEX, NO_HEX)
    return False


@battle_function
def has_broken_combatant(game: GameState) -> bool:
    """Whether either side has a broken unit on the map other than a bailed-out crew."""
    has_broken = False
    for index in range(2):
        for piece in game.sides[index].pieces[: game.sides[index].piece_count]:
            has_broken |= (piece.broken > piece.bailed_out) & is_on_map(piece)
    return has_broken


@battle_function
def select_best_order(game: GameState, tables: MapTables, player: Player) -> bool:
    """The heuristic player gives the first useful order, in a fixed sequence."""
    if game.orders_given == 0 and should_discard_hand(game, player):
        return False
    if player.casualty_count != game.sides[0].casualties + game.sides[1].casualties:
        update_surrender_bonuses(game, player)
    count_groups(game, tables, player)
    player.min_order_value = compute_min_order_value(game, player)
    if player.min_order_value > player.weights.max_quiet_order_value and not has_broken_combatant(game):
        return False
    return (
        try_recover(game, player)
        or try_fire_or_move(game, tables, player)
        or try_move(game, tables, player, Order.ADVANCE, compute_move_priority, find_best_route)
        or try_rout(game, tables, player)
        or try_spare_card(game, player)
    )
