"""Do fitted infantry prices rank like GMT's? python -m benchmarks.infantry_prices ROSTER [BATTLES]

Takes the pieces of a CSV roster that have `published_points`, gives them equal costs, and prices them from battles.
"""

import sys

import numpy as np
import pandas as pd

import simcc
from benchmarks.baselines import print_result
from simcc.engine.roster import Roster
from simcc.games.afv.units import load_roster

FLAT_COST, POINTS = 10, 80  # about eight pieces a side
DEFAULT_BATTLES = 80_000  # for each group
OUTLIER_COUNT = 4  # disagreements each way
TROOP_KINDS = ("squad", "team")
# The kinds that are compared. Weapons and leaders need troops in their pool, to carry them and to command.
GROUPS = {
    "squads and teams": TROOP_KINDS,
    "weapons": ("machine_gun", "mortar", "gun", "weapon"),
    "leaders": ("leader",),
}
STATS = "morale firepower range movement command broken_morale broken_firepower".split()  # noqa: SIM905


def compare_prices(roster, published_points, kinds, battles):
    """A row for each piece of these `kinds`: its stats, `published` points, and `fair` price at the same total."""
    pool = [unit for unit in roster if unit.name in published_points and unit.kind in (*kinds, *TROOP_KINDS)]
    flat_roster = Roster(unit.model_copy(update={"cost": FLAT_COST}) for unit in pool)
    prices = simcc.price(units=flat_roster, scenario="infantry", points=POINTS, battles=battles)
    table = flat_roster.to_frame().merge(prices[["name", "fair"]], on="name")
    table = table[table["kind"].isin(kinds)].assign(published=lambda rows: rows["name"].map(published_points))
    # A purchased gun comes with a Weapon team, which the published table prices separately.
    crew_points = (table["nation"] + " Weapon Team").map(published_points)
    table["published"] += crew_points.where(table["kind"] == "gun", 0)
    table["fair"] *= table["published"].sum() / table["fair"].sum()
    return table.assign(gap=table["fair"] / table["published"] - 1)


def print_comparison(group, table):
    stats = table[STATS].astype(float).dropna(axis="columns").loc[:, lambda columns: columns.nunique() > 1]
    correlations = stats.corrwith(table["published"], method="spearman").abs()
    best = stats[correlations.idxmax()]
    # The stat is given its best chance: a smooth curve fitted to the very points that it should predict.
    degree = min(2, best.nunique() - 1)
    by_stat = np.exp(np.polyval(np.polyfit(best, np.log(table["published"]), degree), best))
    ranking = table["fair"].corr(table["published"], method="spearman")
    target = "0.85 or more" if GROUPS[group] == TROOP_KINDS else ""
    print_result(f"Spearman, fitted against published, {len(table)} {group}", f"{ranking:.3f}", target)
    for nation, rows in table.groupby("nation"):
        print_result(f"{nation} alone", f"{rows['fair'].corr(rows['published'], method='spearman'):.3f}", "")
    print_result("median gap", f"{table['gap'].abs().median():.0%}", "")
    print_result(f"Spearman of the best single stat, {best.name}", f"{correlations.max():.3f}", "")
    print_result("its median gap", f"{(by_stat / table['published'] - 1).abs().median():.0%}", "")
    ordered = table.sort_values("gap")[["name", "published", "fair", "gap"]]
    outliers = pd.concat([ordered.head(OUTLIER_COUNT), ordered.tail(OUTLIER_COUNT)])
    print("", outliers.round(2).to_string(index=False), "", sep="\n")


def main():
    if not sys.argv[1:]:
        sys.exit("Give ROSTER: a CSV roster with a published_points column.")
    path, battles = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else DEFAULT_BATTLES
    published_points = pd.read_csv(path, index_col="name")["published_points"].dropna()
    # A Hero's points include repeated activation, which a purchased leader does not have.
    published_points = published_points[~published_points.index.str.endswith("Hero")]
    for group, kinds in GROUPS.items():
        print_comparison(group, compare_prices(load_roster(path), published_points, kinds, battles))


if __name__ == "__main__":
    main()
