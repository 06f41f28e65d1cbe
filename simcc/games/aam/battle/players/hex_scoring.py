"""Scoring `memory.candidate_hexes` for one piece."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.attack_types import HULL_CANNON, NORMAL
from simcc.games.aam.battle.map_tables import AIR, GROUND
from simcc.games.aam.battle.players.evaluation import (
    estimate_target_value,
    estimate_value,
    get_exposure,
    is_needed_at_objective,
    select_larger,
)
from simcc.games.aam.battle.rules.queries.movement import needs_terrain_roll
from simcc.games.aam.battle.rules.queries.pieces import encode_defense_profile
from simcc.games.aam.battle.state.game import PILLBOX, SECOND_MOVE, Phase
from simcc.games.aam.cards import AIRCRAFT, LONG, NO_SIGHT, SOLDIER, VEHICLE, get_band
from simcc.games.aam.modifiers import Stat, sum_own_modifiers
from simcc.games.aam.rules import TOWN, get_success_multiplier, is_limited_to_front


@noinline_battle_function
def limit_dice(memory: Any, piece: Any, target: Any) -> None:
    """Fill `memory.limited_dice` with the piece's dice at the ranges that the camouflage of `target` allows."""
    max_band, kind = LONG - sum_own_modifiers(target.card, target.facts, Stat.BARRED_BANDS), target.card.kind
    for distance in range(NO_SIGHT + 1):
        is_allowed = get_band(piece.card, kind, distance) <= max_band
        memory.limited_dice[0, distance] = piece.rated_dice[kind, distance] * is_allowed


@inline_battle_function
def estimate_flank_risk(game: Any, memory: Any, piece: Any, other: Any) -> float:
    """Return the fraction of the risk from `other` that is left outside its front arc."""
    # It fires before it can turn again if it has had this turn's movement phase and not yet its assault phase.
    is_facing_fixed = other.disrupted or (game.phase == Phase.ASSAULT) == (piece.side == game.first_side)
    return (
        1 - memory.weights.fixed_gun_blindness
        if is_facing_fixed and is_limited_to_front(other.card, piece.card.kind)
        else 1.0
    )


@inline_battle_function
def are_interchangeable(piece: Any, other: Any) -> bool:
    """Return whether two pieces are copies of one Soldier, stacked and in one state, so that one pass serves both."""
    is_copy = (piece.card.key == other.card.key) & (piece.card.kind == SOLDIER) & (piece.facts == other.facts)
    is_plain = (piece.on_ground & other.on_ground != 0) & (piece.is_improvising | other.is_improvising == 0)
    return bool(is_copy & is_plain & (piece.hex == other.hex) & (piece.card.abilities == other.card.abilities))


