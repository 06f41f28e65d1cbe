"""What a piece's abilities add to the `gain` and `risk` of `memory.candidate_hexes`."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.map_tables import AIR, GROUND
from simcc.games.aam.battle.players.evaluation import estimate_value, get_exposure
from simcc.games.aam.battle.rules.queries.modifiers import (
    ATTACK_COMMANDS,
    DEFENSE_COMMANDS,
    RALLY_COMMANDS,
    VEHICLE_COMMANDS,
)
from simcc.games.aam.battle.rules.queries.pieces import get_distance, is_at_objective
from simcc.games.aam.battle.rules.queries.sight import SPOTTER_RANGE
from simcc.games.aam.battle.state.game import ADVANCE, BANZAI_STEP, NO_INDEX
from simcc.games.aam.cards import LONG, NO_SIGHT, SHORT, SOLDIER, VEHICLE, get_band
from simcc.games.aam.facts import OPPONENT_SHIFT, TERRAIN_FACTS, Fact, has_fact
from simcc.games.aam.modifiers import SELF, Stat, sum_own_modifiers
from simcc.games.aam.rules import NO_COVER

BONUS_COMMANDS = ATTACK_COMMANDS | DEFENSE_COMMANDS | RALLY_COMMANDS | VEHICLE_COMMANDS
# The facts that differ between a piece's candidate hexes.
POSITION_FACTS = TERRAIN_FACTS | Fact.HAS_MOVED | Fact.SHORT_RANGE | Fact.LONG_RANGE
DICE_PER_DIE_BONUS = 2.5  # +1 on each die adds a third to the successes of about 8 dice
REJECTED_GAIN = -1e9


@battle_function
def add_ability_scores(game: Any, hexes: Any, memory: Any, piece: Any, count: int, occasion: int) -> None:
    side = game.sides[piece.side]
    if piece.card.modifier_count and has_positional_modifier(piece.card):
        apply_own_modifiers(game, hexes, memory, piece, count)
    for candidate in range(1, count if occasion >= ADVANCE else 0):  # such a move serves only to attack
        gain = memory.gain[candidate] * (1 + memory.weights.die_value * DICE_PER_DIE_BONUS * (occasion == BANZAI_STEP))
        memory.gain[candidate] = gain if gain > 0 else REJECTED_GAIN
    if has_ability(piece.card, Ability.COMMANDER_ABILITIES):
        add_command_gain(game, hexes, memory, piece, count)
    if piece.card.is_spotter and (side.has_aircraft or has_ability(side, Ability.INDIRECT_FIRE)):
        add_spotting_gain(game, hexes, memory, piece, count)


@battle_function
def has_positional_modifier(card: Any) -> bool:
    for index in range(card.modifier_count):
        modifier = card.modifiers[index]
        is_cover = modifier.stat in (Stat.COVER_BONUS.value, Stat.COVER_NUMBER.value)
        if modifier.scope == SELF and (is_cover or (modifier.required | modifier.forbidden) & POSITION_FACTS != 0):
            return True
    return False


@noinline_battle_function
def apply_own_modifiers(game: Any, hexes: Any, memory: Any, piece: Any, count: int) -> None:
    """Scale each candidate's gain and risk by the piece's modifiers there, as they apply to the nearest enemy."""
    enemy, nearest_index, min_distance = game.sides[1 - piece.side], NO_INDEX, NO_SIGHT + 1
    for index in range(enemy.piece_count):
        if enemy.pieces[index].on_ground and get_distance(hexes, piece.hex, enemy.pieces[index].hex) < min_distance:
            nearest_index, min_distance = index, get_distance(hexes, piece.hex, enemy.pieces[index].hex)
    if nearest_index == NO_INDEX:
        return
    card, weights, other = piece.card, memory.weights, enemy.pieces[nearest_index]
    base_facts = piece.facts & ~TERRAIN_FACTS | other.facts << OPPONENT_SHIFT | Fact.TARGET_AHEAD.value
    for candidate in range(count):
        hex = to_int64(memory.candidate_hexes[candidate])
        band = get_band(card, other.card.kind, get_distance(hexes, other.hex, hex))
        facts = (
            base_facts | hexes[hex].facts[card.kind] | Fact.HAS_MOVED.value * (candidate > 0) | Fact.ASSAULT_PHASE.value
        )
        facts |= Fact.SHORT_RANGE.value * (band == SHORT) | Fact.LONG_RANGE.value * (band == LONG)
        dice = sum_own_modifiers(card, facts, Stat.DICE) + DICE_PER_DIE_BONUS * sum_own_modifiers(
            card, facts, Stat.DIE_BONUS
        )
        may_attack = sum_own_modifiers(card, facts, Stat.NO_ATTACK) == 0
        memory.gain[candidate] *= max(1 + weights.die_value * dice, 0.0) * may_attack
        memory.risk[candidate] *= estimate_risk_factor(memory, hexes[hex], card, facts, band)


@inline_battle_function
def estimate_risk_factor(memory: Any, hex_table: Any, card: Any, facts: int, band: int) -> float:
    """Return the factor by which the card's own modifiers change its expected loss."""
    weights, cover_number = memory.weights, sum_own_modifiers(card, facts, Stat.COVER_NUMBER)
    if band > LONG - sum_own_modifiers(card, facts, Stat.BARRED_BANDS):
        return float(1 - weights.camouflage_value)
    factor, face_value = (
        (1 - weights.defense_value) ** sum_own_modifiers(card, facts, Stat.DEFENSE),
        weights.soldier_cover / 3,
    )
    if cover_number:
        factor *= (1 - face_value * (NO_COVER - cover_number)) / max(get_exposure(memory, hex_table, card.kind), 0.01)
    elif has_fact(facts, Fact.IN_COVER):
        factor *= 1 - face_value * sum_own_modifiers(card, facts, Stat.COVER_BONUS)
    return float(max(factor, 0.0))


