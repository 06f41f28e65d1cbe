"""Waiting in the Delay Box: one unit, a group, and the Sortie to Glory marker. Turn 1 is the first Delay Segment."""

from typing import Any, NamedTuple

import numpy as np

from simcc.engine.compilation.jit import inlined
from simcc.engine.errors import UserError
from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Flag, Integer, Text
from simcc.engine.rolls import UNTIL_ABSORBED, Die, Procedure, RollModel, Stage
from simcc.games.krieg.list_parsing import parse_drm_lists
from simcc.games.krieg.rules import MAX_DRM, compute_standard_delay
from simcc.games.krieg.tracks import STANDARD, Track, load_track

MAX_TURN, MAX_GROUP_SIZE = 40, 24

# A position is ARRIVED, START, a track's box + BOX_OFFSET, or the remaining turns under the standard rule.
ARRIVED, BOX_OFFSET, START, POSITION_COUNT = 0, MAX_DRM + 1, 31, 32
TRACK_SIZE = 6 * (2 * MAX_DRM + 2)

# A state is absorbing, or else ABSORBING_COUNT + POSITION_COUNT × a counter + the position.
EARLY, ON_THE_TURN, LATE, ABSORBING_COUNT = 0, 1, 2, POSITION_COUNT
TURN_COUNT = MAX_TURN + 1

DRM = Integer("drm", "The unit's Delay die roll modifier.", 0, -MAX_DRM, MAX_DRM)
TURN = Integer("turn", "The turn to evaluate. Turn 1 is the unit's first Delay Segment.", 1, 1, MAX_TURN)
TRACK_PARAMETERS = (
    Text("track", "standard (a die + DRM turns), alternate, closer, or a sheet with your own track.", STANDARD),
    Flag("capped", "The standard delay is at most 6 turns. Later editions drop this.", True, ruling=True),
)


class DelayStats(NamedTuple):
    standard: int
    capped: int
    drm: int
    turn: int
    size: int  # the number of units in a group
    rounds: int
    free_segment: int  # whether the first Delay Segment is excluded from the round count
    table: Any  # the next position by position and face, followed by the DRMs of a group


@inlined
def advance_position(stats: DelayStats, position: int, drm: int, die: int) -> int:
    """Return the position after one Delay Segment."""
    if stats.standard:
        return (compute_standard_delay(die, drm, stats.capped) if position == START else position) - 1
    return int(stats.table[6 * (drm + BOX_OFFSET if position == START else position) + die - 1])


@inlined
def play_delay_segment(stats: DelayStats, state: int, die: int) -> int:
    """Advance one unit. The state's counter is the number of elapsed turns, capped at `stats.turn`."""
    elapsed, position = divmod(state - ABSORBING_COUNT, POSITION_COUNT)
    position = advance_position(stats, position, stats.drm, die)
    if position == ARRIVED:
        return LATE if elapsed >= stats.turn else ON_THE_TURN if elapsed == stats.turn - 1 else EARLY
    return ABSORBING_COUNT + POSITION_COUNT * min(elapsed + 1, stats.turn) + position


@inlined
def play_group_segment(stats: DelayStats, state: int, die: int) -> int:
    """Advance the group's current unit. Units are independent, so they are played in sequence until one is late."""
    counter, position = divmod(state - ABSORBING_COUNT, POSITION_COUNT)
    unit, elapsed = divmod(counter, TURN_COUNT)
    position = advance_position(stats, position, int(stats.table[TRACK_SIZE + unit]), die)
    if position == ARRIVED:
        return EARLY if unit + 1 == stats.size else ABSORBING_COUNT + POSITION_COUNT * TURN_COUNT * (unit + 1) + START
    return LATE if elapsed + 1 == stats.turn else ABSORBING_COUNT + POSITION_COUNT * (counter + 1) + position


@inlined
def has_free_segment(stats: DelayStats, state: int) -> int:
    return stats.free_segment


