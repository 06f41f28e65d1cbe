import io

import pandas as pd
import pytest

import simcc
from simcc.show.tables import format_percent

pytestmark = pytest.mark.slow


def test_verdicts_match_odds_and_are_marked_as_estimates(cli, tmp_path):
    result = cli("report", "--quick", "--only", "kills,duels", "--out", tmp_path, "--format", "csv")
    kills, duels = pd.read_csv(io.StringIO(result.stdout)).itertuples()
    expected = simcc.odds("afv.kill", attacker="Sherman", target="Tiger", distance=6, shots=3, facing="rear,front")
    rear, front = map(format_percent, expected["wrecked"])
    assert f"{rear} of the time from the rear, and {front} from the front" in kills.evidence
    assert (kills.estimated, duels.estimated) == (True, True)
    records = pd.read_csv(tmp_path / "report-duel-records.csv")
    assert records["name"][0] == "Tiger I"
    assert records["estimated"].all()
    assert records["duel_record"].mean() == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("rows", "omitted_titles"),
    [
        ("Bazooka,weapon,,10,3", ["Battles", "Kill chances", "Pick a shot", "Duels"]),
        ("Truck,civilian,3,,", ["Battles", "Kill chances", "Pick a shot", "Duels"]),
        ("Lone,afv,1,1,1", ["Battles", "Duels"]),
        ("Gun,gun,,9,9\nTruck,civilian,3,,", ["Battles", "Duels"]),
        ("Monster,afv,99,99,99\nToy,afv,1,1,1", []),
    ],
)
def test_sections_that_a_roster_cannot_support_are_omitted(tmp_path, rows, omitted_titles):
    (tmp_path / "units.csv").write_text(f"name,kind,morale,firepower,range\n{rows}\n")
    notes = simcc.report(tmp_path / "units.csv", tmp_path, quick=True, only="battles,kills,picker,duels").attrs["notes"]
    assert [note.split(". ")[0].removeprefix("Left out: ") for note in notes if "Left out" in note] == omitted_titles
    assert "estimated stats" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_budgets_follow_costs_in_the_hundreds(tmp_path):
    rows = "Heavy,13,13,19,8,300\nMedium,10,10,16,8,200\nLight,7,7,13,8,150\n"
    (tmp_path / "units.csv").write_text(f"name,morale,firepower,range,movement,cost\n{rows}")
    verdicts = simcc.report(tmp_path / "units.csv", tmp_path, quick=True, only="pointbuy,battles")
    pointbuy, battles = verdicts.itertuples()
    assert "At 1000 points, " in pointbuy.evidence
    assert battles.headline.startswith("At the listed costs, 3x Heavy win")
    assert battles.headline.endswith("against 6x Light.")
