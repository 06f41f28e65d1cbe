"""Legal purchases: one nation and year per side, opposing alliances, and a limit on copies."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.armies import NO_ARMY, ArmyCodes, encode_army
from simcc.engine.battle.model import NO_UNIT, Forces
from simcc.engine.errors import UserError
from simcc.engine.name_index import normalize_name
from simcc.engine.stats.intervals import Floats
from simcc.study.prices.force_sampling import ForceSampler, UnitIndices
from simcc.study.prices.matchup_runner import MatchupRunner
from simcc.study.prices.study_result import format_list

FACTION_RULE = "Any factions may meet. A side buys the units of one faction, and those of none"
DEFAULT_COPIES = 4  # of a unit, in a nation's army
MIN_SPENT_SHARE = 0.85  # of the points: an army that cannot spend this much is not playing at equal points

ArmyIndices = NDArray[np.intp]  # into `PurchaseSpace.armies`


@dataclass(frozen=True)
class Army:
    """The units that a nation may buy in a year. Without a nation, it may buy any unit of the pool."""

    sampler: ForceSampler
    nation: str | None = None
    year: int | None = None
    alliance: str | None = None
    code: int = NO_ARMY  # of its own troops, if battles have any

    def can_oppose(self, other: Army) -> bool:
        return self.alliance is None or (self.year == other.year and self.alliance != other.alliance)

    def get_max_copies(self, unit: int, points: int) -> int:
        sampler = self.sampler
        return min(int(points // sampler.prices[unit]), sampler.max_copies or points, sampler.max_purchases)

    def can_spend(self, points: int) -> bool:
        total = sum(self.get_max_copies(unit, points) * self.sampler.prices[unit] for unit in self.sampler.available)
        return total >= MIN_SPENT_SHARE * points if self.sampler.max_copies else total > 0


@dataclass(frozen=True)
class Purchase:
    army: int
    units: tuple[int, ...]  # sorted, one entry for each copy

    @staticmethod
    def from_force(army: int, force: Forces) -> Purchase:
        return Purchase(army, tuple(sorted(force[force != NO_UNIT].tolist())))


@dataclass(frozen=True)
class PurchaseSpace:
    """The legal purchases at one point total. Every army plays, and spends what it can."""

    runner: MatchupRunner
    points: int
    armies: tuple[Army, ...]

    @property
    def underspending_armies(self) -> tuple[Army, ...]:
        return tuple(army for army in self.armies if not army.can_spend(self.points))

    @property
    def prices(self) -> Floats:
        return self.armies[0].sampler.prices

    def encode_armies(self, a: ArmyIndices | int, b: ArmyIndices | int) -> ArmyCodes:
        """Return the codes of the armies `a` and `b`, which broadcast, with a last axis for the side."""
        return np.take([army.code for army in self.armies], np.stack(np.broadcast_arrays(a, b), axis=-1))

    def list_enemies(self, army: int) -> ArmyIndices:
        return np.flatnonzero([self.armies[army].can_oppose(other) for other in self.armies])

    def sample_enemies(self, rng: np.random.Generator, armies: ArmyIndices) -> ArmyIndices:
        enemies = np.empty_like(armies)
        for army in np.unique(armies):
            enemies[armies == army] = rng.choice(self.list_enemies(army), (armies == army).sum())
        return enemies

    def sample_army_pairs(self, rng: np.random.Generator, count: int) -> tuple[ArmyIndices, ArmyIndices]:
        """Pair each army in turn with a random enemy. Either is equally likely to be force a."""
        first = np.resize(rng.permutation(len(self.armies)), count)
        second, is_swapped = self.sample_enemies(rng, first), rng.random(count) < 0.5
        return np.where(is_swapped, second, first), np.where(is_swapped, first, second)

    def sample_forces(self, rng: np.random.Generator, armies: ArmyIndices, points: float | None = None) -> Forces:
        forces = self.armies[0].sampler.allocate_forces(len(armies))
        for army in np.unique(armies):
            budgets = np.full((armies == army).sum(), self.points if points is None else points, dtype=np.float64)
            forces[armies == army] = self.armies[army].sampler.sample_forces(rng, budgets)
        return forces

    def format_force(self, purchase: Purchase) -> str:
        """Return the force in the command line's syntax, dearest units first."""
        copies = Counter(sorted(purchase.units, key=lambda unit: -self.prices[unit]))
        return " + ".join(
            f"{count}x " * (count > 1) + self.runner.get_unit_name(unit) for unit, count in copies.items()
        )

    def format_army(self, purchase: Purchase) -> str:
        army = self.armies[purchase.army]
        return format_army_name(army.nation, army.year)

    def format_purchase(self, purchase: Purchase) -> str:
        army = self.format_army(purchase)
        return self.format_force(purchase) + f" ({army})" * bool(army)


