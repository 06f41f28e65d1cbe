"""Plots of a hex map, and of a trial played on it."""

import math
import os
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from simcc.engine.board import OFF_MAP, Board, Hexside, Terrain
from simcc.engine.errors import UserError
from simcc.engine.frames import format_tag
from simcc.engine.model import Replay, Track
from simcc.show.style import BLUE, GREY, VERMILION, add_footnote, apply_style, get_figure, get_or_create_axes
from simcc.study.maps import find_map

TERRAIN_COLOURS = {
    Terrain.OPEN: "#f5f2e3",
    Terrain.FIELD: "#f3e39a",
    Terrain.ORCHARD: "#cfe6a5",
    Terrain.BRUSH: "#b9c48a",
    Terrain.WOODS: "#7fb183",
    Terrain.BUILDING: "#b5b0b4",
    Terrain.GULLY: "#e3c3c0",
    Terrain.STREAM: "#b9def2",
    Terrain.MARSH: "#a9d3c9",
    Terrain.WATER: "#82b4e0",
}
HEXSIDE_LINES = {
    Hexside.FENCE: ("#7a5a33", 1.5, ":"),
    Hexside.HEDGE: ("#1f5f2a", 3.0, "-"),
    Hexside.WALL: ("#55555d", 3.0, "-"),
    Hexside.CLIFF: ("#000000", 4.0, "-"),
}
HILL_COLOUR, ROAD_COLOUR = "#b98a4e", "#8c7b66"
SIDE_COLOURS, SIDE_MARKERS = (BLUE, VERMILION), ("o", "s")
GRID_TO_PLOT_SCALE = np.array([0.5, -math.sqrt(3) / 2])  # from the grid's units to hexes of radius 1, with row 1 on top
CORNERS = (
    np.array([(-1, -1), (1, -1), (2, 0), (1, 1), (-1, 1), (-2, 0), (-1, -1)]) * GRID_TO_PLOT_SCALE
)  # side d starts at corner d
INCHES_PER_COLUMN = 0.6
LEGEND_ROWS_PER_INCH = 5.5


def compute_hex_centres(board: Board) -> NDArray[np.float64]:
    return np.asarray(np.column_stack(board.grid.get_centre(np.arange(board.grid.size))) * GRID_TO_PLOT_SCALE)


def compute_hex_colour(kind: Terrain, level: int) -> Any:
    """Blend the terrain's colour with `HILL_COLOUR` by `level`, little enough that the terrain stays recognisable."""
    blend_fraction = min(0.35 * level, 0.8 if kind == Terrain.OPEN else 0.15)
    return (1 - blend_fraction) * np.array(to_rgb(TERRAIN_COLOURS[kind])) + blend_fraction * np.array(
        to_rgb(HILL_COLOUR)
    )


class MapLines(NamedTuple):
    label: str
    segments: list[Any]
    colour: str
    width: float
    dashes: Any = "-"


def list_map_lines(board: Board) -> list[MapLines]:
    """Return the crests, the roads and each kind of hexside that the map has."""
    centres, neighbours = compute_hex_centres(board), board.grid.list_neighbours()

    def list_hexside_segments(mask: NDArray[np.bool_]) -> list[Any]:
        return [centres[hex_index] + CORNERS[side : side + 2] for hex_index, side in np.argwhere(mask)]

    crests = list_hexside_segments((neighbours != OFF_MAP) & (board.level[neighbours] < board.level[:, None]))
    roads = [centres[[hex_index, neighbours[hex_index, side]]] for hex_index, side in np.argwhere(board.roads)]
    is_first_side = neighbours < np.arange(board.grid.size)[:, None]
    lines = [MapLines("crest", crests, HILL_COLOUR, 1.5), MapLines("road", roads, ROAD_COLOUR, 2.5)]
    for kind, style in HEXSIDE_LINES.items():
        lines.append(MapLines(kind.name.lower(), list_hexside_segments((board.sides == kind) & is_first_side), *style))
    return [line for line in lines if line.segments]


def draw_board(board: Board, ax: Axes) -> list[Any]:
    """Draw the terrain, and return its legend handles."""
    grid, centres = board.grid, compute_hex_centres(board)
    colours = [compute_hex_colour(kind, level) for kind, level in zip(board.terrain, board.level, strict=True)]
    ax.add_collection(PolyCollection([*centres[:, None] + CORNERS], facecolors=colours, edgecolors="#cfcabb", lw=0.5))
    legend_handles: list[Any] = [
        Patch(facecolor=colour, edgecolor="#cfcabb", label=kind.name.lower())
        for kind, colour in TERRAIN_COLOURS.items()
        if kind in board.terrain
    ]

    for label, segments, colour, width, dashes in list_map_lines(board):
        ax.add_collection(LineCollection(segments, colors=colour, lw=width, linestyles=dashes, capstyle="round"))
        legend_handles.append(Line2D([], [], color=colour, lw=width, ls=dashes, label=label))
    for hex_index, (x, y) in enumerate(centres):
        level = f" ▲{board.level[hex_index]}" if board.level[hex_index] else ""
        ax.text(
            x,
            y + 0.58,
            grid.format_hex(hex_index) + level,
            ha="center",
            va="center",
            size=5,
            color=GREY,
            in_layout=False,
        )
    if board.objectives:
        objective_style: Any = {"marker": "*", "ms": 15, "mfc": "#ffd92f", "mec": "black", "mew": 0.7, "ls": ""}
        legend_handles += ax.plot(*centres[list(board.objectives)].T, label="objective", **objective_style)
    ax.set(xlim=(-1.05, centres[:, 0].max() + 1.05), ylim=(centres[:, 1].min() - 0.95, 0.95), aspect="equal")
    ax.set_axis_off()
    ax.set_title(board.title, parse_math=False)
    return legend_handles


