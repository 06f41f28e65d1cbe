"""The search player's scratch space."""

import numpy as np

from simcc.engine.battle.search import MAX_CANDIDATE_COUNT
from simcc.engine.dtypes import make_record_dtype
from simcc.games.afv.battle.state.game import GAME_STATE
from simcc.games.afv.battle.state.player import PLAYER

CANDIDATE = make_record_dtype(
    "order",  # an Order, or NO_ORDER to end the turn
    "number",  # of the unit to activate, or NO_INDEX
    "hex",  # in which a move ends, or NO_HEX
    "style",  # of a move
)
CANDIDATES = make_record_dtype(
    "count",
    "limit",
    ("entries", CANDIDATE, MAX_CANDIDATE_COUNT),
    ("units", np.int64, MAX_CANDIDATE_COUNT + 1),  # the best few units, and one slot for an insertion
    ("values", np.float64, MAX_CANDIDATE_COUNT + 1),
)
SNAPSHOT = make_record_dtype(("game", GAME_STATE), ("players", PLAYER, 2))
