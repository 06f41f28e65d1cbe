import pandas as pd
import pytest

import simcc
from simcc.show.gunnery import plot_danger, plot_kills
from simcc.show.style import get_or_create_axes


def test_plots_draw_their_tables_on_the_axes_given():
    kills = simcc.odds("afv.kill", firepower=10, morale=9, distance="1:4", facing="front,rear", shots=3, trials=500)
    hexes = simcc.danger(3, firepower=10, morale=9)
    curves, rose = get_or_create_axes(None), get_or_create_axes(None)
    assert (plot_kills(kills, curves), plot_danger(hexes, rose)) == (curves, rose)
    assert curves.lines[1].get_ydata().tolist() == kills[kills["facing"] == "rear"]["wrecked"].tolist()
    assert len(curves.collections) == 2
    assert rose.collections[0].get_array().tolist() == hexes["wrecked"].tolist()
    with pytest.raises(simcc.UserError, match="one attacker"):
        plot_kills(simcc.odds("afv.kill", firepower="9,10", morale=9, distance="1:4", shots=3))


def test_the_front_and_rear_wedges_widen_by_two_hexes_a_step():
    hexes = simcc.danger(5, firepower=10, morale=9)
    counts = pd.crosstab(hexes["distance"], hexes["facing"])
    assert counts["front"].tolist() == counts["rear"].tolist() == [1, 3, 5, 7, 9]
    assert counts.sum(axis=1).tolist() == [6, 12, 18, 24, 30]
    assert (hexes[hexes["facing"] == "rear"]["y"] < 0).all()
