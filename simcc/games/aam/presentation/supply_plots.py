"""Plots of a supply study."""

import textwrap
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from simcc.games.aam.analysis.supply.effects import COUNTED_ACCOUNTS
from simcc.games.aam.campaign.parameters import RANKS, ROLES
from simcc.show.style import (
    BLACK,
    BLUE,
    COLOURS,
    GREY,
    VERMILION,
    add_footnote,
    apply_style,
    create_figure,
    format_axis_as_percent,
    get_or_create_axes,
)

SIDE_COLOURS = (BLUE, VERMILION)
MAX_NOTE_LENGTH = 600
MIN_PANEL_HEIGHT, ROW_HEIGHT = 4.0, 0.45  # inches
LABEL_WIDTH = 44  # characters


def add_notes(frame: pd.DataFrame, artist: Axes | Figure) -> None:
    """Add the notes as a footnote, truncated: a large roster's list of unmodelled abilities would fill the figure."""
    add_footnote(artist, [textwrap.shorten(note, MAX_NOTE_LENGTH, placeholder=" …") for note in frame.attrs["notes"]])


def get_or_create_titled_axes(frame: pd.DataFrame, ax: Axes | None, row_height: float = 0) -> Axes:
    if ax is None:
        ax = get_or_create_axes(None, height=max(5.3, row_height * len(frame)))
        ax.set_title(frame.attrs["title"])
        add_notes(frame, ax)
    return ax


def compute_error_bars(frame: pd.DataFrame, name: str) -> Any:
    return np.nan_to_num(np.maximum([frame[name] - frame[f"{name}_low"], frame[f"{name}_high"] - frame[name]], 0))


def format_chance_axis(frame: pd.DataFrame, ax: Axes) -> None:
    if not frame.attrs["is_campaign"]:
        ax.axhline(frame.attrs["target"], color=GREY, lw=1, ls="--", label="target")
    ax.set(ylim=(0, 1), ylabel=label_chance(frame))
    format_axis_as_percent(ax.yaxis)


def label_chance(frame: pd.DataFrame) -> str:
    return f"{'the attacker' if frame.attrs['is_campaign'] else frame.attrs['sides'][0]} wins (with 95% interval)"


def mark_baseline(rows: pd.DataFrame, x: Any, ax: Axes) -> None:
    """Circle the point whose parameters equal the operation's own."""
    baseline = {name: value for name, value in rows.attrs["given"].items() if name in rows}
    if (is_baseline := (rows[list(baseline)] == pd.Series(baseline)).all(axis=1)).any():
        ax.plot(
            x[is_baseline], rows.loc[is_baseline, "attacker_wins"], "o", ms=13, mfc="none", mec=BLACK, label="as given"
        )


