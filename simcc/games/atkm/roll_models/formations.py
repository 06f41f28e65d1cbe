"""The positions of figures, in inches from the point of aim."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
lazy from pydantic import BaseModel, Field

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.games.atkm.roll_models.small_arms import MAX_FIGURES
lazy from simcc.engine.io.spreadsheets import read_rows

FORMATIONS = ("line", "block", "ring")


def build_formation(name: str, figure_count: int, spacing: float) -> NDArray[np.float64]:
    """Return each figure's (x, y) in the formation `name`, centred on the origin, `spacing` inches apart."""
    indices = np.arange(figure_count)
    if name == "ring":
        angles = math.tau * indices / figure_count
        radius = spacing / (2 * math.sin(math.pi / max(figure_count, 2)))
        positions = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    else:
        width = figure_count if name == "line" else math.ceil(math.sqrt(figure_count))
        positions = spacing * np.column_stack([indices % width, indices // width])
    centred: NDArray[np.float64] = positions - positions.mean(axis=0)
    return centred


def read_layout(name: str) -> tuple[NDArray[np.float64], tuple[str, ...]]:
    """Return the (x, y) positions in the spreadsheet at `name`, one row per figure, and the reader's notes."""
    if not Path(name).suffix:
        raise UserError(f"{make_unknown_name_error('layout', name, FORMATIONS)} Or give a sheet, as layout=team.csv.")

    class Position(BaseModel):
        x: float = Field(ge=-999, le=999)
        y: float = Field(ge=-999, le=999)

    table = read_rows(name, Position)
    if len(table.rows) > MAX_FIGURES:
        raise UserError(f"{name} has {len(table.rows):,} figures: the limit is {MAX_FIGURES}.")
    return np.array([(position.x, position.y) for position in table.rows]), table.notes
