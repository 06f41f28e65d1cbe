"""The defender's choice of options and terrain."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simcc.engine.board import Board
from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.parameters import normalize_identifier
from simcc.games.aam.battle.map_tables import EAST, compute_cover_mask, get_objective
from simcc.games.aam.campaign.parameters import OPTIONS
from simcc.games.aam.campaign.rules.queries.terrain import compute_objective_offsets
from simcc.games.aam.cards import SOLDIER


def parse_option_order(option_order: str) -> list[str]:
    """Return the options of a text such as `obstacles + edge`, followed by those that it omits."""
    names = [normalize_identifier(name) for name in option_order.split("+")]
    for name in names:
        if name not in OPTIONS:
            raise make_unknown_name_error("defender option", name, OPTIONS)
    if len(set(names)) < len(names):
        raise UserError(f"option_order={option_order} names an option twice.")
    return list(dict.fromkeys([*names, *OPTIONS]))


def score_battlefield(board: Board, edge: int, weights: Any) -> float:
    """Score the objective's proximity to `edge`, plus the cover near it on that side, minus that on the other."""
    distance, columns_east = compute_objective_offsets(board)
    edge_sign = 1 if edge == EAST else -1
    proximity = edge_sign * (2 * (get_objective(board) // board.grid.rows) - board.grid.columns + 1)
    owner_sign = np.where(columns_east == 0, np.sign(proximity), np.sign(edge_sign * columns_east))
    cover_value = np.select(
        [distance <= 1, distance == 2, distance == 3],
        [weights.terrain_cover_adjacent, weights.terrain_cover_near, weights.terrain_cover_far],
    )
    cover_score = (compute_cover_mask(board, SOLDIER) * owner_sign * cover_value).sum()
    return float(weights.terrain_proximity * proximity + cover_score)


def select_battlefields(candidates: Sequence[Sequence[tuple[Board, int]]], weights: Any) -> int:
    scores = [sum(score_battlefield(board, edge, weights) for board, edge in candidate) for candidate in candidates]
    return int(np.argmax(scores))
