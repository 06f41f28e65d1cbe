"""The Artillery Request and Artillery Denied orders."""

from simcc.engine.board import OFF_MAP
from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import choose_to_fire_smoke_barrage
from simcc.games.afv.battle.rules.defense import roll_defense, roll_indirect_attack
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, get_chosen_piece, validate_hex
from simcc.games.afv.battle.rules.fate_deck import reveal_card
from simcc.games.afv.battle.rules.fire import remove_hull_down
from simcc.games.afv.battle.rules.hand import start_order
from simcc.games.afv.battle.rules.markers import place_smoke, remove_fortification
from simcc.games.afv.battle.rules.queries.board import compute_hindrance, get_airburst_bonus, get_distance
from simcc.games.afv.battle.rules.queries.orders import can_call_artillery, get_spotter_hex
from simcc.games.afv.battle.rules.queries.rolls import is_hit
from simcc.games.afv.battle.rules.queries.selections import has_visible_fortification
from simcc.games.afv.battle.rules.queries.setup import has_unit
from simcc.games.afv.battle.rules.triggers import roll_dice
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import COLOURED, WHITE, get_card_field, get_dice_product
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import Side, get_enemy
from simcc.games.afv.battle.state.pieces import Piece, is_in_hex, is_on_map
from simcc.games.afv.cards import Order
from simcc.games.afv.rules import is_fortification_destroyed


@battle_function
def apply_drift(tables: MapTables, hex: int, die: int, hex_count: int) -> int:
    """The hex `hex_count` steps from `hex` in the direction of `die`, or `OFF_MAP`."""
    for _ in range(hex_count):
        if hex != OFF_MAP:
            hex = tables.hex_terrain[hex].neighbour[die - 1]
    return hex


@battle_function
def roll_impact_hex(battle: Battle, tables: MapTables, side: Side, leader: Piece, hex: int) -> int:
    """A targeting roll, and then a card for drift: a hex in each die's direction if it hit, and otherwise a line."""
    spotter_hex = get_spotter_hex(side, leader)
    hindrance, card = compute_hindrance(battle.game, tables, spotter_hex, hex), roll_dice(battle, tables, side)
    is_accurate = is_hit(tables, get_dice_product(card), get_distance(tables, spotter_hex, hex), hindrance)
    drift_card = reveal_card(battle, tables, side)
    white, coloured = get_card_field(drift_card, WHITE), get_card_field(drift_card, COLOURED)
    if is_accurate:
        impact_hex = apply_drift(tables, apply_drift(tables, hex, white, 1), coloured, 1)
    else:
        impact_hex = apply_drift(tables, hex, white, coloured)
    log_event(battle, Event.ARTILLERY, leader, hex, card, int(is_accurate), impact_hex)
    return impact_hex


@battle_function
def destroy_all_fortifications(battle: Battle, side: Side, hex: int) -> None:
    game = battle.game
    if has_visible_fortification(game, hex):
        remove_fortification(battle, side, hex)
    for index in range(2):
        for piece in game.sides[index].pieces[: game.sides[index].piece_count]:
            if is_on_map(piece) and piece.hex == hex and piece.hull_down:
                remove_hull_down(battle, piece)


@noinline_battle_function
def resolve_artillery_attack(battle: Battle, tables: MapTables, side: Side, hex: int) -> None:
    """One attack roll against all units of both sides in `hex`, and against its fortifications."""
    game, firepower = battle.game, side.conditions.artillery_firepower
    dice_sum = roll_indirect_attack(battle, tables, side, firepower + get_airburst_bonus(tables, hex))
    for index in range(2):
        for piece in game.sides[index].pieces[: game.sides[index].piece_count]:
            if is_in_hex(piece, hex):
                roll_defense(battle, tables, piece, hex)
    if is_fortification_destroyed(dice_sum, firepower):
        destroy_all_fortifications(battle, side, hex)


@battle_function
def resolve_barrage(battle: Battle, tables: MapTables, side: Side, impact_hex: int, is_smoke: bool) -> None:
    """Attack, or place smoke in, the six neighbours of `impact_hex` and then that hex."""
    game = battle.game
    for direction in range(7):
        hex = impact_hex if direction == 6 else tables.hex_terrain[impact_hex].neighbour[direction]
        if hex == OFF_MAP or game.ending:
            continue
        is_occupied = has_unit(game, 0, hex) or has_unit(game, 1, hex)
        if is_smoke:
            place_smoke(battle, tables, side, hex)
        elif is_occupied or has_visible_fortification(game, hex):
            resolve_artillery_attack(battle, tables, side, hex)


@battle_function
def execute_artillery_request(battle: Battle, tables: MapTables, side: Side, number: int, hex: int) -> None:
    """Repair a broken radio, or else have the leader `number` call fire on `hex`."""
    if not side.conditions.artillery_firepower:
        raise IllegalChoiceError("The side has no radio.")
    if side.radio_broken:
        start_order(battle, side, Order.ARTILLERY_REQUEST)
        side.radio_broken = False
        log_event(battle, Event.RADIO, side, 0)
        return
    leader = get_chosen_piece(side, number)
    validate_hex(tables, hex)
    if not can_call_artillery(battle.game, tables, leader, hex):
        raise IllegalChoiceError("Artillery needs an unbroken, unactivated leader with a line of sight to the hex.")
    start_order(battle, side, Order.ARTILLERY_REQUEST)
    leader.activation_turn = battle.game.turn - leader.hero
    is_smoke = side.radio_smoke != 0 and choose_to_fire_smoke_barrage(battle.game, battle.players[side.side], hex)
    impact_hex = roll_impact_hex(battle, tables, side, leader, hex)
    if impact_hex != OFF_MAP:
        resolve_barrage(battle, tables, side, impact_hex, is_smoke)


@battle_function
def execute_artillery_denied(battle: Battle, side: Side) -> None:
    """O17: break the enemy's radio, or eliminate it if it is broken."""
    enemy = get_enemy(battle.game, side)
    if not enemy.conditions.artillery_firepower:
        raise IllegalChoiceError("The enemy has no radio.")
    start_order(battle, side, Order.ARTILLERY_DENIED)
    log_event(battle, Event.RADIO, enemy, 1 + enemy.radio_broken)
    if enemy.radio_broken:
        enemy.conditions.artillery_firepower = 0
    enemy.radio_broken = not enemy.radio_broken
