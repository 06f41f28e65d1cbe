"""Entering a hex: mines, bogging, overruns, spotting and opportunity fire."""

from simcc.engine.board import Hexside, reverse_direction
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.map_tables.terrain import BARRED
from simcc.games.afv.battle.players.dispatch import choose_evasion
from simcc.games.afv.battle.rules.board_state import displace_piece, place_in_hex, remove_from_hex
from simcc.games.afv.battle.rules.casualties import suppress_piece
from simcc.games.afv.battle.rules.close_combat import offer_close_attack
from simcc.games.afv.battle.rules.defense import roll_defense, roll_indirect_attack
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, validate_direction
from simcc.games.afv.battle.rules.fate_deck import draw_card
from simcc.games.afv.battle.rules.fire import FireTrigger
from simcc.games.afv.battle.rules.fire_orders import offer_opportunity_fire
from simcc.games.afv.battle.rules.fortification_actions import offer_hidden_obstacles
from simcc.games.afv.battle.rules.hidden_units import resolve_markers_in_hex
from simcc.games.afv.battle.rules.queries.movement import (
    can_evade,
    compute_step_cost,
    is_mined_for,
    is_trench_step,
    is_wire_step,
)
from simcc.games.afv.battle.rules.queries.orders import count_order_cards
from simcc.games.afv.battle.rules.queries.stacks import is_in_stack
from simcc.games.afv.battle.rules.spotting import roll_spotting
from simcc.games.afv.battle.rules.stacks import find_stack_member, move_companions
from simcc.games.afv.battle.rules.triggers import resolve_trigger
from simcc.games.afv.battle.rules.victory import check_surrender
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import get_dice_sum
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import GameState, get_enemy
from simcc.games.afv.battle.state.input_records import Fortification, Posture
from simcc.games.afv.battle.state.pieces import NO_DIRECTION, NO_INDEX, Piece, is_in_hex, is_on_map, is_vehicle
from simcc.games.afv.cards import Order
from simcc.games.afv.rules import is_bog_roll_failed


@battle_function
def resolve_mines(battle: Battle, tables: MapTables, piece: Piece) -> None:
    """J: mines ignore cover, and secret ones strike the rear and are then revealed. One roll attacks a stack."""
    game, hex = battle.game, piece.hex
    state = game.hex_states[hex]
    firepower = (
        game.special.infantry_mines if state.fortification == Fortification.MINES else game.rulings.mine_firepower
    )
    is_secret = state.fortification == Fortification.SECRET_MINES
    log_event(battle, Event.MINES, piece, piece.hex, i64(state.fortification))
    if is_secret:
        state.fortification = Fortification.ANTI_TANK_MINES
    roll_indirect_attack(battle, tables, get_enemy(game, piece), firepower)
    game.attack.from_above, game.attack.ignores_cover, game.attack.moving = is_secret, True, True
    roll_defense(battle, tables, piece, hex)
    if game.has_stack:
        for other in game.sides[piece.side].pieces[: game.sides[piece.side].piece_count]:
            if other.number != piece.number and is_in_stack(other, hex, game.route_step):
                roll_defense(battle, tables, other, hex)
    check_surrender(battle)


@battle_function
def roll_bog(battle: Battle, tables: MapTables, vehicle: Piece) -> None:
    """F.3: on entering boggy terrain, and to leave it once bogged."""
    side = battle.game.sides[vehicle.side]
    card, bog = draw_card(side), i64(tables.rules.max_bog_roll[vehicle.bog])
    vehicle.bogged = is_bog_roll_failed(get_dice_sum(card), bog)
    log_event(battle, Event.BOG, vehicle, card, i64(vehicle.bogged), bog)
    resolve_trigger(battle, tables, side, card)


@battle_function
def break_hedgerow(battle: Battle, tables: MapTables, vehicle: Piece, direction: int) -> None:
    """F.4: any unit can then move and fire through the gap."""
    game, next_hex = battle.game, tables.hex_terrain[vehicle.hex].neighbour[direction]
    if not game.gap_count:
        for hex in range(tables.hex_count):
            game.hexes[hex] = tables.hexes[hex]
    game.gap_count += 1
    log_event(battle, Event.GAP, vehicle, vehicle.hex, direction)
    for hex, hexside in ((vehicle.hex, direction), (next_hex, reverse_direction(direction))):
        game.hex_states[hex].gaps |= 1 << hexside
        game.hexes[hex]["side"][hexside] = Hexside.NONE.value


