"""Defender Options that select or change the map. These run in Python, before any trial."""

from collections.abc import Collection, Sequence
from typing import Any

from simcc.engine.board import Board
from simcc.games.aam.battle.map_tables import EAST, WEST
from simcc.games.aam.campaign.parameters import OPTIONS
from simcc.games.aam.campaign.players import dispatch
from simcc.games.aam.campaign.rules.queries.terrain import (
    iterate_objective_moves,
    iterate_sheet_changes,
    iterate_tile_placements,
)
from simcc.games.aam.rules import IllegalChoiceError

type Battlefields = list[tuple[Board, int]]  # equally likely pairs of a map and the defender's edge


def select_options(option_order: str, count: int) -> frozenset[str]:
    """Return the options that the defender takes: at most `count`."""
    options = dispatch.choose_defender_options(option_order, count)
    if len(options) > count or not options <= set(OPTIONS):
        raise IllegalChoiceError(f"choose_defender_options: {sorted(options)} are not {count} or fewer of {OPTIONS}.")
    return options


def list_battlefields(boards: Sequence[Board], options: Collection[str], max_shift: int, weights: Any) -> Battlefields:
    """Apply `options` as the defender with `weights` chooses. A map or edge that it may not choose stays random."""

    def select_candidate(candidates: Sequence[Battlefields]) -> Battlefields:
        index = dispatch.choose_battlefields(candidates, weights)
        if not 0 <= index < len(candidates):
            raise IllegalChoiceError(f"choose_battlefields: {index} is not an index of {len(candidates)} candidates.")
        return candidates[index]

    iterate_changes = {
        "rotate": lambda board: iterate_sheet_changes(board, boards),
        "objective": lambda board: iterate_objective_moves(board, max_shift),
        "tile": iterate_tile_placements,
    }

    def apply_changes(board: Board, edge: int) -> Battlefields:
        for option, iterate_boards in iterate_changes.items():
            if option in options:
                [(board, _)] = select_candidate([[(changed, edge)] for changed in (board, *iterate_boards(board))])
        return [(board, edge)]

    by_map = []
    for board in boards:
        west, east = apply_changes(board, WEST), apply_changes(board, EAST)
        by_map.append(select_candidate([west, east]) if "edge" in options else west + east)
    return select_candidate(by_map) if "map" in options else [pair for pairs in by_map for pair in pairs]
