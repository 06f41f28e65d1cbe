"""The event log, which is written only for a replay."""

from enum import IntEnum
from typing import Any

import numpy as np

from simcc.engine.compilation.linking import inline_battle_function
from simcc.engine.dtypes import make_record_dtype
from simcc.games.aam.cards import VEHICLE

MAX_EVENTS = 100_000
OBSTACLE_CAUSE = NO_FACING = -1


class Event(IntEnum):
    """A row holds the event, a side, a piece id, and then the details that these comments list.

    An event of one piece, other than an attack, has a Vehicle's facing, or NO_FACING, as its third detail.
    """

    SET_UP = 0  # hex, damaged + 2 * disrupted. A Hero or Paratrooper has a second one when it enters
    OBSTACLE = 1  # hex, obstacle type
    BOARD = 2  # carrier id
    UNLOAD = 3  # hex
    INITIATIVE = 4  # each side's total; the side is the one that goes first, and the turn replaces the piece id
    PHASE = 5  # phase
    STEP = 6  # hex, whether it falls back
    STUCK = 7  # the hex that it failed to enter, its terrain or else OBSTACLE_CAUSE
    FACE = 8  # direction, whether it turned for a step that mines or defensive fire then prevented
    FLY = 9  # hex
    ATTACK = 10  # target id, dice, hit_on, successes, defense, cover roll (negative if failed), hits
    DEFENSIVE_FIRE = 11  # as ATTACK
    OVERRUN = 12  # target id
    RALLY = 13  # ability
    CASUALTY = 14  # effect, hits; with no hits, it stays disrupted
    ENDURE = 15
    WITHDRAW = 16
    EXIT = 17
    CAPTURE = 18
    END = 19  # ending, turn; the side is the winner
    DIE = 20  # face: one die of the piece, before the event that it decides. Cover and initiative rolls have none
    ABILITY = 21  # ability, hex: the piece uses it, for the next event unless it is Smoke Screen or Demolitions
    FRIENDLY_FIRE = 22  # as ATTACK, on a piece of its own side
    DISRUPT = 23  # ability or OBSTACLE_CAUSE: it is disrupted at once
    DESTROY = 24  # ability: it is destroyed at once
    SEARCH = 25  # the candidate that a search chooses for the next phase, its gain in thousandths


# The extra row receives the events that exceed MAX_EVENTS.
EVENT_LOG = make_record_dtype("is_recording", "row_count", ("rows", np.int16, (MAX_EVENTS + 1, 10)))


@inline_battle_function
def log_event(log: Any, event: Event, side_index: int, piece_id: int, first: int, second: int) -> None:
    """Append a row with the details `first` and `second`, if the log is recording."""
    if log.is_recording:
        row = log.rows[log.row_count]
        row[0], row[1], row[2], row[3], row[4] = event.value, side_index, piece_id, first, second
        log.row_count += log.row_count < MAX_EVENTS


@inline_battle_function
def log_piece_event(log: Any, event: Event, piece: Any, first: int, second: int) -> None:
    if log.is_recording:
        log.rows[log.row_count, 5] = piece.facing if piece.card.kind == VEHICLE else NO_FACING
        log_event(log, event, piece.side, piece.id, first, second)


@inline_battle_function
def log_attack(log: Any, event: Event, piece: Any, target: Any, shot: Any, result: tuple[int, int, int]) -> None:
    """Append an attack. `result` holds the success count, the signed cover roll and the hit count."""
    if log.is_recording:
        row = log.rows[log.row_count]
        row[5], row[6], row[7], row[8], row[9] = shot.hit_on, result[0], shot.defense, result[1], result[2]
        log_event(log, event, piece.side, piece.id, target.id, shot.dice)
