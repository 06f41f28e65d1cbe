"""Movement: entry rolls, mines, provoked defensive fire, overruns, facing and Aircraft."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.map_tables import AIR
from simcc.games.aam.battle.players import dispatch
from simcc.games.aam.battle.rules.casualties import disrupt_at_once, roll_die
from simcc.games.aam.battle.rules.combat import offer_defensive_fire
from simcc.games.aam.battle.rules.pieces import place_piece, rate_dice, remove_piece
from simcc.games.aam.battle.rules.queries.combat import (
    can_overrun,
    is_enemy_adjacent,
    is_provoked_by_aircraft,
    is_provoked_by_step,
)
from simcc.games.aam.battle.rules.queries.deployment import can_fly_to
from simcc.games.aam.battle.rules.queries.movement import (
    UNSTOPPABLE,
    can_move_to,
    can_turn,
    get_next_step,
    get_route_mode,
    has_room,
    needs_obstacle_roll,
    needs_terrain_roll,
)
from simcc.games.aam.battle.state.event_log import OBSTACLE_CAUSE, Event, log_piece_event
from simcc.games.aam.battle.state.game import ADVANCE, MINEFIELD, NO_HEX, NO_INDEX, Fate
from simcc.games.aam.cards import AIRCRAFT, tabulate_dice
from simcc.games.aam.facts import Fact
from simcc.games.aam.rules import FOREST, HILL, IllegalChoiceError

MOVEMENT_ROLL = 4
MINEFIELD_ROLL = 4  # the minimum roll that avoids the mines


@noinline_battle_function
def play_move(battle: Any, hexes: Any, piece: Any, speed: int, occasion: int) -> bool:
    """Move `piece` as its player chooses; it may then leave the map, or turn. Return whether it tried to move.

    From ADVANCE on, `occasion` is a move before an attack, which the piece declines by keeping its hex.
    """
    game, origin = battle.game, to_int64(piece.hex)
    destination = dispatch.choose_destination(battle, hexes, piece, speed, occasion) if speed else origin
    if destination != origin:
        if not can_move_to(game, hexes, piece, destination, speed, occasion):
            raise IllegalChoiceError("choose_destination: the hex is off the map, full or out of reach.")
        if occasion >= ADVANCE:
            cause = Ability.AGGRESSION.value if occasion == ADVANCE else Ability.BANZAI_CHARGE.value
            log_piece_event(battle.log, Event.ABILITY, piece, cause, destination)
        follow_route(battle, hexes, piece, destination, speed)
    elif occasion >= ADVANCE:
        return False
    if piece.hex == destination and hexes[destination].edge_distance[game.sides[piece.side].edge] == 0:
        has_speed_left = hexes[origin].cost_to[piece.card.mode, destination] < speed
        is_free = not piece.disrupted or piece.card.abilities & UNSTOPPABLE != 0
        if has_speed_left and is_free and occasion < ADVANCE and dispatch.choose_exit(battle, piece):
            log_piece_event(battle.log, Event.EXIT, piece, 0, 0)
            remove_piece(game, hexes, piece, Fate.SURVIVED)
    if not piece.removed and can_turn(piece):
        offer_facing(battle, hexes, piece)
    return destination != origin


@noinline_battle_function
def offer_facing(battle: Any, hexes: Any, piece: Any) -> None:
    facing = dispatch.choose_facing(battle, hexes, piece)
    if not 0 <= facing < 6:
        raise IllegalChoiceError("choose_facing: the facing is not from 0 to 5.")
    if facing != piece.facing:
        piece.facing = facing
        log_piece_event(battle.log, Event.FACE, piece, facing, 0)


@noinline_battle_function
def roll_movement(battle: Any, piece: Any, minimum: int, hex: int, cause: int) -> bool:
    """Return whether `piece` passes a roll to enter `hex`. Ruling: Lead the Way re-rolls a failure if it is unused."""
    minimum -= int(has_ability(piece.card, Ability.ROBUST)) + int(has_ability(piece.card, Ability.MOUNTAINEERING))
    if roll_die(battle, piece) >= minimum:
        return True
    if piece.has_reroll and has_ability(piece.card, Ability.LEAD_THE_WAY):
        piece.has_reroll = False
        if roll_die(battle, piece) >= minimum:
            return True
    log_piece_event(battle.log, Event.STUCK, piece, hex, cause)
    return False


@noinline_battle_function
def roll_for_mines(battle: Any, hexes: Any, piece: Any) -> None:
    if roll_die(battle, piece) < MINEFIELD_ROLL:
        log_piece_event(battle.log, Event.DISRUPT, piece, OBSTACLE_CAUSE, 0)
        disrupt_at_once(battle, hexes, piece, NO_INDEX)


@inline_battle_function
def is_mined(game: Any, hex: int) -> bool:
    return bool(game.has_obstacle[hex] and game.rules.obstacle_type == MINEFIELD)


@inline_battle_function
def is_stopped(piece: Any, was_disrupted: int) -> bool:
    """Ruling: a piece that starts its move disrupted is not stopped by being disrupted again."""
    return bool(piece.removed or (piece.disrupted > was_disrupted and not piece.card.abilities & UNSTOPPABLE))


@battle_function
def passes_entry_rolls(battle: Any, hexes: Any, piece: Any, to_hex: int) -> bool:
    """Return whether `piece` may step from its hex to `to_hex`, which it faces."""
    game, is_off_road = battle.game, not hexes[piece.hex].road >> piece.facing & 1
    cause = FOREST if hexes[to_hex].forest else HILL
    if (
        is_off_road
        and needs_terrain_roll(piece, hexes[to_hex])
        and not roll_movement(battle, piece, MOVEMENT_ROLL, to_hex, cause)
    ):
        return False
    return not needs_obstacle_roll(game, piece, to_hex) or roll_movement(
        battle, piece, to_int64(game.rules.obstacle_roll), to_hex, OBSTACLE_CAUSE
    )


@noinline_battle_function
def follow_route(battle: Any, hexes: Any, piece: Any, destination: int, speed: int) -> None:
    """Move along the cheapest route until `destination`, a failed entry roll or disruption.

    Ruling: a piece that is stopped in a full hex falls back to the last hex on its route that had room.
    """
    game, enemy, origin = battle.game, battle.game.sides[1 - piece.side], to_int64(piece.hex)
    mode, was_disrupted = get_route_mode(hexes, piece, destination, speed), to_int64(piece.disrupted)
    may_overrun, fallback_hex = has_ability(piece.card, Ability.OVERRUN), origin
    piece.has_moved[game.phase] = True
    while piece.hex != destination and not is_stopped(piece, was_disrupted):
        from_hex = to_int64(piece.hex)
        direction, mode = get_next_step(hexes, mode, from_hex, destination)
        to_hex, piece.facing = to_int64(hexes[from_hex].neighbour[direction]), direction
        if not passes_entry_rolls(battle, hexes, piece, to_hex):
            break
        if is_mined(game, from_hex):
            roll_for_mines(battle, hexes, piece)
        is_contested = is_enemy_adjacent(enemy, hexes, from_hex)
        if is_contested and has_ability(enemy, Ability.BATTLEFIELD_AWARENESS) and not is_stopped(piece, was_disrupted):
            trigger_defensive_fire(battle, hexes, piece, from_hex, to_hex)
        if is_stopped(piece, was_disrupted):
            if not piece.removed:
                log_piece_event(battle.log, Event.FACE, piece, direction, 1)
            break
        fallback_hex = to_hex if has_room(game, piece, to_hex) else fallback_hex
        place_piece(game, hexes, piece, to_hex)
        piece.facts |= Fact.HAS_MOVED.value
        log_piece_event(battle.log, Event.STEP, piece, to_hex, 0)
        if is_contested:
            trigger_defensive_fire(battle, hexes, piece, from_hex, to_hex)
        if may_overrun and enemy.stack_sizes[to_hex] and not is_stopped(piece, was_disrupted):
            may_overrun = not offer_overrun(battle, hexes, piece)
    if not piece.removed and piece.hex != origin:
        finish_move(battle, hexes, piece, fallback_hex, origin)


@battle_function
def finish_move(battle: Any, hexes: Any, piece: Any, fallback_hex: int, origin: int) -> None:
    if piece.hex != fallback_hex:
        place_piece(battle.game, hexes, piece, fallback_hex)
        log_piece_event(battle.log, Event.STEP, piece, fallback_hex, 1)
    end_improvisation(battle.game, piece)
    if piece.hex != origin and is_mined(battle.game, piece.hex):
        roll_for_mines(battle, hexes, piece)


@battle_function
def end_improvisation(game: Any, piece: Any) -> None:
    if piece.is_improvising:
        piece.is_improvising = False
        tabulate_dice(piece.card)
        rate_dice(game, piece)


@noinline_battle_function
def trigger_defensive_fire(battle: Any, hexes: Any, mover: Any, from_hex: int, to_hex: int) -> None:
    """Offer defensive fire to each enemy that a step provokes.

    Ruling: it is aimed at the hex entered, or for Battlefield Awareness at the hex left, which `mover` is then in.
    """
    enemy, distances = battle.game.sides[1 - mover.side], hexes[from_hex].range[AIR]
    for index in range(enemy.piece_count):
        piece = enemy.pieces[index]
        is_adjacent = piece.hex != NO_HEX and distances[piece.hex] <= 1 and piece.card.kind != AIRCRAFT
        if is_adjacent and is_provoked_by_step(battle.game, hexes, piece, mover, to_hex):
            offer_defensive_fire(battle, hexes, piece, mover)


@noinline_battle_function
def offer_overrun(battle: Any, hexes: Any, mover: Any) -> bool:
    """Disrupt the Soldier that the player of `mover` chooses. Return whether it chose one."""
    enemy, target_index = battle.game.sides[1 - mover.side], dispatch.choose_overrun_target(battle, mover)
    if target_index == NO_INDEX:
        return False
    if not (0 <= target_index < enemy.piece_count and can_overrun(mover, enemy.pieces[target_index])):
        raise IllegalChoiceError("choose_overrun_target: the target is not a Soldier in the mover's hex.")
    log_piece_event(battle.log, Event.OVERRUN, mover, enemy.pieces[target_index].id, 0)
    disrupt_at_once(battle, hexes, enemy.pieces[target_index], to_int64(mover.id))
    return True


@noinline_battle_function
def play_flight(battle: Any, hexes: Any, aircraft: Any) -> None:
    """Place an Aircraft where its player chooses, and offer defensive fire to Aces and Antiair units."""
    enemy, hex = battle.game.sides[1 - aircraft.side], dispatch.choose_aircraft_hex(battle, hexes, aircraft)
    if hex == NO_HEX:
        return
    if not can_fly_to(battle.game, hex):
        raise IllegalChoiceError("choose_aircraft_hex: the hex is off the map, or has an Aircraft.")
    aircraft.hex, aircraft.is_attackable = hex, True
    log_piece_event(battle.log, Event.FLY, aircraft, hex, 0)
    for index in range(enemy.piece_count):
        if is_provoked_by_aircraft(battle.game, hexes, enemy.pieces[index], hex):
            offer_defensive_fire(battle, hexes, enemy.pieces[index], aircraft)
