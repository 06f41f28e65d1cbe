"""`aam.battle`: a battle between two forces for one objective."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.conditions import format_pricing_hint
from simcc.engine.battle.model import BATTLE_OUTCOMES, COURSE_OUTCOMES, NO_UNIT, BattleModel, Forces
from simcc.engine.battle.weights import EXPERT_TRIALS, has_search
from simcc.engine.board import list_board_names
from simcc.engine.model import Job, Outcome, OutcomeKind, PreparedInputs, Replay
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Choice, Integer, Text
from simcc.engine.roster import Roster
from simcc.games.aam.battle.inputs import build_matchup_inputs, build_sweep_inputs, get_max_force_size
from simcc.games.aam.battle.kernel import BattleTables, play_battles
from simcc.games.aam.battle.map_tables import EDGES, MAP_DIRECTORY, MAX_OBSTACLES, MAX_UNITS, get_objective, load_maps
from simcc.games.aam.battle.parameters import BATTLE_RULES, SIDES, get_battles_per_job, make_tactics_parameter
from simcc.games.aam.battle.replay_formatter import ReplayFormatter
from simcc.games.aam.battle.state import BATTLE_STATE
from simcc.games.aam.battle.state.player_memory import BATTLE_WEIGHTS
from simcc.games.aam.cards import build_card_table
from simcc.games.aam.house_rules import HOUSE_RULES
from simcc.games.aam.units import Unit

OUTCOMES = (
    *BATTLE_OUTCOMES,
    Outcome("turns", "Turns played.", OutcomeKind.NUMBER),
    Outcome("a_left", "Points of force a that survive.", OutcomeKind.NUMBER),
    Outcome("b_left", "Points of force b that survive.", OutcomeKind.NUMBER),
    Outcome("turn_limit_reached", "The battle is stopped by the turn limit.", OutcomeKind.FLAG),
    *COURSE_OUTCOMES,
)


@dataclass(frozen=True, kw_only=True)
class Battle(BattleModel):
    def prepare(self, cells: ParameterGrid) -> PreparedInputs:
        inputs = build_sweep_inputs(cells)
        return replace(inputs, notes=(*inputs.notes, format_pricing_hint(self, cells)))

    def matchups(
        self, roster: Roster[Unit], a: Forces, b: Forces, first_trials: NDArray[np.int64], settings: Mapping[str, Any]
    ) -> PreparedInputs:
        parameters = {parameter.name: parameter for parameter in self.parameters}
        return build_matchup_inputs(roster, (a, b), first_trials, settings, parameters)

    def get_default_trials(self, inputs: PreparedInputs) -> int:
        return EXPERT_TRIALS if has_search(inputs.tables["weights"]) else self.default_trials

    def get_trials_per_job(self, inputs: PreparedInputs) -> int:
        if has_search(inputs.tables["weights"]):
            return 1
        return get_battles_per_job(get_max_force_size(inputs.rows))

    def play(self, job: Job) -> NDArray[np.int32]:
        return self.play_with_state(job, np.zeros(1, BATTLE_STATE))

    def play_with_state(self, job: Job, states: NDArray[Any]) -> NDArray[np.int32]:
        """Play `job` in `states[0]`, which then holds the final state of the last trial."""
        rows = np.ascontiguousarray(job.setup.rows)
        outcomes = np.zeros((len(rows), job.stop - job.start, len(self.outcomes)), np.int32)
        play_battles(states, rows, BattleTables(**job.setup.tables), job.seed, job.start, outcomes)
        return outcomes

    def replay(self, cells: ParameterGrid, seed: int, trial: int) -> Replay:
        inputs, states = build_sweep_inputs(cells), np.zeros(1, BATTLE_STATE)
        states["log"]["is_recording"] = True
        self.play_with_state(Job(self.name, inputs, seed, trial, trial + 1), states)
        roster = cells.group_variants()[0][0].build_roster()
        card_names = [roster.units[index].name for index in np.argsort(build_card_table(roster.units)[1])]
        forces = [[card_names[card] for card in force if card != NO_UNIT] for force in inputs.rows[0].forces]
        boards = load_maps(cells.get_value("map", 0))
        board = boards[(trial >> 2) % len(boards)]
        formatter = ReplayFormatter(replace(board, objectives=(get_objective(board),)), SIDES, forces)
        replay = formatter.format_replay(states[0])
        return replace(replay, notes=inputs.notes + replay.notes)

    def list_unmodelled_abilities(self, unit: Unit) -> Sequence[str]:
        return unit.unmodelled_abilities

    def list_variations(self, settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        maps = {f"map={name}": {"map": name} for name in list_board_names(MAP_DIRECTORY) if name != settings["map"]}
        styles = [style for style in BATTLE_WEIGHTS.styles if style != settings["a_tactics"]]
        tactics = {f"tactics={style}": {"a_tactics": style, "b_tactics": style} for style in styles}
        return super().list_variations(settings) | maps | tactics


BATTLE = Battle(
    name="aam.battle",
    doc="Who wins a battle of Axis & Allies Miniatures?",
    example='a="Tiger I + 2x Panzer IV Ausf. E + 5x Mauser" b="2x T-34 + KV-1 + 4x PPSh"',
    parameters=(
        *(
            Text(
                side,
                f"Force {side}, such as '2x T-34 (damaged) + PPSh (disrupted) + 6x Mosin'.",
            )
            for side in SIDES
        ),
        Text("map", "A map's name or file, or all: each built-in map in turn.", "all"),
        Choice("a_edge", "The edge by which force a sets up, or both in turn.", "both", (*EDGES, "both")),
        *map(make_tactics_parameter, SIDES),
        *(Integer(f"{side}_obstacles", f"Obstacles that {side} places.", 0, 0, MAX_OBSTACLES) for side in SIDES),
        *BATTLE_RULES,
        HOUSE_RULES,
        *BATTLE_WEIGHTS.make_parameters(SIDES),
    ),
    outcomes=OUTCOMES,
    budgets=(100,),
    default_budget=100,
    reference_unit="Panzer IV Ausf. E",
    reference_plural="Panzer IVs",
    priced_stats=("defense", "rear_defense", "speed", "vehicle_medium", "soldier_medium"),
    player_weights=BATTLE_WEIGHTS,
    max_purchases=MAX_UNITS,
)
