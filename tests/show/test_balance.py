import numpy as np
import pandas as pd
import pytest

import simcc
from simcc.show.result_tables import summarize_table
from simcc.show.style import get_figure, render_image
from simcc.study.balance import study_balance
from tests.support.synthetic_game import GAME, build_roster

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def result():
    return study_balance(20, game=GAME, units=build_roster(), battles=8_000, vary="cost")


def list_plotted_costs(figure, label):
    return {
        ax.get_yticklabels()[round(y)].get_text(): x
        for ax in figure.axes
        for line in ax.lines
        if line.get_label() == label
        for x, y in line.get_xydata()
    }


def test_the_plot_has_both_costs_of_each_unit_and_both_distributions(result):
    costs, spread = result.frame("costs"), result.frame("spread")
    figure = get_figure(simcc.plot(costs))
    for label, column in (("listed cost", "cost"), ("new cost", "new_cost")):
        assert list_plotted_costs(figure, label) == dict(zip(costs["name"], costs[column], strict=True))
    even_shares = result.frame("comparison").set_index("prices")["even_share"]
    for ax, prices in zip(figure.axes, ("listed", "new costs"), strict=False):
        assert [bar.get_height() for bar in ax.patches] == list(spread[spread["prices"] == prices]["share"])
        assert f"\n{even_shares[prices]:.0%} (" in ax.get_title("left")


@pytest.mark.parametrize("unit_count", [2, 25, 64])
def test_no_unit_name_overlaps_another(result, unit_count):
    names = [f"$Unit number {index}$" for index in range(unit_count)]
    costs = pd.DataFrame({"name": names, "cost": 5, "new_cost": np.arange(unit_count) % 30 + 1})
    costs.attrs = result.frame("costs").attrs
    figure = get_figure(simcc.plot(costs))
    render_image(figure, "png")
    labels = [label for ax in figure.axes[2:] for label in ax.get_yticklabels()]
    assert sorted(label.get_text() for label in labels) == sorted(names)
    boxes = [label.get_window_extent() for label in labels]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_a_sweep_has_a_marker_for_each_variant():
    costs = simcc.balance(20, game=GAME, units=build_roster(), battles=4_000, vary="cost", terrain="open,fog")
    fog_costs = costs[costs["terrain"] == "fog"].set_index("name")["new_cost"]
    assert list_plotted_costs(get_figure(simcc.plot(costs)), "terrain fog") == fog_costs.to_dict()


@pytest.mark.parametrize(("table", "label_count"), [("comparison", 3), ("spread", 3)])
def test_other_tables_have_their_own_plots(result, table, label_count):
    assert len(simcc.plot(result.frame(table)).get_legend().get_texts()) == label_count


def test_worth_is_plotted_against_the_new_cost(result):
    worth = result.frame("worth").assign(worth_high=np.inf)
    points = simcc.plot(worth).containers[0].lines[0].get_xydata()
    assert points == pytest.approx(worth[["new_cost", "worth"]].to_numpy())


@pytest.mark.parametrize("table", ["changes", "unfixable", "formula", "nations"])
def test_a_table_without_a_plot_names_those_that_have_one(result, table):
    with pytest.raises(simcc.UserError, match=r"table=: comparison, spread, worth, costs\.$"):
        simcc.plot(result.frame(table))
    assert list(summarize_table(table, result.frame(table))) == list(result.tables[table])
