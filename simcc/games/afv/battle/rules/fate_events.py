"""Event!: the events of the Fate cards, E43 to E77."""

from simcc.engine.board import BLOCKED, OFF_MAP
from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.engine.rng import draw_integer
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import choose_interrogation_discard
from simcc.games.afv.battle.rules.board_state import add_obstruction
from simcc.games.afv.battle.rules.casualties import gain_vp
from simcc.games.afv.battle.rules.entry_events import (
    enter_named_leader,
    get_hero_id,
    get_private_id,
    is_leader_available,
    place_support_unit,
    roll_support,
)
from simcc.games.afv.battle.rules.errors import IllegalChoiceError
from simcc.games.afv.battle.rules.fate_deck import reveal_card
from simcc.games.afv.battle.rules.hand import spend_card
from simcc.games.afv.battle.rules.hidden_units import burn_markers
from simcc.games.afv.battle.rules.markers import place_fortification, place_smoke, remove_fortification, remove_smoke
from simcc.games.afv.battle.rules.objectives import draw_objective_chit, reveal_objective_chit
from simcc.games.afv.battle.rules.queries.selections import can_hold_smoke, is_cause_in, make_cause_mask
from simcc.games.afv.battle.rules.reinforcements import enter_on_own_edge
from simcc.games.afv.battle.rules.requests import request_hex
from simcc.games.afv.battle.rules.sniper import resolve_random_hex
from simcc.games.afv.battle.rules.unit_events import resolve_cower, resolve_unit_event
from simcc.games.afv.battle.rules.vehicle_damage import clear_burning_hex
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import get_fate_event, get_wind_direction
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import GameState, Side, get_enemy
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX
from simcc.games.afv.cards import FateEvent

RANDOM_HEX_EVENTS = make_cause_mask(
    FateEvent.AIR_SUPPORT,
    FateEvent.BLAZE,
    FateEvent.BOOBY_TRAP,
    FateEvent.DUST,
    FateEvent.INFILTRATION,
    FateEvent.MALFUNCTION,
    FateEvent.RUBBLE,
    FateEvent.SHELL_SHOCK,
    FateEvent.SHELLHOLES,
    FateEvent.WALKING_WOUNDED,
)
NEW_BLAZE = 2  # the `blaze` of a hex that the current Breeze has ignited


@battle_function
def ignite_hex(battle: Battle, tables: MapTables, side: Side, hex: int) -> bool:
    """E46: place a blaze, unless `hex` has water or one already. Returns whether it did."""
    game = battle.game
    if not can_hold_smoke(game, tables, hex):
        return False
    game.hex_states[hex].blaze = True
    add_obstruction(game, tables, hex, BLOCKED, True)
    log_event(battle, Event.BLAZE, side, hex)
    remove_smoke(battle, tables, side, hex)
    remove_fortification(battle, side, hex)
    burn_markers(battle, tables, hex)
    clear_burning_hex(battle, tables, hex)
    return True


@battle_function
def resolve_breeze(battle: Battle, tables: MapTables, side: Side, direction: int) -> None:
    """E48: all smoke is removed, and each blaze spreads one hex in `direction`."""
    states = battle.game.hex_states
    for hex in range(tables.hex_count):
        if states[hex].smoke:
            remove_smoke(battle, tables, side, hex)
        next_hex = tables.hex_terrain[hex].neighbour[direction] if states[hex].blaze == 1 else OFF_MAP
        if next_hex != OFF_MAP and ignite_hex(battle, tables, side, next_hex):
            states[next_hex].blaze = NEW_BLAZE
    for state in states[: tables.hex_count]:
        state.blaze = state.blaze > 0


@battle_function
def resolve_fog_of_war(battle: Battle) -> None:
    """E57: each side discards a random card."""
    for index in range(2):
        side = battle.game.sides[index]
        if side.hand_count:
            spend_card(battle, side, i64(draw_integer(side.dice_rng, side.hand_count)), Event.LOSE_CARD)


@battle_function
def resolve_interrogation(battle: Battle, enemy: Side) -> None:
    """E61: the opponent of `enemy` sees its hand, and may discard one card of it."""
    index = choose_interrogation_discard(enemy)
    if index != NO_INDEX:
        if not 0 <= index < enemy.hand_count:
            raise IllegalChoiceError("The interrogated hand has no such card.")
        spend_card(battle, enemy, index, Event.LOSE_CARD)


