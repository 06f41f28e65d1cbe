"""`atkm.firefight`: its parameters and outcomes, and the inputs of its kernel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.engine.model import Job, Model, Outcome, OutcomeKind, PreparedInputs
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Choice, Flag, Integer, Parameter, Text
from simcc.games.atkm import shot_parameters
from simcc.games.atkm.firefight.kernel import play_fights
from simcc.games.atkm.firefight.state import CARDS_PER_COLOUR, FIGHT_SETTINGS, create_fight_state
from simcc.games.atkm.firefight.units import MAX_UNITS, UNIT, parse_force
from simcc.games.atkm.rules import CHARTS, CLASSES, FACINGS

DECK_SIZE = 2 * CARDS_PER_COLOUR
WORK_PER_JOB = 2**21  # approximate, in trials × turns × units²
SCOPE_NOTE = "A firefight has no movement, explosives or morale. The freshest unit fires, at its easiest target."


class FirefightModel(Model):
    def prepare(self, cells: ParameterGrid) -> PreparedInputs:
        fights = np.zeros(len(cells), FIGHT_SETTINGS)
        forces: list[NDArray[Any]] = []
        for side_index, side in enumerate("ab"):
            if not cells.is_specified(side):
                raise UserError(f'Give {side}=…: a force, such as "2x rifle team + medium tank".')
            axis, sides = cells.axes[side], fights["sides"][:, side_index]
            side_forces = [parse_force(text) for text in axis.values]
            sides["force_index"], sides["unit_count"] = (
                len(forces) + axis.index,
                np.take([*map(len, side_forces)], axis.index),
            )
            forces += side_forces
            for name in ("cover", "facing", "chip_dice", "radios"):
                sides[name] = cells.get_numeric_values(f"{side}_{name}")
        for name in ("distance", "turns", "cards", "hit_on", "save_on", "effect_dice"):
            fights[name] = cells.get_numeric_values(name)
        for chart in CHARTS:
            for class_index in range(len(CLASSES)):
                fights[chart][:, class_index] = shot_parameters.get_chart_value(cells, chart, class_index)
        table = np.zeros((len(forces), MAX_UNITS), UNIT)
        for row, force in zip(table, forces, strict=True):
            row[: len(force)] = force
        return PreparedInputs(fights, {"forces": table}, (SCOPE_NOTE, *shot_parameters.list_ruling_notes(cells)))

    def get_trials_per_job(self, setup: PreparedInputs) -> int:
        work = int(setup.rows["turns"].max()) * int(setup.rows["sides"]["unit_count"].max() + 1) ** 2
        return min(max(1 << (WORK_PER_JOB // work).bit_length(), 2), 2**16)

    def play(self, job: Job) -> NDArray[np.int32]:
        results = np.zeros((len(job.setup.rows), job.stop - job.start, len(self.outcomes)), np.int32)
        play_fights(job.setup.rows, job.setup.tables["forces"], job.seed, job.start, create_fight_state(), results)
        return results


def make_side_parameters(side: str) -> tuple[Parameter, ...]:
    return (
        Integer(f"{side}_cover", f"Saving dice that cover gives each unit of {side}.", 0, 0, 3),
        Choice(f"{side}_facing", f"The side that the AFVs of {side} show.", "front", FACINGS),
        Integer(f"{side}_chip_dice", f"Dice that {side} rolls for command chips each turn.", 1, 0, 5, ruling=True),
        Flag(f"{side}_radios", f"A chip lets the AFVs of {side} activate together.", True),
    )


FIREFIGHT = FirefightModel(
    name="atkm.firefight",
    doc="Which of two forces wins a card-activated firefight in All the King's Men?",
    example='"a=2x medium tank + fire team" "b=heavy tank + 2x bazooka team" distance=12,24,36',
    parameters=(
        Text("a", "A force, such as 2x rifle team + medium tank."),
        Text("b", "Its opponent."),
        shot_parameters.DISTANCE,
        *make_side_parameters("a"),
        *make_side_parameters("b"),
        Integer("turns", "Turns after which the fight is a draw.", 20, 1, 200, ruling=True),
        Integer("cards", "Cards turned before a turn ends.", DECK_SIZE, 1, DECK_SIZE, ruling=True),
        shot_parameters.HIT_ON,
        shot_parameters.SAVE_ON,
        shot_parameters.EFFECT_DICE,
        *shot_parameters.CHART_PARAMETERS,
    ),
    outcomes=(
        Outcome("a_wins", "Every unit of b is destroyed."),
        Outcome("b_wins", "Every unit of a is destroyed."),
        Outcome("draw", "Both sides have units left at the turn limit."),
        Outcome("length", "Turns played.", OutcomeKind.NUMBER),
        Outcome("a_losses", "Units of a destroyed.", OutcomeKind.NUMBER),
        Outcome("b_losses", "Units of b destroyed.", OutcomeKind.NUMBER),
    ),
    default_trials=100_000,
)
