"""The sequence of play, from set-up to the end of the battle."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.engine.rng import roll_d6
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.players import dispatch
from simcc.games.aam.battle.rules.casualties import resolve_casualties
from simcc.games.aam.battle.rules.deployment import collect_auras, deploy_units, mark_modified_stats, place_obstacles
from simcc.games.aam.battle.rules.movement import play_move
from simcc.games.aam.battle.rules.phases import play_phase
from simcc.games.aam.battle.rules.pieces import collect_abilities, reset_piece_for_turn
from simcc.games.aam.battle.rules.queries.modifiers import get_context_facts, get_modifier
from simcc.games.aam.battle.rules.queries.movement import limit_speed
from simcc.games.aam.battle.rules.transport import load_carriers
from simcc.games.aam.battle.rules.victory import determine_winner, offer_concession, update_leader
from simcc.games.aam.battle.state.event_log import Event, log_event, log_piece_event
from simcc.games.aam.battle.state.game import NO_HEX, SECOND_MOVE, UNDECIDED, Ending, Phase
from simcc.games.aam.cards import AIRCRAFT
from simcc.games.aam.modifiers import Stat

VANGUARD_SPEED = 4
STEP_COUNT = 2 * len(Phase)  # a step of a turn is one side's part of a phase


@noinline_battle_function
def set_up_battle(battle: Any, hexes: Any, battlefield: Any) -> None:
    game = battle.game
    game.hex_count, game.deployment_depth = battlefield.hex_count, battlefield.deployment_depth
    game.objective, game.leader, game.phase = battlefield.objective, UNDECIDED, Phase.MOVEMENT.value
    game.turn = game.shot_count = game.smoke_count = game.first_side = game.lead_change_count = game.lead_turn = 0
    for hex in range(game.hex_count):
        game.has_obstacle[hex] = game.vehicle_counts[hex] = 0
        game.sides[0].stack_sizes[hex] = game.sides[1].stack_sizes[hex] = 0
    for side_index in range(2):
        reset_side_for_turn(game.sides[side_index])
        collect_auras(game.sides[side_index])
    for side_index in range(2):
        side = game.sides[side_index]
        mark_modified_stats(side, game.sides[1 - side_index])
        dispatch.prepare_player(battle, side_index)
        deploy_units(battle, hexes, side)
        load_carriers(battle, hexes, side)
        place_obstacles(battle, hexes, side_index)
    for side_index in range(2):
        if has_ability(game.sides[side_index], Ability.VANGUARD):
            play_vanguard_moves(battle, hexes, game.sides[side_index])


@noinline_battle_function
def play_vanguard_moves(battle: Any, hexes: Any, side: Any) -> None:
    """Ruling: the free move provokes no defensive fire."""
    for index in range(side.piece_count):
        piece = side.pieces[index]
        if piece.on_ground and has_ability(piece.card, Ability.VANGUARD):
            log_piece_event(battle.log, Event.ABILITY, piece, Ability.VANGUARD.value, piece.hex)
            play_move(battle, hexes, piece, limit_speed(piece, VANGUARD_SPEED), SECOND_MOVE)


@battle_function
def play_turns(battle: Any, hexes: Any) -> int:
    """Play from set-up, or from the end of any turn, until the battle ends. Return the winning side or DRAW."""
    winner = start_turn(battle, hexes)
    while winner == UNDECIDED:
        start_phases(battle, hexes)
        finish_turn(battle, hexes, 0)
        winner = start_turn(battle, hexes)
    return winner


@noinline_battle_function
def start_turn(battle: Any, hexes: Any) -> int:
    """Clear up the last turn, and return the winning side, DRAW or UNDECIDED."""
    game = battle.game
    game.smoke_count = 0
    for side_index in range(2):
        reset_side_for_turn(game.sides[side_index])
    winner, ending = determine_winner(game)
    for side_index in range(2):
        if winner == UNDECIDED and offer_concession(battle, hexes, side_index):
            winner, ending = 1 - side_index, Ending.CONCEDED
    update_leader(game, winner)
    if winner != UNDECIDED:
        game.ending = ending.value
        log_event(battle.log, Event.END, winner, 0, ending.value, game.turn)
    return winner


@noinline_battle_function
def start_phases(battle: Any, hexes: Any) -> None:
    game = battle.game
    game.turn += 1
    for side_index in range(2):
        dispatch.prepare_player(battle, side_index)
    game.first_side = roll_initiative(battle, hexes)


@battle_function
def get_phase(step: int) -> int:
    return step // 2


@battle_function
def get_phasing_side(game: Any, step: int) -> int:
    return int(game.first_side ^ step % 2)


@noinline_battle_function
def play_step(battle: Any, hexes: Any, step: int) -> None:
    play_phase(battle, hexes, get_phasing_side(battle.game, step), get_phase(step))


@noinline_battle_function
def finish_turn(battle: Any, hexes: Any, first_step: int) -> None:
    """Play the steps from `first_step` on, and then the casualty phase."""
    for step in range(first_step, STEP_COUNT):
        play_step(battle, hexes, step)
    for side_index in range(2):
        resolve_casualties(battle, hexes, battle.game.sides[side_index])


@noinline_battle_function
def reset_side_for_turn(side: Any) -> None:
    """Drop removed pieces from `side.pieces`, take Aircraft off the map, and reset per-turn fields."""
    kept_count = side.points = 0
    side.had_lost_unit, side.has_lost_unit = side.has_lost_unit, False
    for index in range(side.piece_count):
        piece = side.pieces[index]
        if piece.removed:
            continue
        if piece.card.kind == AIRCRAFT:
            piece.hex, piece.is_attackable = NO_HEX, False
        reset_piece_for_turn(piece)
        side.points += piece.card.cost
        if kept_count < index:
            side.pieces[kept_count] = piece
        kept_count += 1
    side.piece_count = kept_count
    collect_abilities(side)


@battle_function
def compute_initiative_bonus(game: Any, hexes: Any, side: Any) -> int:
    """Add the best bonus of a commander on the map that is not disrupted, and the best modifier."""
    command_bonus = modifier_bonus = 0
    for index in range(side.piece_count):
        piece = side.pieces[index]
        if not piece.disrupted and (piece.hex != NO_HEX or piece.card.kind == AIRCRAFT):
            command_bonus = max(command_bonus, piece.card.initiative)
        if piece.modified_stats >> Stat.INITIATIVE.value & 1 and piece.hex != NO_HEX:
            facts = piece.facts | get_context_facts(game, hexes, piece)
            amount = get_modifier(game, hexes, piece, piece, facts, Stat.INITIATIVE)
            modifier_bonus = amount if abs(amount) > abs(modifier_bonus) else modifier_bonus
    return command_bonus + modifier_bonus


@noinline_battle_function
def offer_initiative_reroll(battle: Any, side: Any) -> bool:
    """Return whether a side that has lost the initiative re-rolls it by Organization."""
    for index in range(side.piece_count if has_ability(side, Ability.ORGANIZATION) else 0):
        piece = side.pieces[index]
        if has_ability(piece.card, Ability.ORGANIZATION) and dispatch.choose_initiative_reroll(battle, piece):
            log_piece_event(battle.log, Event.ABILITY, piece, Ability.ORGANIZATION.value, piece.hex)
            return True
    return False


@battle_function
def roll_2d6(side: Any) -> int:
    return roll_d6(side.dice_rng) + roll_d6(side.dice_rng)


@noinline_battle_function
def roll_initiative(battle: Any, hexes: Any) -> int:
    """Return the side that goes first, as the winner chooses. A tie goes to the higher bonus, or is re-rolled."""
    game, side_0, side_1 = battle.game, battle.game.sides[0], battle.game.sides[1]
    bonus_0, bonus_1 = compute_initiative_bonus(game, hexes, side_0), compute_initiative_bonus(game, hexes, side_1)
    total_0 = total_1 = winner = rerolled_sides = 0
    rolling_sides = 0b11
    while rolling_sides:
        total_0 = roll_2d6(side_0) + bonus_0 if rolling_sides & 1 else total_0
        total_1 = roll_2d6(side_1) + bonus_1 if rolling_sides & 2 else total_1
        winner, rolling_sides = int(total_1 > total_0 or (total_0 == total_1 and bonus_1 > bonus_0)), 0
        if total_0 == total_1 and bonus_0 == bonus_1:
            rolling_sides = 0b11
        elif not rerolled_sides >> (1 - winner) & 1 and offer_initiative_reroll(battle, game.sides[1 - winner]):
            rolling_sides = 1 << (1 - winner)
            rerolled_sides |= rolling_sides
    first_side = winner if dispatch.choose_first_move(battle, winner) else 1 - winner
    log_event(battle.log, Event.INITIATIVE, first_side, game.turn, total_0, total_1)
    return first_side
