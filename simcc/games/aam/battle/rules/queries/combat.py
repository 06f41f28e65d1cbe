"""Queries on attacks: arcs, the numbers of a shot, area attacks, and what provokes defensive fire."""

from typing import Any

from simcc.engine.board import OFF_MAP
from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam import attack_types
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.rules.queries.modifiers import (
    AWARENESS_COMMANDS,
    DEFENSE_COMMANDS,
    get_command,
    has_command,
    sum_attack_modifiers,
)
from simcc.games.aam.battle.rules.queries.pieces import get_distance
from simcc.games.aam.battle.rules.queries.sight import get_attack_range
from simcc.games.aam.battle.state.game import NO_HEX, NO_INDEX, PILLBOX
from simcc.games.aam.cards import AIRCRAFT, NO_SIGHT, SOLDIER, VEHICLE
from simcc.games.aam.facts import OPPONENT_SHIFT, Fact
from simcc.games.aam.modifiers import ATTACKER_STATS, TARGET_STATS
from simcc.games.aam.rules import NO_COVER, TOWN
from simcc.games.aam.shots import Adjustments, Shot, build_shot, is_splash, make_aim

ACE_RANGE = 4
MEDIUM_RANGE, IMPROVED_MEDIUM_RANGE = 4, 6


@inline_battle_function
def has_pillbox(game: Any, kind: int, hex: int) -> bool:
    return bool((game.has_obstacle[hex] != 0) & (game.rules.obstacle_type == PILLBOX) & (kind == SOLDIER))


@inline_battle_function
def get_arc_facts(hexes: Any, piece: Any, target: Any) -> int:
    """Return the facts of facing. Only a Vehicle has arcs: any other unit has everything outside its hex ahead."""
    facings = to_int64(hexes[piece.hex].front_facings[target.hex])
    opposite_facings = to_int64(hexes[target.hex].front_facings[piece.hex])
    is_ahead: bool = facings >> piece.facing & 1 != 0 if piece.card.kind == VEHICLE else piece.hex != target.hex
    is_behind: bool = (piece.card.kind == VEHICLE) & (opposite_facings >> piece.facing & 1 != 0)
    is_rear: bool = (target.card.kind == VEHICLE) & (opposite_facings >> target.facing & 1 == 0)
    return Fact.TARGET_AHEAD.value * is_ahead | Fact.TARGET_BEHIND.value * is_behind | Fact.REAR_ATTACK.value * is_rear


@noinline_battle_function
def has_supported_antiair(game: Any, piece: Any) -> bool:
    """Return whether the piece has Antiair only by Antiair Support."""
    side = game.sides[piece.side]
    if has_ability(piece.card, Ability.ANTIAIR_SUPPORT) and not has_ability(piece.card, Ability.ANTIAIR):
        for index in range(side.piece_count):
            if side.pieces[index].hex == piece.hex and has_ability(side.pieces[index].card, Ability.ANTIAIR):
                return not has_ability(piece.card, Ability.ACE)
    return False


@inline_battle_function
def compute_shot(game: Any, hexes: Any, piece: Any, command: int, attack_type: int, target: Any) -> Shot:
    """Return the attack of `piece` on an attackable `target`. It has 0 dice if it is illegal."""
    card, kind = piece.card, target.card.kind
    if is_splash(attack_type):
        distance = min(get_distance(hexes, piece.hex, target.hex), NO_SIGHT - 1)
    else:
        distance = get_attack_range(game, hexes, piece, target)
    if distance == NO_SIGHT:
        return Shot(0, 2, 1, 1, 1, 1, NO_COVER)
    is_made_medium = has_command(command, Ability.IMPROVED_ACCURACY) and (
        MEDIUM_RANGE < distance <= min(IMPROVED_MEDIUM_RANGE, card.max_range[kind])
    )
    is_in_pillbox = has_pillbox(game, kind, target.hex)
    facts = piece.facts | (target.facts | Fact.IN_COVER.value * is_in_pillbox) << OPPONENT_SHIFT
    facts |= get_arc_facts(hexes, piece, target)
    terrain = TOWN if is_in_pillbox else to_int64(hexes[target.hex].terrain)
    aim = make_aim(
        card, target.card, attack_type, (distance, MEDIUM_RANGE if is_made_medium else distance), facts, terrain
    )
    total = Adjustments(0, 0, 0, 0, 0, 0, 0, 0)
    if piece.modified_stats & ATTACKER_STATS | target.modified_stats & TARGET_STATS:
        total = sum_attack_modifiers(game, hexes, piece, target, aim.facts)
    is_prepared = target.card.artillery and get_command(game.sides[target.side], hexes, target, DEFENSE_COMMANDS) != 0
    adjustments = Adjustments(
        total.dice + (distance == 0 and has_command(command, Ability.TENACITY)),
        total.die_bonus + (kind == AIRCRAFT and has_supported_antiair(game, piece)),
        total.no_attack,
        total.short_range,
        total.defense + (to_int64(game.rules.prepared_defense) if is_prepared else 0),
        total.cover_bonus + is_in_pillbox - has_command(command, Ability.PINPOINTER),
        total.cover_number,
        total.barred_bands,
    )
    return build_shot(game.tables, card, target.card, aim, adjustments)


