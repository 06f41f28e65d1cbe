"""Playing battles with their logs on, for the validator."""

import numpy as np

from simcc.engine.model import Job
from simcc.games.aam.battle.map_tables import get_objective, load_maps
from simcc.games.aam.battle.model import BATTLE
from simcc.games.aam.battle.state import BATTLE_STATE
from simcc.games.aam.cards import build_card_table
from tests.support.aam.force_fixtures import make_cells
from tests.support.aam.log_validator import BattleLogValidator


class RecordedBattles:
    """The trials of one matchup. `forces` holds each side's units."""

    def __init__(self, forces, **settings):
        units = list(dict.fromkeys([*forces[0], *forces[1]]))
        texts = {side: " + ".join(unit.name for unit in force) for side, force in zip("ab", forces, strict=True)}
        self.inputs, self.settings = BATTLE.prepare(make_cells(BATTLE, units, **texts, **settings)), settings
        card_indices = dict(zip(units, build_card_table(units)[1], strict=True))
        self.forces = [sorted(force, key=card_indices.get) for force in forces]
        self.boards, self.states = load_maps(settings.get("map", "all")), np.zeros(1, BATTLE_STATE)
        self.states["log"]["is_recording"] = True

    def play(self, trial):
        """Return the trial's outcomes and its log."""
        log = self.states[0].log
        log.row_count = 0
        [[outcomes]] = BATTLE.play_with_state(Job(BATTLE.name, self.inputs, 1, trial, trial + 1), self.states)
        return outcomes, log.rows[: log.row_count].tolist()

    def make_validator(self, trial, forces=None):
        board, obstacle_type = (
            self.boards[(trial >> 2) % len(self.boards)],
            self.settings.get("obstacle_type", "combined"),
        )
        return BattleLogValidator(board, forces or self.forces, get_objective(board), obstacle_type)
