"""One side's movement, flight and assault phases. Ruling: its pieces act in order of descending cost."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.attack_types import IN_HEX
from simcc.games.aam.battle.players import dispatch
from simcc.games.aam.battle.rules.casualties import rally_piece, roll_die
from simcc.games.aam.battle.rules.combat import finish_attacks, offer_attack, play_attacks
from simcc.games.aam.battle.rules.deployment import enter_reserves
from simcc.games.aam.battle.rules.movement import offer_facing, play_flight, play_move
from simcc.games.aam.battle.rules.queries.modifiers import (
    ATTACK_COMMANDS,
    RALLY_COMMANDS,
    get_command,
    get_context_facts,
    get_modifier,
    has_command,
    is_commander_adjacent,
)
from simcc.games.aam.battle.rules.queries.movement import can_turn, get_speed, limit_speed
from simcc.games.aam.battle.rules.transport import load_carriers, unload_carriers
from simcc.games.aam.battle.state.event_log import Event, log_event, log_piece_event
from simcc.games.aam.battle.state.game import ADVANCE, BANZAI_STEP, FIRST_MOVE, NO_HEX, NO_INDEX, SECOND_MOVE, Phase
from simcc.games.aam.cards import AIRCRAFT
from simcc.games.aam.facts import Fact, has_fact
from simcc.games.aam.modifiers import SPEED_STATS, Stat

DEMOLITIONS_ROLL = 4


@battle_function
def play_phase(battle: Any, hexes: Any, side_index: int, phase: int) -> None:
    game = battle.game
    side, enemy, game.phase = game.sides[side_index], game.sides[1 - side_index], phase
    log_event(battle.log, Event.PHASE, side_index, 0, phase, 0)
    if phase == Phase.FLIGHT and not side.has_aircraft:
        return
    for index in range(enemy.piece_count):
        enemy.pieces[index].has_defensive_fire = True
    if phase == Phase.FLIGHT:
        for index in range(side.piece_count):
            piece = side.pieces[index]
            may_fly = not piece.removed and (game.rules.disrupted_aircraft_fly or not piece.disrupted)
            if piece.card.kind == AIRCRAFT and may_fly:
                play_flight(battle, hexes, piece)
        return
    if phase == Phase.MOVEMENT:
        play_movement_phase(battle, hexes, side)
    else:
        play_assault_phase(battle, hexes, side)
    if has_ability(side, Ability.DEMOLITIONS):
        roll_demolitions(battle, side)


@noinline_battle_function
def apply_speed_modifiers(game: Any, hexes: Any, side: Any) -> None:
    """Ruling: the conditions of a modifier of speed are read as the phase begins."""
    for index in range(side.piece_count):
        piece = side.pieces[index]
        if piece.modified_stats & SPEED_STATS and piece.hex != NO_HEX:
            facts = piece.facts | get_context_facts(game, hexes, piece)
            facts |= Fact.ASSAULT_PHASE.value * (game.phase == Phase.ASSAULT)
            piece.speed_bonus = get_modifier(game, hexes, piece, piece, facts, Stat.SPEED)
            piece.fixed_speed = get_modifier(game, hexes, piece, piece, facts, Stat.FIXED_SPEED)


@noinline_battle_function
def play_movement_phase(battle: Any, hexes: Any, side: Any) -> None:
    if has_ability(side, Ability.HERO):
        enter_reserves(battle, hexes, side, True)
    for index in range(side.piece_count):
        piece = side.pieces[index]
        if piece.disrupted and piece.hex != NO_HEX and get_command(side, hexes, piece, RALLY_COMMANDS):
            rally_piece(battle, piece, Ability.EXERT_WILL.value)
        is_dependent = has_ability(piece.card, Ability.COMMAND_DEPENDENT) and not has_fact(piece.facts, Fact.COMMANDER)
        piece.halted = is_dependent and piece.on_ground and not is_commander_adjacent(side, hexes, piece)
    if side.modified_stats & SPEED_STATS:
        apply_speed_modifiers(battle.game, hexes, side)
    if side.has_carriers:
        load_carriers(battle, hexes, side)
    for index in range(side.piece_count):
        piece = side.pieces[index]
        if piece.on_ground and not piece.halted:
            play_move(battle, hexes, piece, get_speed(piece, False), FIRST_MOVE)
    if side.has_carriers:
        unload_carriers(battle, hexes, side)
    if has_ability(side, Ability.PARATROOPER):
        enter_reserves(battle, hexes, side, False)
    if has_ability(side, Ability.HARD_CHARGER) or has_ability(side, Ability.SMOKE_SCREEN):
        end_movement_phase(battle, hexes, side)


@noinline_battle_function
def end_movement_phase(battle: Any, hexes: Any, side: Any) -> None:
    game = battle.game
    for index in range(side.piece_count):
        piece = side.pieces[index]
        if piece.disrupted and has_ability(piece.card, Ability.HARD_CHARGER) and not piece.removed:
            rally_piece(battle, piece, Ability.HARD_CHARGER.value)
        if piece.has_smoke and piece.on_ground and dispatch.choose_smoke(battle, hexes, piece):
            piece.has_smoke, game.smoke_hexes[game.smoke_count] = False, piece.hex
            game.smoke_count += 1
            log_piece_event(battle.log, Event.ABILITY, piece, Ability.SMOKE_SCREEN.value, piece.hex)


@noinline_battle_function
def roll_demolitions(battle: Any, side: Any) -> None:
    for index in range(side.piece_count):
        piece = side.pieces[index]
        may_roll = (
            piece.on_ground and has_ability(piece.card, Ability.DEMOLITIONS) and battle.game.has_obstacle[piece.hex]
        )
        if may_roll and dispatch.choose_demolition(battle, piece) and roll_die(battle, piece) >= DEMOLITIONS_ROLL:
            battle.game.has_obstacle[piece.hex] = False
            log_piece_event(battle.log, Event.ABILITY, piece, Ability.DEMOLITIONS.value, piece.hex)


@noinline_battle_function
def play_assault_phase(battle: Any, hexes: Any, side: Any) -> None:
    """Ruling: Spotters with Chatting on the Radio act first, so that none moves after it has spotted."""
    if side.modified_stats & SPEED_STATS:
        apply_speed_modifiers(battle.game, hexes, side)
    for pass_index in range(not has_ability(side, Ability.CHATTING_ON_THE_RADIO), 2):
        for index in range(side.piece_count):
            piece = side.pieces[index]
            is_due = has_ability(piece.card, Ability.CHATTING_ON_THE_RADIO) == (pass_index == 0)
            if is_due and piece.hex != NO_HEX and piece.carrier_id == NO_INDEX:
                play_assault(battle, hexes, side, piece)
                if piece.passenger_count and piece.on_ground and not piece.has_moved[Phase.ASSAULT.value]:
                    play_platform_attacks(battle, hexes, side, piece)


@battle_function
def play_advance(battle: Any, hexes: Any, piece: Any, command: int) -> int:
    """Offer a move before the attack. Return its occasion, or SECOND_MOVE if the piece made none."""
    may_charge = has_command(command, Ability.BANZAI_CHARGE) and not (piece.card.artillery or piece.disrupted)
    occasion, speed = (BANZAI_STEP, 1) if may_charge else (ADVANCE, to_int64(piece.card.aggression))
    has_moved = speed > 0 and piece.on_ground and play_move(battle, hexes, piece, limit_speed(piece, speed), occasion)
    return occasion if has_moved else SECOND_MOVE


@battle_function
def play_assault(battle: Any, hexes: Any, side: Any, piece: Any) -> None:
    """Let `piece` attack or move, or do both where an ability allows it."""
    card, command = piece.card, get_command(side, hexes, piece, ATTACK_COMMANDS)
    occasion = play_advance(battle, hexes, piece, command)
    if piece.removed:
        return
    may_move = occasion == SECOND_MOVE and piece.on_ground != 0
    if occasion != SECOND_MOVE:
        command = get_command(side, hexes, piece, ATTACK_COMMANDS)
    piece.has_fired = play_attacks(battle, hexes, piece, command, occasion == BANZAI_STEP, may_move)
    if not (may_move and piece.on_ground):
        return
    if piece.has_fired and not card.strike_and_fade:
        if has_command(command, Ability.COMMAND_QUICK_REACTIONS) and can_turn(piece):
            offer_facing(battle, hexes, piece)
        return
    speed = limit_speed(piece, to_int64(card.strike_and_fade)) if piece.has_fired else get_speed(piece, True)
    has_moved = play_move(battle, hexes, piece, speed, SECOND_MOVE)
    if has_moved and card.second_attack == IN_HEX and piece.on_ground and not piece.has_fired:
        command = get_command(side, hexes, piece, ATTACK_COMMANDS)
        if offer_attack(battle, hexes, piece, command, IN_HEX, NO_INDEX, False) != NO_INDEX:
            finish_attacks(battle, hexes, piece)


@noinline_battle_function
def play_platform_attacks(battle: Any, hexes: Any, side: Any, carrier: Any) -> None:
    """Let the passengers of a Fighting Platform that stood still attack."""
    for index in range(side.piece_count):
        piece = side.pieces[index]
        if piece.carrier_id == carrier.id and piece.is_on_platform and not piece.card.artillery:
            play_attacks(battle, hexes, piece, get_command(side, hexes, piece, ATTACK_COMMANDS), False, False)
