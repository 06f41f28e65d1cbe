"""Objective chits, and what a side knows of an objective's value."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.input_records import CHIT_NAMES, OPEN_CHIT, SECRET_CHIT

EVERY_OBJECTIVE = 0
# By chit: the number of its objective, counted from 1, and the VP that it adds.
CHIT_OBJECTIVES = (1, 2, 3, 4, 5, 2, 3, 4, 5, 3, 4, 5, 4, 5, 5, 5, 0, 0, 0, 0, 0, 0)
CHIT_VALUES = (1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 10, 1, 2, 3, 0, 0, 0)
TEN_VP_CHIT, ALL_OBJECTIVES_CHIT, DOUBLE_EXIT_CHIT, DOUBLE_ELIMINATION_CHIT = map(CHIT_NAMES.index, "RVWX")


@battle_function
def is_always_open(chit: int) -> bool:
    return chit == TEN_VP_CHIT or chit >= ALL_OBJECTIVES_CHIT


@battle_function
def get_vp_multiplier(game: GameState, chit: int) -> int:
    """The factor of DOUBLE_EXIT_CHIT or DOUBLE_ELIMINATION_CHIT."""
    return 2 if game.chit_states[chit] == OPEN_CHIT else 1


@battle_function
def get_known_value(game: GameState, side_index: int, objective: int) -> int:
    return i64(game.objective_values[OPEN_CHIT, objective] + game.objective_values[SECRET_CHIT + side_index, objective])


@battle_function
def has_objective_victory(game: GameState, side: Side) -> bool:
    """Chit V: whether `side` holds every objective, which wins just before a sudden-death roll."""
    for objective in range(game.objective_count):
        if game.objective_owners[objective] != side.side:
            return False
    return game.objective_count > 0 and game.chit_states[ALL_OBJECTIVES_CHIT] == OPEN_CHIT
