"""Displaying the tables of studies: the columns that fit a screen, and the plot of each table."""

import pkgutil
from typing import cast

import pandas as pd
lazy from matplotlib.axes import Axes

from simcc.engine.errors import UserError
from simcc.games import find_declaring_games
lazy from simcc.show.style import enable_notebook_display

TEXT_ONLY_TABLES = (
    "exchange",
    "expert",
    "skill",
    "rivals",
    "stats",
    "rules",
    "calibration",
    "interactions",
    "counters",
    "lists",
    "never",
    "equilibrium",
    "victory_points",
    "search_path",
)
HIDDEN_COLUMNS = {
    "advice": ("poor_points", "good_points", "excellent_points", "on_target", "settings", "trials"),
    "prices": ("estimated", "references_low", "references_high"),
    "comparison": ("battles", "rms_low", "rms_high", "best_army", "underspending", "unaffordable"),
    "compare.worth": (
        "fair_before_low",
        "fair_before_high",
        "fair_after_low",
        "fair_after_high",
        "cost_before",
        "cost_after",
    ),
    "playtests.games": ("predicted_low", "predicted_high"),
    "balance.comparison": ("units_even_share", "recommended", "battles"),
}
PLOTS = {
    "prices": "simcc.show.prices:plot_prices",
    "break_even": "simcc.show.prices:plot_break_even",
    "calibration": "simcc.show.prices:plot_calibration",
    "battle": "simcc.show.battle:plot_battle",
    "balance.comparison": "simcc.show.balance:plot_comparison",
    "balance.spread": "simcc.show.balance:plot_balance_spread",
    "balance.worth": "simcc.show.balance:plot_worth",
    "curve": "simcc.show.tilt:plot_tilt_curve",
    "what_if": "simcc.show.experiments.analysis_plots:plot_what_if",
    "search": "simcc.show.experiments.analysis_plots:plot_target_search",
    "solve.targets": "simcc.show.experiments.analysis_plots:plot_targets",
    "sensitivity": "simcc.show.experiments.analysis_plots:plot_sensitivity",
}
MULTI_PANEL_PLOTS = {
    "distribution": "simcc.show.distribution:plot_distribution",
    "balance.costs": "simcc.show.balance:plot_balance",
    "compare.worth": "simcc.show.compare:plot_worth_changes",
    "worth_changes": "simcc.show.compare:plot_worth_changes",
    **{
        f"playtests.{name}": "simcc.show.playtests:plot_playtests"
        for name in ("games", "sides", "units", "calibration", "next")
    },
    "spread": "simcc.show.pointbuy:plot_spread",
    "audit": "simcc.show.pointbuy:plot_audit",
}


def qualify_table_name(name: str, frame: pd.DataFrame) -> str:
    """Prefix `name` with `attrs["study"]`, which a study sets if another one has tables of the same names."""
    return f"{frame.attrs['study']}.{name}" if "study" in frame.attrs else name


def find_plots() -> dict[str, str]:
    """Map the name of each table that has a plot to the plot's `module:function`."""
    references = PLOTS | MULTI_PANEL_PLOTS
    for name, game in find_declaring_games("plots").items():
        if name in references:
            raise UserError(f"The game {game.name} declares a plot of the table {name!r}, which simcc has. Rename it.")
        references[name] = game.plots[name]
    return references


def plot_study_table(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot a study's table with the function registered for `frame.attrs["table"]`."""
    name, references = frame.attrs["table"], find_plots()
    if (key := qualify_table_name(name, frame)) not in references or frame.empty:
        table_names = [other.rpartition(".")[2] for other in references]
        choices = dict.fromkeys(other for other in table_names if qualify_table_name(other, frame) in references)
        raise UserError(f"This {name} table has no plot. Ask for one of these with table=: {', '.join(choices)}.")
    plot_table = pkgutil.resolve_name(references[key])
    if key not in MULTI_PANEL_PLOTS:
        return cast("Axes", plot_table(frame, ax))
    if ax is not None:
        raise UserError(f"The plot of the {name} table has several panels, so it cannot be drawn on given axes.")
    return enable_notebook_display(plot_table(frame).axes[0])


def is_printed_by_default(name: str) -> bool:
    """Return whether the table `name` has information that its sentences lack."""
    return name not in TEXT_ONLY_TABLES


def summarize_table(name: str, frame: pd.DataFrame) -> pd.DataFrame:
    name = qualify_table_name(name, frame)
    if name in ("nations", "balance.armies"):
        keys = [column for column in frame if not str(column).startswith("score") and column != "year"]
        keys = [column for column in keys if column == "nation" or frame[column].nunique() > 1]
        summary = frame.pivot_table("score", keys, "year", sort=False).sort_index(axis=1).rename(columns=str)
        years = list(summary.columns)
        summary = summary.reset_index()
        summary.attrs = {"outcomes": dict.fromkeys(years, "flag"), "parameters": frame.attrs["parameters"]}
        return summary
    fixed_parameters = [
        column
        for column in frame.attrs["parameters"]
        if column in frame and frame[column].nunique() == 1 and column != "value"
    ]
    summary = frame.drop(columns=[*HIDDEN_COLUMNS.get(name, ()), *fixed_parameters], errors="ignore")
    if name == "comparison":  # the longest text goes last, where it may wrap
        summary["best_force"] = summary.pop("best_force")
    return summary
