"""The records of a battle, in one allocation that is reused for every trial."""

from typing import Any, cast

import numpy as np

from simcc.engine.battle.search import SEARCH
from simcc.engine.dtypes import make_record_dtype
from simcc.games.afv.battle.state.catalog import CATALOG, OFFERS
from simcc.games.afv.battle.state.game import GAME_STATE
from simcc.games.afv.battle.state.input_records import PLAN
from simcc.games.afv.battle.state.player import PLAYER
from simcc.games.afv.battle.state.search import CANDIDATES, SNAPSHOT

Battle = Any
MAX_EVENTS = 100_000

# An event is its type, a side, a piece number and four details. Only a replay writes any.
EVENT_LOG = make_record_dtype("is_recording", "event_count", ("events", np.int32, (MAX_EVENTS, 7)))
BATTLE_STATE = make_record_dtype(
    ("players", PLAYER, 2),
    ("game", GAME_STATE),
    ("catalog", CATALOG),
    ("generated_plan", PLAN),  # scratch space, as is the next
    ("offers", OFFERS),
    ("log", EVENT_LOG),
    ("search", SEARCH),  # these three are the search player's
    ("candidates", CANDIDATES),
    ("snapshots", SNAPSHOT, 2),
)
CATALOG_OFFSET = cast(Any, BATTLE_STATE.fields)["catalog"][1]  # in bytes
