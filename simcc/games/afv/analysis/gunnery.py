"""Analyses that combine the CC:AFV roll models: a vehicle's vulnerability by hex, and its scores in duels."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.board import PAIR, reverse_direction
from simcc.engine.board.grid import count_steps
from simcc.engine.board.tables import fill_arcs
from simcc.engine.errors import UserError
from simcc.engine.stats.intervals import compute_proportion_interval
from simcc.study.odds import odds

NORTH = 0
MAX_RADIUS = 40
MAX_HIT_DISTANCE = 35  # no targeting roll hits at a greater distance
BROKEN_MORALE_OFFSETS = (0, -2, -4)  # values of `broken_morale_offset` for sensitivity tables
RALLY_CHANCE = 0.4  # the probability of a Recover card between two shots; the default of `afv.duel`


def add_broken_or_worse(shots: pd.DataFrame) -> pd.DataFrame:
    """Return `shots`, a table of `afv.shot` or `afv.defense`, with a column for P(broken or wrecked)."""
    frame = shots.assign(broken_or_worse=shots["broken"] + shots["wrecked"])
    if "trials" in frame:
        trials = frame["trials"].to_numpy()
        counts = np.rint(frame["broken_or_worse"].to_numpy() * trials).astype(np.int64)
        frame["broken_or_worse_low"], frame["broken_or_worse_high"] = compute_proportion_interval(counts, trials)
    frame.attrs["outcomes"] = shots.attrs["outcomes"] | {"broken_or_worse": "flag"}
    return frame


def list_surrounding_hexes(radius: int) -> pd.DataFrame:
    """Return the hexes within `radius` of a vehicle that faces north.

    The columns are the centre (`x` and `y`, in hexside lengths), the `distance`, and the `facing` that a shot hits.
    """
    if not 1 <= radius <= MAX_RADIUS:
        raise UserError(f"radius must be from 1 to {MAX_RADIUS}, not {radius}.")
    hexes = []
    for column in range(-radius, radius + 1):
        for y in range(abs(column) - 2 * radius, 2 * radius - abs(column) + 1, 2):
            if distance := count_steps(3 * column, y):
                hex_pair = np.zeros((), PAIR)
                fill_arcs(hex_pair, 3 * column, y)
                facing = {1 << NORTH: "front", 1 << reverse_direction(NORTH): "rear"}.get(
                    int(hex_pair["wedge"]) & (1 << NORTH | 1 << reverse_direction(NORTH)), "side"
                )
                hexes.append((1.5 * column, -y * math.sqrt(3) / 2, distance, facing))
    return pd.DataFrame(hexes, columns=["x", "y", "distance", "facing"])


def danger(radius: int = 10, **parameters: Any) -> pd.DataFrame:
    """Compute the probability that a vehicle is wrecked by fire from each hex around it.

    Args:
        radius: The greatest distance to include, from 1 to 40 hexes.
        **parameters: Parameters of `afv.kill` other than `distance` and `facing`, with one value each.

    Returns:
        One row per hex: its centre `x` and `y`, `distance`, `facing`, and the columns of `afv.kill`.
    """
    hexes = list_surrounding_hexes(radius)
    if {"distance", "facing"} & set(parameters):
        raise UserError("Each hex has its own distance and facing: leave out the parameters distance and facing.")
    kills = odds("afv.kill", distance=range(1, radius + 1), facing="front,side,rear", **parameters)
    if len(kills) > 3 * radius:
        raise UserError("The danger around a vehicle is for one situation: give each parameter one value.")
    frame = hexes.merge(kills)
    frame.attrs = kills.attrs
    return frame


def compute_duel_scores(a: Sequence[str], b: Sequence[str], distances: Sequence[int], **options: Any) -> pd.DataFrame:
    """Return the exact score of each unit in `a` against each in `b`, averaged over `distances`. A draw scores 0.5."""
    duels = odds("afv.duel", a=a, b=b, distance=distances, **options)
    scores = duels.assign(score=duels["a_wins"] + duels["draw"] / 2)
    frame = scores.groupby(["a", "b"], sort=False)[["a_wins", "b_wins", "draw", "score"]].mean().reset_index()
    frame.attrs = duels.attrs | {"outcomes": dict.fromkeys(frame.columns[2:], "flag"), "parameters": ["a", "b"]}
    return frame


def compute_mean_duel_scores(scores: pd.DataFrame) -> pd.Series[float]:
    """Return each unit's mean score against all the other units in `scores`."""
    return scores[scores["a"] != scores["b"]].groupby("a", sort=False)["score"].mean()
