"""The charts and rules of fire. Distances are in inches. Docstrings cite the rule text by its headings."""

import math
from enum import IntEnum

from simcc.engine.compilation.jit import inlined

CLASSES = ("light", "medium", "heavy")
LIGHT, MEDIUM, HEAVY, INFANTRY_AT = range(4)
NO_CALIBRE = -1
FACINGS = ("front", "flank", "rear")
FRONT, FLANK, REAR = range(3)
COLOURS = ("green", "yellow", "red")

# Indexed by class. From the sections Heavy Weapons, Defensive Dice, AFV Toughness and Explosive Weapons.
CHARTS = {"firing_dice": (4, 8, 12), "saving_dice": (4, 6, 8), "toughness": (1, 3, 5)}
BURST_RADIUS = (4, 6, 8)

SMALL_ARMS_RANGE, HEAVY_WEAPONS_RANGE, GRENADE_RANGE = 24, 48, 6
LMG_DICE, MMG_DICE = 6, 8


class Effect(IntEnum):
    """The effects of fire on an AFV, in order of increasing severity."""

    NO_EFFECT = 0
    SUPPRESSED = 1
    IMMOBILIZED = 2
    GUN_DESTROYED = 3
    DESTROYED = 4


@inlined
def compute_hit_threshold(hit_on: int, colour: int) -> int:
    """Return the lowest die that hits: `hit_on`, plus 1 per colour below green. Ruling: a 6 always hits."""
    return min(hit_on + colour, 6)


@inlined
def get_effective_calibre(calibre: int, distance: float) -> int:
    """Heavy Weapons: an infantry anti-tank weapon is heavy to 12 inches and medium to 24."""
    if calibre != INFANTRY_AT:
        return calibre
    return HEAVY if distance <= 12 else MEDIUM if distance <= 24 else NO_CALIBRE


@inlined
def count_small_arms_dice(rifles: int, smgs: int, pistols: int, lmgs: int, mmgs: int, distance: float) -> int:
    """Small Arms: `rifles`, `smgs` and `pistols` count figures; `lmgs` and `mmgs` count teams."""
    return rifles + 2 * smgs * (distance <= 24) + pistols * (distance <= 12) + LMG_DICE * lmgs + MMG_DICE * mmgs


@inlined
def compute_range_modifier(distance: float, effective_range: int) -> int:
    """Saving Rolls Modifiers. Ruling: +2 for each started multiple of `effective_range` beyond the first."""
    return 2 * max(math.ceil(distance / effective_range) - 1, 0)


@inlined
def compute_afv_modifier(facing: int, target_moved: int) -> int:
    """Return the saving dice added by the Saving Rolls Modifiers that apply only to an AFV."""
    return 2 * target_moved - 2 * (facing == FLANK) - 3 * (facing == REAR)


@inlined
def compute_common_modifier(cover: int, firer_moved: int, auto_loading: int) -> int:
    """Return the saving dice added for any target. `firer_moved` applies only to heavy weapons."""
    return cover + 2 * firer_moved - auto_loading


@inlined
def count_saving_dice(dice: int, modifiers: int) -> int:
    """Ruling: negative `modifiers` cannot reduce the pool below zero."""
    return max(dice + modifiers, 0)


@inlined
def count_effect_dice(hits: int, saves: int, toughness: int, excess_only: int) -> int:
    """Return 0 unless net hits exceed `toughness`. Ruling: one die per net hit, or per excess hit if `excess_only`."""
    net_hits = hits - saves
    return net_hits - (toughness if excess_only else 0) if net_hits > toughness else 0


@inlined
def get_effect(die: int) -> int:
    """AFV Effects from Fire: return the `Effect` for a `die` of 1-2, 3, 4 or 5-6. A `die` of 0 means no roll."""
    return (die >= 1) + (die >= 3) + (die >= 4) + (die >= 5)


@inlined
def count_figures_lost(hits: int, saves: int, figures: int) -> int:
    """Ruling: each net hit removes one figure."""
    return min(max(hits - saves, 0), figures)
