"""All the King's Men: the calibre table, its tuning, and the other kinds of fire."""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from simcc.games.atkm.analysis.calibres import calibres
from simcc.games.atkm.presentation.plots import plot_calibres
from simcc.show.plots import plot_lines
from simcc.show.report.parts import Context, Plot, Section, Table, Verdict
from simcc.show.tables import format_percent
from simcc.study.odds import odds

TITLE = "All the King's Men"
ORDER = 80
TABLE_NAMES = ("atkm-firefights", "atkm-calibres", "atkm-tuned", "atkm-small-arms", "atkm-bursts", "atkm-shells")
GAME = "All the King's Men"

CLASSES = ("light", "medium", "heavy")
SAME_CLASS_KILL_TARGET = 0.2  # an example target for the tuner


def build(context: Context) -> Section:
    table = calibres()
    front = table[table["facing"] == "front"]
    same_class_chances = front[front["calibre"] == front["armour"]]["destroyed"]
    tuned = calibres(kills={f"{size}/{size}": SAME_CLASS_KILL_TARGET for size in CLASSES}, tolerance=0.02)
    saves = odds("atkm.shot", armour=CLASSES, calibre="heavy", save_on="2:6")
    chance_on_5, chance_on_4 = saves[saves["armour"] == "heavy"].set_index("save_on")["destroyed"][[5, 4]]
    small_arms = odds("atkm.small_arms", rifles=4, lmgs="0,1", cover="0:3")
    bursts = odds("atkm.burst", weapon=CLASSES, sighting="line_of_sight,on_table,off_table")
    shells = odds("atkm.shell", weapon=CLASSES, armour=CLASSES)
    tanks = [f"{count}x medium tank" for count in range(1, 7)]
    trials = 2_000 if context.quick else 20_000
    firefights = odds("atkm.firefight", a=tanks, b="heavy tank", trials=trials, seed=context.seed, jobs=context.jobs)
    firefights = firefights.filter(regex="^(a_wins|b_wins|draw)")
    firefights.columns = firefights.columns.str.replace("a_wins", "they_win").str.replace("b_wins", "heavy_wins")
    firefights.insert(0, "medium_tanks", range(1, len(tanks) + 1))
    weakest, ineffective_count = table.iloc[int(table["hurts"].argmin())], table["verdict"].str.contains("hurt").sum()
    verb_phrase = "seldom hurt" if weakest["hurts"] else "cannot hurt"
    return Section(
        verdicts=[
            Verdict(
                f"{weakest['calibre'].capitalize()} guns {verb_phrase} {weakest['armour']} armour.",
                f"{ineffective_count} of the {len(table)} pairings of calibre, armour and facing seldom or never hurt. "
                f"A gun destroys its own class from the front {format_percent(same_class_chances.min())} to "
                f"{format_percent(same_class_chances.max())} of the time.",
            )
        ],
        parts=[
            "In these rules for 54 mm figures, a gun rolls dice by its calibre and the target rolls saves by its "
            "armour. The hits left must exceed its toughness. These chances are exact, for a fresh firer within "
            "effective range. " + " ".join(table.attrs["verdicts"][1:]),
            Plot("One shot's chance to destroy an AFV (%)", partial(plot_calibres, table), (5.6, 4.4)),
            Plot(
                "How much the saving roll matters: a heavy gun, from the front", partial(_plot_saves, saves), (5.6, 4.4)
            ),
            "The rules do not say what a saving die needs. A heavy gun destroys heavy armour "
            f"{format_percent(chance_on_4)} of the time on 4+, and {format_percent(chance_on_5)} on 5+.",
            f"Suppose that each gun should destroy its own class about {SAME_CLASS_KILL_TARGET:.0%} of the time. "
            f"{' '.join(tuned.attrs['verdicts'][:2])} Set your own targets with `simcc calibres --kill`.",
            Table(
                "atkm-firefights",
                "Medium tanks against one heavy tank, in a firefight at 12 inches",
                firefights,
                percent=["they_win", "heavy_wins", "draw"],
            ),
            Table("atkm-calibres", "Every calibre, armour and facing", table, shown=False),
            Table("atkm-tuned", "The same, with the tuned values", tuned, shown=False),
            Table("atkm-small-arms", "Small arms against five figures", small_arms, shown=False),
            Table("atkm-bursts", "Explosives against five figures in line", bursts, shown=False),
            Table(
                "atkm-shells", "Explosives fired directly at an AFV, with a hull of estimated size", shells, shown=False
            ),
        ],
        notes=firefights.attrs["notes"],
    )


def _plot_saves(saves: pd.DataFrame, ax: Axes) -> None:
    plot_lines(saves, "save_on", ["armour"], ["destroyed"], ax).set_xlabel("the least die that saves")
