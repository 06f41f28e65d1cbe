from dataclasses import replace

import pytest
from scipy.special import expit

import simcc
from simcc import UserError
from simcc.engine.battle.weights import WeightSet
from simcc.study.execution.runner import ThreadRunner
from simcc.study.execution.sampling import Sampler
from simcc.study.players.tuning_study import study_tuning
from tests.support.skill_game import BEST_CAUTION, BEST_DEPTH, COUNTER_SHARE, WEIGHT_FILE
from tests.support.synthetic_game import build_roster

FORCES = {"a": "Light", "b": "Light"}


def run_tuning(game, seed=1, thread_count=1, **options):
    return study_tuning(game, sampler=Sampler(seed, ThreadRunner(thread_count)), **options)


def get_tuned_values(result, player):
    return result.frame("weights").set_index(["player", "weight"])["tuned"][player]


@pytest.mark.slow
def test_self_play_finds_the_best_weights_and_writes_them_to_the_default_preset(skill_game, tmp_path):
    result = run_tuning(skill_game, units=build_roster(), battles=60_000, out=tmp_path / "new.toml", terrain="open,fog")
    gains = result.frame("gains")
    assert list(gains["check"]) == ["all", "terrain=open", "terrain=fog"]
    assert (gains["score_shift_low"] > 0.15).all()
    presets = WeightSet.from_file(tmp_path / "new.toml").presets
    assert presets["balanced"]["caution"] == pytest.approx(BEST_CAUTION, abs=0.2)
    assert presets["balanced"]["depth"] == BEST_DEPTH
    assert presets["bold"]["caution"] == get_tuned_values(result, "balanced")["caution"]
    assert presets["novice"] == skill_game.player_weights.presets["novice"]
    lines = iter((tmp_path / "new.toml").read_text().splitlines())
    assert all(line in lines for line in WEIGHT_FILE.splitlines())  # every line is kept, in order


def test_the_same_seed_regenerates_the_same_file_from_a_tuned_one(skill_game, tmp_path):
    options = {"units": build_roster(), "battles": 4_000}
    run_tuning(skill_game, out=tmp_path / "first.toml", **options)
    tuned_game = replace(skill_game, player_weights=WeightSet.from_file(tmp_path / "first.toml"))
    run_tuning(tuned_game, thread_count=2, out=tmp_path / "second.toml", **options)
    run_tuning(skill_game, seed=2, out=tmp_path / "third.toml", **options)
    first, second, third = ((tmp_path / f"{name}.toml").read_text() for name in ("first", "second", "third"))
    assert first == second != third


def test_the_exploitability_of_one_matchup_is_the_gain_of_the_best_response(skill_game):
    result = run_tuning(skill_game, side="a", only="depth", battles=60_000, **FORCES)
    [gain] = result.frame("gains").itertuples()
    start_logit = -((0.5 - BEST_CAUTION) ** 2) + (0.5 - COUNTER_SHARE * 0.5) ** 2
    assert (
        gain.score_shift_low
        < expit(start_logit + (3 - BEST_DEPTH) ** 2 / 20) - expit(start_logit)
        < gain.score_shift_high
    )


@pytest.mark.slow
def test_two_sides_respond_to_each_other_until_neither_gains(skill_game):
    result = run_tuning(skill_game, only="depth", battles=150_000, **FORCES)
    gains = result.frame("gains")
    assert list(gains["score_shift_low"] > 0) == [True, True, False, False]
    assert gains.attrs["verdicts"][0].startswith("Neither side gains")
    assert [get_tuned_values(result, side)["depth"] for side in "ab"] == [BEST_DEPTH, BEST_DEPTH]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": "skill"}, "tunable weight"),
        ({"side": "c"}, "side"),
        ({"side": "a", "out": "new.toml"}, "cannot be combined"),
        ({"battles": 10}, "battles must be"),
        ({"shots": "0:99", "terrain": "open,fog"}, "the limit is 100"),
    ],
)
def test_invalid_options_are_rejected(skill_game, options, message):
    with pytest.raises(UserError, match=message):
        run_tuning(skill_game, **options, **FORCES)


def test_a_model_without_players_is_rejected():
    with pytest.raises(UserError, match="has no players"):
        simcc.tune("afv.bog")
