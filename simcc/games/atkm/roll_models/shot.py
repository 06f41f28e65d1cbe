"""`atkm.shot`: a heavy weapon fires at an AFV."""

from typing import Any, NamedTuple

import numpy as np

from simcc.engine.compilation.jit import inlined
from simcc.engine.errors import UserError
from simcc.engine.model import Outcome
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Choice, Flag, Integer
from simcc.engine.rolls import Highest, Procedure, RollModel, Stage, Successes
from simcc.games.atkm import shot_parameters
from simcc.games.atkm.rules import CLASSES, NO_CALIBRE, Effect, count_effect_dice, get_effect, get_effective_calibre
from simcc.games.atkm.shot_parameters import MAX_DICE

EFFECT_OUTCOMES = (
    Outcome("no_effect", "Net hits do not exceed toughness."),
    Outcome("suppressed", "At worst, it cannot activate for the rest of the turn."),
    Outcome("immobilized", "At worst, it is immobilized."),
    Outcome("gun_destroyed", "At worst, its main gun is destroyed."),
    Outcome("destroyed", "The vehicle is destroyed."),
)


class ShotStats(NamedTuple):
    firing_dice: int
    hit_on: int
    saving_dice: int
    save_on: int
    toughness: int
    excess_only: int


@inlined
def resolve_penetration(shot: ShotStats, state: int, hits: int, saves: int) -> int:
    return count_effect_dice(hits, saves, shot.toughness, shot.excess_only)


@inlined
def get_effect_dice_count(shot: ShotStats, state: int) -> int:
    return state


@inlined
def get_worst_effect(shot: ShotStats, state: int, highest_die: int) -> int:
    """Ruling: only the most severe of several effects is reported, which is that of `highest_die`."""
    return get_effect(highest_die)


def build_shot_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    notes = shot_parameters.list_ruling_notes(cells)
    if not (cells.is_specified("firing_dice") or cells.is_specified("calibre")):
        raise UserError("Give firing_dice=…, or calibre=light, medium, heavy or infantry_at.")
    calibre = (
        shot_parameters.map_rule(
            get_effective_calibre, cells.get_numeric_values("calibre"), cells.get_numeric_values("distance")
        )
        if cells.is_specified("calibre")
        else 0
    )
    in_range = calibre != NO_CALIBRE
    if not np.all(in_range):
        notes.append("An infantry anti-tank weapon cannot fire beyond 24 inches.")
    if cells.is_specified("firing_dice"):
        firing_dice = cells.get_numeric_values("firing_dice")
    else:
        firing_dice = shot_parameters.get_chart_value(cells, "firing_dice", calibre * in_range)
    auto_loading = cells.get_numeric_values("auto_loading")
    return shot_parameters.build_afv_stats(cells, firing_dice * in_range, auto_loading), notes


DICE_POOLS = (Successes("firing_dice", "hit_on"), Successes("saving_dice", "save_on"))

SHOT = RollModel(
    name="atkm.shot",
    doc="What does a heavy weapon do to an AFV in All the King's Men?",
    example="calibre=light,medium,heavy armour=medium facing=front,flank,rear",
    parameters=(
        Choice(
            "calibre",
            "The weapon's class. An infantry anti-tank weapon is heavy to 12 inches, and medium to 24.",
            None,
            (*CLASSES, "infantry_at"),
        ),
        Integer("firing_dice", "Firing dice, in place of the calibre's.", None, 0, MAX_DICE),
        *shot_parameters.AFV_TARGET_PARAMETERS,
        shot_parameters.FIRER_MOVED,
        Flag("auto_loading", "The weapon is an auto-cannon or the like: −1 saving die."),
        *shot_parameters.FIRE_PARAMETERS,
        shot_parameters.EFFECT_DICE,
        *shot_parameters.CHART_PARAMETERS,
    ),
    outcomes=EFFECT_OUTCOMES,
    procedure=Procedure(
        stats=ShotStats,
        states=MAX_DICE + 1,  # the effect dice count after stage 1, and the Effect after stage 2
        start=0,
        stages=(Stage(resolve_penetration, DICE_POOLS), Stage(get_worst_effect, (Highest(get_effect_dice_count),))),
    ),
    stats=build_shot_stats,
    read=lambda state: [state == effect for effect in Effect],
)