def build_transition_table(track: Track | None) -> Any:
    """Return the next position by box and face, flattened. It is all zeros if `track` is None."""
    table = np.zeros((TRACK_SIZE // 6, 6))
    if track is not None:
        for drm in range(-MAX_DRM, MAX_DRM + 1):
            table[drm + BOX_OFFSET] = [
                ARRIVED if box is None else box + BOX_OFFSET for box in track.boxes[track.get_start_box(drm)]
            ]
    return table.ravel()


def build_track_stats(cells: ParameterGrid, drms: Any, **stats: Any) -> tuple[dict[str, Any], list[str]]:
    variants, variant_index = cells.group_variants("track")
    tracks = [load_track(variant["track"]) for variant in variants]
    notes = [note for track in tracks if track for note in track.notes]
    for index, track in enumerate(tracks):
        used_drms = np.broadcast_to(drms, (len(cells), np.shape(drms)[-1]))[variant_index == index]
        if track and not min(track.boxes) <= used_drms.min() <= used_drms.max() <= max(track.boxes):
            notes.append("Ruling: a unit whose DRM is off the track starts in the nearest box.")
    track_stats = {
        "standard": np.array([track is None for track in tracks])[variant_index],
        "capped": cells.get_numeric_values("capped"),
        "table": np.array([build_transition_table(track) for track in tracks])[variant_index],
    }
    return dict.fromkeys(DelayStats._fields, 0) | track_stats | stats, notes


def build_delay_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    drm = cells.get_numeric_values("drm")
    return build_track_stats(cells, drm[..., None], drm=drm, turn=cells.get_numeric_values("turn"))


def build_group_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    if not cells.is_specified("drms"):
        raise UserError('Give drms=…: the DRM of each unit in the group, as "drms=0 0 +1".')
    (drms, size), turn = parse_drm_lists(cells, MAX_GROUP_SIZE), cells.get_numeric_values("turn")
    stats, notes = build_track_stats(cells, drms, turn=turn, size=size, rounds=size * turn)
    return stats | {"table": np.hstack([stats["table"], drms])}, notes


def build_sortie_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    drm, free_segment = cells.get_numeric_values("drm"), 1 - cells.get_numeric_values("before_move")
    return build_track_stats(
        cells, drm[..., None], drm=drm, turn=cells.get_numeric_values("turns") + free_segment, free_segment=free_segment
    )


SINGLE_UNIT_PROCEDURE = Procedure(
    stats=DelayStats,
    states=ABSORBING_COUNT + POSITION_COUNT * (TURN_COUNT + 1),
    absorbing=ABSORBING_COUNT,
    start=ABSORBING_COUNT + START,
    rounds=UNTIL_ABSORBED,
    opening=(Stage(play_delay_segment, (Die(),), when=has_free_segment),),
    stages=(Stage(play_delay_segment, (Die(),)),),
)

DELAY = RollModel(
    name="krieg.delay",
    doc="When does a unit come back from the Delay Box in Totaler Krieg!?",
    example="drm=0 track=standard,alternate turn=1:8",
    parameters=(DRM, TURN, *TRACK_PARAMETERS),
    outcomes=(
        Outcome("arrives", "It arrives on exactly that turn.", OutcomeKind.FLAG),
        Outcome("arrived", "It has arrived by that turn.", OutcomeKind.FLAG),
        Outcome("late", "It is still waiting after that turn.", OutcomeKind.FLAG),
        Outcome("mean_turns", "The turn on which it arrives.", OutcomeKind.NUMBER),
    ),
    procedure=SINGLE_UNIT_PROCEDURE,
    stats=build_delay_stats,
    read=lambda state: (state == ON_THE_TURN, state != LATE, state == LATE),
    counts_rounds=True,
)

GROUP = RollModel(
    name="krieg.group",
    doc="Has a whole group of units come back from the Delay Box by a turn?",
    example='"drms=3x0 +1 -2" track=standard,alternate turn=3:10',
    parameters=(Text("drms", "The Delay DRM of each unit, as 0 0 +1, or 2x0 +1."), TURN, *TRACK_PARAMETERS),
    outcomes=(Outcome("all_arrived", "Every unit has arrived by that turn.", OutcomeKind.FLAG),),
    procedure=Procedure(
        stats=DelayStats,
        states=ABSORBING_COUNT + POSITION_COUNT * TURN_COUNT * MAX_GROUP_SIZE,
        absorbing=ABSORBING_COUNT,
        start=ABSORBING_COUNT + START,
        rounds="rounds",
        stages=(Stage(play_group_segment, (Die(),)),),
    ),
    stats=build_group_stats,
    read=lambda state: (state == EARLY,),
)

SORTIE = RollModel(
    name="krieg.sortie",
    doc="How many turns of Western naval transport does Sortie to Glory! cost?",
    example="track=standard,alternate drm=-1:1 turns=4",
    parameters=(
        Integer("drm", "The marker's Delay die roll modifier.", 0, DRM.low, DRM.high),
        Integer("turns", "The most turns without naval transport that the Western player accepts.", 3, 0, MAX_TURN),
        Flag("before_move", "It is played before that turn's Western movement, which is lost too.", True, ruling=True),
        *TRACK_PARAMETERS,
    ),
    outcomes=(
        Outcome("longer", "It costs more turns than that.", OutcomeKind.FLAG),
        Outcome("turns_lost", "Western Operational Movement Phases without naval transport.", OutcomeKind.NUMBER),
    ),
    procedure=SINGLE_UNIT_PROCEDURE,
    stats=build_sortie_stats,
    read=lambda state: (state == LATE,),
    counts_rounds=True,
)
