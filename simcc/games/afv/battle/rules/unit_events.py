"""The events that act on units that are already in play."""

from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.casualties import break_weapon, suppress_piece
from simcc.games.afv.battle.rules.entry_events import (
    deploy_squad,
    enter_named_leader,
    get_private_id,
    resolve_walking_wounded,
)
from simcc.games.afv.battle.rules.fate_deck import reveal_card
from simcc.games.afv.battle.rules.markers import place_fortification
from simcc.games.afv.battle.rules.queries.board import compute_rally_morale
from simcc.games.afv.battle.rules.queries.orders import is_in_command
from simcc.games.afv.battle.rules.queries.selections import Selection, is_scroungeable
from simcc.games.afv.battle.rules.requests import request_unit
from simcc.games.afv.battle.rules.vehicle_damage import break_unit, eliminate_unit
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.card_fields import get_dice_sum
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import Side
from simcc.games.afv.battle.state.input_records import Fortification
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    PieceKind,
    WeaponState,
    is_on_map,
    is_ready,
    is_vehicle,
)
from simcc.games.afv.cards import FateEvent


@battle_function
def rally_piece(battle: Battle, piece: Piece) -> None:
    piece.broken = False
    log_event(battle, Event.UNBREAK, piece)


@battle_function
def resolve_air_support(battle: Battle, tables: MapTables, hex: int) -> None:
    """E43: break each unit in `hex` once. Infantry comes first, since a vehicle's loss unloads or displaces it."""
    game = battle.game
    for breaks_vehicles in (False, True):
        for index in (1 - game.active_side, game.active_side):
            for piece in game.sides[index].pieces[: game.sides[index].piece_count]:
                if is_on_map(piece) and piece.hex == hex and is_vehicle(piece) == breaks_vehicles:
                    break_unit(battle, tables, piece)


@battle_function
def resolve_commissar(battle: Battle, tables: MapTables, piece: Piece) -> None:
    """E50: a roll above its morale eliminates `piece`, and any other rallies it."""
    game = battle.game
    card = reveal_card(battle, tables, game.sides[piece.side])
    if not game.ending:
        morale = compute_rally_morale(game, tables, piece)
        log_event(battle, Event.COMMISSAR_ROLL, piece, card, morale)
        if get_dice_sum(card) > morale:
            eliminate_unit(battle, tables, piece)
        else:
            rally_piece(battle, piece)


@battle_function
def resolve_cower(battle: Battle, tables: MapTables, side: Side) -> None:
    """E51: suppress each squad outside the radius of every leader. A broken leader's radius is its own hex."""
    for piece in side.pieces[: side.piece_count]:
        if is_on_map(piece) and piece.kind == PieceKind.SQUAD and not piece.suppressed:
            is_led = False
            for number in side.leaders[: side.leader_count]:
                leader = side.pieces[number]
                if is_on_map(leader) and (
                    leader.hex == piece.hex if leader.broken else is_in_command(tables, leader, piece)
                ):
                    is_led = True
            if not is_led:
                suppress_piece(battle, piece)


@battle_function
def resolve_scrounge(battle: Battle, tables: MapTables, side: Side, source: Piece) -> None:
    """E71: an eliminated weapon of `source` goes, in working order, to a unit of `side` that has none."""
    number = request_unit(battle, tables, side, Selection.SCROUNGE_BEARER.value, NO_HEX)[1]
    if number != NO_INDEX:
        bearer, is_main = side.pieces[number], is_scroungeable(source, source.main)
        weapon = source.main if is_main else source.mg
        firepower = weapon.firepower
        weapon.state, weapon.firepower = WeaponState.ABSENT, 0
        if is_main:
            bearer.main = weapon
        else:
            bearer.mg = weapon
        weapon = bearer.main if is_main else bearer.mg
        weapon.state, weapon.firepower, weapon.purchase = WeaponState.READY, firepower, NO_INDEX
        log_event(battle, Event.CARRY, bearer, i64(weapon.unit_id))


@noinline_battle_function
def apply_unit_event(battle: Battle, tables: MapTables, side: Side, event: int, piece: Piece, random_hex: int) -> None:
    """Apply `event` to the `piece` that `side` has selected for it."""
    if event == FateEvent.AIR_SUPPORT:
        resolve_air_support(battle, tables, piece.hex)
    elif event == FateEvent.BATTLE_HARDEN:
        piece.veteran = True
        log_event(battle, Event.VETERAN, piece)
    elif event == FateEvent.COMMISSAR:
        resolve_commissar(battle, tables, piece)
    elif event == FateEvent.DEPLOY:
        deploy_squad(battle, tables, piece)
    elif event == FateEvent.ENTRENCH:
        place_fortification(battle, tables, side, Fortification.FOXHOLES.value, piece.hex, side.side)
    elif event == FateEvent.FIELD_PROMOTION:
        enter_named_leader(battle, tables, side, get_private_id(battle, side), piece.hex)
    elif event == FateEvent.HERO or event == FateEvent.MEDIC:
        rally_piece(battle, piece)
    elif event == FateEvent.INTERDICTION or event == FateEvent.SUPPRESSING_FIRE:
        suppress_piece(battle, piece)
    elif event == FateEvent.KIA or event == FateEvent.PRISONERS_OF_WAR:
        eliminate_unit(battle, tables, piece)
    elif event == FateEvent.MALFUNCTION:
        break_weapon(battle, piece, piece.main if is_ready(piece.main) else piece.mg)
    elif event == FateEvent.SCROUNGE:
        resolve_scrounge(battle, tables, side, piece)
    elif event == FateEvent.WALKING_WOUNDED:
        resolve_walking_wounded(battle, tables, side, piece, random_hex)
    else:  # Shell Shock and White Phosphorus
        break_unit(battle, tables, piece)


@battle_function
def resolve_unit_event(battle: Battle, tables: MapTables, side: Side, event: int, hex: int) -> None:
    owner, number = request_unit(battle, tables, side, event, hex)
    if number != NO_INDEX:
        apply_unit_event(battle, tables, side, event, battle.game.sides[owner].pieces[number], hex)
