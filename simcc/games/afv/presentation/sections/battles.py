"""Whole games between equal points of the two example tanks, map by map."""

import numpy as np
from matplotlib.axes import Axes

from simcc.engine.errors import UserError
from simcc.engine.roster import Roster
from simcc.games.afv.battle.model import BATTLE
from simcc.games.afv.presentation.example_units import choose_example_attacker, choose_example_target
from simcc.games.afv.units import Unit
from simcc.show.plots import plot_heat_map, set_probability_scale
from simcc.show.report.parts import Context, Plot, Section, Table, Verdict
from simcc.show.tables import format_percent
from simcc.study.maps import maps
from simcc.study.odds import odds
from simcc.study.prices.budgets import compute_cost_scale, scale_budgets

TITLE = "Battles"
ORDER = 20
TABLE_NAMES = ("battles",)

SCENARIOS = {"meeting": "tanks meet", "attack": "tanks attack", "random": "with platoons"}
TRIALS, QUICK_TRIALS = 2_400, 96  # for each map and scenario
COLUMNS = ["scenario", "map", "a_wins", "a_wins_low", "a_wins_high", "a_losses", "b_losses", "shots", "turns", "trials"]


def compute_budget(roster: Roster[Unit], min_cost: int) -> int:
    """Return the game's default budget, scaled to the roster's costs, and capped so that the forces fit a battle."""
    cost_scale = compute_cost_scale(BATTLE, np.array([unit.cost for unit in roster], float))
    [budget] = scale_budgets([BATTLE.default_budget], cost_scale)
    return min(budget, BATTLE.max_purchases * min_cost)


def format_force(unit: Unit, budget: int) -> str:
    return f"{max(1, budget // unit.cost)}x {unit.name}"


def build(context: Context) -> Section:
    units = choose_example_target(context.roster), choose_example_attacker(context.roster)
    if units[0] == units[1] or units[0].kind == "civilian":
        raise UserError("Battles need an AFV, and another armed unit to fight it.")
    budget = compute_budget(context.roster, min(unit.cost for unit in units))
    a, b = (format_force(unit, budget) for unit in units)
    estimated = any(unit.estimated for unit in units)
    forces = {"a": [a], "b": [b]}  # in lists, since a name may hold a comma
    sweep = forces | {"scenario": [*SCENARIOS], "map": list(maps(context.game.name)["map"]), "troops": ["same"]}
    trials = QUICK_TRIALS if context.quick else TRIALS
    table = odds(BATTLE, sweep, trials=trials, progress=context.progress, **context.options)
    # The maps share random numbers, so their bounds are averaged, which gives a conservative interval.
    means = table.groupby("scenario")[["a_wins", "a_wins_low", "a_wins_high"]].mean()
    wins = {scenario: "{:.0%} ({:.0%} to {:.0%})".format(*row) for scenario, row in means.iterrows()}
    tanks = table[table["scenario"] == "meeting"]
    best_row, worst_row = (tanks.iloc[int(row)] for row in (tanks["a_wins"].argmax(), tanks["a_wins"].argmin()))

    def plot_win_chances(ax: Axes) -> None:
        plot_heat_map(table.assign(scenario=table["scenario"].map(SCENARIOS)), "map", "scenario", "a_wins", ax).set(
            xlabel="map", ylabel="battle"
        )
        ax.tick_params(axis="x", rotation=0)
        set_probability_scale(ax, f"chance, to ±{(table['a_wins_high'] - table['a_wins_low']).max() / 2:.1%}")

    return Section(
        verdicts=[
            Verdict(
                f"At the listed costs, {a} win {means['a_wins']['meeting']:.0%} of tank battles against {b}.",
                f"Each side has as many as {budget} points buy. The share is {wins['meeting']} for "
                f"tanks alone, and {wins['random']} with a platoon of infantry on each side.",
                estimated=estimated,
            )
        ],
        parts=[
            f"These are whole games, played card by card, with each force in each role equally often. When tanks meet, "
            f"{a} do best on the {best_row['map']} map ({format_percent(best_row['a_wins'])}) and worst on the "
            f"{worst_row['map']} map ({format_percent(worst_row['a_wins'])}).",
            Plot(f"Chance that {a} beat {b}", plot_win_chances, (7, 2.6), estimated),
            Table("battles", "battles by map and scenario", table[COLUMNS], ["a_wins"], False, estimated),
        ],
        notes=table.attrs["notes"],
    )