def format_army_name(nation: str | None, year: int | str | None) -> str:
    return " ".join(str(part) for part in (nation, year) if part)


def format_armies(armies: Iterable[Army]) -> str:
    """Return text such as `Italian 1940–1945 and Japanese 1939`."""
    years_by_nation: dict[str | None, list[int]] = {}
    for army in armies:
        years_by_nation.setdefault(army.nation, []).append(army.year or 0)
    spans = {nation: sorted({min(years), max(years)} - {0}) for nation, years in years_by_nation.items()}
    return format_list([format_army_name(nation, "–".join(map(str, span))) for nation, span in spans.items()])


def has_alliances(runner: MatchupRunner, pool: UnitIndices) -> bool:
    units = [runner.roster.units[index] for index in pool]
    alliances = {unit.alliance for unit in units if unit.alliance and unit.year is not None}
    return len(alliances) == 2 and not runner.model.has_large_forces


def list_factions(runner: MatchupRunner, units: Iterable[int]) -> dict[str, str]:
    """In a game of large forces, return the factions of `units` by their normalized names. Otherwise there are none."""
    nations = sorted({runner.roster.units[index].nation for index in units} - {None}, reverse=True)
    factions = {normalize_name(nation): nation for nation in nations}  # the last spelling is the capitalized one
    return dict(sorted(factions.items())) if runner.model.has_large_forces else {}


def build_purchase_space(
    runner: MatchupRunner, pool: UnitIndices, prices: Floats, points: int, copies: int | None, year: int | None
) -> PurchaseSpace:
    armies = build_armies(runner, pool, prices, copies, year)
    buyers = [army for army in armies if prices[army.sampler.available].min() <= points]
    if not any(army.can_oppose(other) for army in buyers for other in buyers):
        raise UserError(f"No two opposing sides can each spend {points} points when every unit costs more.")
    space = PurchaseSpace(runner, points, tuple(armies))
    space.sample_forces(np.random.default_rng(0), np.arange(len(armies)).repeat(20))  # rejects oversized forces
    return space


def build_armies(
    runner: MatchupRunner, pool: UnitIndices, prices: Floats, copies: int | None = None, only_year: int | None = None
) -> list[Army]:
    """Return the armies that have an enemy. Only those of two alliances have a default `copies`."""
    if len(factions := list_factions(runner, pool)) > 1:
        keys = np.array([normalize_name(runner.roster.units[index].nation or "") for index in pool])
        return [
            Army(runner.make_force_sampler(pool[np.isin(keys, [key, ""])], prices, copies), faction)
            for key, faction in factions.items()
        ]
    if not has_alliances(runner, pool):
        return [Army(runner.make_force_sampler(pool, prices, copies))]
    units = {index: unit for index in pool if (unit := runner.roster.units[index]).alliance}
    years = [only_year] if only_year else sorted({unit.year for unit in units.values() if unit.year is not None})
    armies = [
        Army(runner.make_force_sampler(np.array(available), prices, copies or DEFAULT_COPIES), nation, year, alliance)
        for alliance, nation in sorted({(unit.alliance, unit.nation) for unit in units.values()})
        for year in years
        if (available := [index for index, unit in units.items() if unit.nation == nation and (unit.year or 0) <= year])
    ]
    if runner.model.has_national_troops(runner.settings):
        fixed_year = runner.settings.get("year")
        armies = [replace(army, code=encode_army(army.nation, fixed_year or army.year)) for army in armies]
    return [army for army in armies if any(map(army.can_oppose, armies))]