@battle_function
def resolve_hex_event(battle: Battle, tables: MapTables, side: Side, event: int) -> None:
    """Hero, Sappers and White Phosphorus, for which `side` selects a hex."""
    game = battle.game
    hex = request_hex(battle, tables, side, event, NO_HEX, battle.catalog.units[side.crew_id])
    if hex == NO_HEX:
        return
    if event == FateEvent.SAPPERS:
        remove_fortification(battle, side, hex)
    elif event == FateEvent.HERO:
        enter_named_leader(battle, tables, side, get_hero_id(battle, side), hex)
        resolve_unit_event(battle, tables, side, event, hex)
    else:
        place_smoke(battle, tables, side, hex)
        for index in (1 - game.active_side, game.active_side):
            resolve_unit_event(battle, tables, game.sides[index], event, hex)


@battle_function
def resolve_support_event(battle: Battle, tables: MapTables, side: Side, event: int, random_hex: int) -> None:
    """E59, E68: a free item of the support table enters near `random_hex`, or on the edge of `side`."""
    number = roll_support(battle, tables, side, event == FateEvent.REINFORCEMENTS)
    if number != NO_INDEX and event == FateEvent.REINFORCEMENTS:
        enter_on_own_edge(battle, tables, side.pieces[number])
    elif number != NO_INDEX:
        place_support_unit(battle, tables, side.pieces[number], event, random_hex)


@battle_function
def count_held_objectives(game: GameState, side: Side) -> int:
    count = 0
    for owner in game.objective_owners[: game.objective_count]:
        count += owner == side.side
    return count


@noinline_battle_function
def apply_fate_event(battle: Battle, tables: MapTables, side: Side, card: int, random_hex: int) -> None:
    game, event = battle.game, get_fate_event(card)
    enemy = get_enemy(game, side)
    if event == FateEvent.BATTLEFIELD_INTEGRITY:
        gain_vp(battle, side, enemy.casualties)
    elif event == FateEvent.BLAZE:
        ignite_hex(battle, tables, side, random_hex)
    elif event == FateEvent.BOOBY_TRAP:
        place_fortification(battle, tables, side, Fortification.MINES.value, random_hex, NO_INDEX)
    elif event == FateEvent.BREEZE:
        resolve_breeze(battle, tables, side, get_wind_direction(card))
    elif event == FateEvent.COMMAND_AND_CONTROL:
        gain_vp(battle, side, count_held_objectives(game, side))
    elif event == FateEvent.COWER:
        resolve_cower(battle, tables, side)
    elif event == FateEvent.DUST:
        place_smoke(battle, tables, side, random_hex)
    elif event == FateEvent.ELAN:
        side.conditions.surrender += 1
        log_event(battle, Event.SURRENDER_LEVEL, side, side.conditions.surrender)
    elif event == FateEvent.FIELD_PROMOTION:
        if is_leader_available(side, get_private_id(battle, side)):
            resolve_unit_event(battle, tables, side, event, NO_HEX)
    elif event == FateEvent.FOG_OF_WAR:
        resolve_fog_of_war(battle)
    elif event == FateEvent.HERO or event == FateEvent.SAPPERS or event == FateEvent.WHITE_PHOSPHORUS:
        if event != FateEvent.HERO or is_leader_available(side, get_hero_id(battle, side)):
            resolve_hex_event(battle, tables, side, event)
    elif event == FateEvent.INFILTRATION or event == FateEvent.REINFORCEMENTS:
        resolve_support_event(battle, tables, side, event, random_hex)
    elif event == FateEvent.INTERROGATION:
        resolve_interrogation(battle, enemy)
    elif event == FateEvent.MISSION_OBJECTIVE or event == FateEvent.STRATEGIC_OBJECTIVE:
        draw_objective_chit(battle, side, event == FateEvent.MISSION_OBJECTIVE)
    elif event == FateEvent.RECONNAISSANCE:
        reveal_objective_chit(battle, enemy)
    elif event == FateEvent.RUBBLE:
        place_fortification(battle, tables, side, Fortification.WIRE.value, random_hex, NO_INDEX)
    elif event == FateEvent.SHELLHOLES:
        place_fortification(battle, tables, side, Fortification.FOXHOLES.value, random_hex, NO_INDEX)
    elif event != FateEvent.NONE:
        resolve_unit_event(battle, tables, side, event, random_hex)


@battle_function
def resolve_fate_event(battle: Battle, tables: MapTables, side: Side, card: int) -> None:
    """Resolve the event of `card` for `side`. A random hex is one more card."""
    game, event, random_hex = battle.game, get_fate_event(card), NO_HEX
    log_event(battle, Event.FATE_EVENT, side, event, card)
    if is_cause_in(event, RANDOM_HEX_EVENTS):
        hex_card = reveal_card(battle, tables, side)
        if game.ending:
            return
        random_hex = resolve_random_hex(battle, tables, side, hex_card)
    apply_fate_event(battle, tables, side, card, random_hex)
    game.board_version += 1
