"""Queries on sight: terrain, smoke and Spotters."""

from typing import Any

from simcc.engine.compilation.linking import inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.map_tables import AIR, GROUND
from simcc.games.aam.battle.rules.queries.pieces import get_distance
from simcc.games.aam.battle.state.game import NO_HEX, Phase
from simcc.games.aam.cards import AIRCRAFT, NO_SIGHT, SOLDIER, hash_nation
from simcc.games.aam.facts import Fact, has_fact

SPOTTER_RANGE, COMMANDER_SPOTTING_RANGE = 8, 4
USA = hash_nation("USA")


@inline_battle_function
def get_terrain_range(origin: Any, kind: int, target: Any) -> int:
    """Return the range from hex table `origin`, or NO_SIGHT. No terrain blocks sight to or from an Aircraft."""
    is_airborne = (kind == AIRCRAFT) | (target.card.kind == AIRCRAFT)
    return to_int64(origin.range[AIR if is_airborne else GROUND, max(target.hex, 0)])


@noinline_battle_function
def is_hidden_by_smoke(game: Any, hexes: Any, hex: int, other_hex: int) -> bool:
    """Return whether smoke is in either hex, or the line between their centres crosses the inside of a smoke hex."""
    distance, start = get_distance(hexes, hex, other_hex), hexes[hex].centre
    step_x, step_y = to_int64(hexes[other_hex].centre[0] - start[0]), to_int64(hexes[other_hex].centre[1] - start[1])
    # The greatest cross product of the line with a corner's offset, which is (±2, 0) or (±1, ±1).
    extent = max(2 * abs(step_y), abs(step_x) + abs(step_y))
    for index in range(game.smoke_count):
        smoke = game.smoke_hexes[index]
        centre = hexes[smoke].centre
        is_between = max(get_distance(hexes, smoke, hex), get_distance(hexes, smoke, other_hex)) <= distance
        if is_between and abs(step_x * (centre[1] - start[1]) - step_y * (centre[0] - start[0])) < extent:
            return True
    return False


@inline_battle_function
def get_sight_range(game: Any, hexes: Any, piece: Any, target: Any) -> int:
    """Return the range between two pieces on the map, or NO_SIGHT."""
    distance = get_terrain_range(hexes[piece.hex], piece.card.kind, target)
    return NO_SIGHT if game.smoke_count and is_hidden_by_smoke(game, hexes, piece.hex, target.hex) else distance


@noinline_battle_function
def spots_target(game: Any, hexes: Any, piece: Any, target: Any, max_range: int) -> bool:
    """Return whether `piece` sees `target` within `max_range`, and has not lost its role by Chatting on the Radio."""
    is_chatting = piece.has_moved[Phase.ASSAULT.value] and has_ability(piece.card, Ability.CHATTING_ON_THE_RADIO)
    return piece.hex != NO_HEX and not is_chatting and get_sight_range(game, hexes, piece, target) <= max_range


@noinline_battle_function
def is_spotted_for(game: Any, hexes: Any, piece: Any, target: Any) -> bool:
    """Return whether a friend spots `target` for the Indirect Fire of `piece`."""
    side, is_improved = game.sides[piece.side], has_ability(piece.card, Ability.IMPROVED_INDIRECT_FIRE)
    for index in range(side.piece_count):
        other = side.pieces[index]
        is_us_commander = has_fact(other.facts, Fact.COMMANDER) and other.card.nation == USA
        if other.card.is_spotter or (is_improved and is_us_commander):
            max_range = SPOTTER_RANGE if other.card.is_spotter else COMMANDER_SPOTTING_RANGE
            if spots_target(game, hexes, other, target, max_range):
                return True
    return False


@inline_battle_function
def get_attack_range(game: Any, hexes: Any, piece: Any, target: Any) -> int:
    """Return the range at which `piece` may attack `target`, by sight or by Indirect Fire, or NO_SIGHT."""
    distance = get_sight_range(game, hexes, piece, target)
    is_indirect = distance == NO_SIGHT and has_ability(piece.card, Ability.INDIRECT_FIRE)
    if is_indirect and target.card.kind == SOLDIER and is_spotted_for(game, hexes, piece, target):
        return get_distance(hexes, piece.hex, target.hex)
    return distance