def compute_figure_size(board: Board) -> tuple[float, float]:
    return max(INCHES_PER_COLUMN * board.grid.columns, 5), 1.15 * INCHES_PER_COLUMN * board.grid.rows + 1.4


def add_legend(ax: Axes, legend_handles: list[Any]) -> None:
    columns = max(3, int(get_figure(ax).get_figwidth() / 1.3))
    ax.legend(
        handles=legend_handles, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns, handlelength=1.6, fontsize=8
    )


@apply_style
def plot_map(board: Board | str | os.PathLike[str], game: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw a map.

    Args:
        board: The name of a built-in map, or the path of a map file.
        game: The game's name, if two games have a map called `board`.
        ax: The axes to draw on. By default, a new figure is created.
    """
    board = board if isinstance(board, Board) else find_map(board, game)
    ax = get_or_create_axes(ax, *compute_figure_size(board))
    add_legend(ax, draw_board(board, ax))
    return ax


def label_tracks(replay: Replay) -> dict[str, Track]:
    """Return the tracks of the units that entered the map, keyed a1, a2, … and b1, b2, … by order in each side."""
    sides = ([track for track in replay.tracks if track.side == side] for side in range(2))
    return {format_tag(track.side, index): track for side in sides for index, track in enumerate(side) if track.hexes}


def draw_tracks(tracks: dict[str, Track], centres: NDArray[np.float64], ax: Axes) -> None:
    """Draw each unit's path and final marker. Markers in one hex are spaced in a circle, so that none is hidden."""
    tracks_by_final_hex: dict[int, list[int]] = defaultdict(list)
    for index, track in enumerate(tracks.values()):
        tracks_by_final_hex[track.hexes[-1]].append(index)
    for index, (tag, track) in enumerate(tracks.items()):
        stacked_tracks, colour = tracks_by_final_hex[track.hexes[-1]], SIDE_COLOURS[track.side]
        angle = 2 * math.pi * stacked_tracks.index(index) / len(stacked_tracks)
        path = centres[list(track.hexes)] + 0.15 * np.array([math.cos(2.4 * index), math.sin(2.4 * index)])
        path[-1] = centres[track.hexes[-1]] + 0.45 * (len(stacked_tracks) > 1) * np.array(
            [math.cos(angle), math.sin(angle)]
        )
        ax.plot(*path.T, color=colour, lw=1.3, alpha=0.8, marker=".", ms=7, markevery=[0])
        face_colour, text_colour = (colour, "white") if track.survived else ("white", colour)
        ax.plot(*path[-1], marker=SIDE_MARKERS[track.side], ms=13, mfc=face_colour, mec=colour, zorder=4)
        ax.annotate(
            tag, tuple(path[-1]), ha="center", va="center_baseline", size=6, weight="bold", color=text_colour, zorder=5
        )


def draw_trial(replay: Replay, ax: Axes) -> list[Any]:
    legend_handles, centres = draw_board(replay.board, ax), compute_hex_centres(replay.board)
    for side, colour in enumerate(SIDE_COLOURS):
        shots = [centres[[start, end]] for firer, start, end in set(replay.shots) if firer == side]
        ax.add_collection(LineCollection(shots, colors=colour, lw=0.7, linestyles=":", alpha=0.7))
    draw_tracks(label_tracks(replay), centres, ax)
    return [
        *legend_handles,
        Line2D([], [], color=GREY, lw=1.3, marker=".", ms=7, label="move"),
        Line2D([], [], color=GREY, lw=0.7, ls=":", label="shot"),
        Line2D([], [], marker="o", ms=8, color=GREY, ls="", label="survived"),
        Line2D([], [], marker="o", ms=8, color=GREY, mfc="white", ls="", label="lost"),
    ]


@apply_style
def plot_replay(replay: Replay, ax: Axes | None = None) -> Axes:
    """Draw a replay on its map: each unit's path, its shots, and whether it survived.

    Args:
        replay: A result of `simcc.replay` that has one battle.
        ax: The axes to draw on. By default, a new figure is created.
    """
    if replay.board is None:
        hint = f" Pick one of its battles: --battle 1 to {len(replay.battles)}." if replay.battles else ""
        raise UserError(f"This replay has no one map to draw.{hint}")
    tracks = label_tracks(replay)
    width, height = compute_figure_size(replay.board)
    columns = max(math.ceil(len(tracks) / (LEGEND_ROWS_PER_INCH * height)), 1)
    ax = get_or_create_axes(ax, width + 2.2 * columns, height)
    add_legend(ax, draw_trial(replay, ax))
    get_figure(ax).legend(
        [Line2D([], [], ls="")] * len(tracks),
        [f"{tag}  {track.name[:40]}" + " †" * (not track.survived) for tag, track in tracks.items()],
        labelcolor=[SIDE_COLOURS[track.side] for track in tracks.values()],
        loc="outside right upper",
        ncols=columns,
        fontsize=7.5,
        handlelength=0,
        labelspacing=0.3,
    )
    add_footnote(ax, replay.notes)
    return ax
