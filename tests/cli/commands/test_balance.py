import io

import pandas as pd
import pytest

from simcc.study.balance.proposal import Proposal

ROSTER_TEXT = """Unit,My notes,Morale,Firepower,Range,Movement,Cost
Heavy,first,14,14,20,6,6
Medium,second,10,10,16,8,5
Light,third,6,6,12,9,5
"""
FAST_OPTIONS = ("--scenario", "meeting", "--battles", 4_000, "--points", 20)


@pytest.fixture
def roster_path(tmp_path):
    (tmp_path / "units.csv").write_text(ROSTER_TEXT)
    return tmp_path / "units.csv"


@pytest.mark.slow
def test_csv_has_the_list_alone_and_out_keeps_the_users_columns(cli, roster_path, tmp_path):
    options = ("--vary", "cost", "--keep", "Medium", "--max-cost", 12, "Heavy.morale=13", "--out", tmp_path / "new.csv")
    result = cli("balance", "--units", roster_path, *FAST_OPTIONS, *options, "--format", "csv")
    costs = pd.read_csv(io.StringIO(result.stdout))
    assert list(costs) == ["Heavy.morale", "scenario", "name", "cost", "new_cost", "score", "score_low", "score_high"]
    heavy, medium, light = costs["new_cost"]
    assert light < medium == 5 < heavy <= 12
    expected = pd.read_csv(roster_path).assign(Cost=costs["new_cost"], Morale=[13, 10, 6])
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "new.csv"), expected)


@pytest.mark.slow
def test_the_verdict_comes_first_and_out_names_the_battle_setting(cli, roster_path, tmp_path, monkeypatch):
    monkeypatch.setattr(Proposal, "list_setting_changes", lambda *_: {"unspent_vp": 0.5})
    options = ("--out", tmp_path / "new.csv", "--plot", tmp_path / "plot.svg")
    result = cli("balance", "--units", roster_path, *FAST_OPTIONS, *options)
    verdict, costs, comparison, *_ = result.stdout.split("\n\n")
    assert "even" in verdict.splitlines()[0]
    assert costs.split()[:4] == ["name", "cost", "new_cost", "score"]
    assert comparison.split()[:4] == ["prices", "even_share", "strong_even_share", "strong_score"]
    assert "battle setting unspent_vp=0.5" in result.stderr
    assert "Heavy" in (tmp_path / "plot.svg").read_text()


@pytest.mark.slow
def test_price_out_keeps_the_users_columns(cli, roster_path, tmp_path):
    result = cli("price", "--units", roster_path, *FAST_OPTIONS, "--out", tmp_path / "new.csv", "--format", "csv")
    prices = pd.read_csv(io.StringIO(result.stdout)).set_index("name")["whole_cost"]
    expected = pd.read_csv(roster_path).assign(Cost=lambda roster: roster["Unit"].map(prices))
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "new.csv"), expected)


@pytest.mark.parametrize("command", ["balance", "price"])
@pytest.mark.parametrize(
    ("file_name", "arguments", "message"),
    [
        ("new.txt", (), "must end in"),
        ("new.csv", ("Heavy.morale=12,13",), "a sweep has costs for each variant"),
        ("units.csv", ("--overwrite",), "is an input file"),
    ],
)
def test_an_invalid_out_is_rejected_before_any_battle(
    cli, roster_path, monkeypatch, command, file_name, arguments, message
):
    monkeypatch.setattr(f"simcc.cli.commands.{command}.open_sampler", lambda *_: pytest.fail("battles were started"))
    result = cli(command, "--units", roster_path, "--out", roster_path.with_name(file_name), *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
