"""End-to-end tests of the commands. Prices are for Axis & Allies Miniatures, whose costs are published."""

import io
import re

import pandas as pd
import pytest

import simcc

pytestmark = pytest.mark.slow

FAST_OPTIONS = ("--game", "aam", "--nation", "German", "--battles", 4_000)


def test_verdict_is_printed_first_and_the_plot_is_saved(cli, tmp_path):
    result = cli("price", "tiger", *FAST_OPTIONS, "--plot", tmp_path / "prices.svg")
    assert re.match(
        r"Tiger I costs 56, or 4.0 Panzer IVs, and is worth \S+ \(\S+ to \S+\), or \S+ Panzer IVs: ", result.stdout
    )
    for expected_text in ("breaks even", "is beaten by", "+1 on a stat", "fresh battles"):
        assert expected_text in result.stdout
    assert "Precision reached" in result.stderr
    assert "<svg" in (tmp_path / "prices.svg").read_text()


def test_csv_output_matches_the_python_table(cli):
    printed = pd.read_csv(io.StringIO(cli("price", *FAST_OPTIONS, "--format", "csv").stdout))
    table = simcc.price(game="aam", nation="German", battles=4_000)
    assert list(printed["name"]) == list(table["name"])
    assert list(printed["fair"]) == pytest.approx(list(table["fair"]))


def test_verdict_names_the_abilities_that_the_unit_played_without(tmp_path):
    units = simcc.units("aam")
    units.loc[units["name"] == "BT-7", "abilities"] = "Water Craft"
    units.drop(columns="unmodelled").to_csv(tmp_path / "units.csv", index=False)
    table = simcc.price("BT-7", game="aam", units=tmp_path / "units.csv", nation="USSR", battles=2_000)
    assert table.attrs["verdicts"][0].startswith("BT-7 (played without Water Craft) costs")
    assert sum("not modelled" in note for note in table.attrs["notes"]) == 1


@pytest.mark.parametrize("name", ["fair.csv", "fair.xlsx"])
def test_fair_roster_loads_and_is_not_overwritten(cli, tmp_path, name):
    out = tmp_path / name
    table = pd.read_csv(io.StringIO(cli("price", *FAST_OPTIONS, "--format", "csv", "--out", out).stdout)).set_index(
        "name"
    )
    costs = simcc.units("aam", units=out).set_index("name")["cost"]
    assert costs[table.index].to_dict() == table["whole_cost"].to_dict()
    assert costs["KV-1"] == 32
    before = out.read_bytes()
    for extra, message in (((), "exists"), (("--units", out, "--overwrite"), "is an input file")):
        result = cli("price", *FAST_OPTIONS, "--out", out, *extra)
        assert (result.exit_code, message in result.stderr, out.read_bytes()) == (2, True, before)


def test_pointbuy_prints_the_audit_and_saves_the_plot(cli, tmp_path):
    result = cli("pointbuy", "--game", "aam", "--battles", 2_000, "--format", "csv", "--plot", tmp_path / "audit.png")
    table = pd.read_csv(io.StringIO(result.stdout))
    assert list(table.columns[:4]) == ["points", "even_share", "best_force", "best_score"]
    assert simcc.odds("aam.battle", a=table["best_force"][0], b="KV-1", trials=8)["shots"][0] > 0
    assert (tmp_path / "audit.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("price", "--game", "aam", "--table", "grid"), "no stats for a price formula"),
        (("price", "--game", "aam", "--out", "fair.txt"), "must end in"),
        (("price", "--game", "aam", "--out", f"{__file__}/fair.csv"), "Cannot write"),
        (("pointbuy", "--game", "aam", "--table", "victory_points"), "no victory points"),
        (("price", "--game", "aam", "map=nowhere"), "nowhere"),
        (("pointbuy", "--game", "aam", "--points", "1"), "every unit costs more"),
    ],
)
def test_invalid_arguments_exit_with_one_message(cli, arguments, message):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_shipped_scenario_is_tilted_and_restored(cli, tmp_path):
    result = cli(
        "tilt",
        "crossroads",
        "a=none",
        "b=2x PaK 40",
        "--trials",
        2_000,
        "--format",
        "csv",
        "--plot",
        tmp_path / "t.svg",
    )
    published, added, restored = pd.read_csv(io.StringIO(result.stdout)).itertuples()
    assert added.shift_high < 0 < restored.vp
    assert restored.score == pytest.approx(published.score, abs=0.1)
    assert "towards side b" in result.stderr
    assert (tmp_path / "t.svg").exists()
