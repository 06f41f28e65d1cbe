import sys
from types import ModuleType

import pytest

from simcc.engine.compilation.code_digest import compute_code_digest

SOURCE = """
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, partial
import numpy as np
from simcc.engine.compilation.jit import inlined, register_overload
from simcc.engine.compilation.linking import battle_function, inline_battle_function

LIMIT, UNUSED = 10, 0
NAMES = {"rifle", "mortar", "tank"}
TABLE = np.arange(2000)
UNIT = np.dtype([("morale", np.int16)])

class Result(IntEnum):
    HIT = 1

@dataclass
class Weapon:
    firepower: int

    def get_range(self):
        return 4

RIFLE = Weapon(6)

@battle_function
def add_bonus(roll, bonus=2):
    return roll + bonus if roll else add_bonus(1)

@cache
def get_cover():
    return 3

def make_rule(shift):
    return lambda roll: roll >> shift

halve = make_rule(1)
add_seven = partial(add_bonus, bonus=7)
register_overload(halve, lambda roll: lambda roll: roll // 2)

def unreachable():
    return 5

def kernel(roll):
    class Local:
        pass
    total = sum(LIMIT * 1000 for _ in NAMES)
    return total, TABLE, UNIT, Result.HIT, RIFLE, halve, add_seven, get_cover, helpers.MODIFIER, 0.5
"""


@pytest.fixture
def compute_digest(monkeypatch):
    def compute_kernel_digest(source, modifier=0, unused=0):
        module, helpers = ModuleType("user_rules"), ModuleType("user_helpers")
        helpers.MODIFIER, helpers.UNUSED, module.helpers = modifier, unused, helpers
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(source, vars(module))
        return compute_code_digest(module.kernel)

    return compute_kernel_digest


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("roll + bonus", "roll - bonus"),
        ("bonus=2", "bonus=3"),
        ("= 10, 0", "= 10.0, 0"),
        ("* 1000", "* 1001"),
        ("0.5", "0.25"),
        ('"tank"', '"gun"'),
        ("np.arange(2000)", "np.arange(2000); TABLE[1000] = 0"),
        ("np.int16", "np.int8"),
        ("HIT = 1", "HIT = 2"),
        ("Weapon(6)", "Weapon(7)"),
        ("return 4", "return 8"),
        ("return 3", "return 8"),
        ("make_rule(1)", "make_rule(2)"),
        ("bonus=7", "bonus=8"),
        ("roll // 2", "roll // 4"),
        ("@battle_function", "@inlined"),
        ("@battle_function", "@inline_battle_function"),
    ],
)
def test_an_edit_to_reachable_code_changes_the_digest(compute_digest, old, new):
    assert compute_digest(SOURCE.replace(old, new)) != compute_digest(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\ndef ", "\n# A comment.\n\ndef "),
        ("def kernel(roll):", 'def kernel(roll):\n    """A docstring."""'),
        ("class Weapon:", 'class Weapon:\n    """A docstring."""'),
        ("total", "subtotal"),
        ("= 10, 0", "= 10, 1"),
        ("return 5", "return 6"),
        ('"rifle", "mortar"', '"mortar", "rifle"'),
    ],
)
def test_any_other_edit_keeps_the_digest(compute_digest, old, new):
    assert old in SOURCE
    assert compute_digest(SOURCE.replace(old, new)) == compute_digest(SOURCE)


def test_only_the_attributes_read_from_a_module_are_covered(compute_digest):
    assert compute_digest(SOURCE, unused=1) == compute_digest(SOURCE) != compute_digest(SOURCE, modifier=1)
    aliased = SOURCE.replace("helpers.MODIFIER", "(alias := helpers).MODIFIER")
    assert compute_digest(aliased) != compute_digest(aliased, modifier=1)


def test_the_compiler_hooks_of_a_function_are_covered(compute_digest, monkeypatch):
    original = compute_digest(SOURCE)
    monkeypatch.setattr("simcc.engine.compilation.lowering._convert_to_unsigned", lambda index: index)
    assert compute_digest(SOURCE) != original
