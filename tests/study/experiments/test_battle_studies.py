"""Comparisons, playtests and what-ifs of pool studies, as experiments and as commands."""

import importlib
import io
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import simcc
from simcc.study.battle import study_battle
from tests.support.legions import legions  # noqa: F401

pytestmark = [pytest.mark.usefixtures("legions", "without_plots"), pytest.mark.slow]
EXPERIMENT = {"model": "legions.battle", "units": "old.csv", "trials": 2_000}
WHAT_IF = {"what_if": [{"title": "Stronger", "Guard.attacks": 4}]}


def test_a_comparison_matches_its_command_and_resumes(cli, write_file):
    text = 'model = "legions.battle"\nbattles = 2000\n[compare]\npoints = 100\n'
    text += 'old = "../old.csv"\nnew = {units = "../new.csv"}'
    frame = simcc.run(path := write_file("files/edit.toml", text), "out")
    assert frame[["name", "verdict"]].iloc[0].tolist() == ["Guard", "gains"]
    options = ("--game", "legions", "--battles", 2_000, "--points", 100, "--table", "worth", "--format", "csv")
    printed = pd.read_csv(io.StringIO(cli("compare", "old.csv", "new.csv", *options).stdout))
    assert printed["change"].tolist() == pytest.approx(frame["change"].tolist())
    resumed = simcc.run(path, "out")
    assert resumed.attrs["work"]["jobs_played"] == 0
    assert_frame_equal(resumed, frame)
    Path("new.csv").write_text(Path("old.csv").read_text())
    with pytest.raises(simcc.UserError, match="differs in: the roster"):
        simcc.run(path, "out")


def test_what_if_prices_each_variant_and_pairs_it_with_the_baseline():
    frame = simcc.run(EXPERIMENT | WHAT_IF | {"price": {"points": 100}}, "out")
    worth = frame[frame["name"] == "Guard"].set_index("variant")["fair"]
    assert worth["Stronger"] > 1.1 * worth["baseline"]
    changes = simcc.load("out", "worth_changes")
    assert changes[["variant", "name", "verdict"]].iloc[0].tolist() == ["Stronger", "Guard", "gains"]


@pytest.mark.parametrize(("study", "function"), [("pointbuy", "study_pointbuy"), ("balance", "study_balance")])
def test_what_if_runs_a_study_for_each_variant(study, function, monkeypatch):
    """A battle between two lists stands in for the study, which takes seconds."""

    def play_lists(points, tables=(), **arguments):
        result = study_battle("5x Guard", "10x Foot", **arguments)
        result.tables["audit"] = result.tables["costs"] = result.tables["battle"]
        result.sentences["audit"] = result.sentences["costs"] = [f"Played at {points}."]
        return result

    monkeypatch.setattr(importlib.import_module(f"simcc.study.{study}.study"), function, play_lists)
    frame = simcc.run(EXPERIMENT | WHAT_IF | {study: {"points": 36}}, "out")
    expected = [
        simcc.battle("5x Guard", "10x Foot", game="legions", units=f"{name}.csv", battles=2_000)
        for name in ("old", "new")
    ]
    assert frame["variant"].tolist() == ["baseline", "Stronger"]
    assert frame["score"].tolist() == [each["score"].item() for each in expected]
    assert frame["score"].is_unique
    assert "[Stronger] Played at 36." in frame.attrs["verdicts"]


def test_playtests_match_their_command(cli, write_file):
    write_file("log.csv", "Army 1,Army 2,Winner\n10 Guards,20 Foot,Guards\n5 Guards,20 Foot,1\n")
    frame = simcc.run(EXPERIMENT | {"playtests": {"log": "log.csv"}}, "out")
    assert frame.attrs["is_flagged"]
    output = cli("playtests", "log.csv", "--game", "legions", "--units", "old.csv").stdout
    assert all(sentence in output for sentence in frame.attrs["verdicts"])
    assert "Upset in row 3: 5x Guard against 20x Foot was won by a" in output
