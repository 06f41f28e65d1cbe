import pytest

import simcc


@pytest.mark.parametrize(
    ("layout", "rows"),
    [
        ("line", "-4.5,0 -1.5,0 1.5,0 4.5,0"),
        ("block", "-1.5,-1.5 1.5,-1.5 -1.5,1.5 1.5,1.5"),
        ("ring", "{r},0 0,{r} -{r},0 0,-{r}"),
    ],
)
def test_formations_are_centred_and_spaced(tmp_path, layout, rows):
    (sheet := tmp_path / "team.csv").write_text("x,y\n" + rows.format(r=3 / 2**0.5).replace(" ", "\n"))
    named = simcc.odds("atkm.burst", weapon="light", layout=layout, figures=4, spacing=3)
    assert named.losses.item() == pytest.approx(simcc.odds("atkm.burst", weapon="light", layout=sheet).losses.item())
