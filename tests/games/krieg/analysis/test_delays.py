import pytest

import simcc
from tests.support.krieg.oracle import HEADER, compute_arrival_probabilities


def test_alternate_track_departure_matches_oracle():
    for row in simcc.delays().itertuples():
        standard, actual = (
            compute_arrival_probabilities(row.drm, "standard", 301),
            compute_arrival_probabilities(row.drm, "alternate"),
        )
        gaps = [one - other for one, other in zip(actual, standard, strict=True)]
        assert row.departure == pytest.approx(sum(map(abs, gaps)) / 2, abs=1e-9)
        assert row.difference == pytest.approx(sum(turn * gap for turn, gap in enumerate(gaps, 1)), abs=1e-9)
        assert row.late == pytest.approx(sum(actual[6:]))
        assert sum(actual[: row.nine_in_ten - 1]) < 0.9 <= sum(actual[: row.nine_in_ten])


def test_optimized_track_equals_built_in_closer_track_and_has_standard_means():
    assert simcc.delays(closer=True).attrs["track"] == simcc.delays("closer").attrs["track"]
    means = simcc.odds("krieg.delay", track="standard,closer", drm="-5:5").pivot(
        index="drm", columns="track", values="mean_turns"
    )
    assert list(means.closer) == pytest.approx(list(means.standard))


def test_optimizer_improves_custom_track_and_uncapped_rule(tmp_path):
    (sheet := tmp_path / "mine.csv").write_text(HEADER + "-1,A,0,0,0,0,0\n0,A,A,A,A,A,-1\n1,0,0,0,0,0,0\n")
    for frame in simcc.delays(sheet, closer=True), simcc.delays(closer=True, capped=False):
        assert frame.difference.abs().max() < (frame.before - frame.standard_mean).abs().max() / 2


@pytest.mark.parametrize("name", ["track.csv", "track.xlsx"])
def test_saved_track_round_trips_and_is_not_overwritten(cli, tmp_path, name):
    assert cli("delays", "--closer", "--out", tmp_path / name, "--plot", tmp_path / "means.png").exit_code == 0
    assert (tmp_path / "means.png").exists()
    assert simcc.delays(tmp_path / name).attrs["track"] == simcc.delays("closer").attrs["track"]
    assert "already exists" in cli("delays", "--out", tmp_path / name).stderr
