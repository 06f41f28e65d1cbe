"""The difference between a delay track and the standard rule, and the track that minimises it."""

import os
from collections import Counter
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.engine.parameters import Flag, Number
from simcc.games.krieg.roll_models.delay import DELAY, MAX_TURN, TRACK_SIZE, build_transition_table
from simcc.games.krieg.rules import MAX_STANDARD_DELAY
from simcc.games.krieg.track_files import build_track_frame
from simcc.games.krieg.tracks import CLOSER, STANDARD, Face, Track, load_track
from simcc.study.sweep import parse_grid

FACE_COUNT = 6
ARRIVAL_QUANTILE = 0.9
COLUMNS_NOTE = (
    f"late: still waiting after turn {MAX_STANDARD_DELAY}. nine_in_ten: the turn by which 90% have arrived. "
    "departure: the share of arrivals that would have to move to another turn to match the standard rule."
)

Arrivals = dict[str, NDArray[np.float64]]  # each outcome of `krieg.delay`, by DRM and turn


def delays(
    track: str | os.PathLike[str] = "alternate", *, closer: bool = False, tolerance: float = 0.02, capped: bool = True
) -> pd.DataFrame:
    """Compare a delay track's exact mean and tail with those of the standard rule, for each DRM.

    Args:
        track: `"alternate"`, `"closer"`, or the path of a track spreadsheet.
        closer: Whether to replace each box's faces with those that depart least from the standard rule.
        tolerance: With `closer`, the largest accepted difference from the standard mean, in turns.
        capped: Whether the standard delay is at most 6 turns.

    Returns:
        One row per DRM. `attrs["track"]` holds the track's rows, and `attrs["verdicts"]` the conclusions.
    """
    loaded_track, capped = load_track(str(track)), Flag("capped", "").parse(capped)
    if loaded_track is None:
        raise UserError(
            "track=standard is the baseline of the comparison. Name another track: alternate, closer or a file."
        )
    standard = compute_arrivals(loaded_track, STANDARD, capped)
    frame = build_comparison_table(loaded_track, standard)
    verdicts = [describe_largest_gap(frame)]
    if closer:
        optimized = optimize_track(loaded_track, standard, Number("tolerance", "", high=1).parse(tolerance))
        changed_count = sum(
            (Counter(optimized.boxes[box]) - Counter(faces)).total() for box, faces in loaded_track.boxes.items()
        )
        loaded_track, before, frame = optimized, frame["mean"], build_comparison_table(optimized, standard)
        frame.insert(2, "before", before)
        verdicts = [*verdicts, f"The closer track changes {changed_count} faces. {describe_largest_gap(frame)}"]
    frame.attrs = {
        "parameters": ["drm"],
        "outcomes": dict.fromkeys(("standard_late", "late", "departure"), "flag"),
        "track": build_track_frame(loaded_track).to_dict("records"),
        "verdicts": verdicts,
        "notes": [COLUMNS_NOTE, *loaded_track.notes],
    }
    return frame


def compute_arrivals(track: Track, name: str, capped: bool = True) -> Arrivals:
    """Solve `krieg.delay` for the DRMs of `track`: by the standard rule if `name` is STANDARD, else on `track`.

    The transition table is written into the prepared inputs, since `track` may have no name or file.
    """
    sweep: dict[str, Any] = {"drm": list(track.boxes), "turn": range(1, MAX_TURN + 1), "track": name, "capped": capped}
    setup = DELAY.prepare(parse_grid(DELAY, sweep))
    setup.rows[:, -TRACK_SIZE:] = build_transition_table(track)
    results = DELAY.solve(setup).T.reshape(-1, len(track.boxes), MAX_TURN)
    return {outcome.name: values for outcome, values in zip(DELAY.outcomes, results, strict=True)}


def compute_departure(standard: NDArray[np.float64], arrivals: NDArray[np.float64]) -> Any:
    """Return the total variation distance between two distributions of the arrival turn."""
    return np.maximum(standard - arrivals, 0).sum(axis=-1).round(12)


def build_comparison_table(track: Track, standard: Arrivals) -> pd.DataFrame:
    arrivals = compute_arrivals(track, "alternate")
    quantile_turn = pd.Series(1 + (arrivals["arrived"] < ARRIVAL_QUANTILE).sum(axis=1), dtype="Int64")
    return pd.DataFrame(
        {
            "drm": list(track.boxes),
            "standard_mean": standard["mean_turns"][:, 0],
            "mean": arrivals["mean_turns"][:, 0],
            "difference": (arrivals["mean_turns"] - standard["mean_turns"])[:, 0].round(12) + 0.0,  # avoids −0.0
            "standard_late": standard["late"][:, MAX_STANDARD_DELAY - 1],
            "late": arrivals["late"][:, MAX_STANDARD_DELAY - 1],
            "nine_in_ten": quantile_turn.where(quantile_turn <= MAX_TURN),
            "departure": compute_departure(standard["arrives"], arrivals["arrives"]),
        }
    )


def describe_largest_gap(frame: pd.DataFrame) -> str:
    drm, gap = max(zip(frame["drm"], frame["difference"], strict=True), key=lambda row: abs(row[1]))
    if gap == 0:
        return "Every mean equals the standard rule's."
    direction = "later" if gap > 0 else "sooner"
    return (
        f"The largest gap is at DRM {drm:+}, "
        f"where units arrive {abs(gap):.2f} turns {direction} than by the standard rule."
    )


def optimize_track(track: Track, standard: Arrivals, tolerance: float) -> Track:
    """Return the track of least departure whose means are within `tolerance` of the standard's, or else nearest.

    No face leads to a higher box, so boxes are optimised in ascending order, each over all multisets of six faces.
    """
    boxes: dict[int, tuple[Face, ...]] = {}
    means, arrivals = [0.0], [np.eye(MAX_TURN + 1)[0]]  # for an arriving face, then for each optimised box
    for row, (box, faces) in enumerate(track.boxes.items()):
        options, self_index = [None, *boxes, box], len(means)
        # The last combination is omitted: all its faces stay in the box.
        candidates = np.array([*combinations_with_replacement(range(len(options)), FACE_COUNT)])[:-1]
        mean = (FACE_COUNT + np.array([*means, 0])[candidates].sum(axis=1)) / (candidates != self_index).sum(axis=1)
        mean_error = abs(mean - standard["mean_turns"][row, 0]).round(9)
        is_eligible = mean_error <= max(tolerance, mean_error.min())
        counts = (candidates[is_eligible, :, None] == np.arange(len(options))).sum(axis=1)
        successor_arrivals = counts[:, :self_index] @ np.array(arrivals)
        probabilities = np.zeros((len(counts), MAX_TURN + 1))
        for turn in range(MAX_TURN):
            probabilities[:, turn + 1] = (
                successor_arrivals[:, turn] + counts[:, self_index] * probabilities[:, turn]
            ) / FACE_COUNT
        unchanged_count = np.minimum(counts, [faces.count(face) for face in options]).sum(axis=1)
        departure = compute_departure(standard["arrives"][row], probabilities[:, 1:])
        best_index = np.lexsort((-unchanged_count, mean_error[is_eligible], departure))[0]
        boxes[box] = tuple(options[index] for index in candidates[is_eligible][best_index])
        means.append(mean[is_eligible][best_index])
        arrivals.append(probabilities[best_index])
    return Track(boxes, tuple(dict.fromkeys((*track.notes, *CLOSER.notes))))
