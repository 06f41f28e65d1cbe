"""Units that enter during the game: from the Time track, after an exit, or from a support table."""

from typing import Any

from simcc.engine.battle.model import NO_UNIT
from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.dispatch import (
    choose_entry_hex,
    choose_free_offer,
    choose_return_time,
    choose_setup_facing,
)
from simcc.games.afv.battle.rules.board_state import place_in_hex, remove_from_hex
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, validate_direction, validate_hex
from simcc.games.afv.battle.rules.force_setup import attach_weapon
from simcc.games.afv.battle.rules.new_pieces import add_piece_in_play, announce_piece
from simcc.games.afv.battle.rules.queries.setup import UNUSABLE, compute_entry_overflow
from simcc.games.afv.battle.rules.support import add_offer, get_chosen_row, is_item_offered, is_radio
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import Side
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece, Status, WeaponState, is_gun_crew, is_on_map


@battle_function
def enter_on_own_edge(battle: Battle, tables: MapTables, piece: Piece) -> None:
    """Place `piece` as near to its edge, or its `entry_hex`, as there is room. With none, it waits one Time space."""
    game = battle.game
    hex, overflow = choose_entry_hex(game, tables, piece), UNUSABLE
    if hex != NO_HEX:
        validate_hex(tables, hex)
        overflow = compute_entry_overflow(game, tables, piece, hex)
    for other in range(tables.hex_count if overflow else 0):
        if compute_entry_overflow(game, tables, piece, other) < overflow:
            raise IllegalChoiceError("The reinforcement must enter as near to its edge as there is room.")
    if overflow == UNUSABLE:
        piece.status, piece.arrival_time = Status.LEFT, game.time + 1
        return
    piece.arrival_time, piece.facing = 0, choose_setup_facing(tables, game.sides[piece.side], hex)
    validate_direction(piece.facing)
    log_event(battle, Event.ENTER, piece, hex, piece.facing)
    place_in_hex(battle, tables, piece, hex)


@battle_function
def enter_timed_reinforcements(battle: Battle, tables: MapTables) -> None:
    game = battle.game
    for index in range(0 if game.ending else 2):
        side = game.sides[index ^ game.active_side]
        for piece in side.pieces[: side.piece_count]:
            if 0 < piece.arrival_time <= game.time:
                enter_on_own_edge(battle, tables, piece)


@battle_function
def schedule_return(battle: Battle, piece: Piece) -> None:
    """Put a unit that exits on the Time track. It returns on foot, with its weapons and without its markers."""
    time = choose_return_time(battle.game)
    if time <= battle.game.time:
        raise IllegalChoiceError("The Time space for the unit's return has already been reached.")
    if is_on_map(piece):
        remove_from_hex(battle, piece)
    piece.status, piece.arrival_time, piece.entry_hex, piece.pending_order = Status.LEFT, time, NO_HEX, 0
    piece.broken = piece.suppressed = piece.veteran = False
    piece.riding_in, piece.seats_taken = NO_INDEX, 0


@battle_function
def has_spare_counter(catalog: Any, side: Side, unit_id: int) -> bool:
    used_count = 0
    for piece in side.pieces[: side.piece_count]:
        used_count += piece.unit_id == unit_id
        used_count += piece.main.state != WeaponState.ABSENT and piece.main.unit_id == unit_id
        used_count += piece.mg.state != WeaponState.ABSENT and piece.mg.unit_id == unit_id
    return unit_id == NO_UNIT or used_count < catalog.counter_counts[unit_id]


@battle_function
def add_support_item(battle: Battle, side: Side, dice_sum: int, allows_radio: bool, allows_gun: bool) -> int:
    """Give `side` a free item of the support column `dice_sum`, and return its unplaced unit's number or `NO_INDEX`.

    A side that has a radio is offered no other.
    """
    catalog, offers, conditions = battle.catalog, battle.offers, side.conditions
    nation, offers.offer_count = catalog.nations[conditions.nation], 0
    for row in range(nation.support_count):
        item = nation.support[row]
        if not is_item_offered(nation, item, conditions, battle.game.special.year, dice_sum):
            continue
        if is_radio(item):
            is_allowed = allows_radio and conditions.artillery_firepower == 0
        else:
            is_allowed = allows_gun or item.weapon == NO_UNIT or not is_gun_crew(catalog.units[item.weapon])
        for unit_id in (item.unit, item.weapon):
            is_allowed = is_allowed and has_spare_counter(catalog, side, i64(unit_id))
        if is_allowed:
            add_offer(offers, row, i64(item.vp))
    if not offers.offer_count:
        return NO_INDEX
    item = nation.support[get_chosen_row(offers, choose_free_offer(offers))]
    if is_radio(item):
        conditions.artillery_firepower, side.radio_smoke, side.radio_broken = item.radio_firepower, item.radio_smoke, 0
        log_event(battle, Event.NEW_RADIO, side, i64(item.radio_firepower))
        return NO_INDEX
    number = add_piece_in_play(battle, side, catalog.units[item.unit])
    if number != NO_INDEX and item.weapon != NO_UNIT:
        attach_weapon(battle, side.pieces[number], catalog.units[item.weapon], NO_INDEX)
        announce_piece(battle, side.pieces[number])
    return number