@apply_style
def plot_ranks(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    ax, (attacker, defender) = get_or_create_titled_axes(frame, ax), frame.attrs["sides"]
    if frame.attrs["is_campaign"]:
        return plot_rank_leads(frame, ax)
    points = [frame.attrs["given"][f"{rank}_points"] for rank in RANKS]
    for rank, colour, marker in zip(range(len(RANKS)), COLOURS, "osD", strict=False):
        rows, label = frame[frame["defender_rank"] == rank], f"{defender} at rank {rank}"
        errors = compute_error_bars(rows, "attacker_wins")
        ax.errorbar(rows["attacker_rank"], rows["attacker_wins"], errors, color=colour, marker=marker, label=label)
    mark_baseline(frame, frame["attacker_rank"], ax)
    format_chance_axis(frame, ax)
    ax.set_xticks(range(len(RANKS)), [f"{rank}: {name}, {points[rank]}" for rank, name in enumerate(RANKS)])
    ax.set(xlabel=f"{attacker}'s rank, and its points a day", xlim=(-0.3, len(RANKS) - 0.7))
    ax.legend(ncols=2, handlelength=2)
    return ax


def plot_rank_leads(frame: pd.DataFrame, ax: Axes) -> Axes:
    """Plot a line for each operation of a campaign, through its mean chance at each lead in ranks."""
    for (label, rows), colour in zip(frame.groupby("operation", sort=False), cycle(COLOURS)):
        leads = rows["attacker_rank"] - rows["defender_rank"]
        ax.errorbar(leads, rows["attacker_wins"], compute_error_bars(rows, "attacker_wins"), fmt="o", color=colour)
        ax.plot(rows.groupby(leads)["attacker_wins"].mean(), color=colour, label=label)
    format_chance_axis(frame, ax)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel("the attacker's rank minus the defender's")
    ax.legend(handlelength=2)
    return ax


@apply_style
def plot_days(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    ax = get_or_create_titled_axes(frame, ax)
    for side, name, colour, marker in zip(ROLES, frame.attrs["sides"], SIDE_COLOURS, "os", strict=True):
        column = f"{side}_strength"
        ax.errorbar(
            frame["day"], frame[column], compute_error_bars(frame, column), color=colour, marker=marker, label=name
        )
    ax.set_xticks(
        frame["day"], [f"{day}\n{played:.0%}" for day, played in zip(frame["day"], frame["played"], strict=True)]
    )
    ax.set(xlabel="day, and the share of operations that reach it", ylabel="mean points in the roster")
    ax.set_ylim(bottom=0)
    ax.legend()
    return ax


@apply_style
def plot_accounts(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    ax, rows = get_or_create_titled_axes(frame, ax), frame[~frame["account"].isin(COUNTED_ACCOUNTS)]
    for shift, side, name, colour in zip((-0.2, 0.2), ROLES, frame.attrs["sides"], SIDE_COLOURS, strict=True):
        bars = ax.barh(
            np.arange(len(rows)) + shift, rows[side], 0.4, xerr=compute_error_bars(rows, side), color=colour, label=name
        )
        ax.bar_label(bars, fmt="%.1f", padding=3, fontsize=8)
    label_rows(ax, rows["account"].str.replace("_", " "))
    ax.set_xlabel("mean points an operation")
    ax.margins(x=0.1)
    ax.legend(handlelength=1.5)
    return ax


def label_rows(ax: Axes, labels: pd.Series, font_size: float = 9) -> None:
    ax.set_yticks(range(len(labels)), labels, fontsize=font_size if len(labels) < 10 else 7.5)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.grid(False, axis="y")


@apply_style
def plot_first_day(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    ax, positions = get_or_create_titled_axes(frame, ax), np.arange(len(frame))
    first_result = "the first operation" if frame.attrs["is_campaign"] else "the first battle"
    success = "win most later operations" if frame.attrs["is_campaign"] else "wins the operation"
    ax.hlines(positions, frame["after_loss"], frame["after_win"], color="#dddddd", lw=6)
    for name, label, colour, marker in (("after_loss", "losing", VERMILION, "s"), ("after_win", "winning", BLUE, "o")):
        style: Any = {"fmt": marker, "ms": 7, "color": colour, "label": f"after {label} {first_result}"}
        ax.errorbar(frame[name], positions, xerr=compute_error_bars(frame, name), **style)
    label_rows(ax, frame["rules"])
    ax.set(xlim=(0, 1), ylim=(len(frame) - 0.5, -1.2), xlabel=f"{frame.attrs['sides'][0]} {success}")
    format_axis_as_percent(ax.xaxis)
    ax.legend(ncols=2, loc="upper center", handlelength=1, fontsize=8, columnspacing=0.8)
    return ax


@apply_style
def plot_policies(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    ax = get_or_create_titled_axes(frame, ax)
    colours = [SIDE_COLOURS[f"{ROLES[1]}_" in setting] for setting in frame["setting"]]
    ax.barh(range(len(frame)), 100 * frame["change"], xerr=100 * compute_error_bars(frame, "change"), color=colours)
    ax.axvline(0, color=GREY, lw=1)
    label_rows(ax, frame["policy"])
    ax.set_xlabel(f"change in {frame.attrs['sides'][0]}'s chance, in percentage points")
    return ax


@apply_style
def plot_search_path(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot each candidate against the size of its change or, in a campaign, against its operation."""
    ax, is_campaign = get_or_create_titled_axes(frame, ax), frame.attrs["is_campaign"]
    rule_indices, rules = pd.factorize(frame["rule"])
    positions = frame["size"]
    if is_campaign:
        numbers = frame["operation"].str.partition(".")[0].astype(int)
        positions = numbers + 0.7 * ((rule_indices + 0.5) / len(rules) - 0.5)
        ax.hlines(frame["target"], numbers - 0.4, numbers + 0.4, color=GREY, lw=1, ls="--", label="target")
        ax.set_xticks(numbers.unique())
    for rule, colour, marker in zip(rules, COLOURS, "osD^vPX*", strict=False):
        rows = frame[frame["rule"] == rule]
        errors = compute_error_bars(rows, "attacker_wins")
        ax.errorbar(positions[rows.index], rows["attacker_wins"], errors, fmt=marker, ms=5, color=colour, label=rule)
    format_chance_axis(frame, ax)
    ax.set_xlabel("operation" if is_campaign else "size of the change, relative to the rule's scale")
    ax.set(ylim=(0, 1.2), yticks=np.linspace(0, 1, 6))
    ax.legend(ncols=4, loc="upper center", handlelength=1.5, fontsize=8, columnspacing=0.8)
    return ax


def plot_against_targets(frame: pd.DataFrame, labels: pd.Series, ax: Axes) -> None:
    """Plot each row's chance over the band of its target. A campaign's rows are grouped by operation."""
    if frame.attrs["is_campaign"]:
        labels = frame["operation"].map(lambda title: textwrap.shorten(title, 24, placeholder="…")) + ": " + labels
        frame = frame.iloc[np.argsort(pd.factorize(frame["operation"])[0], kind="stable")]
    positions, tolerance = np.arange(len(frame)), frame.attrs["tolerance"]
    ax.barh(positions, 2 * tolerance, 1, frame["target"] - tolerance, color="#dddddd", label="target")
    if "as_given" in frame:
        errors = compute_error_bars(frame, "as_given")
        ax.errorbar(frame["as_given"], positions + 0.15, xerr=errors, fmt="s", color=GREY, label="as given")
    is_recommended = frame["recommended"].to_numpy() if "recommended" in frame else np.ones(len(frame), bool)
    for mask, colour, label in ((~is_recommended, GREY, None), (is_recommended, BLUE, "recommended")):
        errors = compute_error_bars(frame[mask], "attacker_wins")
        ax.errorbar(frame["attacker_wins"][mask], positions[mask], xerr=errors, fmt="o", color=colour, label=label)
    label_rows(ax, labels[frame.index].map(lambda label: textwrap.fill(label, LABEL_WIDTH)), 8)
    ax.set(xlim=(0, 1), ylim=(len(frame) - 0.5, -0.5 - 0.13 * len(frame)), xlabel=label_chance(frame))
    format_axis_as_percent(ax.xaxis)
    ax.legend(ncols=3, loc="upper center", handlelength=1, fontsize=8, columnspacing=0.8)


@apply_style
def plot_advice(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    ax, template = get_or_create_titled_axes(frame, ax, ROW_HEIGHT), "rank {attacker_rank} against {defender_rank}"
    frame = frame[~frame.duplicated([name for name in ("operation", "settings") if name in frame])]
    labels = [
        ("as given, " * (row["choice"] == "as given") + template).format(**row)
        + " at {poor_points}/{good_points}/{excellent_points}".format(**row) * (row["choice"] == "change the points")
        + f", {row['other_changes']}" * bool(row["other_changes"])
        for _, row in frame.iterrows()
    ]
    plot_against_targets(frame, pd.Series(labels, frame.index), ax)
    return ax


@apply_style
def plot_robustness(frame: pd.DataFrame, ax: Axes | None = None) -> Axes:
    ax = get_or_create_titled_axes(frame, ax, ROW_HEIGHT)
    plot_against_targets(frame, frame["players"], ax)
    return ax


PANELS = {
    "advice": ("The choices, on fresh dice", plot_advice),
    "robustness": ("The advice with other players", plot_robustness),
    "ranks": ("The nine pairs of ranks", plot_ranks),
    "search_path": ("What the search tried", plot_search_path),
    "days": ("Roster strength day by day", plot_days),
    "accounts": ("Where the supply goes", plot_accounts),
    "first_day": ("What the first win decides", plot_first_day),
    "policies": ("How much the players' policies matter", plot_policies),
}


@apply_style
def plot_supply_panels(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Plot a panel for each table."""
    panels = {name: panel for name, panel in PANELS.items() if name in tables}
    column_count, row_count = min(len(panels), 2), -(-len(panels) // 2)
    heights = [MIN_PANEL_HEIGHT] * row_count
    heights[0] = max(MIN_PANEL_HEIGHT, *(ROW_HEIGHT * len(tables.get(name, ())) for name in ("advice", "robustness")))
    figure = create_figure(7 * column_count, sum(heights) + 0.8)
    grid = figure.add_gridspec(row_count, column_count, height_ratios=heights)
    for index, (name, (title, plot_panel)) in enumerate(panels.items()):
        plot_panel(tables[name], figure.add_subplot(grid[index])).set_title(title)
    first_table = next(iter(tables.values()))
    figure.suptitle(first_table.attrs["title"], x=0.01, ha="left", fontweight="bold")
    add_notes(first_table, figure)
    return figure
