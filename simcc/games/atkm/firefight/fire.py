"""One unit's fire: dice counts, target selection and resolution."""

from typing import Any

from simcc.engine.compilation.linking import battle_function, inline_battle_function
from simcc.engine.rng import Stream, roll_d6
from simcc.games.atkm import rules
from simcc.games.atkm.firefight.state import NO_TARGET, SPENT, FightState
from simcc.games.atkm.firefight.units import NO_ARMOUR
from simcc.games.atkm.rules import NO_CALIBRE, Effect

AFV_PRIORITY = 5  # net hits; ranks an AFV of the firer's class above any team, but not a heavier AFV


@inline_battle_function
def is_afv(piece: Any) -> bool:
    return bool(piece["armour"] != NO_ARMOUR)


@inline_battle_function
def count_firing_dice(fight: Any, firer: Any, target: Any) -> int:
    """Ruling: only heavy weapons harm AFVs, and only small arms harm teams. Crew figures are removed last."""
    distance = fight["distance"]
    if is_afv(target):
        calibre = rules.get_effective_calibre(firer["calibre"], distance)
        return 0 if calibre == NO_CALIBRE else int(fight["firing_dice"][calibre])
    # A crew without a machine gun fires as riflemen.
    free_figures = max(firer["figures"] - firer["crew"], 0) if firer["lmgs"] or firer["mmgs"] else firer["figures"]
    smgs = min(free_figures, firer["smgs"])
    return rules.count_small_arms_dice(free_figures - smgs, smgs, 0, firer["lmgs"], firer["mmgs"], distance)


@inline_battle_function
def count_saving_dice(fight: Any, side: Any, target: Any) -> int:
    modifier = rules.compute_common_modifier(side["cover"], False, False)
    if not is_afv(target):
        return rules.count_saving_dice(
            target["figures"], modifier + rules.compute_range_modifier(fight["distance"], rules.SMALL_ARMS_RANGE)
        )
    modifier += rules.compute_range_modifier(fight["distance"], rules.HEAVY_WEAPONS_RANGE)
    modifier += rules.compute_afv_modifier(side["facing"], False)
    return rules.count_saving_dice(fight["saving_dice"][target["armour"]], modifier)


@inline_battle_function
def get_toughness(fight: Any, target: Any) -> int:
    return int(fight["toughness"][target["armour"]]) if is_afv(target) else 0


@inline_battle_function
def score_target(fight: Any, side: Any, dice_count: int, target: Any) -> int:
    """Return 6 × a green firer's expected net hits beyond toughness, with `AFV_PRIORITY` added for an AFV."""
    net_hits = dice_count * (7 - fight["hit_on"]) - count_saving_dice(fight, side, target) * (7 - fight["save_on"])
    return int(net_hits + 6 * (AFV_PRIORITY * is_afv(target) - get_toughness(fight, target)))


@battle_function
def choose_target(fight: Any, state: FightState, side: int, firer: Any) -> int:
    """Return the lowest index among the enemy units with the best score, or `NO_TARGET` if none can be harmed."""
    enemy, best_index, best_score = fight["sides"][1 - side], NO_TARGET, 0
    for index in range(enemy["unit_count"]):
        target = state.pieces[1 - side, index]
        dice_count = count_firing_dice(fight, firer, target) if target["figures"] else 0
        if dice_count > get_toughness(fight, target):
            score = score_target(fight, enemy, dice_count, target)
            if best_index == NO_TARGET or score > best_score:
                best_index, best_score = index, score
    return best_index


@inline_battle_function
def count_successes(stream: Stream, dice_count: int, threshold: int) -> int:
    count = 0
    for _ in range(dice_count):
        count += roll_d6(stream) >= threshold
    return count


@inline_battle_function
def apply_effect(afv: Any, effect: int) -> None:
    """Apply an `Effect` to `afv`. IMMOBILIZED changes nothing, since a firefight has no movement."""
    if effect == Effect.SUPPRESSED:
        afv["colour"] = SPENT
    elif effect == Effect.GUN_DESTROYED:
        afv["calibre"] = NO_CALIBRE
    elif effect == Effect.DESTROYED:
        afv["figures"] = 0


@battle_function
def resolve_fire(fight: Any, state: FightState, side: int, firer: Any, index: int) -> None:
    """Fire at the enemy unit at `index`, and advance `firer` to its next colour."""
    target, stream = state.pieces[1 - side, index], state.dice_rng[side]
    hits = count_successes(
        stream, count_firing_dice(fight, firer, target), rules.compute_hit_threshold(fight["hit_on"], firer["colour"])
    )
    saves = count_successes(stream, count_saving_dice(fight, fight["sides"][1 - side], target), fight["save_on"])
    if is_afv(target):
        for _ in range(rules.count_effect_dice(hits, saves, get_toughness(fight, target), fight["effect_dice"])):
            apply_effect(target, rules.get_effect(roll_d6(stream)))
    else:
        target["figures"] -= rules.count_figures_lost(hits, saves, target["figures"])
    state.unit_counts[1 - side] -= target["figures"] == 0
    firer["colour"] += 1
