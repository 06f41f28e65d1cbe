"""Parsing and validation of experiment files."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import simcc
from simcc.study.experiments.schema import Experiment, read_experiment

pytestmark = pytest.mark.usefixtures("in_empty_directory", "without_plots")


def test_keys_and_names_are_case_insensitive(write_file):
    text = 'Model = "AFV.Duel"\nTrials = 1e3\n[Sweep]\nA = "tiger i"\nb = "sherman"\n'
    text += "Distance = 4\nsherman.Morale = [9, 11]"
    expected = simcc.odds(
        "afv.duel", {"a": "Tiger I", "b": "Sherman", "distance": 4, "Sherman.morale": "9,11"}, trials=1_000
    )
    assert_frame_equal(simcc.run(write_file("loose.toml", text)), expected)


SHOT = 'model = "afv.shot"\n{}\n[sweep]\nattacker = "Panther"\ntarget = "Tiger I"\ndistance = "1:4"\n{}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SHOT.format("", "[suply]"), "Did you mean supply?"),
        (SHOT.format("", "[Supply]\ntraget = 0.5"), "Did you mean target?"),
        (SHOT.format("", "[supply]"), 'needs model = "aam.operation"'),
        (SHOT.format("", "[price]\n[supply]"), "one question"),
        (SHOT.format("trails = 5", ""), "Did you mean trials?"),
        (SHOT.format("", "").replace("afv.shot", "afv.shoot"), "Did you mean afv.shot"),
        (SHOT.format("", "faceing = 'rear'"), "Did you mean facing?"),
        (SHOT.format("", "'Tigre I.morale' = 9"), "Tiger I"),
        (SHOT.format("", "'Tiger I.moral' = 9"), "Did you mean morale"),
        (SHOT.format("plot = 'wreck'", ""), "Did you mean wrecked?"),
        (SHOT.format("", "trials = 100"), "move its line above"),
        (SHOT.format("trials = 5\nprecision = 0.1", ""), "not both"),
        (SHOT.format("seed = -1", ""), "seed must be"),
        (SHOT.format("format = 2", ""), "upgrade simcc"),
        (SHOT.format("plugin = 'mine.py'", ""), "never runs code"),
        (SHOT.format("units = 'absent.csv'", ""), "Cannot read"),
        (SHOT.format("", "morale = '1:99'\nfirepower = '0:99'\nrange = '0:999'"), "39,600,000 cells"),
        (SHOT.format("samples = 2_000_000", ""), "1048576"),
        (SHOT.format("", "[[what_if]]\nhull_dwn = true"), "Did you mean hull_down"),
        (SHOT.format("", "[[what_if]]\n'KV-1.morale' = 9"), "would change nothing"),
        (SHOT.format("", "[[what_if]]\ntitle = 'Nothing'"), "something to change"),
        (SHOT.format("", "[solve]\nvary = 'morale'\noutcome = 'brokn'"), "Did you mean broken"),
        (SHOT.format("", "[solve]\nvary = 'morale'\noutcome = 'broken'\ntarget = 50"), '"50%"'),
        (SHOT.format("", "[solve]\nvary = 'distance'\noutcome = 'broken'"), "take it out of [sweep]"),
        (SHOT.format("", "[solve]\nvary = 'facing'\noutcome = 'broken'"), "varies a number"),
        (SHOT.format("", "[sensitivity]\noutcome = 'broken'"), "two or more"),
        (SHOT.format("samples = 100", "morale = '5:9'\n[sensitivity]\noutcome = 'broken'"), "such as 128"),
        (SHOT.format("", "[price]\n[pointbuy]"), "one question"),
        (SHOT.format("", "[price]"), "bought forces"),
        ('model = "aam.battle"\n[price]\nnames = "Tigre I"', "Tiger I"),
        ('model = "aam.battle"\n[pointbuy]\ntables = "countres"', "Did you mean counters"),
        ("[sweep]\ndistance = 1:16", "not valid TOML"),
    ],
)
def test_an_invalid_experiment_is_rejected_before_any_file_is_written(text, message, write_file, cli):
    result = cli("run", write_file("bad.toml", text))
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert not Path("results").exists()


VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(["5%", "1:3"]) | st.dates(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.text(max_size=4) | st.sampled_from(["vary", "outcome", "target", "names"]), inner, max_size=3
        )
    ),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(list(Experiment.model_fields)), VALUES, max_size=2))
def test_any_document_is_parsed_or_raises_a_user_error(document):
    try:
        experiment = read_experiment({"model": "afv.shot"} | document, {})
    except simcc.UserError:
        return
    assert json.dumps(read_experiment(experiment.to_document(), {}).to_document()) == json.dumps(
        experiment.to_document()
    )
