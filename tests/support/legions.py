"""The example game of armies, whose battles are quick, for tests of commands and experiment files."""

import shutil
from pathlib import Path

import pytest

import simcc
from simcc.games import get_added_models

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def legions(tmp_path, monkeypatch):
    """Work in a directory with old.csv and new.csv, in which Guard has another attack."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("simcc.games._added_models", get_added_models())
    simcc.load_plugin(shutil.copy(EXAMPLES / "legions.py", tmp_path))
    text = "name,attacks,armour,mounted,pikes,cost\nFoot,1,4+,no,no,8\nWarband,2,3+,no,no,10\nLegionary,2,5+,no,no,14\n"
    Path("old.csv").write_text(text + "Guard,2,6+,no,no,18\n")
    Path("new.csv").write_text(text + "Guard,4,6+,no,no,18\n")
