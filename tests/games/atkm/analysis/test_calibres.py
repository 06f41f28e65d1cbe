import io
from itertools import product

import pandas as pd
import pytest

import simcc
from simcc.games.atkm.analysis import calibres as study
from tests.support.atkm import oracle


def test_table_flags_extreme_pairings():
    frame = simcc.calibres().set_index(["calibre", "armour", "facing"]).sort_index()
    assert len(frame) == 27
    assert frame.destroyed["medium", "medium", "flank"] == pytest.approx(
        oracle.compute_effect_probabilities(8, 4, 3)[-1]
    )
    assert frame.hurts["heavy", "light", "rear"] == pytest.approx(1 - oracle.compute_effect_probabilities(12, 1, 1)[0])
    flagged = frame.groupby("verdict").groups
    assert {pair[:2] for pair in flagged["cannot hurt"]} == {("light", "heavy")}
    assert list(flagged["seldom fails"]) == [("heavy", "light", "flank"), ("heavy", "light", "rear")]


def test_optimizer_recovers_known_chart():
    values = {"light_firing_dice": 6, "heavy_firing_dice": 11, "medium_toughness": 2, "heavy_saving_dice": 9}
    table = simcc.calibres(values, save_on=5)
    kills = {f"{row.calibre}/{row.armour}/{row.facing}": row.destroyed for row in table.itertuples()}
    assert simcc.calibres(kills=kills, tolerance=0, save_on=5).attrs["tuned"] == values


def test_optimizer_matches_brute_force_under_class_ordering(monkeypatch):
    ranges = {"firing_dice": range(5, 9), "saving_dice": range(3, 6), "toughness": range(1, 4)}
    monkeypatch.setattr(study, "SEARCH_RANGES", ranges)
    targets = {(0, 0): 0.05, (2, 0): 0.2, (1, 1): 0.4, (0, 2): 0.3, (2, 2): 0.1}  # conflicts with the class ordering
    ordered = [
        [triple for triple in product(values, repeat=3) if sorted(triple) == [*triple]] for values in ranges.values()
    ]
    min_error = min(
        sum(
            (oracle.compute_effect_probabilities(guns[c], saves[a], toughness_values[a])[-1] - probability) ** 2
            for (c, a), probability in targets.items()
        )
        for guns, saves, toughness_values in product(*ordered)
    )
    names = ["light", "medium", "heavy"]
    frame = simcc.calibres(kills={f"{names[c]}/{names[a]}": p for (c, a), p in targets.items()}, tolerance=0)
    assert ((frame.destroyed - frame.wanted) ** 2).sum() == pytest.approx(min_error)
    assert "No values" in frame.attrs["verdicts"][1]


def test_chart_is_unchanged_if_target_is_met():
    assert simcc.calibres(kills={"Medium / medium": "7.5%"}).attrs["tuned"] == {}


@pytest.mark.slow
def test_command_prints_valid_model_parameters(cli, tmp_path):
    result = cli("calibres", "--kill", "heavy/heavy=20%", "--format", "csv", "--plot", tmp_path / "table.png")
    assert len(pd.read_csv(io.StringIO(result.stdout))) == 27
    assert (tmp_path / "table.png").exists()
    values = dict(token.split("=") for token in result.stderr.partition("To use them:")[2].split())
    assert simcc.odds("atkm.shot", values, calibre="heavy", armour="heavy").destroyed.item() == pytest.approx(
        0.2, abs=0.005
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--kill heavy/heavy=20", "0.25 or 25%"),
        ("--kill heavy=0.2", "calibre/armour"),
        ("--kill hevy/light=0.2", "Did you mean heavy"),
        ("--kill heavy/light=0.2 --kill heavy/light/front=0.3", "twice"),
        ("save_on=4,5", "one value"),
        ("facing=rear", "every facing"),
    ],
)
def test_invalid_arguments_are_rejected(cli, arguments, message):
    result = cli("calibres", *arguments.split())
    assert (result.exit_code, message in result.stderr) == (2, True)
