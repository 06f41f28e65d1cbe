"""The sequence of play."""

from typing import Any

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import choose_order, choose_to_move_civilian, choose_to_take_weapon
from simcc.games.afv.battle.rules.artillery import execute_artillery_denied, execute_artillery_request
from simcc.games.afv.battle.rules.discard_actions import offer_demolitions, offer_hidden_unit
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, get_chosen_piece
from simcc.games.afv.battle.rules.fate_deck import refill_hand
from simcc.games.afv.battle.rules.fire_orders import execute_fire_order
from simcc.games.afv.battle.rules.hand import discard_cards
from simcc.games.afv.battle.rules.morale import execute_recover_order, execute_rout_order
from simcc.games.afv.battle.rules.move_orders import execute_move_order, move_group
from simcc.games.afv.battle.rules.queries.victory import get_vp_lead
from simcc.games.afv.battle.rules.transport import unload_riders
from simcc.games.afv.battle.rules.victory import check_surrender, end_battle, record_vp_lead
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import DRAW, Ending, GameState, Side, get_enemy
from simcc.games.afv.battle.state.pieces import NO_HEX, WeaponState, is_on_map, is_squad_or_team
from simcc.games.afv.battle.state.player import NO_ORDER
from simcc.games.afv.cards import Order


@battle_function
def take_reserve_weapons(battle: Battle, tables: MapTables, side: Side) -> None:
    """K: a squad or team may take a concealed or spare weapon, or one that was dropped in its hex."""
    game, player = battle.game, battle.players[side.side]
    for piece in side.pieces[: side.piece_count]:
        if is_on_map(piece) and is_squad_or_team(piece) and not (piece.broken or piece.suppressed):
            for index in range(side.reserve_count):
                weapon = side.reserve[index]
                is_available = piece.main.state == WeaponState.ABSENT and (
                    weapon.hex == NO_HEX or weapon.hex == piece.hex
                )
                if is_available and choose_to_take_weapon(game, tables, player, piece, weapon):
                    piece.main = weapon
                    side.reserve_count -= 1
                    side.reserve[index] = side.reserve[side.reserve_count]
                    game.board_version += 1
                    log_event(battle, Event.CARRY, piece, i64(piece.main.unit_id))


@battle_function
def play_free_actions(battle: Battle, tables: MapTables, side: Side) -> None:
    """Without an order: riders leave a stopped vehicle (G.1), and civilian vehicles move (E)."""
    game = battle.game
    for piece in side.pieces[: side.piece_count]:
        if not is_on_map(piece) or game.ending:
            continue
        if piece.seats_taken and (piece.immobilized or piece.broken):
            unload_riders(battle, tables, piece)
        elif piece.civilian and side.waiting_count and piece.movement:
            if choose_to_move_civilian(game, tables, battle.players[side.side], piece):
                game.order_id += 1
                move_group(battle, tables, piece, Order.MOVE)


@battle_function
def execute_order(battle: Battle, tables: MapTables, side: Side, choice: Any) -> None:
    """Validate and execute an `ORDER_CHOICE`."""
    if choice.order == Order.FIRE:
        execute_fire_order(battle, tables, get_chosen_piece(side, choice.number))
    elif choice.order == Order.MOVE or choice.order == Order.ADVANCE:
        order = Order.MOVE if choice.order == Order.MOVE else Order.ADVANCE
        execute_move_order(battle, tables, get_chosen_piece(side, choice.number), order)
    elif choice.order == Order.RECOVER:
        execute_recover_order(battle, tables, side)
    elif choice.order == Order.ROUT:
        execute_rout_order(battle, tables, side)
    elif choice.order == Order.ARTILLERY_REQUEST:
        execute_artillery_request(battle, tables, side, choice.number, choice.hex)
    elif choice.order == Order.ARTILLERY_DENIED:
        execute_artillery_denied(battle, side)
    else:
        raise IllegalChoiceError("The order cannot be played.")
    battle.game.orders_given += 1
    check_surrender(battle)


@battle_function
def start_turn(battle: Battle, tables: MapTables) -> None:
    game = battle.game
    side = game.sides[game.active_side]
    record_vp_lead(game)
    game.turn += 1
    game.orders_given = 0
    log_event(battle, Event.TURN, side, game.turn, game.time, get_vp_lead(game, game.sides[0]))
    if side.reserve_count:
        take_reserve_weapons(battle, tables, side)
    if side.has_riders or side.waiting_count:
        play_free_actions(battle, tables, side)
        check_surrender(battle)


@battle_function
def start_next_turn(battle: Battle, tables: MapTables) -> bool:
    """Start a turn and return true, unless the battle is over."""
    game = battle.game
    if game.turn == game.rulings.turn_limit:
        end_battle(battle, Ending.TURN_LIMIT, DRAW)
    if game.ending:
        return False
    start_turn(battle, tables)
    return True


@battle_function
def can_give_order(game: GameState) -> bool:
    return game.orders_given < game.sides[game.active_side].conditions.orders and not game.ending


@battle_function
def end_turn(battle: Battle, tables: MapTables) -> None:
    """Discard if no order was given, and refill the hand."""
    game = battle.game
    side = game.sides[game.active_side]
    if not (game.ending or game.orders_given) and discard_cards(battle, side):
        offer_demolitions(battle, tables, get_enemy(game, side))
        offer_hidden_unit(battle, tables, get_enemy(game, side))
    if not game.ending:
        if game.orders_given and side.conditions.discards_after_orders:
            discard_cards(battle, side)
        refill_hand(battle, tables, side)
    game.active_side = 1 - game.active_side


@battle_function
def finish_turn(battle: Battle, tables: MapTables) -> None:
    """Give the remaining orders, and end the turn. It can start between any orders."""
    game = battle.game
    side = game.sides[game.active_side]
    while can_give_order(game):
        choice = choose_order(game, tables, battle.players[side.side])
        if choice.order == NO_ORDER:
            break
        execute_order(battle, tables, side, choice)
    end_turn(battle, tables)


@battle_function
def play_turns(battle: Battle, tables: MapTables) -> None:
    """Play from the start of a turn to the end of the battle."""
    check_surrender(battle)
    while start_next_turn(battle, tables):
        finish_turn(battle, tables)