@noinline_battle_function
def get_shot(game: Any, hexes: Any, piece: Any, command: int, attack_type: int, target: Any) -> Shot:
    """`compute_shot` as a call, for all but the hottest loop: each inlined copy adds to the compile time."""
    return compute_shot(game, hexes, piece, command, attack_type, target)


@inline_battle_function
def is_legal_second_target(hexes: Any, enemy: Any, attack_type: int, first_index: int, index: int) -> bool:
    """Return whether a second attack may follow one on `first_index`: Strafe needs another unit next to that one."""
    if attack_type != attack_types.STRAFING:
        return True
    first_hex = enemy.pieces[first_index].hex
    return index != first_index and first_hex != NO_HEX and get_distance(hexes, first_hex, enemy.pieces[index].hex) <= 1


@inline_battle_function
def get_splash_type(card: Any, attack_type: int) -> int:
    """Return the type of the attacks on the units around the target, or NO_ATTACK."""
    if attack_type == attack_types.SALVO:
        return attack_types.SALVO_SPLASH
    is_blast = has_ability(card, Ability.BLAST) and attack_type < attack_types.HULL_CANNON
    return attack_types.SPLASH if is_blast and attack_type != attack_types.DEFENSIVE else attack_types.NO_ATTACK


@inline_battle_function
def is_in_splash(hexes: Any, piece: Any, splash_type: int, target: Any, target_hex: int, other: Any) -> bool:
    """Return whether `other` is attacked along with `target`. Ruling: the attacker never is."""
    is_same = (other.side == target.side and other.id == target.id) or (
        other.side == piece.side and other.id == piece.id
    )
    if is_same or not other.is_attackable or other.card.kind == AIRCRAFT:
        return False
    return get_distance(hexes, target_hex, other.hex) <= (splash_type == attack_types.SALVO_SPLASH)


@inline_battle_function
def can_fire_defensively(piece: Any) -> bool:
    is_placed = piece.hex != NO_HEX and (piece.carrier_id == NO_INDEX or piece.is_on_platform)
    return bool(is_placed and piece.has_defensive_fire and not (piece.disrupted or piece.pinned))


@inline_battle_function
def is_enemy_adjacent(enemy: Any, hexes: Any, hex: int) -> bool:
    """Return whether `enemy` has a piece on the ground in or next to `hex`."""
    piece_count = enemy.stack_sizes[hex]
    for direction in range(6):
        neighbour = hexes[hex].neighbour[direction]
        piece_count |= enemy.stack_sizes[hex if neighbour == OFF_MAP else neighbour]
    return bool(piece_count)


@inline_battle_function
def ignores_soldiers(piece: Any) -> bool:
    """Return whether Soldiers move next to the piece without provoking it."""
    return bool(piece.card.kind == VEHICLE and not has_ability(piece.card, Ability.OVERLAPPING_FIRE))


@inline_battle_function
def is_provoked_by_step(game: Any, hexes: Any, piece: Any, mover: Any, to_hex: int) -> bool:
    """Return whether `mover` provokes `piece` by a step from an adjacent hex. It has made the step, or is about to."""
    distance = get_distance(hexes, to_hex, piece.hex)
    if mover.hex != to_hex:
        return distance > 1 and mover.card.kind == VEHICLE and has_ability(piece.card, Ability.BATTLEFIELD_AWARENESS)
    if mover.card.kind == SOLDIER and ignores_soldiers(piece):
        return distance == 0 and (
            has_ability(piece.card, Ability.AWARENESS)
            or get_command(game.sides[piece.side], hexes, piece, AWARENESS_COMMANDS) != 0
        )
    return distance <= 1


@battle_function
def is_provoked_by_aircraft(game: Any, hexes: Any, piece: Any, aircraft_hex: int) -> bool:
    if not can_fire_defensively(piece):
        return False
    distance = get_distance(hexes, aircraft_hex, piece.hex)
    if has_ability(piece.card, Ability.ACE):
        return distance <= ACE_RANGE
    return distance <= 1 and (has_ability(piece.card, Ability.ANTIAIR) or has_supported_antiair(game, piece))


@inline_battle_function
def can_overrun(mover: Any, target: Any) -> bool:
    return bool(target.hex == mover.hex and target.card.kind == SOLDIER and target.on_ground)
