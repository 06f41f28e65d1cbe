"""The files of a finished run, and `simcc.load`."""

import json
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import simcc

pytestmark = pytest.mark.usefixtures("in_empty_directory")

ROSTER = "name,morale,firepower,range,movement\n=Löwe,{},12,18,8\nMaus,9,9,16,6\n"
DUEL = 'model = "afv.duel"\nunits = "tanks.csv"\n[sweep]\na = "=Löwe"\nb = "Maus"\ndistance = "4,8"\n'


def test_load_returns_the_saved_table(write_file):
    write_file("study/tanks.csv", ROSTER.format(12))
    frame = simcc.run(write_file("study/duel.toml", DUEL))
    loaded, directory = simcc.load("results/duel"), Path("results/duel")
    assert_frame_equal(loaded, frame, check_exact=True)
    assert loaded.attrs == {key: value for key, value in frame.attrs.items() if key != "work"}
    assert (directory / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert (directory / "table.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    as_text = pd.read_csv(directory / "table.csv", converters={"a_wins": float})
    assert list(as_text["a"]) == ["'=Löwe"] * 2
    assert list(as_text["a_wins"]) == list(frame["a_wins"])
    record = json.loads((directory / "run.json").read_text())
    assert (record["format"], record["seed"], list(record["inputs"])) == (1, 1, ["tanks.csv"])
    assert record["versions"]["pandas"] == pd.__version__
    assert record["rules"].keys() == {"engine", "game"}
    assert record["experiment"]["sweep"] == {"a": "=Löwe", "b": "Maus", "distance": "4,8"}


@pytest.mark.usefixtures("without_plots")
def test_load_reports_each_kind_of_invalid_directory(shot_experiment, write_file):
    with pytest.raises(simcc.UserError, match=r"no run\.json"):
        simcc.load("out")
    simcc.run(shot_experiment, "out")
    with pytest.raises(simcc.UserError, match="Did you mean table"):
        simcc.load("out", "tabel")
    write_file("out/table.parquet", "other")
    with pytest.raises(simcc.UserError, match="not the one"):
        simcc.load("out")
    for text, message in [('{"format": 2}', "upgrade"), ("[1", "not the record"), ("[1]", "not the record")]:
        write_file("out/run.json", text)
        with pytest.raises(simcc.UserError, match=message):
            simcc.load("out")


def test_a_result_in_format_1_loads_whole():
    directory = Path(__file__).with_name("format_1")  # written by simcc 0.1.0; never regenerate it
    frame, search = simcc.load(directory), simcc.load(directory, "search")
    assert list(frame.columns) == ["bog", "bogged", "crossing", "remark"]
    assert list(search["bog"]) == [3, 4, 5, 6]
    assert list(search["bogged"]) == pytest.approx([3 / 36, 6 / 36, 10 / 36, 15 / 36])
    assert frame["crossing"][0] == pytest.approx(4.75)
    assert frame.attrs["verdicts"][0].startswith("bogged reaches 25.0% at bog=4.75")
    assert (search.attrs["table"], frame.attrs["run"]["experiment"]["solve"]["over"]) == ("search", "3:6")
