"""The sections that share the balance study."""

import pandas as pd
import pytest

import simcc
from simcc.games.afv.units import load_roster
from simcc.show.report import shared_balance

pytestmark = pytest.mark.slow

SECTIONS = "pointbuy,prices,balance"


@pytest.fixture
def study_calls(monkeypatch):
    calls, study_balance = [], shared_balance.study_balance
    monkeypatch.setattr(
        shared_balance, "study_balance", lambda **options: calls.append(options) or study_balance(**options)
    )
    return calls


def test_the_report_opens_with_one_cost_list_that_every_section_shares(tmp_path, study_calls):
    units, stages = load_roster().to_frame(), []
    names = ["Tiger I", "Panzer IV", "PaK 40", "Panzerfaust", "M4 Sherman", "M10 Wolverine", "M3 Stuart"]
    units[units["name"].isin(names)].assign(my_notes="mine").to_csv(tmp_path / "units.csv", index=False)
    verdicts = simcc.report(
        tmp_path / "units.csv", tmp_path, quick=True, only=SECTIONS, progress=lambda *call: stages.append(call[2])
    )
    assert len(study_calls) == 1
    assert any(stage.startswith("3/3 The point-buy as listed (") for stage in stages)
    costs, worth, roster = (
        pd.read_csv(tmp_path / f"report-{name}.csv").set_index("name")
        for name in ("cost-list", "prices", "balanced-roster")
    )
    new_costs = costs["new_cost"]
    assert verdicts["headline"][0] == f"Tiger I should cost {new_costs['Tiger I']}, not 6."
    assert verdicts["headline"].iloc[-1].startswith("The point-buy as listed")
    assert verdicts["estimated"].all()
    assert roster["cost"].to_dict() == worth["new_cost"].to_dict() == new_costs.to_dict()
    assert set(roster["my_notes"]) == {"mine"}
    assert worth["worth"].sum() == pytest.approx(new_costs.sum())
    assert "as its listed cost pays for." in verdicts.set_index("section")["evidence"]["prices"]


def test_ineffective_tanks_get_no_cost_list(tmp_path, study_calls):
    (tmp_path / "units.csv").write_text("name,morale,firepower,range\nHulk,14,1,1\nWreck,15,1,1\n")
    verdicts = simcc.report(tmp_path / "units.csv", tmp_path, quick=True, only=SECTIONS)
    assert (len(verdicts), len(study_calls)) == (0, 1)
    assert sum("no measurable effect" in note and "--quick" in note for note in verdicts.attrs["notes"]) == 3


def test_one_tank_and_a_hand_weapon_get_a_cost_list(tmp_path):
    (tmp_path / "units.csv").write_text("name,kind,morale,firepower,range\nTank,afv,10,10,16\nBazooka,weapon,,10,3\n")
    verdicts = simcc.report(tmp_path / "units.csv", tmp_path, quick=True, only="balance")
    assert verdicts["headline"][0].startswith("Tank should ")
