from fractions import Fraction

import pytest

import simcc
from tests.support.krieg.oracle import HEADER


def test_track_file_may_lead_to_higher_boxes(tmp_path):
    (sheet := tmp_path / "track.csv").write_text(HEADER + "+1,0,0,0,Delay 0,0,0\n0,Arrives,a,A,+1,1,Delay +1\n")
    frame = simcc.odds("krieg.delay", track=sheet, drm="-3,0,1")
    assert list(frame.mean_turns) == pytest.approx([Fraction(3), 3, 4])
    assert "nearest box" in frame.attrs["notes"][0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0,A,A,A,A,A,2", "no row for box 2"),
        ("0,A,A,A,A,A,A\n2,A,A,A,A,A,A", "no row for box 1"),
        ("0,A,A,A,A,A,1\n1,1,1,1,1,1,1", "box 1 can never arrive"),
        ("0,A,A,A,A,A,A\n0,A,A,A,A,A,0", "more than one row for box 0"),
        ("0,A,A,A,A,A,soon", "column G.*'soon'"),
        ("0,A,A,A,A,A,", "a value is needed"),
    ],
)
def test_invalid_track_file_is_rejected(tmp_path, rows, message):
    (sheet := tmp_path / "track.csv").write_text(HEADER + rows)
    with pytest.raises(simcc.UserError, match=message):
        simcc.odds("krieg.delay", track=sheet)
