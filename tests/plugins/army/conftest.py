import textwrap

import pytest

import simcc
from simcc.dice import Successes


@pytest.fixture
def write_sheet(tmp_path):
    def write_file(text, name="army.csv"):
        file = tmp_path / name
        file.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return file

    return write_file


@pytest.fixture
def legions():
    @simcc.game
    def legions(
        attacker, target, distance, hits=Successes(lambda attacker: attacker.attacks, lambda target: target.armour)
    ):
        return hits

    return legions


@pytest.fixture
def legion_sheet(write_sheet):
    return write_sheet("""
        name,attacks,armour,health,cost
        Foot,1,4+,1,8
        Guard,2,5+,1,14
        Ogre,3,3+,3,20
    """)