@battle_function
def resolve_overrun(battle: Battle, tables: MapTables, vehicle: Piece) -> None:
    """I.1: each enemy in the hex may use its anti-tank weapon or evade. Those that stay are suppressed."""
    game = battle.game
    enemy, hex = get_enemy(game, vehicle), vehicle.hex
    log_event(battle, Event.OVERRUN, vehicle, hex)
    for piece in enemy.pieces[: enemy.piece_count]:
        if not (is_on_map(vehicle) and is_on_map(piece) and piece.hex == hex) or piece.upstairs:
            continue
        direction = NO_DIRECTION
        if not offer_close_attack(battle, tables, piece, vehicle, FireTrigger.OPPORTUNITY):
            direction = choose_evasion(game, tables, piece)
        if direction != NO_DIRECTION:
            validate_direction(direction)
            if not can_evade(game, tables, piece, direction):
                raise IllegalChoiceError("The unit cannot evade the overrun in that direction (I.1).")
            piece.evaded_order = game.order_id
            displace_piece(battle, tables, piece, tables.hex_terrain[hex].neighbour[direction])
        elif is_on_map(piece):
            suppress_piece(battle, piece)


@battle_function
def can_continue_move(game: GameState, piece: Piece, hex: int, was_broken: int) -> bool:
    return (
        is_in_hex(piece, hex) and piece.broken == was_broken and not (piece.bogged or piece.immobilized or game.ending)
    )


@battle_function
def get_mover(game: GameState, piece: Piece, hex: int) -> Piece:
    """`piece` or, if it has dropped out of the stack that entered `hex`, any unit that has not."""
    if not game.has_stack or is_in_stack(piece, hex, game.route_step):
        return piece
    side = game.sides[piece.side]
    number = find_stack_member(side, hex, game.route_step)
    return piece if number == NO_INDEX else side.pieces[number]


@battle_function
def enter_hex(battle: Battle, tables: MapTables, piece: Piece, direction: int, order: Order, points: int) -> int:
    """Move or advance one hex, for at most `points` in a Move.

    Returns its cost, or `BARRED` if the movement of the unit, and of any stack that it is in, has ended.
    """
    game = battle.game
    hex = piece.hex
    terrain, enemy, was_broken = tables.hex_terrain[hex], get_enemy(game, piece), piece.broken
    next_hex = terrain.neighbour[direction]
    state = game.hex_states[next_hex]
    if state.markers[enemy.side]:
        resolve_markers_in_hex(battle, tables, piece, next_hex)
    cost = compute_step_cost(game, tables, piece, piece.hex, direction, order)
    if order == Order.MOVE and cost > points:
        return BARRED
    if cost != BARRED and is_mined_for(game, piece, piece.hex):
        resolve_mines(battle, tables, piece)
        cost = compute_step_cost(game, tables, piece, hex, direction, order)  # a trigger can change the hex ahead
        piece = get_mover(game, piece, hex)
    if cost == BARRED or not can_continue_move(game, piece, hex, was_broken):
        return BARRED
    if is_vehicle(piece) and terrain.hedge[direction] and not game.hex_states[piece.hex].gaps >> direction & 1:
        break_hedgerow(battle, tables, piece, direction)
    log_event(battle, Event.STEP, piece, next_hex, cost, int(is_vehicle(piece) and direction != piece.facing))
    remove_from_hex(battle, piece)
    place_in_hex(battle, tables, piece, next_hex)
    if game.has_stack:
        move_companions(battle, tables, piece, hex, cost)
    is_sheltered = is_trench_step(game, piece, hex, next_hex)
    is_dug = Fortification.NONE < state.fortification <= Fortification.TRENCHES
    if is_vehicle(piece) and (terrain.risks_bog[direction] or state.rubble or is_dug):
        roll_bog(battle, tables, piece)
    if enemy.conditions.posture == Posture.DEFEND and is_in_hex(piece, next_hex) and not game.ending:
        offer_hidden_obstacles(battle, tables, enemy, piece)
    if is_mined_for(game, piece, next_hex) and is_in_hex(piece, next_hex):
        resolve_mines(battle, tables, piece)
    if is_vehicle(piece) and is_on_map(piece) and state.figures[enemy.side]:
        resolve_overrun(battle, tables, piece)
    mover = get_mover(game, piece, next_hex)
    if enemy.hidden_count and is_on_map(mover):
        roll_spotting(battle, tables, mover)
    may_react = count_order_cards(enemy, Order.FIRE) > 0 or enemy.opportunity_order == game.order_id
    mover = get_mover(game, piece, next_hex)
    if may_react and is_in_hex(mover, next_hex) and not (is_sheltered or game.ending):
        offer_opportunity_fire(battle, tables, mover, order)
    is_entangled = order == Order.MOVE and is_wire_step(game, piece, hex, next_hex)
    can_continue = can_continue_move(game, get_mover(game, piece, next_hex), next_hex, was_broken)
    return cost if can_continue and not is_entangled else BARRED
