import pandas as pd
import pytest

from simcc.show.prices import label_points, plot_prices
from simcc.show.style import get_or_create_axes
from simcc.study.prices.verdicts import FAIR


@pytest.mark.parametrize("scale", [1, 1_000])
def test_square_root_ticks_span_costs_of_any_scale(scale):
    costs = pd.Series([4, 5, 6, 90]) * scale
    frame = pd.DataFrame({"name": [*"abcd"], "cost": costs, "fair": costs, "verdict": FAIR, "estimated": False})
    ax = plot_prices(frame.assign(fair_low=0.9 * costs, fair_high=1.1 * costs))
    assert ax.get_xscale() == "function"
    assert {5 * scale, 75 * scale} <= set(ax.get_xticks())


@pytest.mark.parametrize("parameters", [[], ["variant"]])
def test_an_unbounded_interval_reaches_the_top_of_the_plot(parameters):
    frame = pd.DataFrame({"variant": [1, 2], "name": "a", "cost": 4, "fair": [3.0, 6.0], "verdict": FAIR})
    frame = frame.assign(fair_low=2.0, fair_high=[4.0, float("inf")], estimated=False)
    frame.attrs["parameters"] = parameters
    ax = plot_prices(frame)
    [bars] = ax.containers[0].lines[2]
    assert [segment[1, 1] for segment in bars.get_segments()] == pytest.approx([4, ax.get_ylim()[1]])


def test_every_unit_of_a_small_roster_has_a_clear_label():
    names, ax = pd.Series([f"Tank number {index}" for index in range(16)]), get_or_create_axes(None)
    xs, ys = pd.Series([1.0] * 8 + [2.0] * 7 + [30.0]), pd.Series([1 + index / 10 for index in range(15)] + [30.0])
    ax.scatter(xs, ys)
    label_points(ax, names, xs, ys)
    boxes = {text.get_text(): text.get_window_extent() for text in ax.texts if text.get_text()}
    assert [*boxes] == [*names]
    assert all(box.count_overlaps([*boxes.values()]) == 1 for box in boxes.values())
