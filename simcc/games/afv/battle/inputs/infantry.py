"""The base game's infantry and weapons for six nations, from `data/infantry.csv` and `data/infantry_weapons.csv`."""

import csv
from collections.abc import Iterator
from importlib.resources import files
from typing import Any, NamedTuple

from simcc.games.afv.units import Unit

# Pieces that may be named without a nation.
SHORT_NAMES = {
    "Medium MG": "American Medium MG",
    ".50 cal MG": "American .50cal MG",
    "IG 18": "German IG 18 Gun",
    "IG 33": "German IG 33 Gun",
    "Pack Howitzer": "American Pack Howitzer",
    "25-pounder": "British 25-Pounder",
    "Satchel Charge": "German Satchel Charge",
}
# With those and the leaders of no nation, these take precedence for a partial name such as "British Line".
COMMON_PIECES = {
    "German": ("Rifle Squad", "Weapon Team", "Line Team", "Light MG", "Heavy MG", "Light Mortar"),
    "American": ("Line Squad", "Weapon Team", "Line Team", "Heavy MG", "Light Mortar"),
    "Russian": ("Rifle Squad", "Weapon Team", "Line Team", "Light MG", "Heavy MG", "Light Mortar", "Infantry Gun"),
    "British": ("Line Squad", "Weapon Team", "Light MG"),
}


class BasePiece(NamedTuple):
    """A unit's `stats` as roster columns, and the properties for which a roster has no column."""

    stats: dict[str, Any]
    counter_count: int = 0
    traits: frozenset[str] = frozenset()
    fixed_rows: int = 0  # bit masks of the hex rows that repair and eliminate it, or 0 if they are not known
    lost_rows: int = 0


def read_data_rows(file_name: str) -> Iterator[dict[str, str]]:
    return csv.DictReader(files("simcc.games.afv").joinpath("data", file_name).read_text("utf-8").splitlines())


def parse_spans(text: str) -> list[int]:
    """The integers of a `text` such as `3 7-9`."""
    bounds = (span.split("-") for span in text.split())
    return [value for span in bounds for value in range(int(span[0]), int(span[-1]) + 1)]


def _read_base_pieces() -> dict[str, BasePiece]:
    pieces = {}
    for row in (*read_data_rows("infantry.csv"), *read_data_rows("infantry_weapons.csv")):
        name, traits = f"{row['nation']} {row.pop('piece')}", frozenset(row.pop("traits", "").split())
        masks = [sum(1 << number for number in parse_spans(row.pop(key, ""))) for key in ("fixed_rows", "lost_rows")]
        pieces[name] = BasePiece(row, int(row.pop("counters")), traits, *masks)
    pieces |= {name: pieces[full_name] for name, full_name in SHORT_NAMES.items()}
    for morale in range(6, 11):
        for command in (1, 2):
            stats = {"morale": morale, "broken_morale": morale + 1, "nation": None}
            pieces[f"Leader {morale}-{command}"] = BasePiece(pieces[f"German Leader 8-{command}"].stats | stats)
    return pieces


BASE_PIECES = _read_base_pieces()
COMMON_NAMES = (
    *(f"{nation} {piece}" for nation, pieces in COMMON_PIECES.items() for piece in pieces),
    *SHORT_NAMES,
    *(name for name in BASE_PIECES if name.startswith("Leader")),
)


def build_base_unit(name: str) -> Unit:
    return Unit(name=name, **BASE_PIECES[name].stats)
