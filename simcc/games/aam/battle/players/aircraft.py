"""The heuristic player's placement of Aircraft."""

from typing import Any

from simcc.engine.compilation.linking import noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.attack_types import BOMBING
from simcc.games.aam.battle.players.evaluation import estimate_target_value, estimate_value, get_exposure
from simcc.games.aam.battle.players.hex_scoring import estimate_gain_and_risk
from simcc.games.aam.battle.rules.queries.combat import is_provoked_by_aircraft
from simcc.games.aam.battle.rules.queries.deployment import can_fly_to
from simcc.games.aam.battle.state.game import NO_HEX
from simcc.games.aam.shots import BOMB_DICE


@noinline_battle_function
def find_strike_target(game: Any, hexes: Any, memory: Any, aircraft: Any) -> tuple[int, float]:
    """Return the hex of the best target, or NO_HEX, and the value of attacking it from that hex."""
    enemy, target_hex, best_value = game.sides[1 - aircraft.side], NO_HEX, 0.0
    has_bombs = aircraft.has_special_attack and aircraft.card.special_attack == BOMBING
    for index in range(enemy.piece_count):
        other = enemy.pieces[index]
        if other.is_attackable:
            kind = other.card.kind
            dice = max(to_int64(aircraft.rated_dice[kind, 1]), BOMB_DICE[kind] if has_bombs else 0)
            loss = memory.expected_loss[aircraft.hit_on, other.defense_profile[1], dice]
            value = (
                loss * estimate_target_value(game, hexes, memory, other) * get_exposure(memory, hexes[other.hex], kind)
            )
            if value > best_value:
                target_hex, best_value = to_int64(other.hex), value
    return target_hex, best_value


@noinline_battle_function
def list_strike_hexes(game: Any, hexes: Any, memory: Any, target_hex: int) -> int:
    """Fill `memory.candidate_hexes` with the free hexes within `air_standoff` of `target_hex`. Return the count."""
    count = 0
    for index in range(0 if target_hex == NO_HEX else hexes[target_hex].count_within[memory.weights.air_standoff]):
        memory.candidate_hexes[count] = hex = to_int64(hexes[target_hex].hexes_by_distance[index])
        count += can_fly_to(game, hex)
    return count


@noinline_battle_function
def select_aircraft_hex(game: Any, hexes: Any, memory: Any, aircraft: Any) -> int:
    """Return the strike hex with the highest score, or NO_HEX if no score is positive."""
    enemy, weights, candidates = game.sides[1 - aircraft.side], memory.weights, memory.candidate_hexes
    target_hex, strike_value = find_strike_target(game, hexes, memory, aircraft)
    count = list_strike_hexes(game, hexes, memory, target_hex)
    if not count:
        return NO_HEX
    estimate_gain_and_risk(game, hexes, memory, aircraft, count, target_hex, weights.air_standoff)
    if aircraft.has_special_attack and candidates[0] == target_hex:
        memory.gain[0] = max(memory.gain[0], strike_value)
    risk_weight = weights.air_caution * memory.caution * estimate_value(memory, aircraft)
    best_hex, best_score = NO_HEX, 0.0
    for candidate in range(count):
        hex, risk, gain = to_int64(candidates[candidate]), memory.risk[candidate], memory.gain[candidate]
        for index in range(enemy.piece_count):
            gain *= weights.antiair_survival if is_provoked_by_aircraft(game, hexes, enemy.pieces[index], hex) else 1.0
        score = gain - risk_weight * risk / (1 + weights.risk_saturation * risk)
        if score > best_score:
            best_hex, best_score = hex, score
    return best_hex
