"""What-if experiments, compared with separate calls of `simcc.odds`."""

import numpy as np
import pytest

import simcc

pytestmark = pytest.mark.usefixtures("in_empty_directory", "without_plots")

SHOT = {"attacker": "Panther", "target": "Sherman", "distance": "2,9"}
WHAT_IF = {"model": "afv.shot", "sweep": SHOT, "plot": "broken"} | {
    "what_if": [{"sherman.morale": "11:12"}, {"title": "Dug in", "hull_down": True}]
}


def test_an_exact_what_if_is_the_difference_of_two_odds():
    frame = simcc.run(WHAT_IF, "out").set_index("variant")
    assert list(frame.index[:4]) == ["baseline", "M4 Sherman.morale=11", "M4 Sherman.morale=12", "Dug in"]
    before = simcc.odds("afv.shot", SHOT)["broken"].to_numpy()
    for variant, change in [("M4 Sherman.morale=12", {"Sherman.morale": 12}), ("Dug in", {"hull_down": True})]:
        after = simcc.odds("afv.shot", SHOT | change)["broken"].to_numpy()
        assert frame.loc[variant, "broken"].to_numpy() == pytest.approx(after)
        assert frame.loc[variant, "broken_change"].to_numpy() == pytest.approx(after - before)


def test_common_random_numbers_narrow_the_interval_of_a_change():
    exact, frame = simcc.run(WHAT_IF, "exact"), simcc.run(WHAT_IF, "sampled", trials=100_000)
    half_width = (frame["broken_change_high"] - frame["broken_change_low"]) / 2
    assert (abs(frame["broken_change"] - exact["broken_change"]) <= 2 * half_width).all()
    unpaired_half_width = (frame["broken_high"] - frame["broken_low"]) / 2
    assert half_width[1] < 0.6 * np.hypot(unpaired_half_width[0], unpaired_half_width[1])
    assert (frame["miss_change"] == 0).all()


def test_a_variant_that_plays_no_battles_is_sampled_as_odds_would():
    what_if = {"model": "aam.operation", "sweep": {"win_chance": 0.5}, "what_if": [{"win_chance": 0.7}]}
    alone = simcc.odds("aam.operation", win_chance="0.5,0.7", trials=500)
    assert simcc.run(what_if, "out", trials=500)["attacker_wins"].tolist() == alone["attacker_wins"].tolist()


def test_each_variant_of_a_battle_is_what_odds_would_give(battle_experiment):
    sweep = battle_experiment["sweep"] | {"Tiger I.defense": 7}
    what_if = [{"tiger i.Defense": 4, "map": "forest"}, {"b": "KV-1"}]
    frame = simcc.run(battle_experiment | {"sweep": sweep, "what_if": what_if}, "out", trials=300)
    for row, change in enumerate([{}, {"Tiger I.defense": 4, "map": "forest"}, {"b": "KV-1"}]):
        alone = simcc.odds("aam.battle", sweep | change, trials=300).loc[0, "a_wins":]
        assert frame.loc[row, alone.index].to_dict() == alone.to_dict()
    assert frame["shots_change"][2] == pytest.approx(frame["shots"][2] - frame["shots"][0])


def test_a_what_if_keeps_the_units_outcomes_that_every_variant_has():
    sweep = {"a": "Panther + Tiger I", "b": "3x Firefly"}
    frame = simcc.run({"model": "afv.battle", "trials": 64, "sweep": sweep, "what_if": {"a": "2x Tiger I"}}, "out")
    kills = [simcc.odds("afv.battle", sweep, a=a, trials=64)["a_tiger_i_kills"][0] for a in (sweep["a"], "2x Tiger I")]
    assert list(frame["a_tiger_i_kills"]) == kills
    assert "a_panther_kills" not in frame


def test_a_decrease_is_printed_with_its_sign(cli, write_file):
    text = 'model = "afv.targeting"\nsweep.distance = 8\n[what_if]\ndistance = 20'
    printed = cli("run", write_file("far.toml", text)).stdout
    assert "distance=20: hit goes from 55.6% to 16.7%, -38.89 points." in printed  # 20 and 6 of the 36 rolls
    assert "-38.9%" in printed
