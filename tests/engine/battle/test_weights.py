import numpy as np
import pytest

from simcc import UserError
from simcc.engine.battle.weights import WeightSet
from simcc.engine.parameter_grid import Axis, ParameterGrid
from simcc.engine.parameters import Choice

SIDES = ("a", "b")
WEIGHT_FILE = """
[weights]
caution = { default = 0.7, step = 0.2, doc = "Harm taken against harm done." }
lookahead = { default = 3, low = 1, high = 9, doc = "Turns considered." }
[presets.balanced]
[presets.aggressive]
caution = 0.25
"""


@pytest.fixture
def weight_set(tmp_path):
    (tmp_path / "weights.toml").write_text(WEIGHT_FILE)
    return WeightSet.from_file(tmp_path / "weights.toml")


def test_an_override_replaces_one_weight_of_one_side(weight_set):
    settings = {"a_tactics": "aggressive", "b_tactics": "balanced", "a_weight_caution": None, "b_weight_lookahead": 5}
    assert weight_set.build_records(settings, SIDES).tolist() == [(0.25, 3), (0.7, 5)]


def test_each_cell_of_a_sweep_gets_its_weights(weight_set):
    tactics = [Choice(f"{side}_tactics", "", "balanced", tuple(weight_set.presets)) for side in SIDES]
    parameters = {parameter.name: parameter for parameter in (*tactics, *weight_set.make_parameters(SIDES))}
    axes = {
        "b_tactics": Axis(["balanced", "aggressive"], np.array([0, 1, 0, 0])),
        "a_weight_caution": Axis([0.0, 2.0], np.array([0, 0, 1, 1])),
        "Tiger.morale": Axis([9, 10], np.array([0, 0, 0, 1])),
    }
    records, variant_indices = weight_set.tabulate_records(ParameterGrid(parameters, axes, 4, None), SIDES)
    assert len(records) == 3
    assert records["caution"][variant_indices].tolist() == [[0, 0.7], [0, 0.25], [2, 0.7], [2, 0.7]]


@pytest.mark.parametrize("value", [0, 10, 2.5])
def test_an_override_is_validated(weight_set, value):
    with pytest.raises(UserError, match="a_weight_lookahead must be"):
        weight_set.make_parameters(SIDES)[1].parse(value)


def test_a_preset_extends_its_base_and_only_weights_with_a_step_are_tuned(tmp_path):
    presets = '[presets.deep]\nbase = "aggressive"\nlookahead = 9\n[presets.novice]\nlookahead = 1\n'
    (tmp_path / "weights.toml").write_text(WEIGHT_FILE + presets)
    weight_set = WeightSet.from_file(tmp_path / "weights.toml")
    assert weight_set.presets["deep"] == {"caution": 0.25, "lookahead": 9}
    assert weight_set.presets["novice"] == {"caution": 0.7, "lookahead": 1}
    assert weight_set.steps == {"caution": 0.2}
    assert weight_set.styles == ["balanced", "aggressive", "deep"]
