"""Advanced Partisan Recruitment, Part I: one roll, and all the rolls of a game."""

from typing import Any, NamedTuple

import numpy as np

from simcc.engine.compilation.jit import inlined
from simcc.engine.errors import UserError
from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Choice, Flag, Integer, Text
from simcc.engine.rolls import Die, PassModel, Procedure, RollModel, Stage
from simcc.games.krieg.list_parsing import parse_drm_lists
from simcc.games.krieg.rules import AXIS, FACTIONS, MAX_DRM, get_partisan_faction

MAX_STEPS = 30  # per kind of step
LOST, MINOR_ALLY = AXIS + 1, AXIS + 2  # the kinds of step that follow the factions' indices
RADIX = 32  # a state has three digits: steps spent, steps taken by the Axis, and steps of the counted kind

DRM = Integer("drm", "The current Political die roll modifier.", 0, -MAX_DRM, MAX_DRM)


class PlacementStats(NamedTuple):
    drm: int


class RecruitmentStats(NamedTuple):
    counting: int  # the kind of step that this pass counts
    steps: int
    axis_steps: int  # the maximum number of steps that the Axis takes
    retry: int
    rolls: int  # an upper bound on the number of rolls
    table: Any  # the DRM of each step


@inlined
def resolve_placement(stats: PlacementStats, state: int, die: int) -> int:
    return get_partisan_faction(die, stats.drm)


@inlined
def has_steps(stats: RecruitmentStats, state: int) -> bool:
    return state // RADIX**2 < stats.steps


@inlined
def resolve_recruitment(stats: RecruitmentStats, state: int, die: int) -> int:
    """Roll for one step. It is lost if the Axis denies it, and kept if the Axis takes a Nationalist step."""
    spent, taken, counted = state // RADIX**2, state // RADIX % RADIX, state % RADIX
    step_kind = get_partisan_faction(die, int(stats.table[spent]))
    axis_takes = step_kind == AXIS and taken < stats.axis_steps
    if step_kind == AXIS:
        step_kind = MINOR_ALLY if axis_takes else LOST
    is_spent = not (axis_takes and stats.retry)
    counted += axis_takes if stats.counting == AXIS else is_spent and step_kind == stats.counting
    return ((spent + is_spent) * RADIX + taken + axis_takes) * RADIX + counted


def build_recruitment_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    if not cells.is_specified("drms"):
        steps = cells.get_numeric_values("steps")
        table = np.repeat(cells.get_numeric_values("drm")[..., None], MAX_STEPS, axis=-1)
    elif cells.is_specified("steps") or cells.is_specified("drm"):
        raise UserError("drms gives the DRM of every step: leave out steps and drm.")
    else:
        table, steps = parse_drm_lists(cells, MAX_STEPS)
    axis_takes, retry = cells.get_numeric_values("axis_option"), cells.get_numeric_values("retry")
    notes = []
    if np.any(axis_takes) and not cells.is_specified("axis_steps"):
        notes.append("The counter mix is not known, so axis_steps is an estimate: give the steps in your Axis pool.")
    taken = axis_takes * cells.get_numeric_values("axis_steps")
    stats = {"counting": 0, "steps": steps, "axis_steps": taken, "retry": retry, "rolls": steps + taken * retry}
    return stats | {"table": table}, notes


PARTISAN = RollModel(
    name="krieg.partisan",
    doc="Who chooses a partisan step in Totaler Krieg!?",
    example="drm=-3:3",
    parameters=(DRM,),
    outcomes=(
        Outcome("western", "The Western Allied player's choice."),
        Outcome("soviet", "The Soviet player's choice."),
        Outcome("axis", "The Axis player's option."),
    ),
    procedure=Procedure(
        stats=PlacementStats, states=len(FACTIONS), start=0, stages=(Stage(resolve_placement, (Die(),)),)
    ),
    read=lambda state: [state == faction for faction in range(len(FACTIONS))],
)

RECRUITMENT_SPEC: dict[str, Any] = {
    "name": "krieg.recruitment",
    "doc": "What becomes of the Western partisan steps over a game, under each Axis option?",
    "example": "steps=12 drm=-2:2 axis_option=deny,take",
    "parameters": (
        Integer("steps", "Western replacement steps offered as partisans over the game.", 10, 0, MAX_STEPS),
        DRM,
        Text("drms", "In place of those two, the DRM at each step, as 4x-1 4x0 +1."),
        Choice(
            "axis_option",
            "The Axis denies the step, or takes a Nationalist one while any is left.",
            "deny",
            ("deny", "take"),
        ),
        Integer("axis_steps", "Axis Nationalist steps that there are to take.", 6, 0, MAX_STEPS),
        Flag("retry", "A step that is kept is offered as a partisan again, and not given to a minor ally.", True),
    ),
}
RECRUITMENT_OUTCOMES = (
    Outcome("western", "Steps chosen by the Western Allied player.", OutcomeKind.NUMBER),
    Outcome("soviet", "Steps chosen by the Soviet player.", OutcomeKind.NUMBER),
    Outcome("axis", "Axis Nationalist steps received.", OutcomeKind.NUMBER),
    Outcome("lost", "Western steps lost.", OutcomeKind.NUMBER),
    Outcome("minor_ally", "Western steps given to a minor ally.", OutcomeKind.NUMBER),
)
RECRUITMENT = PassModel(
    **RECRUITMENT_SPEC,
    outcomes=RECRUITMENT_OUTCOMES,
    picks=tuple((kind, 0) for kind in range(len(RECRUITMENT_OUTCOMES))),
    inner=RollModel(
        **RECRUITMENT_SPEC,
        outcomes=(Outcome("counted", "Steps of the kind being counted.", OutcomeKind.NUMBER),),
        procedure=Procedure(
            stats=RecruitmentStats,
            states=(MAX_STEPS + 1) * RADIX**2,
            start=0,
            rounds="rolls",
            stages=(Stage(resolve_recruitment, (Die(),), when=has_steps),),
        ),
        stats=build_recruitment_stats,
        read=lambda state: (state % RADIX,),
    ),
)
