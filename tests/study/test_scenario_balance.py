from dataclasses import dataclass, fields

import numpy as np
import pytest
from scipy import special

import simcc
from simcc.engine.model import PreparedInputs
from simcc.engine.parameters import Flag, Integer, Number, Text
from simcc.games import add_model
from tests.support.synthetic_game import GAME, ROLE_ADVANTAGE, ROW, SyntheticBattle

PUBLISHED_LOGIT = 0.4  # the logit of side a's chance


@dataclass(frozen=True, kw_only=True)
class SyntheticScenarios(SyntheticBattle):
    """A scenario's name is the logit that its additions bring."""

    def prepare(self, cells):
        rows = np.zeros(1, ROW)
        added = float(cells.get_value("scenario", 0)) * cells.get_numeric_values("additions")
        rows["logit"] = (
            PUBLISHED_LOGIT + added + cells.get_numeric_values("a_vp") * cells.get_numeric_values("vp_logit")
        )
        return PreparedInputs(rows)

    def has_base_force(self, settings):
        return settings["scenario"] != "empty"


SCENARIOS = SyntheticScenarios(
    **{field.name: getattr(GAME, field.name) for field in fields(GAME)}
    | {
        "name": "synthetic.scenario",
        "parameters": (
            Text("scenario", ""),
            Flag("additions", "", True),
            Integer("a_vp", "", 0, low=-99),
            Number("vp_logit", "", 0.1),
        ),
    }
)
add_model(SCENARIOS)


def run_tilt(scenario, **options):
    return simcc.tilt(scenario, game=SCENARIOS, jobs=1, **options)


def compute_true_score(logit):
    return special.expit(logit + np.array([ROLE_ADVANTAGE, -ROLE_ADVANTAGE])).mean()


@pytest.mark.parametrize(
    ("added", "vp", "expected_text"), [(1.2, -12, "side b with 12 more"), (-3, 30, "side a with 30 more")]
)
def test_restoring_vp_matches_the_known_value(added, vp, expected_text):
    table = run_tilt(str(added), trials=20_000)
    assert list(table["vp"]) == [0, 0, vp]
    assert list(table["score"]) == pytest.approx(
        [compute_true_score(PUBLISHED_LOGIT + shift) for shift in (0, added, 0)], abs=0.012
    )
    assert expected_text in table.attrs["verdicts"][1]


@pytest.mark.slow
def test_intervals_cover_the_shift_and_the_vp():
    shifts, amounts = [], []
    for seed in range(200):
        table = run_tilt("0.75", trials=1_000, seed=seed)
        shifts.append(
            table["shift_low"][1]
            < compute_true_score(PUBLISHED_LOGIT + 0.75) - compute_true_score(PUBLISHED_LOGIT)
            < table["shift_high"][1]
        )
        amounts.append(table.attrs["vp_needed"][1] < -7.5 < table.attrs["vp_needed"][2])
    assert min(np.mean(shifts), np.mean(amounts)) >= 0.93


def test_target_replaces_the_published_score():
    assert run_tilt("1", target=0.5, trials=100_000)["vp"].iloc[-1] == -14


def test_unreachable_target_gives_no_vp():
    table = run_tilt("2", vp_logit=0.001)
    assert list(table["version"]) == ["as published", "with additions"]
    assert table.attrs["verdicts"][1].startswith("No starting VP up to 80 was found")


def test_slight_tilt_needs_no_vp():
    assert run_tilt("0.02").attrs["verdicts"][1] == "It takes no VP to restore the published balance."


def test_unchanged_sample_has_a_shift_interval_of_positive_width():
    table = run_tilt("0.000001", target=0.5, trials=400)
    assert table["shift_low"][1] < table["shift"][1] == 0 < table["shift_high"][1]


def test_plot_marks_the_root():
    legend = simcc.plot(run_tilt("1.2", table="curve")).get_legend()
    assert legend.get_texts()[-1].get_text() == "reached at -12.0 VP"


@pytest.mark.parametrize(
    ("scenario", "options", "message"),
    [
        ("0", {}, "no additions"),
        ("empty", {}, "no troops"),
        ("1", {"a_vp": 3}, "tilt sets it"),
        ("1", {"vp_logit": "0.1,0.2"}, "one value"),
        ("1", {"target": 50}, "target must be"),
        ("1", {"trials": 3}, "trials must be"),
        ("1", {"precision": 0.0001}, "the limit is"),
    ],
)
def test_invalid_arguments_are_rejected(scenario, options, message):
    with pytest.raises(simcc.UserError, match=message):
        run_tilt(scenario, **options)
