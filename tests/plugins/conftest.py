import textwrap

import pytest


@pytest.fixture(autouse=True)
def isolate_registry(monkeypatch):
    monkeypatch.setattr("simcc.games._added_models", {})


@pytest.fixture
def write_plugin(tmp_path):
    """Return a function that writes a plugin file, in which `text` starts at line 3."""

    def write_file(text, name="mine.py"):
        file = tmp_path / name
        file.write_text("import simcc\nfrom simcc.dice import *\n" + textwrap.dedent(text).lstrip("\n"))
        return file

    return write_file
