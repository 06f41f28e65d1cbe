"""Studies that run as experiments, compared with their own commands."""

import pytest
from pandas.testing import assert_frame_equal

import simcc
from simcc.games import find_game
from simcc.study.experiments.schema import GameStudy

pytestmark = pytest.mark.usefixtures("in_empty_directory")


@pytest.mark.slow
def test_prices_and_audits_match_their_commands():
    battle_experiment, pool = {"model": "aam.battle", "trials": 1_600}, {"nation": "Russian", "points": 40}
    frame = simcc.run(battle_experiment | {"sweep": {"KV-1.defense": "5,7"}, "price": pool}, "prices")
    assert_frame_equal(frame, simcc.price(game="aam", battles=1_600, sweep={"KV-1.defense": "5,7"}, **pool))
    frame = simcc.run(battle_experiment | {"pointbuy": pool | {"prices": "listed"}}, "audit")
    assert_frame_equal(frame, simcc.pointbuy(game="aam", battles=1_600, prices="listed", **pool))
    assert simcc.plot(simcc.load("audit", "spread")).patches


@pytest.mark.slow
def test_a_cost_list_matches_its_command():
    options = {"nation": "Russian", "points": 40, "keep": "KV-1", "vary": "cost"}
    frame = simcc.run({"model": "aam.battle", "trials": 3_200, "balance": options | {"tables": "spread"}}, "out")
    assert_frame_equal(frame, simcc.balance(game="aam", battles=3_200, **options))
    assert list(simcc.load("out").attrs["run"]["tables"]) == ["table", "comparison", "changes", "formula", "spread"]
    assert simcc.plot(simcc.load("out")).get_title("left").startswith("As listed")


class BogStudy(GameStudy):
    default_tables = ("bog",)

    rating: int

    def run(self, plan):
        return {"table": plan.evaluate_cells(plan.build_grid({"bog": [self.rating]}))}


@pytest.mark.usefixtures("without_plots")
def test_a_game_declares_its_own_study(monkeypatch):
    monkeypatch.setitem(find_game("afv").studies, "bog_study", f"{__name__}:BogStudy")
    frame = simcc.run({"model": "afv.bog", "Bog study": {"Rating": 4}}, "out")
    assert list(frame["bogged"]) == pytest.approx([6 / 36])
    assert simcc.load("out").attrs["run"]["experiment"]["bog_study"] == {"rating": 4}


@pytest.mark.slow
def test_supply_matches_its_command():
    experiment = {"model": "aam.operation", "trials": 20, "supply": {"target": "40%", "tables": "days"}}
    assert_frame_equal(simcc.run(experiment, "out"), simcc.supply(trials=20, target=0.4))
    assert list(simcc.load("out").attrs["run"]["tables"]) == ["table", "days"]
