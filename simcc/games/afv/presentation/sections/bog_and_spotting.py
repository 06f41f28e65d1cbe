"""The odds of bog checks, and of spotting hidden units."""

from functools import partial

from matplotlib.axes import Axes

from simcc.show.plots import plot_lines
from simcc.show.report.parts import Context, Plot, Section, Table
from simcc.show.tables import format_percent
from simcc.study.odds import odds

TITLE = "Bogging and spotting"
ORDER = 60
TABLE_NAMES = ("bog", "spotting")

EXAMPLE_BOG_NUMBER = 4
EXAMPLE_RANGE = 6


def build(context: Context) -> Section:
    bogs = odds("afv.bog", bog="2:7", checks="1:8")
    spotting = odds("afv.spotting", hindrance="0:3", distance="1:16")
    one_check, _, three_checks = bogs[bogs["bog"] == EXAMPLE_BOG_NUMBER]["bogged"].iloc[:3]
    open_ground_chance, _, orchard_chance, _ = spotting[spotting["distance"] == EXAMPLE_RANGE]["spotted"]

    def plot_chances(x: str, by: str, outcome: str, label: str, ax: Axes) -> None:
        plot_lines(bogs if outcome == "bogged" else spotting, x, [by], [outcome], ax).set(xlabel=label, ylabel="chance")

    return Section(
        parts=[
            f"With bog number {EXAMPLE_BOG_NUMBER}, a vehicle sticks on {format_percent(one_check)} of its checks, and "
            f"at least once in three checks {format_percent(three_checks)} of the time. A Hidden marker at range "
            f"{EXAMPLE_RANGE} is spotted by {format_percent(open_ground_chance)} of rolls, or "
            f"{format_percent(orchard_chance)} through an orchard. These chances are exact.",
            Plot("Bogged at least once (F.3)", partial(plot_chances, "checks", "bog", "bogged", "bog checks made")),
            Plot(
                "Spotted by one roll (D.3)", partial(plot_chances, "distance", "hindrance", "spotted", "range (hexes)")
            ),
            Table("bog", "bog chances", bogs, shown=False),
            Table("spotting", "spotting chances", spotting, shown=False),
        ],
        notes=["Ruling: bog and spotting rolls are the sum of both dice."],
    )
