"""Queries on the modifiers and the commanders' abilities that apply to a piece."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.games.aam.abilities import Ability, has_ability, make_ability_mask
from simcc.games.aam.battle.map_tables import AIR
from simcc.games.aam.battle.rules.queries.pieces import get_distance
from simcc.games.aam.battle.rules.queries.sight import SPOTTER_RANGE, get_sight_range, spots_target
from simcc.games.aam.battle.state.game import NO_HEX
from simcc.games.aam.cards import AIRCRAFT, NO_SIGHT, SOLDIER
from simcc.games.aam.facts import HOLDER_FACTS, Fact, has_fact, swap_units
from simcc.games.aam.modifiers import ENEMIES, FRIENDS, Stat, add_amount, are_conditions_met, sum_own_modifiers
from simcc.games.aam.shots import Adjustments

# The abilities that a commander grants, by when they apply: to Soldiers next to it, or to Vehicles within 2 hexes.
RALLY_COMMANDS = make_ability_mask(Ability.EXERT_WILL)
DEFENSE_COMMANDS = make_ability_mask(Ability.PREPARED_DEFENSE)
AWARENESS_COMMANDS = make_ability_mask(Ability.COMMAND_AWARENESS)
VEHICLE_COMMANDS = AWARENESS_COMMANDS | make_ability_mask(Ability.COMMAND_QUICK_REACTIONS)
ATTACK_COMMANDS = make_ability_mask(
    Ability.IMPROVED_ACCURACY,
    Ability.PINPOINTER,
    Ability.TENACITY,
    Ability.BANZAI_CHARGE,
    Ability.COMMAND_QUICK_REACTIONS,
)


@inline_battle_function
def has_command(command: int, ability: Ability) -> bool:
    return bool(command >> ability.value & 1)


@inline_battle_function
def get_command(side: Any, hexes: Any, piece: Any, commands: int) -> int:
    """Return the mask of those `commands` that commanders grant to a `piece` on the map."""
    commands &= side.abilities & (~VEHICLE_COMMANDS if piece.card.kind == SOLDIER else VEHICLE_COMMANDS)
    return collect_commands(side, hexes, piece) & commands if commands and piece.card.kind != AIRCRAFT else 0


@battle_function
def collect_commands(side: Any, hexes: Any, piece: Any) -> int:
    """Return the abilities of the commanders near `piece`. A disrupted one grants none; a passenger does."""
    abilities, distances, radius = 0, hexes[piece.hex].range[AIR], 1 if piece.card.kind == SOLDIER else 2
    for index in range(side.piece_count):
        other = side.pieces[index]
        is_commander = has_ability(other.card, Ability.COMMANDER_ABILITIES) and other.id != piece.id
        if is_commander and other.hex != NO_HEX and not other.disrupted and distances[other.hex] <= radius:
            abilities |= other.card.abilities
    return abilities


@battle_function
def is_commander_adjacent(side: Any, hexes: Any, piece: Any) -> bool:
    distances = hexes[piece.hex].range[AIR]
    for index in range(side.piece_count):
        other = side.pieces[index]
        is_commander = has_fact(other.facts, Fact.COMMANDER) and other.id != piece.id
        if is_commander and other.hex != NO_HEX and distances[other.hex] <= 1:
            return True
    return False


@noinline_battle_function
def get_nearby_facts(game: Any, hexes: Any, piece: Any) -> int:
    side, enemy = game.sides[piece.side], game.sides[1 - piece.side]
    facts = Fact.COMMANDER_ADJACENT.value * is_commander_adjacent(side, hexes, piece)
    for index in range(side.piece_count):
        other = side.pieces[index]
        if other.on_ground and other.card.kind == SOLDIER and other.card.speed == 1 and other.id != piece.id:
            facts |= Fact.SPEED_1_SOLDIER_ADJACENT.value * (get_distance(hexes, piece.hex, other.hex) <= 1)
    for index in range(enemy.piece_count):
        other = enemy.pieces[index]
        if other.is_attackable:
            facts |= Fact.SEES_AN_ENEMY.value * (get_sight_range(game, hexes, piece, other) != NO_SIGHT)
        if other.on_ground and other.card.kind == SOLDIER:
            distance = get_distance(hexes, piece.hex, other.hex)
            facts |= Fact.ENEMY_SOLDIER_WITHIN_1.value * (distance <= 1)
            facts |= Fact.ENEMY_SOLDIER_WITHIN_2.value * (distance <= 2)
    return facts


@inline_battle_function
def get_context_facts(game: Any, hexes: Any, piece: Any) -> int:
    facts: int = Fact.ENEMY_LOST_A_UNIT.value * (game.sides[1 - piece.side].had_lost_unit != 0)
    return facts | get_nearby_facts(game, hexes, piece) if piece.tests_nearby_facts else facts


@noinline_battle_function
def has_aura_holder(game: Any, hexes: Any, side: Any, aura_index: int, piece: Any, opponent: Any) -> bool:
    """Return whether a piece of `side` gives that aura to `piece`. A disrupted commander gives none."""
    aura = side.auras[aura_index]
    for index in range(side.piece_count):
        holder = side.pieces[index]
        if not holder.held_auras >> aura_index & 1 or holder.hex == NO_HEX:
            continue
        is_self = holder.id == piece.id and holder.side == piece.side
        is_silenced = holder.disrupted and has_ability(holder.card, Ability.COMMANDER_ABILITIES)
        if is_self or is_silenced or get_distance(hexes, piece.hex, holder.hex) > aura.radius:
            continue
        if not (aura.required | aura.forbidden) & HOLDER_FACTS:
            return True
        has_attacked = holder.side != opponent.side and holder.attacked_ids >> opponent.id & 1 != 0
        facts = Fact.HOLDER_ATTACKED_OPPONENT.value * has_attacked
        facts |= Fact.HOLDER_SPOTS_OPPONENT.value * spots_target(game, hexes, holder, opponent, SPOTTER_RANGE)
        if are_conditions_met(aura, facts, HOLDER_FACTS):
            return True
    return False


@noinline_battle_function
def sum_modifiers(game: Any, hexes: Any, piece: Any, opponent: Any, facts: int, stat: Stat) -> int:
    total = sum_own_modifiers(piece.card, facts, stat)
    for side_index in range(2):
        side, scope = game.sides[side_index], FRIENDS if side_index == piece.side else ENEMIES
        for index in range(side.aura_count):
            aura = side.auras[index]
            is_met = aura.stat == stat.value and aura.scope == scope and are_conditions_met(aura, facts, ~HOLDER_FACTS)
            if is_met and has_aura_holder(game, hexes, side, index, piece, opponent):
                total = add_amount(total, aura)
    return total


@inline_battle_function
def get_modifier(game: Any, hexes: Any, piece: Any, opponent: Any, facts: int, stat: Stat) -> int:
    """Return the amount by which modifiers change `stat` of a `piece` on the map, which sees `facts`."""
    return sum_modifiers(game, hexes, piece, opponent, facts, stat) if piece.modified_stats >> stat.value & 1 else 0


@noinline_battle_function
def sum_attack_modifiers(game: Any, hexes: Any, piece: Any, target: Any, attack_facts: int) -> Adjustments:
    facts = attack_facts | get_context_facts(game, hexes, piece)
    target_facts = swap_units(attack_facts) | get_context_facts(game, hexes, target)
    return Adjustments(
        get_modifier(game, hexes, piece, target, facts, Stat.DICE),
        get_modifier(game, hexes, piece, target, facts, Stat.DIE_BONUS)
        + get_modifier(game, hexes, target, piece, target_facts, Stat.ATTACKER_DIE_BONUS),
        get_modifier(game, hexes, piece, target, facts, Stat.NO_ATTACK),
        get_modifier(game, hexes, piece, target, facts, Stat.SHORT_RANGE),
        get_modifier(game, hexes, target, piece, target_facts, Stat.DEFENSE),
        get_modifier(game, hexes, target, piece, target_facts, Stat.COVER_BONUS),
        get_modifier(game, hexes, target, piece, target_facts, Stat.COVER_NUMBER),
        get_modifier(game, hexes, target, piece, target_facts, Stat.BARRED_BANDS),
    )
