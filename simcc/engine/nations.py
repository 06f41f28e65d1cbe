"""The nations of the Second World War, as users spell them, and the alliance of each."""

from simcc.engine.io.validation import normalize_key

_SPELLINGS = {
    "axis": (
        "German Germany Ger DE Deutsch Deutschland",
        "Italian Italy Ita",
        "Japanese Japan Jpn",
        "Romanian Romania Rumania",
        "Hungarian Hungary",
        "Finnish Finland",
        "Slovak Slovakia",
        "Bulgarian Bulgaria",
        "Croatian Croatia",
    ),
    "allies": (
        "American America US USA United-States USMC",
        "British Britain Great-Britain UK GB United-Kingdom Commonwealth",
        "Russian Russia Rus Soviet Soviet-Union USSR СССР",
        "French France",
        "Polish Poland",
        "Chinese China",
        "Australian Australia",
        "Canadian Canada",
        "Greek Greece",
        "Belgian Belgium",
        "Yugoslav Yugoslavia",
        "Dutch Netherlands",
        "Norwegian Norway",
        "South-African South-Africa SA-South-Africa",
        "New-Zealand NZ",
        "Partisan Partisans",
    ),
}
_NATIONS = {
    normalize_key(spelling): (spellings.split()[0].replace("-", " "), alliance)
    for alliance, nations in _SPELLINGS.items()
    for spellings in nations
    for spelling in spellings.split()
}
NATIONS = tuple(dict.fromkeys(nation for nation, _ in _NATIONS.values()))


def normalize_nation(nation: str) -> str:
    """Return the canonical spelling, such as `German` for Germany. An unknown `nation` is returned unchanged."""
    return _NATIONS.get(normalize_key(nation), (nation, None))[0]


def get_alliance(nation: str) -> str | None:
    return _NATIONS.get(normalize_key(nation), (nation, None))[1]
