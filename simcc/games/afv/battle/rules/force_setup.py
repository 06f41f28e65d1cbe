"""Creating a side's pieces, and issuing its weapons."""

from typing import Any

from simcc.engine.battle.model import NO_UNIT
from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.engine.rng import draw_integer
from simcc.games.afv.battle.players.dispatch import choose_weapon_bearer
from simcc.games.afv.battle.rules.errors import IllegalChoiceError, get_chosen_piece
from simcc.games.afv.battle.rules.queries.setup import can_carry
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.catalog import BASE_UNIT_COUNT
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import Side
from simcc.games.afv.battle.state.input_records import UNSPECIFIED
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    PieceKind,
    Status,
    WeaponKind,
    WeaponState,
    counts_for_surrender,
    is_vehicle,
)

CARS_PER_PARTISAN = 2  # E


@battle_function
def get_unit(battle: Battle, units: Any, unit_id: int) -> Piece:
    return battle.catalog.units[unit_id] if unit_id < BASE_UNIT_COUNT else units[unit_id - BASE_UNIT_COUNT]


@battle_function
def add_piece(battle: Battle, side: Side, unit: Piece, purchase: int) -> int:
    """Add a copy of a vehicle or an infantry unit, and return its number."""
    game, number = battle.game, i64(side.piece_count)
    side.piece_count += 1
    side.pieces[number] = unit
    piece = side.pieces[number]
    piece.side, piece.number, piece.purchase, piece.main.purchase = side.side, number, purchase, purchase
    piece.veteran = side.conditions.veterans
    side.remaining_count += counts_for_surrender(piece)
    side.car_count += piece.civilian
    side.has_unarmoured |= not piece.armoured
    if is_vehicle(piece):
        side.vehicles[side.vehicle_count] = number
        side.vehicle_count += 1
        piece.obstruction_index = game.obstruction_count
        game.obstruction_count += 1
        if piece.civilian:
            piece.vp = 0
        elif game.rulings.kill_vp != UNSPECIFIED:
            piece.vp = game.rulings.kill_vp
        if piece.broken_morale == NO_INDEX:
            piece.broken_morale = max(0, piece.morale + game.rulings.broken_morale_offset)
    elif piece.kind == PieceKind.LEADER:
        side.leaders[side.leader_count] = number
        side.leader_count += 1
    log_event(battle, Event.ADD_PIECE, piece, i64(piece.unit_id))
    return number


@battle_function
def attach_weapon(battle: Battle, piece: Piece, unit: Piece, purchase: int) -> None:
    """Give `piece` the weapon of `unit`, a record of the kind WEAPON."""
    if unit.main.state != WeaponState.ABSENT:
        piece.main = unit.main
        piece.main.purchase = purchase
    else:
        piece.mg = unit.mg
    log_event(battle, Event.CARRY, piece, i64(unit.unit_id))


@battle_function
def assign_weapon(battle: Battle, side: Side, unit: Piece, purchase: int, first_bearer: int) -> None:
    """A.2: a gun comes with its crew. K: an anti-tank weapon that is concealed or has no bearer goes to the reserve."""
    weapon = unit.main if unit.main.state != WeaponState.ABSENT else unit.mg
    if weapon.kind == WeaponKind.CREWED_GUN:
        number = add_piece(battle, side, battle.catalog.units[side.crew_id], purchase)
        crew = side.pieces[number]
        crew.vp, crew.broken, crew.suppressed = unit.vp, unit.broken, unit.suppressed
    elif side.conditions.concealed_weapons and weapon.one_use and weapon.kind >= WeaponKind.ANTI_TANK:
        number = NO_INDEX
    else:
        number = choose_weapon_bearer(side, battle.players[side.side], weapon, first_bearer)
        if number != NO_INDEX and not can_carry(get_chosen_piece(side, number), weapon):
            raise IllegalChoiceError("The unit cannot carry the weapon.")
    if number != NO_INDEX:
        attach_weapon(battle, side.pieces[number], unit, purchase)
    elif weapon.kind != WeaponKind.MACHINE_GUN:
        side.reserve[side.reserve_count] = weapon
        side.reserve[side.reserve_count].purchase, side.reserve[side.reserve_count].hex = purchase, NO_HEX
        side.reserve_count += 1


