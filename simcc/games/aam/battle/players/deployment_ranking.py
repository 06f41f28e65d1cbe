"""Ranking a map's hexes for set-up and obstacles. This runs in Python, once for each map and set of weights."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.board import Board
from simcc.games.aam.battle.map_tables import (
    AIR,
    EAST,
    GROUND,
    MAX_OBSTACLES,
    MAX_UNITS,
    WEST,
    build_hex_tables,
    get_deployment_depth,
    get_objective,
)
from simcc.games.aam.battle.state.game import NO_HEX
from simcc.games.aam.battle.state.player_memory import BATTLE_WEIGHTS, DEPLOYMENT_RANKING
from simcc.games.aam.cards import DRIVING, LONG_RANGE, NO_SIGHT, ON_FOOT, SOLDIER, VEHICLE

GUN, PARTISAN = 2, 3  # deployment roles besides SOLDIER and VEHICLE. A gun is a Soldier with speed 0
WEIGHT_PREFIX = "deployment_"
WEIGHT_NAMES = [weight.name for weight in BATTLE_WEIGHTS.weights if weight.name.startswith(WEIGHT_PREFIX)]


def rank_deployment_hexes(board: Board, weights: Any) -> NDArray[Any]:
    """Return a DEPLOYMENT_RANKING for each edge of `board`."""
    return _rank_hexes(board, **{name.removeprefix(WEIGHT_PREFIX): float(weights[name]) for name in WEIGHT_NAMES})


@lru_cache(maxsize=256)
def _rank_hexes(board: Board, **weights: float) -> NDArray[Any]:
    hexes, size, depth = build_hex_tables(board), board.grid.size, get_deployment_depth(board)
    objective, cover, is_passable = hexes[get_objective(board)], hexes["cover"], hexes["is_passable"] > 0
    distance = objective.range[AIR, :size].astype(float)
    route_cost = np.minimum(hexes["objective_cost"].T, distance + weights["max_detour"])
    view = (hexes["range"][:, GROUND, :size][:, distance <= weights["gun_view_radius"]] < NO_SIGHT).mean(axis=1)
    gun_score = (
        weights["gun_view"] * view + weights["gun_cover"] * cover[:, SOLDIER] - weights["gun_distance"] * distance
    )
    soldier_score = weights["soldier_cover"] * cover[:, SOLDIER] - route_cost[ON_FOOT]
    vehicle_score = weights["vehicle_cover"] * cover[:, VEHICLE] - weights["vehicle_advance"] * route_cost[DRIVING]
    rankings = np.zeros(2, DEPLOYMENT_RANKING)
    for edge in (WEST, EAST):
        edge_distance = hexes["edge_distance"][:, edge]
        is_in_enemy_half = edge_distance >= board.grid.columns // 2
        exposure = (hexes["range"][:, GROUND, :size][:, is_in_enemy_half] <= LONG_RANGE).mean(axis=1)
        scores = {
            SOLDIER: soldier_score - weights["soldier_exposure"] * exposure,
            VEHICLE: vehicle_score - weights["vehicle_exposure"] * exposure,
            GUN: gun_score - weights["gun_exposure"] * exposure,
            PARTISAN: soldier_score - is_in_enemy_half,
        }
        for role, score in scores.items():
            is_in_area = hexes["is_on_edge"] > 0 if role == PARTISAN else edge_distance < depth
            is_legal = is_in_area & is_passable[:, DRIVING if role == VEHICLE else ON_FOOT]
            rankings["unit_hexes"][edge, role] = np.resize(_sort_hexes(is_legal, score), MAX_UNITS)
        is_forward = edge_distance > objective.edge_distance[edge]
        score = weights["obstacle_forward"] * is_forward + weights["obstacle_cover"] * cover[:, SOLDIER] - distance
        is_legal = (hexes["edge_distance"][:, 1 - edge] >= depth) & is_passable[:, ON_FOOT]
        for list_index, list_score in enumerate((score, -distance - is_forward - cover[:, SOLDIER] / 2)):
            ranked = _sort_hexes(is_legal, list_score)[:MAX_OBSTACLES]
            padding = 0, MAX_OBSTACLES - len(ranked)
            rankings["obstacle_hexes"][edge, list_index] = np.pad(ranked, padding, constant_values=NO_HEX)
    return rankings


def _sort_hexes(is_legal: NDArray[np.bool_], score: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return the legal hexes by descending score."""
    legal_hexes = np.flatnonzero(is_legal)
    return legal_hexes[np.argsort(-score[legal_hexes], kind="stable")]
