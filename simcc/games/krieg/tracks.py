"""Delay tracks: for each box and each face of the die, the box for next turn, or arrival."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.parameters import normalize_identifier
lazy from simcc.games.krieg.track_files import read_track  # pydantic is slow to import

STANDARD = "standard"
Face = int | None  # a box, or None where the unit arrives
A = None


@dataclass(frozen=True)
class Track:
    """`boxes` maps each DRM of a contiguous range to its six faces."""

    boxes: Mapping[int, tuple[Face, ...]]
    notes: tuple[str, ...] = ()

    def get_start_box(self, drm: int) -> int:
        """Ruling: a unit whose `drm` is outside the track starts in the nearest box."""
        return min(max(drm, min(self.boxes)), max(self.boxes))


ALTERNATE = Track(
    {
        -5: (A, A, A, A, A, A),
        -4: (A, A, A, A, A, -5),
        -3: (A, A, A, A, -3, -3),
        -2: (A, A, A, -3, -2, -2),
        -1: (A, A, -2, -1, -1, -1),
        0: (A, -1, -1, -1, 0, 0),
        1: (-2, -2, 0, 0, 0, 1),
        2: (0, 0, 1, 1, 1, 1),
        3: (0, 0, 0, 2, 2, 2),
        4: (1, 1, 1, 2, 2, 2),
        5: (1, 1, 3, 3, 3, 3),
    },
    ("The Alternate Delay Track is a reconstruction from published arrival percentages. Give yours as track=FILE.",),
)
# The result of `simcc delays --closer`. A test checks that they are equal.
CLOSER = Track(
    {
        **ALTERNATE.boxes,
        -2: (A, A, A, -2, -2, -2),
        1: (-3, -2, 0, 1, 1, 1),
        2: (0, 0, 0, 0, 2, 2),
        3: (0, 0, 2, 2, 2, 2),
        4: (0, 2, 2, 2, 2, 3),
        5: (2, 2, 2, 2, 2, 2),
    },
    ("The closer track is simcc's proposal, and is in no rulebook.",),
)
TRACKS = {"alternate": ALTERNATE, "closer": CLOSER}


def load_track(name: str) -> Track | None:
    """Return the built-in track or the spreadsheet called `name`, or None for the standard rule."""
    key = normalize_identifier(name)
    if key == STANDARD or key in TRACKS:
        return TRACKS.get(key)
    if not Path(name).suffix:
        raise UserError(
            f"{make_unknown_name_error('track', name, [STANDARD, *TRACKS])} Or give a sheet, as track=mine.csv."
        )

    return read_track(name)
