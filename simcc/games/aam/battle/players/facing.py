"""The heuristic player's choice of a Vehicle's facing."""

from typing import Any

import numpy as np

from simcc.engine.compilation.linking import noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.attack_types import HULL_CANNON
from simcc.games.aam.battle.map_tables import AIR, GROUND
from simcc.games.aam.battle.players.evaluation import estimate_value
from simcc.games.aam.cards import NO_SIGHT, VEHICLE
from simcc.games.aam.rules import is_limited_to_front

FACING_BITS = (np.arange(64)[:, None] >> np.arange(6) & 1).astype(float)  # the bits of each `front_facings` mask


@noinline_battle_function
def select_facing(game: Any, hexes: Any, memory: Any, piece: Any) -> int:
    """Return the facing whose front arc holds the most threat. A fixed gun's targets count as threats."""
    enemy, origin, weights, threats = (
        game.sides[1 - piece.side],
        hexes[piece.hex],
        memory.weights,
        memory.threat_by_facing,
    )
    for facing in range(6):
        threats[facing] = 0
    for index in range(enemy.piece_count):
        other = enemy.pieces[index]
        if other.on_ground:
            dice = to_int64(other.card.dice[VEHICLE, 1])
            threat = dice * dice + weights.facing_base_threat
            if origin.range[GROUND, other.hex] != NO_SIGHT:
                threat *= weights.facing_visible_factor
                if is_limited_to_front(piece.card, other.card.kind) or piece.card.second_attack >= HULL_CANNON:
                    threat += weights.facing_fixed_gun * estimate_value(memory, other)
            threat /= to_int64(origin.range[AIR, other.hex]) + weights.facing_distance_offset
            front_facings = FACING_BITS[origin.front_facings[other.hex]]
            for facing in range(6):
                threats[facing] += threat * front_facings[facing]
            threats[origin.bearing[other.hex]] += weights.facing_bearing_bonus * threat
    best_facing = to_int64(piece.facing)
    for facing in range(6):
        if threats[facing] > threats[best_facing]:
            best_facing = facing
    return best_facing
