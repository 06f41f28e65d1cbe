"""The settings records of a firefight, and its mutable state."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcc.engine.rng import STREAM_WORDS, Stream
from simcc.games.atkm.firefight.units import MAX_UNITS, UNIT
from simcc.games.atkm.rules import CHARTS, CLASSES

CARDS_PER_COLOUR = 26
GREEN, YELLOW, RED, SPENT = range(4)
NO_TARGET = -1

SIDE_SETTINGS = np.dtype(
    [(name, np.int32) for name in ("force_index", "unit_count", "cover", "facing", "chip_dice", "radios")]
)
FIGHT_SETTINGS = np.dtype(
    [("sides", SIDE_SETTINGS, 2), ("distance", np.float64)]
    + [(name, np.int32) for name in ("turns", "cards", "hit_on", "save_on", "effect_dice")]
    + [(chart, np.int32, len(CLASSES)) for chart in CHARTS]
)
PIECE = np.dtype([*UNIT.descr, ("figures", np.int16), ("colour", np.int16)])


class FightState(NamedTuple):
    """The mutable state, allocated once per job. A piece with 0 figures is destroyed; a tank has 1."""

    pieces: NDArray[Any]  # by side and unit
    unit_counts: NDArray[np.int64]  # surviving units, by side
    chips: NDArray[np.int64]
    cards: NDArray[np.int64]  # cards left in the deck, by side
    dice_rng: Stream  # by side
    deck_rng: Stream


def create_fight_state() -> FightState:
    standing, chips, cards = np.zeros((3, 2), np.int64)
    streams = np.zeros((3, STREAM_WORDS), np.uint32)
    return FightState(np.zeros((2, MAX_UNITS), PIECE), standing, chips, cards, streams[:2], streams[2])
