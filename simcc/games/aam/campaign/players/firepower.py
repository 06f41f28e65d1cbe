"""The fraction of one unit that another destroys in a turn, as a campaign player estimates it."""

import math
from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function, noinline_battle_function
from simcc.engine.dtypes import to_int64
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.attack_types import NO_ATTACK
from simcc.games.aam.battle.players.evaluation import SUCCESS_SURVIVAL
from simcc.games.aam.campaign.player_memory import LOSS_CACHE_SIZE
from simcc.games.aam.cards import AIRCRAFT, SOLDIER, VEHICLE
from simcc.games.aam.facts import OPPONENT_SHIFT, Fact
from simcc.games.aam.rules import CLEAR, get_success_multiplier, is_limited_to_front
from simcc.games.aam.shots import build_shot, make_aim, sum_card_adjustments

RANGES = (0, 1, 3, 6)  # one hex distance for Close Assault, and one in each range band
USUAL_SPEED = 3  # of a Vehicle


@inline_battle_function
def select_by_kind(card: Any, soldier: float, artillery: float, aircraft: float) -> float:
    """Return the argument for the kind of `card`, or 0 for a Vehicle."""
    if card.kind == SOLDIER:
        return artillery if card.artillery else soldier
    return aircraft if card.kind == AIRCRAFT else 0.0


@battle_function
def estimate_attack_loss(memory: Any, card: Any, target: Any, attack_type: int, distance: int) -> float:
    """Return the expected fraction of an unhurt `target` in the open that one attack by `card` destroys."""
    kind, weights = target.kind, memory.policy.weights
    facts = to_int64(card.facts) | to_int64(target.facts) << OPPONENT_SHIFT
    facts |= Fact.TARGET_AHEAD.value if distance else Fact.REAR_ATTACK.value * (kind == VEHICLE)
    aim = make_aim(card, target, attack_type, (distance, distance), facts, CLEAR)
    shot = build_shot(memory.rule_tables, card, target, aim, sum_card_adjustments(card, target, aim.facts))
    survival = SUCCESS_SURVIVAL[shot.hit_on, int(has_ability(card, Ability.VAST_EXPERIENCE)), shot.dice]
    multiplier = get_success_multiplier(card, kind)
    one_hit_loss, two_hit_loss = weights.fire_one_hit_loss, 1.0
    if kind == VEHICLE:
        two_hit_loss = weights.fire_two_hit_loss
        if has_ability(target, Ability.HEAVY_ARMOR):
            two_hit_loss = (one_hit_loss + two_hit_loss) / 2
    return float(
        survival[-(-shot.one_hit // multiplier)] * one_hit_loss
        + survival[-(-shot.two_hits // multiplier)] * (two_hit_loss - one_hit_loss)
        + survival[-(-shot.three_hits // multiplier)] * (1 - two_hit_loss)
    )


@noinline_battle_function
def estimate_turn_loss(memory: Any, card: Any, target: Any) -> float:
    """Return the fraction of `target` that `card` destroys in a turn, averaged over RANGES. Aircraft choose theirs."""
    weights = memory.policy.weights
    shares = weights.fire_assault_share, weights.fire_short_share, 1.0, weights.fire_long_share
    mean_loss = max_loss = 0.0
    for index in range(len(RANGES)):
        loss = 0.0
        for attack_type in (card.first_attack, card.second_attack):
            if attack_type != NO_ATTACK:
                loss += estimate_attack_loss(memory, card, target, to_int64(attack_type), RANGES[index])
        mean_loss, max_loss = mean_loss + shares[index] * loss, max(max_loss, loss)
    loss = max_loss if card.kind == AIRCRAFT else mean_loss / sum(shares)
    log_factor = select_by_kind(card, weights.fire_soldier, weights.fire_artillery, weights.fire_aircraft)
    log_factor += select_by_kind(
        target, weights.exposure_soldier, weights.exposure_artillery, weights.exposure_aircraft
    )
    if card.kind == VEHICLE:
        log_factor += weights.fire_speed * (card.speed - USUAL_SPEED)
        log_factor += weights.fire_fixed_gun * is_limited_to_front(card, target.kind)
    return loss * math.exp(log_factor)


@battle_function
def clear_loss_cache(memory: Any) -> None:
    for slot in range(LOSS_CACHE_SIZE):
        memory.loss_keys[slot] = 0


@battle_function
def get_turn_loss(memory: Any, cards: Any, card_index: int, target_index: int) -> float:
    """Return `estimate_turn_loss` through a direct-mapped cache."""
    key, slot = (card_index << 32) + target_index + 1, (card_index * 67 + target_index) % LOSS_CACHE_SIZE
    if memory.loss_keys[slot] != key:
        memory.loss_keys[slot] = key
        memory.losses[slot] = estimate_turn_loss(memory, cards[card_index], cards[target_index])
    return float(memory.losses[slot])
