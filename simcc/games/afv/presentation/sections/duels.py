"""Duels between every pair of tanks and guns, compared with their costs."""

from functools import partial

import pandas as pd

from simcc.engine.errors import UserError
from simcc.games.afv.analysis.gunnery import BROKEN_MORALE_OFFSETS, compute_duel_scores, compute_mean_duel_scores
from simcc.games.afv.presentation.example_units import choose_example_attacker, choose_example_target
from simcc.games.afv.presentation.plots import plot_duel_matrix, plot_duel_records
from simcc.games.afv.units import Unit
from simcc.show.report.parts import Context, Plot, Section, Table, Verdict
from simcc.show.tables import format_percent

TITLE = "Duels"
ORDER = 50
TABLE_NAMES = ("duel-records", "duels")

DISTANCES = (4, 8)
MAX_UNIT_COUNT, MAX_QUICK_UNIT_COUNT = 70, 10


def build(context: Context) -> Section:
    armed = [unit for unit in context.roster if unit.kind in ("afv", "gun") and unit.firepower]
    if len(armed) < 2:
        raise UserError("Duels need two armed tanks or anti-tank guns.")
    example_units = [choose_example_target(context.roster), choose_example_attacker(context.roster)]
    ordered_units = dict.fromkeys([*(unit for unit in example_units if unit in armed), *armed])
    units = list(ordered_units)[: MAX_QUICK_UNIT_COUNT if context.quick else MAX_UNIT_COUNT]
    estimated = any(unit.estimated for unit in units)
    names = [unit.name for unit in units]
    scores = compute_duel_scores(names, names, DISTANCES, **context.options)
    records = pd.DataFrame([dict(unit) for unit in units])[["name", "cost"]]
    if any(unit.cost != unit.compute_rule_cost() for unit in units):
        records["rule_cost"] = [unit.compute_rule_cost() for unit in units]
    records["duel_record"] = records["name"].map(compute_mean_duel_scores(scores))
    ranked = records.sort_values("duel_record", ascending=False, kind="stable")
    matrix_inches = min(10, 4 + len(units) / 6)
    text = (
        f"Two units stand at range {' and '.join(map(str, DISTANCES))}, front to front, and trade shots until one is "
        "wrecked. A score is the exact chance of winning, with a draw as half a win, and a record is the mean score "
        "against all the others. Hand weapons and unarmed vehicles take no part."
    )
    if len(units) < len(armed):
        text += f" Only the first {len(units)} of the roster's {len(armed):,} tanks and guns take part."
    return Section(
        verdicts=[_make_verdict(context, units, ranked)],
        parts=[
            text,
            Plot(
                "Duel record against listed cost",
                partial(plot_duel_records, records, [unit.name for unit in example_units]),
                (5.6, 4.6),
                estimated,
            ),
            Table(
                "duel-records",
                "Each unit's record",
                pd.concat([records[:1], ranked.drop(index=0)]),
                percent=["duel_record"],
                estimated=estimated,
            ),
            Plot(
                "The duel matrix: each row's score against each column, best first",
                partial(plot_duel_matrix, scores, list(ranked["name"])),
                (matrix_inches + 1.2, matrix_inches),
                estimated,
            ),
            Table("duels", "every duel", scores, shown=False, estimated=estimated),
        ],
        notes=scores.attrs["notes"],
    )


def _make_verdict(context: Context, units: list[Unit], ranked: pd.DataFrame) -> Verdict:
    unit, *others = units
    record = ranked.loc[ranked["name"] == unit.name, "duel_record"].item()
    rank = 1 + (ranked["duel_record"] > record + 1e-9).sum()
    offset_scores = [
        format_percent(
            compute_duel_scores([unit.name], [other.name for other in others], DISTANCES, **options)["score"].mean()
        )
        for options in (context.options | {"broken_morale_offset": offset} for offset in BROKEN_MORALE_OFFSETS[1:])
    ]
    evidence = (
        f"It scores {format_percent(record)} ({' or '.join(offset_scores)} if a broken tank loses 2 or 4 morale)."
    )
    same_cost_records = ranked[(ranked["cost"] == unit.cost) & (ranked["name"] != unit.name)]["duel_record"]
    if len(same_cost_records):
        evidence += f" Others listed at {unit.cost} points average {format_percent(same_cost_records.mean())}."
    return Verdict(
        f"{unit.name} is number {rank} of {len(ranked)}, one on one.",
        f"{evidence} A duel record is not a fair price.",
        estimated=any(unit.estimated for unit in units),
    )
