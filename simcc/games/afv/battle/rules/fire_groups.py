"""Fire groups, and the weapons that an attack breaks."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.rules.casualties import break_weapon
from simcc.games.afv.battle.rules.queries.board import compute_hindrance, get_distance
from simcc.games.afv.battle.rules.queries.movement import is_wire_step
from simcc.games.afv.battle.rules.queries.weapons import ORDNANCE, compute_small_arms_firepower
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.pieces import Piece, WeaponState, is_on_map, is_vehicle
from simcc.games.afv.rules import RepairResult


@battle_function
def is_linked_to_group(game: GameState, tables: MapTables, side: Side, piece: Piece) -> bool:
    """Whether `piece` is in or next to the hex of a member. F106: no group spans the edge of a wire hex."""
    for member in side.pieces[: side.piece_count]:
        if member.last_shot == game.shot_count:
            distance = get_distance(tables, member.hex, piece.hex)
            if distance == 0 or (distance == 1 and not is_wire_step(game, piece, member.hex, piece.hex)):
                return True
    return False


@battle_function
def can_join_group(game: GameState, tables: MapTables, piece: Piece, target: Piece, hindrance: int) -> bool:
    """The worst hindrance counts, so a unit with more than the group's `hindrance` is left out."""
    if (
        piece.last_order != game.order_id
        or piece.last_shot > game.volley_start
        or not is_on_map(piece)
        or is_vehicle(piece)
    ):
        return False
    return (
        is_linked_to_group(game, tables, game.sides[piece.side], piece)
        and compute_hindrance(game, tables, piece.hex, target.hex) <= hindrance
    )


@battle_function
def build_fire_group(
    game: GameState, tables: MapTables, piece: Piece, target: Piece, hindrance: int
) -> tuple[int, int, int, int]:
    """O20.3.1: join `piece` with a chain of adjacent activated units. H: a vehicle joins no group.

    Returns the best firepower, the size, the best machine gun, and the least distance to `target`.
    """
    side, previous_size = game.sides[piece.side], -1
    best = size = best_mg = 0
    distance = get_distance(tables, piece.hex, target.hex)
    while size > previous_size:
        previous_size = size
        for member in side.pieces[: side.piece_count]:
            if member.number == piece.number:
                can_fire = size == 0
            else:
                can_fire = (
                    size > 0 and not is_vehicle(piece) and can_join_group(game, tables, member, target, hindrance)
                )
            if can_fire:
                inherent, mg = compute_small_arms_firepower(game, tables, member, target)
                if inherent or mg:
                    best, size, best_mg = max(best, inherent, mg), size + (inherent > 0) + (mg > 0), max(best_mg, mg)
                    member.last_shot, member.mg_fired = game.shot_count, mg > 0
                    distance = min(distance, get_distance(tables, member.hex, target.hex))
    return best, size, best_mg, distance


@battle_function
def jam_fired_weapons(battle: Battle, piece: Piece, attack_type: int) -> None:
    """Jammed! breaks each weapon that fired, and both of a vehicle's (N)."""
    if attack_type == ORDNANCE or is_vehicle(piece):
        break_weapon(battle, piece, piece.main)
    side = battle.game.sides[piece.side]
    for member in side.pieces[: side.piece_count]:
        has_fired = member.last_shot == battle.game.shot_count and member.mg_fired != 0
        if has_fired or (is_vehicle(piece) and member.number == piece.number):
            break_weapon(battle, member, member.mg)


@battle_function
def damage_sustained_weapon(battle: Battle, piece: Piece, attack_type: int) -> None:
    """A41: break the mortar or the weakest working machine gun that fired. If all are broken, one is eliminated."""
    side, bearer = battle.game.sides[piece.side], piece
    weapon, is_found = piece.main, attack_type == ORDNANCE
    for member in side.pieces[: side.piece_count]:
        if member.last_shot == battle.game.shot_count and member.mg_fired and member.mg.state != WeaponState.ABSENT:
            if not is_found or (member.mg.state, member.mg.firepower) < (weapon.state, weapon.firepower):
                bearer, weapon, is_found = member, member.mg, True
    if is_found and weapon.state == WeaponState.BROKEN:
        weapon.state = WeaponState.ABSENT
        log_event(battle, Event.REPAIR, bearer, RepairResult.LOST.value, i64(weapon.kind))
    elif is_found:
        break_weapon(battle, bearer, weapon)
