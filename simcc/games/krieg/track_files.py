"""A user-defined delay track: a sheet with a row for each box, and a column for each face of the die."""

import re
from itertools import pairwise
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field
lazy import pandas as pd

from simcc.engine.errors import UserError
from simcc.engine.io.spreadsheets import read_rows
from simcc.engine.io.validation import FieldAliases, normalize_key
from simcc.games.krieg.rules import MAX_DRM
from simcc.games.krieg.tracks import Face, Track

ARRIVAL_MARK = "A"
BOX_PATTERN = re.compile(r"(?:delay|box)?\s*([-+−–]?)\s*(\d{1,2})(?:[.,]0+)?", re.IGNORECASE)
FACE_COLUMNS = [f"roll_{face}" for face in range(1, 7)]


def parse_face(cell: str) -> Face:
    if normalize_key(cell) in ("a", "arrive", "arrives"):
        return None
    if not (box := BOX_PATTERN.fullmatch(cell)):
        raise ValueError(f"expected {ARRIVAL_MARK} for arrives, or the number of a box, not {cell[:60]!r}")
    return int(box[2]) if box[1] in "+" else -int(box[2])


Cell = Annotated[str, BeforeValidator(lambda cell: ARRIVAL_MARK if parse_face(cell) is None else cell)]


class BoxRow(BaseModel):
    box: Annotated[int, Field(ge=-MAX_DRM, le=MAX_DRM), FieldAliases("DRM, delay")]
    roll_1: Annotated[Cell, FieldAliases("1, die 1, face 1")]
    roll_2: Annotated[Cell, FieldAliases("2, die 2, face 2")]
    roll_3: Annotated[Cell, FieldAliases("3, die 3, face 3")]
    roll_4: Annotated[Cell, FieldAliases("4, die 4, face 4")]
    roll_5: Annotated[Cell, FieldAliases("5, die 5, face 5")]
    roll_6: Annotated[Cell, FieldAliases("6, die 6, face 6")]


def read_track(path: str) -> Track:
    table = read_rows(path, BoxRow)
    rows = sorted(table.rows, key=lambda row: row.box)
    boxes = {row.box: tuple(parse_face(getattr(row, face)) for face in FACE_COLUMNS) for row in rows}
    if duplicate_boxes := [row.box for row, next_row in pairwise(rows) if row.box == next_row.box]:
        raise UserError(f"{path} has more than one row for box {duplicate_boxes[0]}.")
    required_boxes = {
        *range(min(boxes), max(boxes)),
        *(face for faces in boxes.values() for face in faces if face is not None),
    }
    if missing := sorted(required_boxes - set(boxes)):
        raise UserError(f"{path} has no row for box {', '.join(map(str, missing))}, which the other rows refer to.")
    can_arrive: set[Face] = {None}
    for _ in boxes:
        can_arrive |= {box for box, faces in boxes.items() if can_arrive.intersection(faces)}
    if trapped_boxes := [box for box in boxes if box not in can_arrive]:
        raise UserError(f"{path}: a unit in box {', '.join(map(str, trapped_boxes))} can never arrive.")
    return Track(boxes, table.notes)


def build_track_frame(track: Track) -> pd.DataFrame:
    """Return `track` as a table that `read_track` reads back."""
    rows = [[box, *(ARRIVAL_MARK if face is None else face for face in faces)] for box, faces in track.boxes.items()]
    return pd.DataFrame(rows, columns=["box", *FACE_COLUMNS])
