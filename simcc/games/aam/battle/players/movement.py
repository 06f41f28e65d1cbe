"""The heuristic player's choice of destination."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.map_tables import AIR
from simcc.games.aam.battle.players.ability_scoring import add_ability_scores, is_spotting
from simcc.games.aam.battle.players.evaluation import (
    SUCCESS_SURVIVAL,
    estimate_value,
    get_exposure,
    is_resting,
    select_larger,
)
from simcc.games.aam.battle.players.hex_scoring import estimate_gain_and_risk, score_candidates
from simcc.games.aam.battle.rules.queries.combat import can_fire_defensively, ignores_soldiers
from simcc.games.aam.battle.rules.queries.movement import (
    get_next_step,
    get_road_speed,
    get_route_mode,
    list_destinations,
)
from simcc.games.aam.battle.rules.queries.pieces import can_be_disrupted, is_at_objective
from simcc.games.aam.battle.state.game import ADVANCE, SECOND_MOVE
from simcc.games.aam.cards import AIRCRAFT, SOLDIER, VEHICLE


@battle_function
def select_destination(game: Any, hexes: Any, memory: Any, piece: Any, speed: int, occasion: int) -> int:
    """Return the hex with the highest score, allowing for defensive fire on its route."""
    if should_hold_position(game, hexes, memory, piece, occasion):
        return to_int64(piece.hex)
    gain, weights, radius = memory.gain, memory.weights, get_road_speed(piece, speed)
    count = list_destinations(game, hexes, piece, speed, occasion, memory.candidate_hexes)
    if count == 1:
        return to_int64(piece.hex)
    if count > weights.full_search_limit:
        count = thin_candidates(game, hexes, memory, count)
    enemy_distance = estimate_gain_and_risk(game, hexes, memory, piece, count, to_int64(piece.hex), radius)
    add_ability_scores(game, hexes, memory, piece, count, occasion)
    score_candidates(game, hexes, memory, piece, count, occasion)
    may_provoke = enemy_distance <= radius and can_be_disrupted(piece)
    if may_provoke:
        for candidate in range(count):
            memory.is_route_checked[candidate] = False
    # Checking a route is slow and only lowers a score, so routes are checked lazily, best candidate first.
    while True:
        best, best_gain = 0, 0.0
        for candidate in range(1, count):
            best, best_gain = (
                candidate if gain[candidate] > best_gain else best,
                select_larger(best_gain, gain[candidate]),
            )
        hex = to_int64(memory.candidate_hexes[best])
        if best == 0 or not may_provoke or memory.is_route_checked[best]:
            return hex
        probability = estimate_disruption_probability(game, hexes, memory, piece, hex, speed)
        if probability == 0:
            return hex
        gain[best] = best_gain - probability * (weights.disruption_cost + weights.disruption_discount * best_gain)
        memory.is_route_checked[best] = True


@battle_function
def thin_candidates(game: Any, hexes: Any, memory: Any, count: int) -> int:
    """Drop every other hex that has no cover and is not at the objective, alternating by phase. Return the count."""
    candidates, distances, parity, kept_count = (
        memory.candidate_hexes,
        hexes[game.objective].range[AIR],
        game.turn + game.phase // 2,
        1,
    )
    for index in range(1, count):
        candidates[kept_count] = hex = to_int64(candidates[index])
        kept_count += ((hex + parity) & 1 == 0) | (hexes[hex].cover[VEHICLE] != 0) | (distances[hex] <= 1)
    return kept_count


@battle_function
def should_hold_position(game: Any, hexes: Any, memory: Any, piece: Any, occasion: int) -> bool:
    """Return whether the piece keeps its hex with no search, as does a Soldier firing from the objective's cover."""
    if game.sides[piece.side].is_withdrawing or occasion >= ADVANCE:
        return bool(game.sides[piece.side].is_withdrawing and occasion >= ADVANCE)
    if occasion == SECOND_MOVE and not piece.has_fired:
        may_chat = has_ability(piece.card, Ability.CHATTING_ON_THE_RADIO)
        return is_resting(game, memory, piece) or (may_chat and is_spotting(game, hexes, piece, to_int64(piece.hex)))
    fired_from_cover = piece.card.kind == SOLDIER and piece.has_fired and hexes[piece.hex].cover[SOLDIER]
    return bool(fired_from_cover and is_at_objective(game, hexes, piece.hex))


@noinline_battle_function
def should_lay_smoke(game: Any, hexes: Any, memory: Any, piece: Any) -> bool:
    """Return whether the piece would lose more in its hex this turn than it would inflict, by `smoke_threshold`."""
    memory.candidate_hexes[0] = piece.hex
    estimate_gain_and_risk(game, hexes, memory, piece, 1, to_int64(piece.hex), 0)
    loss = min(memory.risk[0], 1.0) * get_exposure(memory, hexes[piece.hex], piece.card.kind)
    return bool(loss - memory.gain[0] / estimate_value(memory, piece) > memory.weights.smoke_threshold)


@noinline_battle_function
def estimate_disruption_probability(
    game: Any, hexes: Any, memory: Any, piece: Any, destination: int, speed: int
) -> float:
    """Estimate the probability that defensive fire disrupts `piece` on its route to `destination`."""
    enemy, kind, safe_probability = game.sides[1 - piece.side], piece.card.kind, 1.0
    first_mode, origin_distances = get_route_mode(hexes, piece, destination, speed), hexes[piece.hex].range[AIR]
    for index in range(enemy.piece_count):
        other = enemy.pieces[index]
        if not can_fire_defensively(other) or other.card.kind == AIRCRAFT:
            continue
        if origin_distances[other.hex] > origin_distances[destination] + 1:
            continue
        distances, hex, mode = hexes[other.hex].range[AIR], to_int64(piece.hex), first_mode
        while hex != destination and (kind == VEHICLE or not ignores_soldiers(other)):
            direction, mode = get_next_step(hexes, mode, hex, destination)
            previous_hex, hex = hex, to_int64(hexes[hex].neighbour[direction])
            if distances[previous_hex] <= 1 and distances[hex] <= 1:
                dice = other.rated_dice[kind, distances[hex]]
                hit_probability = SUCCESS_SURVIVAL[other.hit_on, 0, dice, piece.defense[1]]
                safe_probability *= 1 - hit_probability * get_exposure(memory, hexes[hex], kind)
                break
    return 1 - safe_probability
