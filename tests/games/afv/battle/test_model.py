"""Statistical properties of many battles."""

import numpy as np
import pandas as pd
import pytest

import simcc
from simcc.engine.battle.model import NO_UNIT
from simcc.engine.model import Job
from simcc.games.afv.battle.model import BATTLE
from simcc.games.afv.units import load_roster

SHERMANS, PANZERS = "4x M4 Sherman", "2x Tiger I + Panzer IV"
SCENARIOS = "meeting,attack,random"


def simulate_battles(sweep=None, /, trials=2_400, **settings):
    return simcc.odds("afv.battle", sweep, trials=trials, jobs=1, **settings)


def compute_standard_error(trials):
    """The standard error of a proportion near 0.5."""
    return 0.5 / trials**0.5


@pytest.mark.slow
def test_a_mirror_match_is_even_and_ends_before_the_turn_limit():
    force = "Tiger I + 2x M4 Sherman + PaK 40 + Bazooka"
    table = simulate_battles(a=force, b=force, scenario=SCENARIOS, trials=4_800)
    assert (abs(table.a_wins - 0.5) < 3.5 * compute_standard_error(4_800)).all()
    assert (table.turn_limit_reached == 0).all()
    assert (table.shots > 15).all()


def test_two_immobile_tanks_out_of_sight_still_finish():
    overrides = {"Tiger I.movement": 0, "Tiger I.range": 1}
    table = simulate_battles(
        overrides, a="Tiger I", b="Tiger I", a_deck="French", b_deck="French", sudden_death=12, trials=240
    )
    assert (table.turn_limit_reached[0], table.shots[0]) == (0, 0)
    assert simulate_battles(a=SHERMANS, b=SHERMANS, turn_limit=3, trials=240).draw[0] == 1


def test_the_order_of_units_and_of_roster_rows_changes_nothing(tmp_path):
    roster = simcc.units()
    roster.to_csv(tmp_path / "forward.csv", index=False)
    roster[::-1].to_csv(tmp_path / "backward.csv", index=False)
    fixed = {"b": "M4 Sherman + Bazooka + M10", "scenario": SCENARIOS, "trials": 96}
    first = simulate_battles(a="Tiger I + 2x PaK 40 + Puma", units=tmp_path / "forward.csv", **fixed)
    second = simulate_battles(a="PaK 40 + Puma + Tiger I + PaK 40", units=tmp_path / "backward.csv", **fixed)
    pd.testing.assert_frame_equal(first.drop(columns="a"), second.drop(columns="a"), check_exact=True)


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["meeting", "random"])
@pytest.mark.parametrize("stat", ["morale", "firepower"])
def test_a_better_tank_never_does_worse(stat, scenario):
    table = simulate_battles(
        {f"Panzer IV.{stat}": "4:16:2"}, a="3x Panzer IV", b="3x M4 Sherman", kill_vp=5, scenario=scenario, trials=1_200
    )
    assert (np.diff(table.a_wins) > -3 * compute_standard_error(600)).all()
    assert table.a_wins.iloc[-1] > table.a_wins[0] + 0.15


@pytest.mark.slow
def test_the_default_player_beats_the_random_one():
    assert (
        simulate_battles(a=SHERMANS, b=SHERMANS, b_tactics="random", troops="same", scenario=SCENARIOS).a_wins >= 0.9
    ).all()


def test_rifles_and_machine_guns_never_harm_an_afv(tmp_path):
    infantry = "Leader 9-2 + 6x German Rifle Squad + 3x German Heavy MG + 2x German Light Mortar"
    deck = tmp_path / "no_demolitions.csv"
    orders = ["Fire", "Move", "Advance", "Recover"]
    deck.write_text(
        "order,white,coloured\n" + "".join(f"{orders[n % 4]},{n % 6 + 1},{n // 6 + 1}\n" for n in range(36))
    )
    table = simulate_battles(a=infantry, b="2x Matilda", a_deck=str(deck), events=False, trials=480)
    assert table.b_losses[0] == 0
    assert table.a_losses[0] > 1


