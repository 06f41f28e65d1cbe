"""The state of a battle: the game, each player's memory, and the event log."""

from simcc.engine.battle.search import SEARCH
from simcc.engine.dtypes import make_record_dtype
from simcc.games.aam.battle.state.event_log import EVENT_LOG
from simcc.games.aam.battle.state.game import GAME_STATE
from simcc.games.aam.battle.state.player_memory import PLAYER_MEMORY

# One allocation for the three records. The rules receive all of it; a player receives `game` and its own memory.
BATTLE_STATE = make_record_dtype(
    ("game", GAME_STATE),
    ("players", PLAYER_MEMORY, 2),
    ("log", EVENT_LOG),
    ("search", SEARCH),  # these two are the search player's
    ("snapshot", make_record_dtype(("game", GAME_STATE), ("players", PLAYER_MEMORY, 2))),
)
