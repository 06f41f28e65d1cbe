"""The chance that one force beats another, and what one more unit is worth to it.

A unit's strength is a product of powers of its cost, the damage that it deals and its exposure to the enemy's fire. A
battle's log-odds are proportional to the logarithm of the ratio of the two forces' strengths. A unit's worth is the
derivative of that logarithm: its own strength, plus what its fire takes from the enemy's.
`python -m benchmarks.aam_worth` fits the weights to played battles.
"""

import math
from typing import Any

from simcc.engine.compilation.linking import battle_function, noinline_battle_function
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.campaign.players.firepower import USUAL_SPEED, get_turn_loss, select_by_kind
from simcc.games.aam.cards import VEHICLE

MIN_STRENGTH = 1e-6
REFERENCE_POINTS = 100.0  # exposure is the fraction of a unit that is destroyed in a turn between forces of this size
MIN_WORTH_SHARE = 0.1  # of a unit's own strength: the model's dilution of a force never makes a unit harmful


@battle_function
def compute_exposure_scale(weights: Any, force: Any, opponent: Any) -> float:
    """Return the factor from the summed fire of `opponent` at a unit of `force` to that unit's exposure."""
    points, opponent_points = max(force.points, 1.0), max(opponent.points, 1.0)
    return float(REFERENCE_POINTS / opponent_points * (opponent_points / points) ** weights.strength_dilution)


@noinline_battle_function
def estimate_strength(
    memory: Any, cards: Any, card_index: int, opponent: Any, scale: float
) -> tuple[float, float, float]:
    """Return a unit's strength against `opponent`, with its damage and exposure. `scale` is the exposure scale."""
    card, weights, damage, exposure = cards[card_index], memory.policy.weights, 0.0, 0.0
    for index in range(opponent.entry_count):
        other_index, count = opponent.card_indices[index], opponent.counts[index]
        damage += count * cards[other_index].cost ** 2 * get_turn_loss(memory, cards, card_index, other_index)
        exposure += count * get_turn_loss(memory, cards, other_index, card_index)
    damage = damage / max(opponent.points, 1.0) + weights.strength_base_damage
    exposure = exposure * scale + weights.strength_base_exposure
    log_strength = weights.strength_cost_power * math.log(card.cost) + weights.strength_damage_power * math.log(damage)
    log_strength += select_by_kind(
        card, weights.strength_soldier, weights.strength_artillery, weights.strength_aircraft
    )
    log_strength += weights.strength_dependent * has_ability(card, Ability.COMMAND_DEPENDENT)
    log_strength += weights.strength_speed * (card.speed - USUAL_SPEED) * (card.kind == VEHICLE)
    return math.exp(log_strength - weights.strength_exposure_power * math.log(exposure)), damage, exposure


@battle_function
def assess_force(memory: Any, cards: Any, force: Any, opponent: Any) -> None:
    """Set the strength of `force` against `opponent`, and how much it depends on the opponent's units."""
    weights = memory.policy.weights
    force.strength, force.exposure_scale = MIN_STRENGTH, compute_exposure_scale(weights, force, opponent)
    force.damage_elasticity = force.exposure_elasticity = 0.0
    for index in range(force.entry_count):
        strength, damage, exposure = estimate_strength(
            memory, cards, force.card_indices[index], opponent, force.exposure_scale
        )
        strength *= force.counts[index]
        force.strength += strength
        force.damage_slopes[index] = strength * weights.strength_damage_power / damage
        force.exposure_slopes[index] = strength * weights.strength_exposure_power / exposure
        force.damage_elasticity += force.damage_slopes[index] * (damage - weights.strength_base_damage)
        force.exposure_elasticity += force.exposure_slopes[index] * (exposure - weights.strength_base_exposure)
    force.damage_elasticity /= force.strength
    force.exposure_elasticity /= force.strength


@noinline_battle_function
def predict_day_log_odds(memory: Any, cards: Any) -> float:
    """Return the log-odds that `memory.own` beats `memory.enemy`. It assesses both, as `estimate_card_worth` needs."""
    own, enemy, weights = memory.own, memory.enemy, memory.policy.weights
    assess_force(memory, cards, own, enemy)
    assess_force(memory, cards, enemy, own)
    log_ratio = math.log(own.strength / enemy.strength) + weights.strength_initiative * (
        own.initiative - enemy.initiative
    )
    return float(weights.day_slope * log_ratio)


@noinline_battle_function
def estimate_card_worth(memory: Any, cards: Any, card_index: int) -> float:
    """Return what one more unit adds to log(own strength / enemy strength), leaving out its initiative bonus."""
    card, own, enemy, weights = cards[card_index], memory.own, memory.enemy, memory.policy.weights
    own_share = estimate_strength(memory, cards, card_index, enemy, own.exposure_scale)[0] / own.strength
    fire = vulnerability = 0.0
    for index in range(enemy.entry_count):
        fire += enemy.exposure_slopes[index] * get_turn_loss(memory, cards, card_index, enemy.card_indices[index])
        vulnerability += enemy.damage_slopes[index] * get_turn_loss(
            memory, cards, enemy.card_indices[index], card_index
        )
    point_share, dilution = card.cost / max(own.points, 1.0), weights.strength_dilution
    worth = own_share + weights.worth_fire * fire * enemy.exposure_scale / enemy.strength
    worth -= point_share * card.cost * vulnerability / enemy.strength
    # Its points enlarge the denominators of damage and exposure.
    worth += point_share * (dilution * own.exposure_elasticity - (1 - dilution) * enemy.exposure_elasticity)
    worth += point_share * (enemy.damage_elasticity + weights.worth_points)
    log_preference = select_by_kind(card, weights.worth_soldier, weights.worth_artillery, weights.worth_aircraft)
    return float(max(worth, MIN_WORTH_SHARE * own_share) * math.exp(log_preference))
