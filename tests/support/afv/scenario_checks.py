"""The log validator's checks of objectives, chits and generated forces."""

from simcc.games.afv.battle.state.input_records import CHIT_NAMES, UNSPECIFIED, Posture

CHITS_BY_VALUE = {1: "ABCDE", 2: " FGHJ", 3: "  KLM", 4: "   NP", 5: "    Q", 10: "    R"}  # by objective, 1 to 5
EVERY_OBJECTIVE_VALUES = {"S": 1, "T": 2, "U": 3}


def compute_chit_value(letter, objective_index):
    single = sum(value for value, row in CHITS_BY_VALUE.items() if row.find(letter) == objective_index)
    return single + EVERY_OBJECTIVE_VALUES.get(letter, 0)


class ScenarioChecks:
    open_chits = secret_chits = ""

    def get_objective_value(self, hex, letters):
        return sum(compute_chit_value(letter, self.game.objectives.tolist().index(hex)) for letter in letters)

    def get_vp_multiplier(self, letter):
        return 2 if letter in self.open_chits else 1

    def handle_chit(self, _, chit, is_secret, *__):
        letter = CHIT_NAMES[chit]
        assert letter not in self.open_chits
        if is_secret:
            assert letter not in self.secret_chits + "RVWX"
            self.secret_chits += letter
            return
        self.open_chits, self.secret_chits = self.open_chits + letter, self.secret_chits.replace(letter, "")
        for hex, owner in self.owners.items():
            self.vp[owner] += self.get_objective_value(hex, letter)

    def check_setup_depth(self, unit):
        """For infantry in the built-in scenarios and maps, whose forces fit their set-up areas."""
        side, grid = self.game.sides[self.side], self.board.grid
        if self.is_built_in and not unit.vehicle and side.piece_count <= 25:
            is_long = (grid.columns if side.edge < 2 else grid.rows) >= 15
            depth = ((2, 4, 8), (3, 6, 12))[is_long][side.conditions.posture]
            assert self.get_edge_distance(self.side, unit.hex) < depth

    def check_starting_objectives(self):
        if (self.inputs.tables["plans"]["roles"]["objectives"] != UNSPECIFIED).any():
            return
        defenders = [side.side for side in self.game.sides if side.conditions.posture == Posture.DEFEND]
        for hex in self.game.objectives[: self.game.objective_count].tolist():
            if not self.find_units(hex):
                assert self.owners.get(hex) == (defenders[0] if len(defenders) == 1 else None)

    def find_stats(self, unit_id):
        units = self.catalog.units if unit_id < len(self.catalog.units) else self.inputs.tables["units"]
        return units[units["unit_id"] == unit_id][0]
