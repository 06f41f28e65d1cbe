"""The recommended cost list, which opens the report, and the evidence that it makes the game fairer."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from simcc.engine.io.roster_editing import build_edited_roster
from simcc.engine.stats.estimates import Interval
from simcc.show.balance import plot_win_chances
from simcc.show.report.parts import Context, Download, Part, Plot, Section, Table, Verdict, Widget
from simcc.show.report.shared_balance import choose_featured_names, compute_shared_balance, has_battles, is_estimated
from simcc.show.result_tables import summarize_table
from simcc.study.balance.result_tables import LISTED
from simcc.study.prices.study_result import StudyResult, format_list

TITLE = "Why this list"
ORDER = 5
supports_game = has_battles
TABLE_NAMES = ("cost-list", "balanced-roster", "before-and-after", "changes", "formula-costs")

TEXT_SUFFIXES = (".csv", ".tsv")


def build(context: Context) -> Section:
    result = compute_shared_balance(context)
    costs, estimated = result.frame("costs"), is_estimated(result)
    table, roster_download = partial(Table, estimated=estimated), _build_roster_download(context, result)
    captions = {result.facts["recommended"]: "With the list to print", LISTED: "At the listed costs"}
    parts: list[Part] = [
        f"The list is for games of {_format_budgets(result)} points. It was chosen to give even games, and then "
        "played in fresh battles between random legal purchases. A game is even if each side wins 40% to 60% of the "
        "time: those are the green bars.",
        *(
            Plot(caption, partial(plot_win_chances, costs, label), (5.6, 3), estimated)
            for label, caption in reversed(captions.items())
        ),
        table(
            "before-and-after",
            "What else was tried. A strong list is the best of many random legal ones",
            _rename_lists(summarize_table("comparison", result.frame("comparison")), result.facts["recommended"]),
        ),
        " ".join([*result.sentences["changes"], *result.sentences["comparison"]]),
        " ".join(["If your rules need a formula in place of a list:", *result.sentences["formula"]])
        * bool(result.sentences["formula"]),
        _describe_usage(result),
        table("cost-list", "the list, with each unit's score", costs, shown=False),
        roster_download,
        table("formula-costs", "the formula's costs", result.frame("formula"), shown=False),
    ]
    if len(changes := result.frame("changes")):
        parts.append(table("changes", "the further changes", changes, shown=False))
    verdicts = [make_list_verdict(costs, choose_featured_names(context, result), estimated)]
    if sentences := result.sentences["unfixable"]:
        verdicts.append(Verdict("Some units cannot be fixed by their cost.", " ".join(sentences), estimated=estimated))
    opening = Widget("cost_sheet.html", _describe_cost_sheet(context, result) | {"download": roster_download})
    return Section(verdicts, [part for part in parts if part], result.notes, opening)


def make_list_verdict(costs: pd.DataFrame, featured_names: Sequence[str], estimated: bool) -> Verdict:
    """`costs` is that table of `simcc.balance`. The first of `featured_names` makes the headline."""
    rows = {row["name"]: row for row in costs.to_dict("records")}

    def describe_cost(name: str) -> str:
        cost, new_cost = rows[name]["cost"], rows[name]["new_cost"]
        return (
            f"{name} should still cost {cost}." if cost == new_cost else f"{name} should cost {new_cost}, not {cost}."
        )

    recommended, rules = costs.attrs["recommended"], costs.attrs["rules"]
    before, after = (Interval(*costs.attrs["even_shares"][label]) for label in (LISTED, recommended))
    effect = f"No better list was found: {before.value:.0%} of games are an even contest as it is."
    if recommended != LISTED:
        changes = "costs and rules" if rules else "costs"
        effect = f"The new {changes} make {after.value:.0%} of games an even contest. Now {before.value:.0%} are."
    headline, *other_costs = map(describe_cost, featured_names)
    if rows[featured_names[0]]["new_cost"] >= max(costs.attrs["budgets"]):
        other_costs.insert(0, "That is all the points of the largest game, and it may be worth more.")
    return Verdict(
        headline, " ".join([*other_costs, effect]), recommended == LISTED or after.low > before.high, estimated
    )


def _format_budgets(result: StudyResult) -> str:
    return format_list([*map(str, result.facts["budgets"])])


def _rename_lists(comparison: pd.DataFrame, recommended: str) -> pd.DataFrame:
    names = {"new costs": "costs alone", LISTED: "listed costs", recommended: "the list to print"}
    return comparison.assign(prices=comparison["prices"].map(lambda label: names.get(label, label)))


def _describe_cost_sheet(context: Context, result: StudyResult) -> dict[str, Any]:
    groups: dict[str, list[tuple[str, int, int]]] = {}
    for name, cost, new_cost in result.tables["costs"][["name", "cost", "new_cost"]].to_numpy():
        groups.setdefault(context.roster.find(name).nation or "", []).append((name, cost, new_cost))
    labels = {LISTED: "Now", result.facts["recommended"]: "With this list"}
    return {
        "title": context.game.title,
        "groups": groups,
        "row_count": len(result.tables["costs"]) + 2 * len(groups),
        "rules": [f"{rule[0].upper()}{rule[1:]}." for rule in result.facts["rules"]],
        "budgets": _format_budgets(result),
        "shares": [(text, Interval(*result.facts["even_shares"][label])) for label, text in labels.items()],
        "estimated": is_estimated(result),
        "is_draft": context.quick,
    }


def _build_roster_download(context: Context, result: StudyResult) -> Download:
    """A page may be published, so of a workbook it embeds only the parsed units, and not the other sheets."""
    source_path = context.units if context.units and context.units.suffix.casefold() in TEXT_SUFFIXES else None
    edited = build_edited_roster(context.roster, source_path, Path("roster.csv"), result.facts["column_changes"])
    return Download("balanced-roster", "the roster with these costs", edited.content)


def _describe_usage(result: StudyResult) -> str:
    assignments = "".join(f" {name}={value:g}" for name, value in result.facts["settings"].items())
    return (
        f"To play the downloaded roster, add `--units FILE{assignments}` to a command. To write these costs into a "
        "copy of your own workbook, keep some costs, or test a formula of yours, see `simcc balance --help`."
    )
