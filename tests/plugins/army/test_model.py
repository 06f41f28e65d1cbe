"""Declaring a game, and using its battle model as any other."""

import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simcc
from simcc.dice import Sum
from simcc.engine.errors import UserError
from simcc.engine.model import Job
from simcc.plugins.army.tables import compute_kill_rate
from simcc.study.sweep import parse_grid

ARMIES = {"a": "5x Foot + Ogre", "b": "4x Guard"}
BONUS = {"value": 0}


def test_a_row_does_not_depend_on_the_sweep_or_the_threads(legions, legion_sheet):
    options = {"units": legion_sheet, "trials": 2_000}
    alone = simcc.odds(legions, {"Ogre.health": 2}, a="2x Ogre", b="4x Guard", jobs=1, **options)
    swept = simcc.odds(legions, {"Ogre.health": "1:2"}, a="Foot,2x Ogre", b="4x Guard", jobs=2, **options)
    assert swept.iloc[-1].to_dict() == alone.iloc[0].to_dict()
    assert swept.b_losses[1] < swept.b_losses[3]


def test_replay_is_the_trial_that_odds_played(legions, legion_sheet):
    result = simcc.odds(legions, ARMIES, units=legion_sheet, trials=1, seed=7).iloc[0]
    lines = simcc.replay("legions.battle", ARMIES, units=legion_sheet, seed=7).lines
    assert lines[0] == "Figures of a: 5 Foot, 1 Ogre; of b: 4 Guard."
    assert lines[-1].startswith("a wins" if result.a_wins else "b wins" if result.b_wins else "A draw")
    assert lines[-1].endswith(f"a lost {result.a_losses:.0f} of 6 figures, and b {result.b_losses:.0f} of 4.")


def test_pickled_model_plays_jobs_without_the_users_code(legions, legion_sheet):
    job = Job(legions.name, legions.prepare(parse_grid(legions, ARMIES, legion_sheet)), 1, 0, 50)
    assert b"attacker" not in pickle.dumps(legions)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(legions)).play(job), legions.play(job))


def test_other_arguments_are_parameters_and_globals_stay_current(write_sheet, monkeypatch):
    @simcc.game(rounds=1, spill=True)
    def storm(attacker, weather=("calm", "gale")):
        return attacker.power * (1 + (weather == "gale") + BONUS["value"])

    def list_losses():
        sheet = write_sheet("name,power,figures,colour,cost\nMage,2,1,red,1\nCrowd,0,20,grey,1")
        table = simcc.odds(storm, a="Mage", b="Crowd", weather="calm,gale", units=sheet, trials=1)
        assert "No rule reads these columns, so they have no effect: colour." in table.attrs["notes"]
        return table.b_losses.tolist()

    assert list_losses() == [2, 4]
    monkeypatch.setitem(BONUS, "value", 1)
    assert list_losses() == [4, 6]


def test_a_column_that_only_some_pairs_read_still_separates_units(write_sheet):
    @simcc.game(rounds=1, spill=True)
    def hunt(attacker, target):
        return attacker.net if target.flying else 0

    sheet = write_sheet("name,net,flying,figures,cost\nA,1,no,1,1\nB,3,no,1,1\nBats,0,yes,9,1")
    assert simcc.odds(hunt, a="A,B", b="Bats", units=sheet, trials=1).b_losses.tolist() == [1, 3]


def test_kill_rate_counts_the_damage_that_is_lost():
    assert compute_kill_rate((2**32, 2**32), 3) == pytest.approx(1 / 2)
    assert compute_kill_rate((2**31,), 3) == pytest.approx(1 / 6)