@noinline_battle_function
def add_command_gain(game: Any, hexes: Any, memory: Any, commander: Any, count: int) -> None:
    """Add the value that `commander` gives to the Soldiers next to each hex, or a Vehicle to Vehicles near it."""
    side, weights = game.sides[commander.side], memory.weights
    kind, radius = (VEHICLE, 2) if commander.card.kind == VEHICLE else (SOLDIER, 1)
    bonus = weights.command_bonus * (commander.card.abilities & BONUS_COMMANDS | commander.held_auras != 0)
    for index in range(side.piece_count):
        other = side.pieces[index]
        if other.card.kind == kind and other.id != commander.id and other.on_ground:
            needs_commander = has_ability(other.card, Ability.COMMAND_DEPENDENT) and not is_at_objective(
                game, hexes, other.hex
            )
            value = (weights.command_dependence * needs_commander + bonus) * estimate_value(memory, other)
            distances = hexes[other.hex].range[AIR]
            for candidate in range(count):
                memory.gain[candidate] += value * (distances[memory.candidate_hexes[candidate]] <= radius)


@noinline_battle_function
def is_spotting(game: Any, hexes: Any, piece: Any, hex: int) -> bool:
    """Return whether from `hex` the piece would see an enemy for a friendly Aircraft or for Indirect Fire."""
    side, enemy = game.sides[piece.side], game.sides[1 - piece.side]
    for index in range(enemy.piece_count):
        other = enemy.pieces[index]
        is_useful = side.has_aircraft or (other.card.kind == SOLDIER and has_ability(side, Ability.INDIRECT_FIRE))
        if is_useful and other.on_ground and hexes[other.hex].range[GROUND, hex] <= SPOTTER_RANGE:
            return True
    return False


@noinline_battle_function
def add_spotting_gain(game: Any, hexes: Any, memory: Any, piece: Any, count: int) -> None:
    value = memory.weights.spotting_value * estimate_value(memory, piece)
    for candidate in range(count):
        memory.gain[candidate] += value * is_spotting(game, hexes, piece, to_int64(memory.candidate_hexes[candidate]))
