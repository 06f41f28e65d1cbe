"""The Fire order, a vehicle's free shot, and opportunity fire."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import (
    choose_opportunity_fire,
    choose_ordnance_target,
    choose_small_arms_target,
    choose_to_fire,
)
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, get_chosen_piece
from simcc.games.afv.battle.rules.fate_deck import draw_card
from simcc.games.afv.battle.rules.fire import FireTrigger, resolve_attack
from simcc.games.afv.battle.rules.hand import play_action_card, play_order_card, start_order
from simcc.games.afv.battle.rules.markers import place_smoke
from simcc.games.afv.battle.rules.queries.board import compute_hindrance, get_distance
from simcc.games.afv.battle.rules.queries.orders import (
    can_activate,
    can_react,
    can_react_with_ordnance,
    can_share_order,
    find_leader,
    is_in_command,
)
from simcc.games.afv.battle.rules.queries.rolls import is_hit
from simcc.games.afv.battle.rules.queries.selections import Selection
from simcc.games.afv.battle.rules.queries.weapons import ORDNANCE, SMALL_ARMS, can_fire_weapon, is_within_spread
from simcc.games.afv.battle.rules.requests import request_hex
from simcc.games.afv.battle.rules.triggers import resolve_trigger
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import get_dice_product
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import GameState, get_enemy
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece, is_deployed, is_on_map, is_ready, is_vehicle
from simcc.games.afv.cards import Action, Order


@battle_function
def activate_piece(game: GameState, piece: Piece) -> None:
    """The Hero may be activated any number of times in a turn."""
    piece.activation_turn, piece.last_order = game.turn - piece.hero, game.order_id


@battle_function
def activate_for_fire(battle: Battle, tables: MapTables, piece: Piece) -> None:
    """Activate `piece` and the units that the player chooses, through its leader or `vehicles_per_order`."""
    game = battle.game
    side, number = game.sides[piece.side], find_leader(game, tables, piece)
    activate_piece(game, piece)
    if number != NO_INDEX:
        leader = side.pieces[number]
        for other in side.pieces[: side.piece_count]:
            if can_activate(game, other) and is_in_command(tables, leader, other):
                if choose_to_fire(game, tables, battle.players[piece.side], other):
                    activate_piece(game, other)
                    activate_piece(game, leader)
    spare_count = (game.rulings.vehicles_per_order - 1) * is_vehicle(piece)
    for number in side.vehicles[: side.vehicle_count * (spare_count > 0)]:
        other = side.pieces[number]
        if spare_count and can_share_order(game, tables, piece, other):
            if choose_to_fire(game, tables, battle.players[piece.side], other):
                activate_piece(game, other)
                spare_count -= 1


@battle_function
def offer_smoke_round(battle: Battle, tables: MapTables, piece: Piece) -> bool:
    """O20.2.1: ordnance may place smoke with a targeting roll, instead of attacking. Returns whether it fired."""
    game, side = battle.game, battle.game.sides[piece.side]
    hex = request_hex(battle, tables, side, Selection.SMOKE_ROUND.value, piece.hex, piece)
    if hex != NO_HEX:
        card, hindrance = draw_card(side), compute_hindrance(game, tables, piece.hex, hex)
        has_hit = is_hit(tables, get_dice_product(card), get_distance(tables, piece.hex, hex), hindrance)
        log_event(battle, Event.SMOKE_ROUND, piece, hex, card, int(has_hit))
        resolve_trigger(battle, tables, side, card)
        if has_hit:
            place_smoke(battle, tables, side, hex)
    return hex != NO_HEX


@battle_function
def offer_assault_fire(battle: Battle, tables: MapTables, piece: Piece) -> None:
    """A26: one attack with the boxed firepower of `piece`, and of the units of its order that it can group with."""
    game, player, attack_type, number = battle.game, battle.players[piece.side], ORDNANCE, NO_INDEX
    if piece.main.boxed and is_ready(piece.main) and choose_to_fire(game, tables, player, piece):
        number = choose_ordnance_target(player, piece)
    game.is_assault_fire, game.volley_start = True, game.shot_count
    if number == NO_INDEX:
        attack_type, number = SMALL_ARMS, choose_small_arms_target(game, tables, player, piece, NO_HEX)
    if number != NO_INDEX:
        play_action_card(battle, game.sides[piece.side], Action.ASSAULT_FIRE)
        resolve_attack(
            battle, tables, piece, attack_type, get_chosen_piece(get_enemy(game, piece), number), FireTrigger.ORDER
        )
    game.is_assault_fire = False


@battle_function
def fire_weapons(battle: Battle, tables: MapTables, piece: Piece) -> None:
    """H.2: an activated unit may attack once with its main weapon, and once with small arms."""
    game, player, main_hex = battle.game, battle.players[piece.side], NO_HEX
    enemy = get_enemy(game, piece)
    if not (is_deployed(piece) and choose_to_fire(game, tables, player, piece)):
        return
    can_fire_smoke = piece.main.smoke != 0 and is_on_map(piece) and can_fire_weapon(game, tables, piece, piece.main)
    has_fired_smoke = can_fire_smoke and offer_smoke_round(battle, tables, piece)
    number = NO_INDEX if has_fired_smoke else choose_ordnance_target(player, piece)
    if number != NO_INDEX:
        target = get_chosen_piece(enemy, number)
        main_hex = target.hex if is_vehicle(piece) else NO_HEX
        resolve_attack(battle, tables, piece, ORDNANCE, target, FireTrigger.ORDER)
    if enemy.has_unarmoured and piece.last_shot <= game.volley_start and is_deployed(piece) and not game.ending:
        number = choose_small_arms_target(game, tables, player, piece, main_hex)
        if number != NO_INDEX:
            target = get_chosen_piece(enemy, number)
            if is_on_map(target) and not is_within_spread(tables, piece, target.hex, main_hex):
                raise IllegalChoiceError("The machine gun's target is too far from the main gun's (H.2).")
            resolve_attack(battle, tables, piece, SMALL_ARMS, target, FireTrigger.ORDER)


@battle_function
def execute_fire_order(battle: Battle, tables: MapTables, piece: Piece) -> None:
    game = battle.game
    side = game.sides[piece.side]
    if not can_activate(game, piece):
        raise IllegalChoiceError("The unit cannot be activated in this turn.")
    start_order(battle, side, Order.FIRE)
    activate_for_fire(battle, tables, piece)
    fire_weapons(battle, tables, piece)
    if not is_vehicle(piece) or game.rulings.vehicles_per_order > 1:
        for other in side.pieces[: side.piece_count]:
            if other.last_order == game.order_id and other.number != piece.number and not game.ending:
                fire_weapons(battle, tables, other)


@battle_function
def offer_opportunity_fire(battle: Battle, tables: MapTables, mover: Piece, order: Order) -> None:
    """One attack for each hex entered. A unit activated against an order may fire at each later hex of it."""
    game = battle.game
    side = get_enemy(game, mover)
    game.volley_start = game.shot_count
    number, attack_type = choose_opportunity_fire(game, tables, battle.players[side.side], mover, order)
    if number != NO_INDEX:
        piece = get_chosen_piece(side, number)
        if not can_react(game, side, piece, mover, order):
            raise IllegalChoiceError("The unit cannot use opportunity fire.")
        if attack_type == ORDNANCE and not can_react_with_ordnance(game, piece, mover):
            raise IllegalChoiceError("The ordnance cannot use opportunity fire against the target (H).")
    if side.spotted_order == game.order_id:  # D.3: a spotted unit fires at once, or not at all
        for piece in side.pieces[: side.piece_count]:
            if can_react(game, side, piece, mover, order):
                piece.spotted_order = 0
    if number != NO_INDEX:
        piece = side.pieces[number]
        if piece.last_order != game.order_id:
            play_order_card(battle, side, Order.FIRE, Event.OPPORTUNITY)
            side.opportunity_order = game.order_id
            activate_for_fire(battle, tables, piece)
        occasion = FireTrigger.OPPORTUNITY if order == Order.MOVE else FireTrigger.ORDER
        resolve_attack(battle, tables, piece, attack_type, mover, occasion)
