"""The base game's orders of battle, from `data/formations.csv`."""

from functools import cache
from typing import NamedTuple

from simcc.engine.errors import make_unknown_name_error
from simcc.engine.io.validation import normalize_key
from simcc.games.afv.battle.inputs.infantry import parse_spans, read_data_rows
from simcc.games.afv.cards import DECK_NATIONS

SIZES = ("platoon", "detachment", "company")
QUALITIES = ("elite", "line", "green")
CENTURY = 1900  # the data files count years from it
# The formation that a nation's name alone stands for.
STANDARD_FORMATIONS = {
    "German": "Rifle",
    "American": "Line Rifle",
    "British": "Late Rifle",
    "Russian": "Mid-War Rifle",
    "Italian": "Fucilieri",
    "French": "Chasseur",
}
ONLY_ENEMIES = {"Finnish": "Russian", "Bulgarian": "French"}
DISCARDS_AFTER_ORDERS = ("Finnish", "Free French")  # one card, with or without orders


class Formation(NamedTuple):
    """One size of an order of battle. `troops` is a force of base-game pieces, without the leaders."""

    nation: str
    name: str
    size: str
    years: tuple[int, ...]
    quality: str
    troops: str
    vp: int
    initiative: int
    orders: int
    surrender: int
    leader_count: int

    @property
    def title(self) -> str:
        return f"{self.nation} {self.name} {self.size}"


def parse_years(text: str) -> tuple[int, ...]:
    return tuple(CENTURY + year for year in parse_spans(text))


@cache
def list_formations(nation: str) -> tuple[Formation, ...]:
    """A formation whose pieces depend on the year has an entry for each span of years."""
    return tuple(
        Formation(
            nation,
            row["formation"],
            row["size"],
            parse_years(row["years"]),
            row["quality"],
            row["troops"],
            *(int(row[key]) for key in ("vp", "initiative", "orders", "surrender", "leaders")),
        )
        for row in read_data_rows("formations.csv")
        if row["nation"] == nation
    )


def get_formation_number(nation: str, name: str) -> int:
    return [*dict.fromkeys(formation.name for formation in list_formations(nation))].index(name)


@cache
def _index_formations() -> dict[str, list[Formation]]:
    index: dict[str, list[Formation]] = {}
    for nation in DECK_NATIONS:
        for formation in list_formations(nation):
            is_standard = formation.name == STANDARD_FORMATIONS[nation]
            for title in (formation.title, *[f"{nation} {formation.size}"] * is_standard):
                index.setdefault(title, []).append(formation)
    return index


@cache
def find_formation(title: str, year: int) -> Formation:
    """The formation with a `title` such as `German SS company` or `German platoon`, as it is nearest to `year`."""
    for known_title, formations in _index_formations().items():
        if normalize_key(known_title) == normalize_key(title):
            return min(formations, key=lambda formation: min(abs(other - year) for other in formation.years))
    raise make_unknown_name_error("order of battle", title, _index_formations())
