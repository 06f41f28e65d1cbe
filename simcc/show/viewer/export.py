"""Replays as the JSON that the viewer's script draws. The script holds no rule: it applies each line's changes."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from simcc.engine.board import Board
from simcc.engine.frames import Frame
from simcc.engine.model import Replay
from simcc.show.board import TERRAIN_COLOURS, compute_hex_centres, compute_hex_colour, list_map_lines

ORDER_INDENT = 2  # a line with at most this many leading spaces starts an order
SVG_SCALE = np.array([100, -100])  # hexes of radius 100, and y downward


def export_replays(replays: Mapping[str, Replay], captions: Mapping[str, str] = frozendict()) -> dict[str, Any]:
    """`replays` and `captions` are by title."""
    battles = [
        {
            "title": title,
            "caption": captions.get(title, ""),
            "map": replay.board and _export_board(replay.board),
            "orders": _group_into_orders(replay),
        }
        for title, replay in replays.items()
    ]
    return {"battles": battles}


def _group_into_orders(replay: Replay) -> list[list[dict[str, Any]]]:
    """A heading, such as a turn's, stays with the order that follows it. The whole set-up is the first order."""
    orders: list[list[dict[str, Any]]] = [[]]
    previous_indent, is_set_up = None, replay.board is not None
    for line, frame in zip_longest(replay.lines, replay.frames, fillvalue=Frame()):
        text = str(line)
        indent = len(text) - len(text.lstrip())
        is_set_up &= indent > 0 or previous_indent is None
        starts_order = indent == 0 or (indent <= ORDER_INDENT and bool(replay.frames))
        starts_order &= previous_indent != 0 or (indent == 0 and bool(replay.frames))
        if starts_order and not is_set_up and orders[-1]:
            orders.append([])
        orders[-1].append({"text": text.strip(), "indent": indent // 2, **_export_frame(frame)})
        previous_indent = indent
    return orders


def _export_frame(frame: Any) -> dict[str, Any]:
    pieces = {
        tag: [piece.name, piece.side, piece.hex, piece.facing, piece.conditions, piece.is_lost]
        for tag, piece in frame.pieces.items()
    }
    changes = vars(frame) | {"pieces": pieces, "markers": [[*key, label] for key, label in frame.markers.items()]}
    # Pairs, since the JSON filter sorts the keys of an object.
    changes |= {name: list(changes[name].items()) for name in ("pieces", "panel")}
    return {name: value for name, value in changes.items() if value}


def _export_board(board: Board) -> dict[str, Any]:
    def scale_points(points: Any) -> Any:
        return np.rint(np.asarray(points) * SVG_SCALE).astype(int).tolist()

    terrain = zip(scale_points(compute_hex_centres(board)), board.terrain, board.level, strict=True)
    return {
        "title": board.title,
        "rows": board.grid.rows,
        "hexes": [
            [*centre, to_hex(compute_hex_colour(kind, level)), board.grid.format_hex(index)]
            for index, (centre, kind, level) in enumerate(terrain)
        ],
        "lines": [
            [line.label, line.colour, line.width, line.dashes != "-", scale_points(line.segments)]
            for line in list_map_lines(board)
        ],
        "terrain": [[kind.name.lower(), colour] for kind, colour in TERRAIN_COLOURS.items() if kind in board.terrain],
        "objectives": [*map(int, board.objectives)],
    }
