"""Scoring the best-ranked set-up hexes by this battle's objectives, and by the enemies that have already set up."""

from typing import Any

import numpy as np

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.goal_selection import can_take_objectives
from simcc.games.afv.battle.players.goal_values import estimate_objective_vp, evaluate_nearby_objectives
from simcc.games.afv.battle.players.influence_maps import fill_influence_maps
from simcc.games.afv.battle.rules.queries.setup import has_setup_capacity, has_unit
from simcc.games.afv.battle.simd import FLOAT_LANES, i64, pad_length
from simcc.games.afv.battle.state.game import GameState
from simcc.games.afv.battle.state.input_records import Posture
from simcc.games.afv.battle.state.pieces import NO_HEX, NO_INDEX, Piece, is_vehicle
from simcc.games.afv.battle.state.player import Player


@battle_function
def fill_setup_maps(game: GameState, tables: MapTables, player: Player, piece: Piece, hexes: Any) -> None:
    """Fill the influence maps for `hexes`, and `objective_values`. An objective that has a guard is worth nothing."""
    start, stop = i64(hexes[0]), 0
    for hex in hexes:
        start, stop = min(start, hex), max(stop, hex + 1)
    player.influence_start, player.influence_stop = start & -FLOAT_LANES, pad_length(stop, FLOAT_LANES)
    player.relocated_unit = piece
    player.relocated_unit.hex = hexes[0]
    fill_influence_maps(game, tables, player, player.relocated_unit)
    for objective in range(game.objective_count):
        is_guarded = has_unit(game, piece.side, i64(game.objectives[objective]))
        player.objective_values[objective] = estimate_objective_vp(game, player, objective) * (not is_guarded)


@battle_function
def find_best_setup_hex(
    game: GameState, tables: MapTables, player: Player, piece: Piece, hexes: Any, first: int, is_hiding: bool
) -> int:
    """The best of `hexes` that has room, or `NO_HEX`. They are in ranked order, and the one at `first` is preferred."""
    side, weights, on_foot = game.sides[piece.side], player.weights, int(not is_vehicle(piece))
    fill_setup_maps(game, tables, player, piece, hexes)
    shot_weight = weights.start_infantry_shot_share if on_foot else weights.start_shot_share
    danger_weight = weights.start_infantry_danger_share if on_foot else weights.start_danger_share
    danger_weight *= player.factors.caution * player.units[piece.number].risk_weight
    objective_weight = weights.start_objective_share * can_take_objectives(game, piece)
    guard_weight = weights.start_infantry_guard_share if on_foot else weights.start_guard_share
    forward_weight = weights.start_forward
    if side.conditions.posture == Posture.DEFEND:
        forward_weight = weights.start_defending_infantry_forward if on_foot else weights.start_defender_forward
    if is_hiding:
        shot_weight = objective_weight = forward_weight = 0.0
    chosen, best = NO_HEX, -np.inf
    for index in range(len(hexes)):
        hex = i64(hexes[index])
        value = shot_weight * player.gain[hex] - danger_weight * player.danger[hex] * player.exposure[on_foot, hex]
        value += forward_weight * tables.hex_terrain[hex].from_edge[side.edge]
        value -= weights.start_rank_cost * abs(index - first * (not is_hiding))
        if objective_weight:
            value += objective_weight * evaluate_nearby_objectives(game, tables, player, piece, hex)
        objective = game.hex_states[hex].objective - 1
        if objective != NO_INDEX and not is_hiding:  # no enemy takes an objective while a unit is in it
            value += guard_weight * player.objective_values[objective]
        if value > best and (is_hiding or not has_unit(game, piece.side, hex)):
            if has_setup_capacity(game, tables, piece, hex):
                chosen, best = hex, value
    return chosen
