"""The effect of fire on the example target, by range and facing."""

from functools import partial
from typing import Any

import pandas as pd

from simcc.games.afv.analysis.gunnery import (
    BROKEN_MORALE_OFFSETS,
    MAX_HIT_DISTANCE,
    RALLY_CHANCE,
    add_broken_or_worse,
    danger,
)
from simcc.games.afv.presentation.example_units import choose_example_attacker, choose_example_target
from simcc.games.afv.presentation.plots import plot_shot
from simcc.games.afv.units import Unit
from simcc.show.gunnery import FACING_LABELS, plot_danger, plot_kills
from simcc.show.report.parts import Context, Plot, Section, Table, Verdict
from simcc.show.tables import format_percent
from simcc.study.odds import odds

TITLE = "Kill chances"
ORDER = 30
TABLE_NAMES = ("broken-morale", "weapons", "shots", "kills")

EXAMPLE_RANGE = 6
SHOT_COUNTS = (1, 3, 5)
ROSE_RADIUS = 10
CURVE_PLOT_SIZE = (5.6, 3.3)


def build(context: Context) -> Section:
    attacker, target = choose_example_attacker(context.roster), choose_example_target(context.roster)
    estimated = attacker.estimated or target.estimated
    max_range = min(attacker.range or 1, MAX_HIT_DISTANCE)
    distance = min(EXAMPLE_RANGE, max_range)
    pair = {"attacker": [attacker.name], "target": [target.name], **context.options}
    sweep = {"distance": range(1, max_range + 1), "facing": "front,rear", **pair}
    trials = 2_000 if context.quick else 1_000_000
    shots = add_broken_or_worse(odds("afv.shot", **sweep, trials=trials, progress=context.progress))
    kills = odds(
        "afv.kill",
        **sweep,
        shots=SHOT_COUNTS,
        rally_chance=(0, RALLY_CHANCE),
        trials=trials // 5,
        progress=context.progress,
    )
    rose = danger(min(max_range, ROSE_RADIUS), shots=3, **pair)
    weapons = _tabulate_weapons(context, target, distance)
    offsets = _tabulate_broken_morale(pair, distance)
    plot, table = partial(Plot, estimated=estimated), partial(Table, estimated=estimated)
    trial_count = int(shots["trials"].sum() + kills["trials"].sum())
    return Section(
        verdicts=[_make_verdict(attacker, target, distance, context.options)],
        parts=[
            f"{attacker.name} (firepower {attacker.firepower}) fires at {target.name} (morale {target.morale}) over "
            "open ground. The rules have no side armour, so a shot at the side equals one at the front; from the rear, "
            "morale is halved. A tank is wrecked by a second break, or at once if its defense is half the attack or "
            f"less. The curves come from {trial_count:,} rolled trials. Each plot has its own scale.",
            *(
                plot(
                    f"{caption}, from the {FACING_LABELS[facing]}",
                    partial(draw, frame[frame["facing"] == facing]),
                    CURVE_PLOT_SIZE,
                )
                for caption, draw, frame in (("One shot", plot_shot, shots), ("Wrecked", plot_kills, kills))
                for facing in ("front", "rear")
            ),
            plot(
                "Where the danger is: three shots from each hex. The target faces up",
                partial(plot_danger, rose),
                (5, 4),
            ),
            table(
                "broken-morale",
                f"If a broken tank loses morale: wrecked in {SHOT_COUNTS[-1]} shots at range {distance}",
                offsets,
                percent=["front_or_side", "rear"],
            ),
            Table(
                "weapons",
                f"Every weapon against {target.name}, at range {distance} or its own range if that is less (exact)",
                weapons,
                percent=list(weapons.columns[3:]),
                estimated=any(unit.estimated for unit in context.roster),
            ),
            table("shots", "the one-shot curves", shots, shown=False),
            table("kills", "the wreck curves", kills, shown=False),
        ],
        notes=[
            *shots.attrs["notes"],
            "The target stands still, and the attacker's gun never jams.",
            f"Ruling: a target that may rally holds a Recover card after {RALLY_CHANCE:.0%} of shots.",
            "Ruling: a broken tank keeps its morale, unless the roster gives a broken morale.",
            "Ruling: the rear is the 120° wedge whose tip is the hex behind the vehicle (B.1).",
        ],
    )


def _tabulate_broken_morale(pair: dict[str, Any], distance: int) -> pd.DataFrame:
    sweep = {"facing": "front,rear", "rally_chance": (0, RALLY_CHANCE), "broken_morale_offset": BROKEN_MORALE_OFFSETS}
    kills = odds("afv.kill", sweep, **pair, distance=distance, shots=SHOT_COUNTS[-1])
    front, rear = (rows.reset_index() for _, rows in kills.groupby("facing"))
    return pd.DataFrame(
        {
            "morale_lost": -front["broken_morale_offset"],
            "may_rally": front["rally_chance"].map({0: "no", RALLY_CHANCE: "yes"}),
            "front_or_side": front["wrecked"],
            "rear": rear["wrecked"],
        }
    )


def _tabulate_weapons(context: Context, target: Unit, distance: int) -> pd.DataFrame:
    armed = [unit for unit in context.roster if unit.firepower and unit.range]
    frame = pd.DataFrame(
        [(unit.name, unit.firepower, min(distance, unit.range or 1)) for unit in armed],
        columns=["attacker", "firepower", "distance"],
    )
    cells = {"attacker": frame["attacker"], "target": [target.name], "distance": frame["distance"].unique()}
    shots = add_broken_or_worse(odds("afv.shot", cells, facing="front,rear", **context.options))
    kills = odds("afv.kill", cells, facing="front,rear", shots=3, **context.options)
    for results, outcome, title in ((shots, "broken_or_worse", "broken_or_worse"), (kills, "wrecked", "wrecked_in_3")):
        for facing, rows in results.groupby("facing"):
            frame[f"{title}_{facing}"] = frame[["attacker", "distance"]].merge(rows, how="left")[outcome]
    return frame.sort_values("wrecked_in_3_front", ascending=False, kind="stable")


def _make_verdict(attacker: Unit, target: Unit, distance: int, options: dict[str, Any]) -> Verdict:
    cells = {"attacker": [attacker.name], "target": [target.name], "distance": distance, "facing": "front,rear"}
    kills = odds("afv.kill", cells, shots=3, broken_morale_offset=BROKEN_MORALE_OFFSETS, **options)
    (front, *offset_chances), (rear, *_) = kills["wrecked"].to_numpy().reshape(2, -1)
    if front >= 0.5:
        headline = f"{attacker.name} can take on {target.name} from the front."
    elif rear >= 2 * front and rear >= 0.1:
        headline = f"{attacker.name} should get behind {target.name}."
    else:
        headline = f"{attacker.name} is slow to wreck {target.name} from any side."
    return Verdict(
        headline,
        f"At range {distance}, three shots wreck it {format_percent(rear)} of the time from the rear, and "
        f"{format_percent(front)} from the front or side ({format_percent(offset_chances[0])} or "
        f"{format_percent(offset_chances[1])} if a broken tank loses 2 or 4 morale).",
        estimated=attacker.estimated or target.estimated,
    )
