import numpy as np
import pytest

import simcc
from simcc.engine.errors import UserError
from simcc.engine.house_rules.parameter import make_house_rules_parameter
from simcc.engine.house_rules.rule_function import FLAG, RuleFunction
from simcc.engine.user_files import forbid_new_code

ARMOUR = RuleFunction(
    "toy.armour", {"armour": range(2, 6), "facing": ("front", "rear")}, range(9), lambda armour, facing: armour
)
HIT = RuleFunction("toy.hit", {"roll": range(1, 7)}, FLAG, lambda roll: roll > 3)
MOVE = RuleFunction("toy.move", {"roll": range(1, 7)}, ("stop", "go"), lambda roll: "go")
PARAMETER = make_house_rules_parameter((ARMOUR, HIT, MOVE), (ARMOUR, HIT))


def load_tables(value):
    return PARAMETER.load_tables(PARAMETER.parse(value))


def write_rule(directory, text, name="toy.armour"):
    path = directory / "rules.py"
    path.write_text(f'import simcc\n@simcc.house_rule("{name}")\n{text}\n')
    return path


def test_a_rule_takes_any_arguments_by_name_and_its_result_is_clamped():
    @simcc.house_rule("toy.armour")
    def weaken_rear(facing, default, penalty=3):
        return default - penalty if facing == "rear" else 2 * default

    tables = load_tables(weaken_rear)
    assert tables.get_table(ARMOUR).tolist() == [[4, 0], [6, 0], [8, 1], [8, 2]]
    assert tables.get_table(HIT).tolist() == [0, 0, 0, 1, 1, 1]
    assert ARMOUR.look_up(tables.get_table(ARMOUR), np.array([0, 4, 50]), 1).tolist() == [0, 1, 2]
    assert weaken_rear("rear", 7) == 4


def test_notes_name_the_rules_in_force_and_those_without_effect():
    @simcc.house_rule("toy.hit")
    def require_six(roll):
        return roll == 6

    @simcc.house_rule("toy.move")
    def stop_unit():
        return "stop"

    assert PARAMETER.parse(require_six + stop_unit) == "require_six + stop_unit"
    assert load_tables(require_six + stop_unit).notes == (
        "House rules in force: require_six for toy.hit.",
        "House rules with no effect on this model: stop_unit for toy.move.",
    )
    with pytest.raises(UserError, match=r"toy\.hit is replaced twice"):
        load_tables(require_six + require_six)


def test_an_edited_file_or_a_changed_global_is_tabulated_again(tmp_path):
    for value in (3, 4):
        assert (
            load_tables(write_rule(tmp_path, f"def get_armour():\n    return {value}")).get_table(ARMOUR).max() == value
        )
    values = [5]
    rule = simcc.house_rule("toy.armour")(lambda: values[0])
    for values[0] in (5, 6):
        assert load_tables(rule).get_table(ARMOUR).max() == values[0]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("toy.armor", "def f(armour):\n    return 1", "line 2: Unknown rule function.*Did you mean toy.armour"),
        ("other.armour", "def f(armour):\n    return 1", "line 2: Unknown rule function"),
        ("toy.armour", "def f(armor):\n    return 1", "line 2: .* no argument 'armor'.* armour, facing, default"),
        ("toy.armour", "def f(armour):\n    return 6 // (armour - 4)", "line 4: ZeroDivisionError with armour=4"),
        ("toy.armour", "def f(armour):\n    x = 1\n    return armour / 2", r"line 5: .* 1\.5 with armour=3"),
        ("toy.armour", "def f(armour):\n    if armour < 4:\n        return 1", "line 4: .* None with armour=4"),
        ("toy.armour", "def f(armour):\n    return float('nan')", "line 4: .* an integer"),
        ("toy.hit", "def f(roll):\n    return roll", "line 4: .* False or True, but returns 2"),
        ("toy.armour", "def f(armour, calls=[]):\n    calls.append(1)\n    return len(calls)", "line 2: .* same"),
        ("toy.armour", "def f(armour)\n    return 1", "line 3: expected ':'"),
        ("toy.armour", "class F: pass", "line 2: Write @simcc.house_rule"),
    ],
)
def test_a_faulty_rule_is_reported_with_its_file_and_line(tmp_path, name, text, expected):
    with pytest.raises(UserError, match=rf"rules\.py, {expected}"):
        load_tables(write_rule(tmp_path, text, name))


@pytest.mark.parametrize(("value", "expected"), [("rules.txt", r"a \.py file"), (len, "needs a function with")])
def test_other_values_are_rejected(value, expected):
    with pytest.raises(UserError, match=expected):
        PARAMETER.parse(value)


def test_a_data_file_names_only_a_file_that_the_user_has_loaded(tmp_path):
    path = write_rule(tmp_path, "def get_armour():\n    return 1")
    with forbid_new_code(), pytest.raises(UserError, match="never runs code"):
        PARAMETER.parse(path)
    with pytest.warns(UserWarning, match="apply only where house_rules names"):
        assert simcc.load_plugin(path) == []
    with forbid_new_code():
        assert load_tables(path).replaced
