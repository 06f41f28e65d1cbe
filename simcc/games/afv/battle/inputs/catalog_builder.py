"""Building the `CATALOG` record from the data files."""

import tomllib
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.model import NO_UNIT
from simcc.games.afv.battle.inputs.formations import (
    DISCARDS_AFTER_ORDERS,
    ONLY_ENEMIES,
    QUALITIES,
    SIZES,
    Formation,
    get_formation_number,
    list_formations,
    parse_years,
)
from simcc.games.afv.battle.inputs.infantry import BASE_PIECES, read_data_rows
from simcc.games.afv.battle.inputs.unit_table import BASE_NAMES, build_base_table, parse_base_force
from simcc.games.afv.battle.state.catalog import CATALOG
from simcc.games.afv.battle.state.input_records import FIRST_YEAR, UNSPECIFIED, YEARS, Fortification
from simcc.games.afv.cards import DECK_NATIONS


@cache
def load_generator_tables() -> dict[str, Any]:
    return tomllib.loads(files("simcc.games.afv").joinpath("data", "random_scenarios.toml").read_text("utf-8"))


def list_formation_troops(formation: Formation) -> list[int]:
    """Its unit IDs, less the Weapon teams that crew its guns, since a gun comes with its crew."""
    unit_ids = parse_base_force(formation.troops)
    gun_count = sum(BASE_PIECES[BASE_NAMES[unit_id]].stats["kind"] == "gun" for unit_id in unit_ids)
    crews = Counter({BASE_NAMES.index(f"{formation.nation} Weapon Team"): gun_count})
    return [*(Counter(unit_ids) - crews).elements()]


@cache
def build_catalog_bytes() -> NDArray[np.uint8]:
    records = np.zeros(1, CATALOG)
    catalog = records[0]
    catalog.units[:] = build_base_table()
    catalog.counter_counts[: len(BASE_PIECES)] = [piece.counter_count for piece in BASE_PIECES.values()]
    for record, nation in zip(catalog.nations, DECK_NATIONS, strict=True):
        _fill_nation(record, nation)
        hero = catalog.units[record.hero]
        hero.hero, hero.vp = True, 0
        _fill_formations(record, nation)
        _fill_support(record, nation)
    purchases = load_generator_tables()["fortifications"].values()
    for record, purchase in zip(catalog.fortification_purchases, purchases, strict=True):
        pieces = [kind for kind in Fortification for _ in range(purchase.get(kind.name.lower(), 0))]
        record.vp, record.mine_firepower = purchase["vp"], purchase.get("mine_firepower", 0)
        record.piece_count, record.pieces[: len(pieces)] = len(pieces), pieces
    return records.view(np.uint8)


def _make_year_mask(years: Iterable[int]) -> int:
    return sum(1 << year - FIRST_YEAR for year in years)


def _list_nearest_years(known_years: Collection[int]) -> list[int]:
    """For each of `YEARS`, the nearest of `known_years`, and the earlier of two."""
    return [min((abs(known - year), known) for known in known_years)[1] for year in YEARS]


def _fill_nation(record: Any, nation: str) -> None:
    tables = load_generator_tables()
    record.hero, record.private = BASE_NAMES.index(f"{nation} Hero"), BASE_NAMES.index(f"{nation} Leader 6-2")
    record.teams = [BASE_NAMES.index(f"{nation} {quality.title()} Team") for quality in QUALITIES]
    record.leaders = [BASE_NAMES.index(f"{nation} Leader {stats}") for stats in tables["leaders"][nation]]
    record.leader_modifiers = tables["leader_modifiers"][nation]
    known_years: set[int] = set()
    for enemy_index, enemy in enumerate(DECK_NATIONS):
        spans = tables["quality"].get(f"{nation} against {enemy}", tables["quality"][nation])
        rolls = {year: limits for span, limits in spans.items() for year in parse_years(span)}
        record.quality_rolls[enemy_index] = [rolls[year] for year in _list_nearest_years(rolls)]
        known_years |= rolls.keys()
    record.table_years = [year - FIRST_YEAR for year in _list_nearest_years(known_years)]


def _fill_formations(nation_record: Any, nation: str) -> None:
    nation_record.formation_count = len(list_formations(nation))
    for row, formation in enumerate(list_formations(nation)):
        record, troops = nation_record.formations[row], list_formation_troops(formation)
        for name in ("vp", "initiative", "orders", "surrender", "leader_count"):
            record[name] = getattr(formation, name)
        record.number, record.formation_size = get_formation_number(nation, formation.name), SIZES.index(formation.size)
        record.years, record.quality = _make_year_mask(formation.years), QUALITIES.index(formation.quality)
        record.discards_after_orders = formation.name in DISCARDS_AFTER_ORDERS
        enemy = ONLY_ENEMIES.get(formation.name)
        record.only_enemy = DECK_NATIONS.index(enemy) if enemy else UNSPECIFIED
        record.troop_count, record.troops[: len(troops)] = len(troops), troops


def _fill_support(nation_record: Any, nation: str) -> None:
    rows = [row for row in read_data_rows("support.csv") if row["nation"] == nation]
    nation_record.support_count = len(rows)
    for index, row in enumerate(rows):
        item = nation_record.support[index]
        unit_ids = [BASE_NAMES.index(name) for name in row["troops"].split(" + ") if name]
        item.unit, item.weapon = [*unit_ids, NO_UNIT, NO_UNIT][:2]
        item.vp, item.radio_smoke = int(row["vp"]), bool(row["radio_smoke"])
        item.radio_firepower = int(row["radio_firepower"] or 0)
        item.formations = sum(1 << get_formation_number(nation, name) for name in row["formations"].split(";") if name)
        for cell in row["years_by_roll"].split(";"):
            dice_sum, years = cell.split(":")
            item.years[int(dice_sum)] = _make_year_mask(parse_years(years))
