"""Set-up of units, auras and obstacles, and entry from off the map."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.engine.rng import seed_stream
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.players import dispatch
from simcc.games.aam.battle.rules.pieces import place_piece
from simcc.games.aam.battle.rules.queries.deployment import (
    can_deploy_in,
    can_enter_in,
    can_place_obstacle,
    starts_in_reserve,
)
from simcc.games.aam.battle.rules.queries.pieces import is_in_reserve
from simcc.games.aam.battle.state.event_log import Event, log_event, log_piece_event
from simcc.games.aam.battle.state.game import NO_HEX
from simcc.games.aam.cards import AIRCRAFT
from simcc.games.aam.facts import CARD_FACTS, NEARBY_FACTS
from simcc.games.aam.modifiers import ENEMIES, FRIENDS, SELF, are_conditions_met
from simcc.games.aam.rules import IllegalChoiceError


@battle_function
def reset_side(side: Any, side_index: int, edge: int, seed: int, trial: int, day: int) -> None:
    """Empty a side and seed its dice. Stream purpose `2 * day + 1` is left for its player."""
    side.piece_count = side.has_aircraft = side.has_carriers = side.is_withdrawing = 0
    side.objective_holder_count = side.has_lost_unit = side.had_lost_unit = 0
    side.edge = edge
    seed_stream(side.dice_rng, seed, trial, side_index, 2 * day)


@noinline_battle_function
def collect_auras(side: Any) -> None:
    """List each aura of the side's pieces once, and mark its holders."""
    side.aura_count = 0
    for index in range(side.piece_count):
        piece = side.pieces[index]
        piece.held_auras = 0
        for modifier_index in range(piece.card.modifier_count):
            modifier, aura_index = piece.card.modifiers[modifier_index], 0
            if modifier.scope != SELF:
                while aura_index < side.aura_count and side.auras[aura_index].key != modifier.key:
                    aura_index += 1
                side.auras[aura_index], side.aura_count = modifier, max(side.aura_count, aura_index + 1)
                piece.held_auras |= 1 << aura_index


@inline_battle_function
def mark_modified_stat(piece: Any, modifier: Any, scope: int) -> None:
    if modifier.scope == scope and are_conditions_met(modifier, piece.facts, CARD_FACTS):
        piece.modified_stats |= 1 << to_int64(modifier.stat)
        piece.tests_nearby_facts |= (modifier.required | modifier.forbidden) & NEARBY_FACTS != 0


@noinline_battle_function
def mark_modified_stats(side: Any, enemy: Any) -> None:
    """Record which stats of each piece any modifier could change, so that queries skip the others."""
    side.modified_stats = 0
    for index in range(side.piece_count):
        piece = side.pieces[index]
        piece.modified_stats = piece.tests_nearby_facts = 0
        for modifier_index in range(piece.card.modifier_count):
            mark_modified_stat(piece, piece.card.modifiers[modifier_index], SELF)
        for aura_index in range(side.aura_count):
            mark_modified_stat(piece, side.auras[aura_index], FRIENDS)
        for aura_index in range(enemy.aura_count):
            mark_modified_stat(piece, enemy.auras[aura_index], ENEMIES)
        side.modified_stats |= piece.modified_stats


@inline_battle_function
def log_set_up(battle: Any, piece: Any) -> None:
    log_piece_event(battle.log, Event.SET_UP, piece, piece.hex, piece.damaged + 2 * piece.disrupted)


@noinline_battle_function
def deploy_units(battle: Any, hexes: Any, side: Any) -> None:
    for index in range(side.piece_count):
        piece = side.pieces[index]
        if piece.card.kind != AIRCRAFT and not starts_in_reserve(side, piece):
            hex = dispatch.choose_deployment_hex(battle, hexes, piece)
            if not can_deploy_in(battle.game, hexes, piece, hex):
                raise IllegalChoiceError("choose_deployment_hex: the hex is outside the area, impassable or full.")
            place_piece(battle.game, hexes, piece, hex)
        log_set_up(battle, piece)


@noinline_battle_function
def enter_reserves(battle: Any, hexes: Any, side: Any, are_heroes: bool) -> None:
    """Offer entry to the side's Heroes, or else to its Paratroopers."""
    for index in range(side.piece_count):
        piece = side.pieces[index]
        if is_in_reserve(piece) and has_ability(piece.card, Ability.HERO) == are_heroes:
            hex = dispatch.choose_entry_hex(battle, hexes, piece)
            if hex != NO_HEX:
                if not can_enter_in(battle.game, hexes, piece, hex):
                    raise IllegalChoiceError(
                        "choose_entry_hex: a Hero needs a compatriot, and a Paratrooper no enemy near."
                    )
                place_piece(battle.game, hexes, piece, hex)
                piece.has_moved[battle.game.phase] = True
                log_set_up(battle, piece)


@noinline_battle_function
def place_obstacles(battle: Any, hexes: Any, side_index: int) -> None:
    side = battle.game.sides[side_index]
    for obstacle_index in range(side.obstacle_count):
        hex = dispatch.choose_obstacle_hex(battle, side_index, obstacle_index)
        if hex != NO_HEX:
            if not can_place_obstacle(battle.game, hexes, side, hex):
                raise IllegalChoiceError("choose_obstacle_hex: the hex is impassable or in the enemy's set-up area.")
            battle.game.has_obstacle[hex] = True
            log_event(battle.log, Event.OBSTACLE, side_index, 0, hex, battle.game.rules.obstacle_type)