def test_stats_have_the_directions_that_the_rules_give_them():
    [model] = simcc.load_plugin("examples/skirmish.py")
    directions = model.bind_roster(model.read_roster(Path("examples/skirmish.csv"))).stat_directions
    assert [stat for stat, sign in directions.items() if sign != 1] == ["skill", "save"]
    assert directions["skill"] == directions["save"] == -1


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("@simcc.game(fire='both')\ndef g(target): return 1", "line 3: Unknown fire 'both'"),
        ("@simcc.game(round=3)\ndef g(target): return 1", "Did you mean rounds"),
        ("@simcc.game(morale=True)\ndef g(target): return 1", "morale must be a function"),
        ("@simcc.game(break_point=0.2)\ndef g(target): return 1", "needs a morale function"),
        ("@simcc.game\ndef g(defender): return 1", "defender needs a default, since it is not one of attacker"),
        ("@simcc.game\ndef g(rounds=3): return 1", "rounds is already used"),
        ("@simcc.game\ndef afv(target): return 1", "cannot be called 'afv'"),
        ("@simcc.game\ndef g(target):\n    return target.armor", "line 5: .* 'armor'. Did you mean armour"),
        ("@simcc.game\ndef g(target, roll=Die(6)):\n    return roll - target.armour", "line 5: expected damage .* -3"),
        ("@simcc.game\ndef g(target):\n    return 0.5", "whole number from 0 up, but got 0.5 with target=Foot"),
        ("@simcc.game\ndef g(target):\n    target.health -= 1", "cannot change health"),
        ("@simcc.game(morale=lambda unit: unit.armour)\ndef g(target): return 1", "expected True or False"),
        ("import random\n@simcc.game\ndef g(target): return random.randint(0, 1)", "its own random numbers"),
    ],
)
def test_errors_name_the_line_and_the_cause(write_plugin, legion_sheet, code, message):
    with pytest.raises(UserError, match=message):  # noqa: PT012
        [model] = simcc.load_plugin(write_plugin(code))
        simcc.odds(model, ARMIES, units=legion_sheet, trials=1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"a": "501x Foot"}, "limit of 500 units"),
        ({"a": "30x Foot", "Foot.figures": 400}, "12,000 figures: the limit is 10,000"),
        ({"a": None}, "Give a="),
        ({"Foot.range": 1_000, "distance": 1_000, "Guard.armour": "1:600"}, "the limit is 5,000,000"),
    ],
)
def test_limits_are_stated(legions, legion_sheet, settings, message):
    with pytest.raises(UserError, match=message):
        simcc.odds(legions, ARMIES | settings, units=legion_sheet)


def test_commands_default_to_the_plugins_game(cli, write_plugin, write_sheet):
    plugin = write_plugin("@simcc.game\ndef raid(attacker, roll=Die(6)): return roll <= attacker.skill")
    sheet = write_sheet("name,faction,skill,cost\nElf,Elves,4,9\nOrc,Orcs,2,5\nOgre,,3,7")
    result = cli("battle", "2x Elf + Ogre", "Orc + Elf", "--plugin", plugin, "--units", sheet, "--format", "csv")
    row = pd.read_csv(io.StringIO(result.stdout)).iloc[0]
    assert (row.a_points, row.a_legal, row.b_legal, row.score > 0.7) == (25, True, False, True)
    assert "give its sheet with --units FILE" in cli("price", "--plugin", plugin).output
    assert "give --plugin FILE" in cli("price", "--game", "unknown").output


def test_experiment_reuses_its_jobs(write_sheet, tmp_path, monkeypatch):
    monkeypatch.setattr("simcc.show.experiments.render_plot", lambda *arguments: b"")

    @simcc.game
    def raid(attacker, roll=Sum(2, 6)):
        return roll <= attacker.skill

    sheet = write_sheet("name,skill,cost\nElf,8,9\nOrc,6,5")
    experiment = {"model": "raid.battle", "units": str(sheet), "sweep": {"a": "3x Elf", "b": "4x Orc"}, "trials": 500}
    experiment["what_if"] = {"Orc.skill": 7}
    first, second = (simcc.run(experiment, tmp_path / "results") for _ in range(2))
    assert first.a_wins[1] < first.a_wins[0]
    assert second.attrs["work"]["jobs_played"] == 0