def test_a_lone_tank_does_worse_against_panzerfausts_in_a_village():
    infantry = "Leader 9-2 + 4x German Rifle Squad + 4x Panzerfaust"
    steppe, village = simulate_battles(a="M4 Sherman", b=infantry, map="steppe,village").itertuples()
    assert village.a_wins < steppe.a_wins - 0.1
    assert village.a_m4_sherman_survivors < steppe.a_m4_sherman_survivors


def test_unit_outcomes_sum_to_the_totals():
    row = simulate_battles(a=PANZERS, b=SHERMANS, events=False, trials=480).iloc[0]  # events add units
    assert row.a_tiger_i_survivors + row.a_panzer_iv_survivors + row.a_losses == pytest.approx(3)
    assert row.b_m4_sherman_survivors + row.b_losses == pytest.approx(4)
    assert 0.9 * row.b_losses < row.a_tiger_i_kills + row.a_panzer_iv_kills <= row.b_losses  # a rout has no killer


def test_starting_vp_and_a_fixed_role_shift_the_result():
    table = simulate_battles(a=SHERMANS, b=SHERMANS, a_vp="-99,0,99", sudden_death=1, trials=480)
    assert table.a_wins.is_monotonic_increasing
    assert table.vp_margin[2] > 80 > -80 > table.vp_margin[0]
    attacker, defender = simulate_battles(a=SHERMANS, b=SHERMANS, scenario="attack", a_role="first,second").a_losses
    assert attacker > defender


def test_matchups_and_odds_play_the_same_battles():
    roster = load_roster()
    settings = {parameter.name: parameter.default for parameter in BATTLE.parameters} | dict(BATTLE.pricing_settings)
    a = np.array([[roster.find_index("Tiger I"), roster.find_index("PaK 40")], [NO_UNIT, NO_UNIT]], np.int16)
    b = np.array([[roster.find_index("M4 Sherman")], [roster.find_index("Bazooka")]], np.int16)
    played = BATTLE.play(Job(BATTLE.name, BATTLE.matchups(roster, a, b, np.zeros(2, np.int64), settings), 1, 0, 96))
    for row, forces in zip(played, [{"a": "PaK 40 + Tiger I", "b": "M4 Sherman"}, {"b": "Bazooka"}], strict=True):
        table = simulate_battles(**forces, **dict(BATTLE.pricing_settings), trials=96, seed=1)
        assert row[:, :5].mean(axis=0) == pytest.approx(
            table[["a_wins", "b_wins", "draw", "shots", "vp_margin"]].iloc[0]
        )


def write_roster(path, morale_by_name):
    rows = "".join(f"{name},{morale},10,16,8\n" for name, morale in morale_by_name.items())
    path.write_text(f"name,morale,firepower,range,movement\n{rows}")
    return path


@pytest.mark.slow
def test_identical_units_have_equal_kill_rates(tmp_path):
    units = write_roster(tmp_path / "units.csv", dict.fromkeys(["First", "Middle", "Ultimate", "Enemy"], 10))
    row = simulate_battles(a="First + Middle + Ultimate", b="3x Enemy", units=units, trials=48_000).iloc[0]
    kills = [row.a_first_kills, row.a_middle_kills, row.a_ultimate_kills]
    assert np.ptp(kills) < 0.018  # 3.5 standard errors of a difference


def test_renaming_units_changes_no_trial(tmp_path):
    settings = {parameter.name: parameter.default for parameter in BATTLE.parameters}
    a, b = np.array([[0, 1, 2]], np.int16), np.array([[1, 1, 0]], np.int16)
    outcomes = []
    for names in ("ABC", "CAB"):
        roster = load_roster(write_roster(tmp_path / f"{names}.csv", dict(zip(names, (8, 10, 12), strict=True))))
        inputs = BATTLE.matchups(roster, a, b, np.zeros(1, np.int64), settings)
        outcomes.append(BATTLE.play(Job(BATTLE.name, inputs, 1, 0, 96)))
    np.testing.assert_array_equal(*outcomes)
