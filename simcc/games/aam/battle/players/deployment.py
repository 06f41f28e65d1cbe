"""The choice of set-up hexes, and of when and where Heroes and Paratroopers enter."""

from typing import Any

from simcc.engine.compilation.linking import noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.engine.rng import draw_integer
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.map_tables import MAX_UNITS
from simcc.games.aam.battle.players.deployment_ranking import GUN, PARTISAN
from simcc.games.aam.battle.players.evaluation import estimate_value, get_exposure
from simcc.games.aam.battle.players.hex_scoring import estimate_gain_and_risk
from simcc.games.aam.battle.rules.queries.deployment import can_deploy_in, can_enter_in
from simcc.games.aam.battle.rules.queries.pieces import get_distance
from simcc.games.aam.battle.state.game import NO_HEX
from simcc.games.aam.cards import NO_SIGHT, SOLDIER


@noinline_battle_function
def select_deployment_hex(game: Any, hexes: Any, memory: Any, piece: Any, candidate_count: int) -> int:
    """Draw one of the top `candidate_count` ranked hexes, or take the next in rank that is legal, or else any."""
    role = GUN if piece.card.kind == SOLDIER and piece.card.speed == 0 else to_int64(piece.card.kind)
    ranked_hexes = memory.ranking.unit_hexes[PARTISAN if has_ability(piece.card, Ability.PARTISAN) else role]
    first_rank = draw_integer(memory.policy_rng, candidate_count)
    for offset in range(MAX_UNITS + game.hex_count):
        hex = to_int64(ranked_hexes[(first_rank + offset) % MAX_UNITS]) if offset < MAX_UNITS else offset - MAX_UNITS
        if can_deploy_in(game, hexes, piece, hex):
            return hex
    return NO_HEX


@noinline_battle_function
def list_entry_hexes(game: Any, hexes: Any, memory: Any, piece: Any) -> int:
    """Fill `memory.candidate_hexes` with a Hero's legal hexes, or a Paratrooper's nearest to the objective."""
    objective, count, is_hero = hexes[game.objective], 0, has_ability(piece.card, Ability.HERO)
    for index in range(game.hex_count):
        memory.candidate_hexes[count] = hex = to_int64(objective.hexes_by_distance[index])
        if not is_hero and count and index >= objective.count_within[memory.weights.landing_radius]:
            break
        if not is_hero or game.sides[piece.side].stack_sizes[hex]:
            count += can_enter_in(game, hexes, piece, hex)
    return count


@noinline_battle_function
def select_entry_hex(game: Any, hexes: Any, memory: Any, piece: Any) -> int:
    """Enter where the attack outweighs the risk, and else wait for `entry_turn`, or a Hero for its last host."""
    weights, count = memory.weights, list_entry_hexes(game, hexes, memory, piece)
    estimate_gain_and_risk(game, hexes, memory, piece, count, game.objective, NO_SIGHT)
    best_hex, best_score, best_balance = NO_HEX, -1e9, 0.0
    for candidate in range(count):
        hex, risk = to_int64(memory.candidate_hexes[candidate]), memory.risk[candidate]
        loss = get_exposure(memory, hexes[hex], piece.card.kind) * (
            weights.base_risk + risk / (1 + weights.risk_saturation * risk)
        )
        balance = memory.gain[candidate] / estimate_value(memory, piece) - memory.caution * loss
        score = balance - memory.attraction * max(get_distance(hexes, game.objective, hex) - 1, 0)
        if score > best_score:
            best_hex, best_score, best_balance = hex, score, balance
    is_due = (
        game.turn >= weights.entry_turn or memory.is_endgame or (count == 1 and has_ability(piece.card, Ability.HERO))
    )
    return best_hex if is_due or best_balance > 0 else NO_HEX
