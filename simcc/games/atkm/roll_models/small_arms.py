"""`atkm.small_arms`: one team fires at another."""

from typing import Any, NamedTuple

from simcc.engine.compilation.jit import inlined
from simcc.engine.errors import UserError
from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Integer
from simcc.engine.rolls import Procedure, RollModel, Stage
from simcc.games.atkm import shot_parameters
from simcc.games.atkm.roll_models.shot import DICE_POOLS
from simcc.games.atkm.rules import SMALL_ARMS_RANGE, count_figures_lost, count_saving_dice, count_small_arms_dice

MAX_FIGURES = 60
WEAPONS = (
    Integer("rifles", "Figures with rifles: 1 die each.", 0, 0, 30),
    Integer("smgs", "Figures with SMGs: 2 dice each, to 24 inches.", 0, 0, 20),
    Integer("pistols", "Figures with pistols: 1 die each, to 12 inches.", 0, 0, 20),
    Integer("lmgs", "LMG teams: 6 dice each.", 0, 0, 4),
    Integer("mmgs", "MMG or HMG teams: 8 dice each.", 0, 0, 4),
    Integer("auto_cannon", "Auto-cannon: 8 dice each. Any takes 1 saving die from the target.", 0, 0, 4),
)
LOSS_OUTCOMES = (
    Outcome("no_effect", "No figure is lost."),
    Outcome("casualties", "Some figures are lost, but not all."),
    Outcome("wiped_out", "Every figure is lost."),
    Outcome("losses", "Figures lost.", OutcomeKind.NUMBER),
)


class VolleyStats(NamedTuple):
    firing_dice: int
    hit_on: int
    saving_dice: int
    save_on: int
    figures: int


@inlined
def encode_losses(losses: int, figures: int) -> int:
    """Pack `losses` into a state, whose lowest bit is set if all `figures` are lost."""
    return 2 * losses + (losses == figures)


def decode_losses(state: int) -> tuple[int, ...]:
    """Return the values of `LOSS_OUTCOMES` for a state from `encode_losses`."""
    losses, is_wiped_out = divmod(state, 2)
    return losses == 0, losses > 0 and not is_wiped_out, losses > 0 and is_wiped_out, losses


@inlined
def apply_losses(volley: VolleyStats, state: int, hits: int, saves: int) -> int:
    return encode_losses(count_figures_lost(hits, saves, volley.figures), volley.figures)


def build_volley_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    if not any(cells.is_specified(weapon.name) for weapon in WEAPONS):
        raise UserError(f"Give the firer's weapons, as rifles=4 lmgs=1: {', '.join(w.name for w in WEAPONS)}.")
    rifles, smgs, pistols, lmgs, mmgs, cannon = (cells.get_numeric_values(weapon.name) for weapon in WEAPONS)
    modifier = shot_parameters.compute_saving_modifier(cells, SMALL_ARMS_RANGE, False, cannon > 0)
    stats = {
        "firing_dice": count_small_arms_dice(
            rifles, smgs, pistols, lmgs, mmgs + cannon, cells.get_numeric_values("distance")
        ),
        "saving_dice": shot_parameters.map_rule(count_saving_dice, cells.get_numeric_values("figures"), modifier),
        "figures": cells.get_numeric_values("figures"),
    }
    return stats | shot_parameters.build_threshold_stats(cells), shot_parameters.list_ruling_notes(cells)


SMALL_ARMS = RollModel(
    name="atkm.small_arms",
    doc="What does small-arms fire do to an infantry team in All the King's Men?",
    example="rifles=4 lmgs=0,1 figures=5 cover=0:3",
    parameters=(
        *WEAPONS,
        Integer("figures", "Figures left in the target team. Each rolls a saving die.", 5, 1, MAX_FIGURES),
        *shot_parameters.FIRE_PARAMETERS,
    ),
    outcomes=LOSS_OUTCOMES,
    procedure=Procedure(
        stats=VolleyStats, states=2 * MAX_FIGURES + 2, start=0, stages=(Stage(apply_losses, DICE_POOLS),)
    ),
    stats=build_volley_stats,
    read=decode_losses,
)