@noinline_battle_function
def estimate_gain_and_risk(game: Any, hexes: Any, memory: Any, piece: Any, count: int, origin: int, radius: int) -> int:
    """Set each candidate's `gain` to its best attack's value, and its `risk` to the summed loss from enemy fire.

    All `count` candidates lie within `radius` of `origin`. Return the distance from `origin` to the nearest enemy.
    """
    card, enemy, nearest_distance = piece.card, game.sides[1 - piece.side], NO_SIGHT
    candidates, gain, risk, own_kind = memory.candidate_hexes, memory.gain, memory.risk, card.kind
    inflicted, copy_count = memory.expected_loss[piece.hit_on], 0
    own_front, own_rear = to_int64(piece.defense_profile[0]), to_int64(piece.defense_profile[1])
    for candidate in range(count):
        gain[candidate] = risk[candidate] = 0
    for index in range(enemy.piece_count):
        other = enemy.pieces[index]
        if not other.is_attackable:
            continue
        hex_table, kind = hexes[other.hex], other.card.kind
        own_dice, enemy_dice = piece.rated_dice[kind], other.rated_dice[own_kind]
        is_airborne = (kind == AIRCRAFT) | (own_kind == AIRCRAFT)
        distance = to_int64(hex_table.range[AIR, origin])
        min_range = (
            to_int64(hex_table.min_adjacent_range[origin]) if radius == 1 and not is_airborne else distance - radius
        )
        nearest_distance = min(nearest_distance, distance)
        if min_range > 2 and own_dice[min_range] | enemy_dice[min_range] == 0:
            continue
        copy_count += 1
        if index + 1 < enemy.piece_count and are_interchangeable(other, enemy.pieces[index + 1]):
            continue
        if other.modified_stats >> Stat.BARRED_BANDS.value & 1:
            limit_dice(memory, piece, other)
            own_dice = memory.limited_dice[0]
        ranges, multiplier = hex_table.range[AIR if is_airborne else GROUND], get_success_multiplier(card, kind)
        received = memory.expected_loss[min(other.hit_on + (own_kind == AIRCRAFT), 6)]
        front, rear = to_int64(other.defense_profile[0]), to_int64(other.defense_profile[1])
        if multiplier > 1:
            front = rear = encode_defense_profile(other, -(-other.defense[0] // multiplier), other.card.resolve)
        exposed_value = estimate_target_value(game, hexes, memory, other) * get_exposure(memory, hex_table, kind)
        threat, copy_count = copy_count * (1 + memory.weights.second_attack_threat * (other.card.second_attack != 0)), 0
        if kind != VEHICLE and own_front == own_rear:  # no facing matters
            inflicted_by_dice, received_by_dice = inflicted[front], received[own_front]
            for candidate in range(count):
                attack_range = ranges[candidates[candidate]]
                gain[candidate] = select_larger(
                    gain[candidate], exposed_value * inflicted_by_dice[own_dice[attack_range]]
                )
                risk[candidate] += threat * received_by_dice[enemy_dice[attack_range]]
            continue
        front_facings, facing = hex_table.front_facings, to_int64(other.facing)
        flank_threat = threat * estimate_flank_risk(game, memory, piece, other)
        for candidate in range(count):
            # Arithmetic replaces conditionals here, since they would compile to unpredictable branches.
            hex = candidates[candidate]
            attack_range, is_ahead = ranges[hex], to_int64(front_facings[hex]) >> facing & 1
            loss = inflicted[rear + (front - rear) * is_ahead, own_dice[attack_range]]
            own_loss = received[own_rear + (own_front - own_rear) * (attack_range > 0), enemy_dice[attack_range]]
            gain[candidate] = select_larger(gain[candidate], exposed_value * loss)
            risk[candidate] += own_loss * (flank_threat + (threat - flank_threat) * is_ahead)
    return nearest_distance


@inline_battle_function
def get_caution(game: Any, memory: Any, piece: Any, occasion: int) -> float:
    weights = memory.weights
    caution = memory.caution * (weights.vehicle_caution if piece.card.kind == VEHICLE else 1.0)
    caution *= weights.second_move_caution if occasion == SECOND_MOVE else 1.0
    return float(caution * (weights.first_side_caution if piece.side == game.first_side else 1.0))


@battle_function
def score_candidates(game: Any, hexes: Any, memory: Any, piece: Any, count: int, occasion: int) -> None:
    """Replace each candidate's `gain` by its score relative to candidate 0, the piece's current hex.

    The score combines `gain`, `risk` and the distance to the objective, or to the side's edge when withdrawing. The
    part of that distance that the piece can still cover before the endgame is discounted.
    """
    side, weights, card = game.sides[piece.side], memory.weights, piece.card
    distances, kind, is_withdrawing = hexes[game.objective].range[AIR], card.kind, side.is_withdrawing
    is_needed = is_needed_at_objective(game, hexes, piece, weights.endgame_lead_turns)
    attraction = weights.rescue_attraction if is_needed else memory.attraction
    early_turn_count = max(game.rules.objective_turn - weights.endgame_lead_turns - game.turn, 0)
    slack = weights.approach_pace * card.speed * early_turn_count * (piece.passenger_count == 0)
    discount = weights.early_vehicle_discount if kind == VEHICLE else weights.early_soldier_discount
    attack_count = 1 + (card.second_attack == NORMAL or card.second_attack >= HULL_CANNON)
    gain_weight = (
        (weights.next_turn_attack if occasion == SECOND_MOVE else 1.0) * attack_count / estimate_value(memory, piece)
    )
    caution, base_risk, saturation = (
        get_caution(game, memory, piece, occasion),
        weights.base_risk,
        weights.risk_saturation,
    )
    max_detour, entry_roll_discount, baseline = weights.max_detour, weights.entry_roll_discount, 0.0
    # These are read once, since the compiler cannot tell that the loop's stores leave them unchanged.
    mode, edge, exposures, min_gain = (
        to_int64(card.mode),
        to_int64(side.edge),
        memory.exposure[kind],
        weights.min_move_gain,
    )
    is_pillbox_type, is_soldier = game.rules.obstacle_type == PILLBOX, kind == SOLDIER
    for candidate in range(count):
        hex = memory.candidate_hexes[candidate]
        hex_table, risk, distance = hexes[hex], memory.risk[candidate], to_int64(distances[hex])
        needs_roll, terrain = needs_terrain_roll(piece, hex_table) & (hex_table.road == 0), to_int64(hex_table.terrain)
        if game.has_obstacle[hex]:
            needs_roll, terrain = (
                needs_roll | (not is_pillbox_type),
                TOWN if is_pillbox_type and is_soldier else terrain,
            )
        score = -caution * exposures[terrain] * (base_risk + risk / (1 + saturation * risk))
        if is_withdrawing:
            score -= weights.withdrawal_attraction * hex_table.edge_distance[edge]
        else:
            route_cost = float(min(to_int64(hex_table.objective_cost[mode]), distance + max_detour) * (distance > 1))
            discounted_cost = route_cost + discount * select_larger(-route_cost, -slack)
            score += gain_weight * memory.gain[candidate] - attraction * discounted_cost
        if candidate == 0:
            baseline = score + min_gain
        memory.gain[candidate] = (score - baseline) * (1 - entry_roll_discount * needs_roll)
