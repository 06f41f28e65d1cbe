"""Do fitted prices rank like published ones? python -m benchmarks.aam_prices ROSTER [BATTLES]

Takes every unit of a roster whose abilities are all modelled, hides their costs, and prices them from battles.
"""

import sys

import pandas as pd

import simcc
from benchmarks.baselines import print_result
from simcc.engine.roster import Roster
from simcc.games.aam.cards import KINDS
from simcc.games.aam.units import load_roster

OUTLIER_COUNT = 4  # disagreements each way, for each kind


def compare_prices(path, kinds, **settings):
    """A row for each unit: its stats, its published `cost`, and the `fair` price found from equal starting costs.

    The pool holds these `kinds` of unit. The prices are scaled to its published total.
    """
    pool = [unit for unit in load_roster(path) if unit.kind in kinds and not unit.unmodelled_abilities]
    flat_cost = round(sum(unit.cost for unit in pool) / len(pool))
    units = Roster(unit.model_copy(update={"cost": flat_cost}) for unit in pool)
    prices = simcc.price(game="aam", units=units, **settings)
    table = Roster(pool).to_frame().merge(prices[["name", "fair"]], on="name", validate="1:1")
    table["fair"] *= table["cost"].sum() / table["fair"].sum()
    return table.assign(gap=table["fair"] / table["cost"] - 1)


def main():
    path, *battles = sys.argv[1:] or [None]
    settings = {"battles": int(battles[0])} if battles else {}
    table, vehicles = compare_prices(path, KINDS, **settings), compare_prices(path, ["vehicle"], **settings)
    groups = {kind: table[table["kind"] == kind] for kind in KINDS}
    for label, group in (groups | {"all kinds": table, "vehicle, priced among vehicles": vehicles}).items():
        stats = group.filter(regex="defense|speed|^soldier_|^vehicle_").astype(float)
        by_stat = stats.loc[:, stats.nunique() > 1].corrwith(group["cost"], method="spearman")
        print_result(
            f"{label}, {len(group)} units: Spearman of fitted against published prices",
            f"{group['fair'].corr(group['cost'], method='spearman'):.3f} "
            f"(median gap {group['gap'].abs().median():.0%}; best stat, {by_stat.idxmax()}: {by_stat.max():.3f})",
            "0.9 or more" if label.startswith("vehicle") else "",
        )
    for group in groups.values():
        ordered = group.sort_values("gap")[["name", "cost", "fair", "gap", "abilities"]]
        outliers = pd.concat([ordered.head(OUTLIER_COUNT), ordered.tail(OUTLIER_COUNT)])
        print("", outliers.round(2).to_string(index=False), sep="\n")


if __name__ == "__main__":
    main()
