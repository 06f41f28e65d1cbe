"""Objective chits: an open one scores at once for the objective's holder, and a secret one when it is revealed."""

from simcc.engine.compilation.linking import battle_function
from simcc.engine.rng import Stream, draw_integer
from simcc.games.afv.battle.players.dispatch import choose_chit_to_reveal
from simcc.games.afv.battle.rules.errors import IllegalChoiceError
from simcc.games.afv.battle.rules.queries.objectives import (
    CHIT_OBJECTIVES,
    CHIT_VALUES,
    EVERY_OBJECTIVE,
    is_always_open,
)
from simcc.games.afv.battle.rules.queries.victory import get_vp_lead
from simcc.games.afv.battle.simd import i64
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.game import GameState, Side
from simcc.games.afv.battle.state.input_records import CHIT_COUNT, OPEN_CHIT, SECRET_CHIT, UNDRAWN_CHIT
from simcc.games.afv.battle.state.pieces import NO_INDEX


@battle_function
def credit_objective_value(game: GameState, owner: int, state: int, value: int) -> None:
    """Give the side `owner` a `value` that comes from chits in `state`."""
    if owner != NO_INDEX and state == OPEN_CHIT:
        game.sides[owner].vp += value
    elif owner != NO_INDEX and state >= SECRET_CHIT:
        game.sides[state - SECRET_CHIT].secret_lead += value if owner == state - SECRET_CHIT else -value


@battle_function
def set_chit_state(game: GameState, chit: int, new_state: int) -> None:
    for state, value in ((i64(game.chit_states[chit]), -CHIT_VALUES[chit]), (i64(new_state), CHIT_VALUES[chit])):
        for objective in range(game.objective_count if state != UNDRAWN_CHIT else 0):
            if CHIT_OBJECTIVES[chit] == EVERY_OBJECTIVE or CHIT_OBJECTIVES[chit] == objective + 1:
                game.objective_values[state, objective] += value
                credit_objective_value(game, i64(game.objective_owners[objective]), state, value)
    game.chit_states[chit] = new_state


@battle_function
def place_chit(battle: Battle, side: Side, chit: int, is_secret: bool) -> None:
    stays_secret = is_secret and not is_always_open(chit)
    set_chit_state(battle.game, chit, SECRET_CHIT + side.side if stays_secret else OPEN_CHIT)
    log_event(battle, Event.CHIT, side, chit, int(stays_secret), get_vp_lead(battle.game, battle.game.sides[0]))


@battle_function
def sample_undrawn_chit(game: GameState, rng: Stream, must_be_secret: bool) -> int:
    """A uniformly random undrawn chit, or `NO_INDEX`."""
    chosen, candidate_count = NO_INDEX, 0
    for chit in range(CHIT_COUNT):
        if game.chit_states[chit] == UNDRAWN_CHIT and not (must_be_secret and is_always_open(chit)):
            candidate_count += 1
            if draw_integer(rng, candidate_count) == 0:
                chosen = chit
    return chosen


@battle_function
def draw_objective_chit(battle: Battle, side: Side, is_secret: bool) -> None:
    chit = sample_undrawn_chit(battle.game, battle.game.scenario_rng, False)
    if chit != NO_INDEX:
        place_chit(battle, side, chit, is_secret)


@battle_function
def reveal_objective_chit(battle: Battle, side: Side) -> None:
    """`side` reveals one of its secret chits, if it has any."""
    chit = choose_chit_to_reveal(battle.game, side)
    if chit != NO_INDEX:
        if not 0 <= chit < CHIT_COUNT or battle.game.chit_states[chit] != SECRET_CHIT + side.side:
            raise IllegalChoiceError("The chit is not one of the side's secret chits.")
        place_chit(battle, side, chit, False)


@battle_function
def reveal_all_chits(battle: Battle) -> None:
    game = battle.game
    for chit in range(CHIT_COUNT):
        if game.chit_states[chit] >= SECRET_CHIT:
            place_chit(battle, game.sides[game.chit_states[chit] - SECRET_CHIT], chit, False)


@battle_function
def resample_secret_chits(game: GameState, side: Side, rng: Stream) -> None:
    """Return the secret chits of `side` to the undrawn ones, and draw as many again."""
    secret_count = 0
    for chit in range(CHIT_COUNT):
        if game.chit_states[chit] == SECRET_CHIT + side.side:
            set_chit_state(game, chit, UNDRAWN_CHIT)
            secret_count += 1
    for _ in range(secret_count):
        set_chit_state(game, sample_undrawn_chit(game, rng, True), SECRET_CHIT + side.side)
