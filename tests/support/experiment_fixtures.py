"""Fixtures for the tests that call `simcc.run`."""

import pytest

import simcc.show.experiments


@pytest.fixture
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def without_plots(monkeypatch):
    """Rendering a plot takes longer than most of these runs."""
    monkeypatch.setattr(simcc.show.experiments, "render_plot", lambda *_: b"plot")


@pytest.fixture
def write_file(tmp_path):
    def write_text(name, text):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write_text


@pytest.fixture
def shot_experiment():
    return {"model": "afv.shot", "trials": 5_000, "sweep": {"firepower": "8:14", "morale": 10, "distance": "2,9"}}


@pytest.fixture
def battle_experiment():
    forces = {"a": "Tiger I + 3x Mauser Kar 98k", "b": "2x T-34 + 2x PPSh"}
    return {"model": "aam.battle", "trials": 2_048, "sweep": forces | {"Tiger I.defense": "5:7"}}