@battle_function
def add_units(battle: Battle, side: Side, units: Any, force: Any, is_purchased: bool, weapons_only: bool) -> None:
    """Add either the weapons of `force` or its other units."""
    for index in range(len(force)):
        if force[index] == NO_UNIT:
            break
        purchase = side.purchase_order[index] if is_purchased else NO_INDEX
        unit = get_unit(battle, units, i64(force[purchase if is_purchased else index]))
        if weapons_only and unit.kind == PieceKind.WEAPON:
            assign_weapon(battle, side, unit, purchase, 0)
        elif not weapons_only and unit.kind != PieceKind.WEAPON:
            add_piece(battle, side, unit, purchase)
        if is_purchased and weapons_only and not unit.civilian:
            side.conditions.surrender += unit.kind != PieceKind.WEAPON or unit.main.kind == WeaponKind.CREWED_GUN


@battle_function
def add_group(battle: Battle, side: Side, units: Any, role: Any, group: Any) -> None:
    """Add a `GROUP`, whose weapons come last and stay with its own units."""
    first_number = i64(side.piece_count)
    for index in range(group.start, group.stop):
        unit, next_number = get_unit(battle, units, i64(role.group_troops[index])), side.piece_count
        if unit.kind == PieceKind.WEAPON:
            assign_weapon(battle, side, unit, NO_INDEX, first_number)
        else:
            add_piece(battle, side, unit, NO_INDEX)
        for piece in side.pieces[next_number : side.piece_count]:
            piece.entry_hex, piece.arrival_time = role.group_hexes[index], group.time
            piece.status = Status.LEFT if group.time else Status.ON_MAP


@battle_function
def add_support_units(battle: Battle, side: Side, role: Any) -> None:
    """A support weapon stays with the unit that it was bought with."""
    catalog = battle.catalog
    for row in role.support[: role.support_count]:
        item = catalog.nations[side.conditions.nation].support[row]
        number = add_piece(battle, side, catalog.units[item.unit], NO_INDEX)
        if item.weapon != NO_UNIT:
            attach_weapon(battle, side.pieces[number], catalog.units[item.weapon], NO_INDEX)


@battle_function
def shuffle_purchases(side: Side, purchases: Any) -> None:
    """Piece numbers decide the set-up order and break ties, so each trial assigns them at random."""
    for index in range(len(purchases)):
        if purchases[index] == NO_UNIT:
            break
        other = draw_integer(side.dice_rng, index + 1)
        side.purchase_order[index] = side.purchase_order[other]
        side.purchase_order[other] = index


@noinline_battle_function
def create_force(battle: Battle, side: Side, units: Any, role: Any, purchases: Any) -> None:
    """Each purchased vehicle, crew or infantry unit raises the surrender level by one."""
    add_units(battle, side, units, purchases, True, False)
    add_units(battle, side, units, role.troops, False, False)
    first_partisan = side.piece_count
    add_units(battle, side, units, role.partisans, False, False)
    for piece in side.pieces[first_partisan : side.piece_count]:
        piece.status = Status.WAITING
        side.waiting_count += 1
    for _ in range(CARS_PER_PARTISAN * side.waiting_count):
        add_piece(battle, side, get_unit(battle, units, role.car), NO_INDEX)
    add_units(battle, side, units, role.troops, False, True)
    add_units(battle, side, units, role.partisans, False, True)
    add_support_units(battle, side, role)
    for index in range(role.group_count):
        add_group(battle, side, units, role, role.groups[index])
    add_units(battle, side, units, purchases, True, True)
    side.conditions.surrender = max(1, (i64(side.conditions.surrender) * side.conditions.surrender_percent + 50) // 100)
