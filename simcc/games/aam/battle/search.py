"""The `expert` player: before each of its phases it plays rollouts in the battle's own records, and restores them."""

from typing import Any

from simcc.engine.battle.search import DEFAULT_CANDIDATE, compute_search_seed, scale_gain, search_candidates
from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.engine.rng import seed_stream
from simcc.games.aam.battle.players.candidates import CANDIDATE_COUNT, apply_candidate, estimate_result_value
from simcc.games.aam.battle.rules.sequence import (
    STEP_COUNT,
    finish_turn,
    get_phase,
    get_phasing_side,
    play_step,
    play_turns,
    set_up_battle,
    start_phases,
    start_turn,
)
from simcc.games.aam.battle.state.copying import copy_game, copy_memory, resample_hidden_state
from simcc.games.aam.battle.state.event_log import Event, log_event
from simcc.games.aam.battle.state.game import UNDECIDED, Phase


@battle_function
def play_battle(battle: Any, hexes: Any, battlefield: Any) -> int:
    """Play a battle between two sides whose pieces have been added. Return the winning side or DRAW."""
    set_up_battle(battle, hexes, battlefield)
    if battle.players[0].weights.search_rollouts or battle.players[1].weights.search_rollouts:
        return play_searched_turns(battle, hexes)
    return play_turns(battle, hexes)


@noinline_battle_function
def play_searched_turns(battle: Any, hexes: Any) -> int:
    """As `play_turns`, with a search before the movement and assault phases of a player that has `search_rollouts`."""
    winner = start_turn(battle, hexes)
    while winner == UNDECIDED:
        start_phases(battle, hexes)
        for step in range(STEP_COUNT):
            weights = battle.players[get_phasing_side(battle.game, step)].weights
            is_searched = weights.search_rollouts > 0 and get_phase(step) != Phase.FLIGHT
            play_candidate(battle, hexes, step, search_step(battle, hexes, step) if is_searched else DEFAULT_CANDIDATE)
        finish_turn(battle, hexes, STEP_COUNT)
        winner = start_turn(battle, hexes)
    return winner


@noinline_battle_function
def play_candidate(battle: Any, hexes: Any, step: int, candidate: int) -> None:
    memory = battle.players[get_phasing_side(battle.game, step)]
    usual = apply_candidate(memory, candidate)
    play_step(battle, hexes, step)
    memory.caution, memory.attraction, memory.weights.min_move_gain = usual


@noinline_battle_function
def restore_snapshot(battle: Any) -> None:
    copy_game(battle.snapshot.game, battle.game)
    for side_index in range(2):
        copy_memory(battle.snapshot.players[side_index], battle.players[side_index])


@noinline_battle_function
def play_rollout(context: tuple[Any, Any, int, int], candidate: int, world: int) -> float:
    """Return the value of the battle's end after `candidate` and then default play, with the dice of `world`."""
    battle, hexes, step, seed = context
    restore_snapshot(battle)
    side_index = get_phasing_side(battle.game, step)
    for index in range(2):
        seed_stream(battle.players[index].policy_rng, seed, world, index, 0)
    resample_hidden_state(battle.game, battle.players[side_index].policy_rng)
    play_candidate(battle, hexes, step, candidate)
    finish_turn(battle, hexes, step + 1)
    return estimate_result_value(battle.game, battle.players[side_index], side_index, play_turns(battle, hexes))


@noinline_battle_function
def search_step(battle: Any, hexes: Any, step: int) -> int:
    """Return the best candidate, leaving the game and the players' memory unchanged."""
    game, log, side_index = battle.game, battle.log, get_phasing_side(battle.game, step)
    memory, is_recording = battle.players[side_index], log.is_recording
    copy_game(game, battle.snapshot.game)
    for index in range(2):
        copy_memory(battle.players[index], battle.snapshot.players[index])
    log.is_recording, context = False, (battle, hexes, step, compute_search_seed(memory.policy_rng, game.turn, step))
    best = search_candidates(battle.search, memory.weights, CANDIDATE_COUNT, play_rollout, context)
    log.is_recording = is_recording
    restore_snapshot(battle)
    if best != DEFAULT_CANDIDATE:
        log_event(log, Event.SEARCH, side_index, 0, best, scale_gain(battle.search))
    return best
