"""The `expert` player: before each order it plays rollouts in the battle's own records, and then restores them."""

from typing import Any

from simcc.engine.battle.search import DEFAULT_CANDIDATE, compute_search_seed, scale_gain, search_candidates
from simcc.engine.compilation.linking import battle_function
from simcc.engine.rng import seed_stream
from simcc.games.afv.battle.map_tables.records import MapTables
from simcc.games.afv.battle.players.candidates import list_candidates, plan_candidate
from simcc.games.afv.battle.players.dispatch import choose_order, initialize_player
from simcc.games.afv.battle.players.position_evaluation import estimate_win_chance
from simcc.games.afv.battle.rules.resampling import resample_hidden_state, sort_hidden_state
from simcc.games.afv.battle.rules.sequence import (
    can_give_order,
    end_turn,
    execute_order,
    finish_turn,
    start_next_turn,
)
from simcc.games.afv.battle.rules.victory import check_surrender
from simcc.games.afv.battle.state.battle import Battle
from simcc.games.afv.battle.state.copying import copy_game, copy_memory
from simcc.games.afv.battle.state.event_log import Event, log_event
from simcc.games.afv.battle.state.pieces import NO_HEX
from simcc.games.afv.battle.state.player import NO_ORDER

ACTUAL, OBSERVED = range(2)  # the snapshots: the battle as it is, and with its secrets erased
DICE_STREAM, POLICY_STREAM, RESAMPLING_STREAM = range(3)


@battle_function
def save_snapshot(battle: Battle, tables: MapTables, index: int) -> None:
    snapshot = battle.snapshots[index]
    copy_game(snapshot.game, battle.game, tables)
    for side in range(2):
        copy_memory(snapshot.players[side], battle.players[side], battle.game, side)


@battle_function
def restore_snapshot(battle: Battle, tables: MapTables, index: int) -> None:
    snapshot = battle.snapshots[index]
    copy_game(battle.game, snapshot.game, tables)
    for side in range(2):
        copy_memory(battle.players[side], snapshot.players[side], battle.game, side)


@battle_function
def erase_secrets(battle: Battle, tables: MapTables, seed: int) -> None:
    """Replace what the active side cannot see, including the opponent's plans, with values that do not depend on it."""
    game, opponent = battle.game, battle.players[1 - battle.game.active_side]
    sort_hidden_state(game.sides[opponent.side])
    seed_stream(opponent.policy_rng, seed, 0, 0, RESAMPLING_STREAM)
    resample_hidden_state(game, tables, game.active_side, opponent.policy_rng)
    opponent.route.step_count, opponent.threat_hex = 0, NO_HEX
    initialize_player(game, opponent)


@battle_function
def give_order(battle: Battle, tables: MapTables, candidate: int) -> bool:
    """Execute a candidate. Return false if it is to give no more orders in this turn."""
    game, player = battle.game, battle.players[battle.game.active_side]
    if candidate == DEFAULT_CANDIDATE:
        choose_order(game, tables, player)
    else:
        plan_candidate(game, tables, player, battle.candidates.entries[candidate])
    if player.order_choice.order == NO_ORDER:
        return False
    execute_order(battle, tables, game.sides[player.side], player.order_choice)
    return True


@battle_function
def play_rollout(context: tuple[Battle, MapTables, int], candidate: int, world: int) -> float:
    """The chance to win after `candidate` and `search_turns` turns of default play, in the sampled `world`."""
    battle, tables, seed = context
    restore_snapshot(battle, tables, OBSERVED)
    game, player = battle.game, battle.players[battle.game.active_side]
    for side in range(2):
        seed_stream(battle.players[side].policy_rng, seed, world, side, POLICY_STREAM)
    resample_hidden_state(game, tables, player.side, player.policy_rng)
    if give_order(battle, tables, candidate):
        finish_turn(battle, tables)
    else:
        end_turn(battle, tables)
    for turn in range(player.weights.search_turns):
        for side in range(2):  # so that candidates which drew different numbers of cards share their dice again
            seed_stream(game.sides[side].dice_rng, seed + turn, world, side, DICE_STREAM)
        if not start_next_turn(battle, tables):
            break
        finish_turn(battle, tables)
    return estimate_win_chance(game, tables, player)


@battle_function
def log_candidate(battle: Battle, event: Event, candidate: Any) -> None:
    side, gain = battle.game.sides[battle.game.active_side], scale_gain(battle.search)
    log_event(battle, event, side, candidate.order, candidate.number, candidate.hex, gain)


@battle_function
def search_order(battle: Battle, tables: MapTables) -> int:
    """Return the index of the best of `battle.candidates`, leaving the game and the players' memory unchanged."""
    game, player, is_recording = battle.game, battle.players[battle.game.active_side], battle.log.is_recording
    seed = compute_search_seed(player.policy_rng, game.turn, game.orders_given)
    save_snapshot(battle, tables, ACTUAL)
    erase_secrets(battle, tables, seed)
    save_snapshot(battle, tables, OBSERVED)
    choose_order(game, tables, player)
    list_candidates(game, tables, player, battle.candidates)
    battle.log.is_recording, context = False, (battle, tables, seed)
    best = search_candidates(battle.search, player.weights, battle.candidates.count, play_rollout, context)
    battle.log.is_recording = is_recording
    restore_snapshot(battle, tables, ACTUAL)
    if best != DEFAULT_CANDIDATE:
        log_candidate(battle, Event.DEFAULT_ORDER, battle.candidates.entries[DEFAULT_CANDIDATE])
        log_candidate(battle, Event.SEARCHED_ORDER, battle.candidates.entries[best])
    return best


@battle_function
def play_searched_turns(battle: Battle, tables: MapTables) -> None:
    """As `play_turns`, with a search before each order of a player that has `search_rollouts`."""
    game = battle.game
    check_surrender(battle)
    while start_next_turn(battle, tables):
        if battle.players[game.active_side].weights.search_rollouts:
            while can_give_order(game) and give_order(battle, tables, search_order(battle, tables)):
                pass
            end_turn(battle, tables)
        else:
            finish_turn(battle, tables)
