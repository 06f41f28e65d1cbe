"""Totaler Krieg!: the odds of the Alternate Delay Track, partisan recruitment and Sortie to Glory!"""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from simcc.games.krieg.analysis.delays import delays
from simcc.games.krieg.presentation.plots import plot_delays
from simcc.show.plots import plot_lines
from simcc.show.report.parts import Context, Plot, Section, Table, Verdict
from simcc.show.tables import format_percent
from simcc.study.odds import odds

TITLE = "Totaler Krieg! house rules"
ORDER = 85
TABLE_NAMES = ("krieg-delays", "krieg-closer-track", "krieg-partisan", "krieg-recruitment", "krieg-strength")
GAME = "Totaler Krieg!"

TRACKS = ("standard", "alternate")
GROUP_SIZE, PARTISAN_STEP_COUNT = 6, 10
HEADINGS = {
    "drm": "drm",
    "standard_mean": "standard_mean",
    "mean": "track_mean",
    "late": "later_than_turn_6",
    "nine_in_ten": "nine_in_ten_back_by",
    "departure": "share_on_other_turns",
}


def build(context: Context) -> Section:
    table, closer = delays(), delays(closer=True)
    groups = odds("krieg.group", drms=f"{GROUP_SIZE}x0", track=TRACKS, turn="1:12")
    standard_chance, track_chance = groups[groups["turn"] == 6]["all_arrived"]
    sortie = odds("krieg.sortie", track=TRACKS, turns=6)
    steps = odds("krieg.recruitment", steps=PARTISAN_STEP_COUNT, drm="-1:3", axis_option="deny,take")
    denied, taken = (row for _, row in steps[steps["drm"] == 0].iterrows())
    strengths = odds("krieg.strength", pool="4x1 2x2 3", drawn="1:4", at_least=4)
    return Section(
        verdicts=[
            Verdict(
                "The Alternate Delay Track adds long waits.",
                f"{GROUP_SIZE} units with no DRM are all back by turn 6 in {format_percent(track_chance)} of games, "
                f"against {format_percent(standard_chance)} by the standard rule. Its means differ by up to "
                f"{table['difference'].abs().max():.2f} turns.",
            )
        ],
        parts=[
            "A delayed unit normally returns after a die roll plus its modifier (DRM) in turns, six at most. On the "
            "Alternate Delay Track it rolls every turn until it arrives, so nobody knows when that will be. "
            f"{table.attrs['verdicts'][0]} All figures here are exact.",
            "`simcc delays --closer` looks for a track that keeps the doubt and mends the means. "
            f"{closer.attrs['verdicts'][1]}",
            Plot("Mean delay by DRM", partial(plot_delays, closer)),
            Plot(f"All of {GROUP_SIZE} units with no DRM are back", partial(_plot_group_arrivals, groups)),
            Table(
                "krieg-delays",
                "The Alternate Delay Track against the standard rule",
                table[list(HEADINGS)].rename(columns=HEADINGS),
                percent=[HEADINGS["late"], HEADINGS["departure"]],
            ),
            Table("krieg-closer-track", "The closer track", pd.DataFrame(closer.attrs["track"]), shown=False),
            f"Sortie to Glory! costs {sortie['turns_lost'][0]:.2f} turns of naval transport on average. On the track "
            f"it costs {sortie['turns_lost'][1]:.2f}, and more than 6 in {format_percent(sortie['longer'][1])} of "
            "games.",
            f"Of {PARTISAN_STEP_COUNT} partisan steps with no Political DRM, the Western player chooses "
            f"{denied['western']:.1f} and the Soviet player {denied['soviet']:.1f} if the Axis always denies; "
            f"{denied['lost']:.1f} are lost. If the Axis takes Nationalists, it gains {taken['axis']:.1f} steps, and "
            f"the Allies place {taken['western'] + taken['soviet']:.1f}.",
            Table("krieg-partisan", "The placement table by DRM", odds("krieg.partisan", drm="-3:5"), shown=False),
            Table("krieg-recruitment", "Partisan steps over a game", steps, shown=False),
            Table("krieg-strength", "Corps drawn from an invented pool", strengths, shown=False),
        ],
        notes=[*table.attrs["notes"][1:], *steps.attrs["notes"]],
    )


def _plot_group_arrivals(groups: pd.DataFrame, ax: Axes) -> None:
    plot_lines(groups, "turn", ["track"], ["all_arrived"], ax).set_ylabel("chance that all are back")
    ax.legend(ax.lines, ["standard rule", "track"], loc="lower right")
