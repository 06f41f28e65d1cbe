"""The synthetic game, with players whose best weights and skill are known."""

from dataclasses import dataclass, fields, replace

import numpy as np

from simcc.engine.battle.weights import WeightSet
from simcc.engine.model import PreparedInputs
from simcc.engine.parameters import Choice
from simcc.games import add_model
from tests.support.synthetic_game import GAME, ROW, SyntheticBattle

SIDES = ("a", "b")
BEST_CAUTION, BEST_DEPTH = 1.5, 6
COUNTER_SHARE = 0.5  # with given forces, the best caution of b is this share of that of a
WEIGHT_FILE = """# The first comment.
[weights]
caution = { default = 0.5, step = 0.4, doc = "Best at BEST_CAUTION." }
depth = { default = 3, high = 9, step = 1.5, doc = "Best at BEST_DEPTH." }
unused = { default = 1.0, low = -9, step = 0.5, doc = "It has no effect." }
skill = { default = 0.0, low = -9, doc = "Added to the logit." }

[presets.balanced]
skill = 0.0  # The second comment.

# The third comment.
[presets.bold]
base = "balanced"
skill = -0.3

[presets.novice]
skill = -0.5

[presets.expert]
base = "balanced"
skill = 1.0
"""


@dataclass(frozen=True, kw_only=True)
class SkillBattle(SyntheticBattle):
    """Heavy has half its armour between novices, and Light half its gun between experts."""

    def compute_skill(self, settings, best_cautions=(BEST_CAUTION, BEST_CAUTION)):
        weights = self.player_weights.build_records(settings, SIDES)
        a, b = weights["skill"] - (weights["caution"] - best_cautions) ** 2 - (weights["depth"] - BEST_DEPTH) ** 2 / 20
        return a - b

    def matchups(self, roster, a, b, first_trials, settings):
        if settings["a_tactics"] == settings["b_tactics"] == "novice":
            roster = roster.with_changes({("Heavy", "armour"): 10})
        if settings["a_tactics"] == settings["b_tactics"] == "expert":
            roster = roster.with_changes({("Light", "gun"): 5})
        inputs = super().matchups(roster, a, b, first_trials, settings)
        inputs.rows["logit"] += self.compute_skill(settings)
        return inputs

    def prepare(self, cells):
        rows = np.zeros(len(cells), ROW)
        for cell in range(len(cells)):
            settings = {name: cells.get_value(name, cell) for name in cells.parameters}
            a_caution = self.player_weights.build_records(settings, SIDES)["caution"][0]
            rows["logit"][cell] = self.compute_skill(settings, (BEST_CAUTION, COUNTER_SHARE * a_caution))
        return PreparedInputs(rows)


def make_skill_game(path):
    """Write the weights file to `path`, and return the registered model."""
    path.write_text(WEIGHT_FILE)
    weights = WeightSet.from_file(path)
    tactics = (Choice(f"{side}_tactics", "", "balanced", tuple(weights.presets)) for side in SIDES)
    game = replace(
        SkillBattle(**{field.name: getattr(GAME, field.name) for field in fields(GAME)}),
        name="skill.battle",
        parameters=(*GAME.parameters, *tactics, *weights.make_parameters(SIDES)),
        player_weights=weights,
    )
    add_model(game)
    return game
