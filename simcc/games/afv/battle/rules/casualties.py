"""Suppression, breaking and elimination."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.map_tables.terrain import FOOT
from simcc.games.afv.battle.rules.board_state import remove_from_hex, update_occupancy
from simcc.games.afv.battle.rules.hand import offer_action
from simcc.games.afv.battle.rules.new_pieces import announce_piece
from simcc.games.afv.battle.rules.queries.board import is_hostile
from simcc.games.afv.battle.rules.queries.objectives import DOUBLE_ELIMINATION_CHIT, get_vp_multiplier
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import GameState, Side, get_enemy
from simcc.games.afv.battle.state.pieces import (
    NO_HEX,
    NO_INDEX,
    Piece,
    PieceKind,
    Status,
    Weapon,
    WeaponKind,
    WeaponState,
    counts_for_surrender,
    has_hand_weapon,
    is_on_map,
    is_ready,
    is_riding_in,
)
from simcc.games.afv.cards import Action


@battle_function
def find_free_neighbour(game: GameState, tables: MapTables, side_index: int, hex: int, first_direction: int) -> int:
    """The first neighbour of `hex`, clockwise from `first_direction`, that can take infantry, or `NO_HEX`."""
    terrain = tables.hex_terrain[hex]
    for offset in range(6):
        direction = (first_direction + offset) % 6
        neighbour = terrain.neighbour[direction]
        if terrain.entry_cost[FOOT, direction]:
            if not (game.hex_states[neighbour].blaze or is_hostile(game, side_index, neighbour)):
                return neighbour
    return NO_HEX


@battle_function
def remove_from_play(battle: Battle, piece: Piece, status: Status) -> None:
    if is_on_map(piece) and piece.hex != NO_HEX:
        remove_from_hex(battle, piece)
    battle.game.sides[piece.side].remaining_count -= counts_for_surrender(piece)
    piece.status, piece.pending_order = status, 0


@battle_function
def eliminate_piece(battle: Battle, piece: Piece) -> None:
    """Q.1: the enemy scores its VP. K: an anti-tank weapon stays in the hex."""
    game = battle.game
    side, enemy = game.sides[piece.side], get_enemy(game, piece)
    if is_on_map(piece) and has_hand_weapon(piece) and piece.main.kind != WeaponKind.CHARGE:
        piece.main.hex = piece.hex
        side.reserve[side.reserve_count] = piece.main
        side.reserve_count += 1
        piece.main.state, piece.main.firepower = WeaponState.ABSENT, 0
    remove_from_play(battle, piece, Status.ELIMINATED)
    vp = piece.vp * get_vp_multiplier(game, DOUBLE_ELIMINATION_CHIT)
    enemy.vp += vp
    log_event(battle, Event.ELIMINATE, piece, vp)
    if counts_for_surrender(piece):
        side.casualties += 1
        if game.attack.side == enemy.side and game.attack.purchase != NO_INDEX:
            enemy.kills[game.attack.purchase] += 1


@battle_function
def eliminate_with_riders(battle: Battle, vehicle: Piece) -> None:
    eliminate_piece(battle, vehicle)
    if vehicle.seats_taken:
        side = battle.game.sides[vehicle.side]
        for piece in side.pieces[: side.piece_count]:
            if is_riding_in(piece, vehicle):
                eliminate_piece(battle, piece)


@battle_function
def mark_needs_recovery(game: GameState, piece: Piece) -> None:
    game.sides[piece.side].needs_recovery = True
    game.board_version += 1


@battle_function
def suppress_piece(battle: Battle, piece: Piece) -> None:
    piece.suppressed = True
    mark_needs_recovery(battle.game, piece)
    log_event(battle, Event.SUPPRESS, piece)


@battle_function
def gain_vp(battle: Battle, side: Side, vp: int) -> None:
    side.vp += vp
    log_event(battle, Event.GAIN_VP, side, vp)


@battle_function
def convert_to_team(battle: Battle, squad: Piece) -> None:
    """Give `squad` the printed stats of its side's team. It keeps its weapons and its state."""
    game = battle.game
    team = battle.catalog.units[game.sides[squad.side].team_id]
    update_occupancy(game, squad, -1)
    squad.kind, squad.unit_id, squad.figures, squad.vp = team.kind, team.unit_id, team.figures, team.vp
    squad.firepower, squad.range, squad.movement, squad.morale = team.firepower, team.range, team.movement, team.morale
    squad.boxed, squad.boxed_range, squad.boxed_movement = team.boxed, team.boxed_range, team.boxed_movement
    squad.broken_firepower, squad.broken_range = team.broken_firepower, team.broken_range
    squad.broken_movement, squad.broken_morale = team.broken_movement, team.broken_morale
    update_occupancy(game, squad, 1)
    announce_piece(battle, squad)
    log_event(battle, Event.BECOME_TEAM, squad, i64(team.unit_id))


@battle_function
def break_infantry(battle: Battle, piece: Piece) -> None:
    """A36: for Light Wounds and 1 VP, a squad becomes a team instead. That gains a VP only for a broken squad."""
    is_squad = piece.kind == PieceKind.SQUAD and is_on_map(piece)
    if is_squad and offer_action(battle, battle.game.sides[piece.side], Action.LIGHT_WOUNDS, i64(piece.broken)):
        convert_to_team(battle, piece)
        gain_vp(battle, get_enemy(battle.game, piece), 1)
    elif piece.broken:
        eliminate_piece(battle, piece)
    else:
        piece.broken, piece.pending_order = True, 0
        mark_needs_recovery(battle.game, piece)
        log_event(battle, Event.BREAK, piece)


@battle_function
def immobilize_vehicle(battle: Battle, vehicle: Piece) -> None:
    vehicle.immobilized = True
    log_event(battle, Event.IMMOBILIZE, vehicle)


@battle_function
def break_weapon(battle: Battle, piece: Piece, weapon: Weapon) -> None:
    if is_ready(weapon):
        weapon.state = WeaponState.BROKEN
        battle.game.board_version += 1
        log_event(battle, Event.JAM, piece, i64(weapon.kind))


@battle_function
def apply_weapon_damage(battle: Battle, vehicle: Piece) -> None:
    """N: break the main gun, or else the machine gun, or else immobilize the vehicle."""
    if is_ready(vehicle.main):
        break_weapon(battle, vehicle, vehicle.main)
    elif is_ready(vehicle.mg):
        break_weapon(battle, vehicle, vehicle.mg)
    else:
        immobilize_vehicle(battle, vehicle)
