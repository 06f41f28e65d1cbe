"""The plot of each kind of experiment."""

from pathlib import Path

import pytest

import simcc

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("in_empty_directory")]

SHOT = {"attacker": "Panther", "target": "Sherman", "distance": "2,9"}
WHAT_IF = {"model": "afv.shot", "sweep": SHOT, "plot": "broken"} | {
    "what_if": [{"sherman.morale": "11:12"}, {"title": "Dug in", "hull_down": True}]
}
LARGE_SWEEP = {"firepower": "6:14", "morale": "6:10", "facing": "front,rear"}
SOLVE = {"vary": "distance", "over": "0:36", "outcome": "miss"}


@pytest.mark.parametrize(
    "overrides",
    [
        {"sweep": LARGE_SWEEP | {"distance": "1:3"}},
        WHAT_IF,
        WHAT_IF | {"trials": 99, "sweep": SHOT | {"distance": "1:9"}},
        {"sweep": LARGE_SWEEP | {"distance": "1:3"}, "what_if": {"hull_down": True}},
        {"sweep": {"firepower": 9, "morale": 9}, "solve": SOLVE},
        {"sweep": LARGE_SWEEP, "solve": SOLVE},
        {
            "sweep": LARGE_SWEEP | {"distance": 3},
            "sensitivity": {"outcome": "broken"},
            "samples": 16,
            "title": "$1 <b> $",
        },
    ],
)
def test_every_study_has_a_plot_at_any_grid_size(overrides):
    simcc.run({"model": "afv.shot"} | overrides, "out")
    assert Path("out/plot.png").stat().st_size > 10_000


def test_the_plot_option_saves_another_format(write_file, cli):
    assert (
        cli("run", write_file("bog.toml", 'model = "afv.bog"\nsweep.bog = "3:6"'), "--plot", "bog.svg").exit_code == 0
    )
    assert "<svg" in Path("bog.svg").read_text(encoding="utf-8")
