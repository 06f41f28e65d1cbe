"""Exact odds over morale and firepower, which are independent of the roster's units."""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from simcc.games.afv.analysis.gunnery import add_broken_or_worse
from simcc.show.plots import plot_heat_map, set_probability_scale
from simcc.show.report.parts import Context, Part, Plot, Section, Table
from simcc.study.odds import odds

TITLE = "Morale × firepower"
ORDER = 40
TABLE_NAMES = ("plane",)

MIN_STAT_SPAN = (3, 16)
DISTANCE = 6


def build(context: Context) -> Section:
    stats = [*MIN_STAT_SPAN, *(stat for unit in context.roster for stat in (unit.morale, unit.firepower) if stat)]
    stat_range = range(min(stats), max(stats) + 1)
    cells = {"facing": "front,rear", "morale": stat_range, "firepower": stat_range}
    grid = add_broken_or_worse(odds("afv.defense", cells, jobs=context.jobs))
    grid["wrecked_in_3"] = odds("afv.kill", cells, distance=DISTANCE, shots=3, jobs=context.jobs)["wrecked"]
    parts: list[Part] = ["These exact chances, in percent, hold for any counter: find the firepower and the morale."]
    for outcome, caption in (
        ("broken_or_worse", "A hit breaks or wrecks it"),
        ("wrecked_in_3", f"Three shots at range {DISTANCE} wreck it"),
    ):
        for facing, facing_label in (("front", "front or side"), ("rear", "rear")):
            draw = partial(_plot_grid, grid[grid["facing"] == facing], outcome)
            parts.append(Plot(f"{caption}: from the {facing_label}", draw, (5.6, 3.8)))
    return Section(parts=[*parts, Table("plane", "the whole plane", grid, shown=False)])


def _plot_grid(grid: pd.DataFrame, outcome: str, ax: Axes) -> None:
    set_probability_scale(plot_heat_map(grid, "firepower", "morale", outcome, ax), "chance")
    ax.set(xlabel="attacker's firepower", ylabel="target's morale")
    if ax.texts and (colour_bar := ax.images[0].colorbar):
        colour_bar.remove()  # the cells are labelled, and need the width
