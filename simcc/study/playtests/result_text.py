"""The winner and the margin of a game, as players write them in a log."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from simcc.engine.errors import UserError
from simcc.engine.io.validation import normalize_key
from simcc.engine.nations import get_alliance, normalize_nation
from simcc.study.playtests.force_text import ForceParser

SIDES = ("a", "b")
DRAW_WORDS = frozenset({"draw", "drawn", "drew", "d", "tie", "tied", "stalemate", "nobody", "neither", "even"})
UNFINISHED_WORDS = frozenset({"", "abandoned", "unfinished", "notfinished", "notplayed", "tbd", "dnf", "na"})
CHESS_SCORES = {"1-0": 1.0, "0-1": 0.0, "½-½": 0.5, "1/2-1/2": 0.5}
SIDE_PREFIXES = ("", "side", "force", "player", "army", "list", "team", "p")
FILLER_WORDS = re.compile(
    r"\b(the|wins?|won|winner|victory|major|minor|marginal|decisive|narrow|close|by surrender)\b", re.IGNORECASE
)
MARGIN = r"[+−-]?(?P<lead>\d{1,6})(?:[.,]0+)?(?: ?(?:[-–:]|to) ?(?P<other>\d{1,6}))? ?(?:vps?|pts?|points?)?"
TRAILING_MARGIN = re.compile(rf"(?:\bby |\(|(?=\+)|, )(?P<margin>{MARGIN})\)?$", re.IGNORECASE)
REMARK = re.compile(r"\(.*\)$")


@dataclass(frozen=True)
class SideNames:
    """What a log may call one side: `labels` are its player and its column's title, and `units` are roster indices."""

    labels: Sequence[str]
    units: Sequence[int]


def is_unfinished(text: str) -> bool:
    return normalize_key(text) in UNFINISHED_WORDS


def parse_margin(text: str) -> int | None:
    """Return the size of the lead in `7`, `+7 VP` or `12-5`, or None if `text` is no such number."""
    match = re.fullmatch(MARGIN, text.strip(), re.IGNORECASE)
    return abs(int(match["lead"]) - int(match["other"] or 0)) if match else None


def parse_winner(text: str, sides: Sequence[SideNames], parser: ForceParser) -> tuple[float, int | None]:
    """Return side a's score, and the margin if `text` ends with one, as in `Axis by 7`."""
    if (score := CHESS_SCORES.get(re.sub(r"[–:]", "-", text.replace(" ", "")))) is not None:
        return score, None
    match = TRAILING_MARGIN.search(text)
    name = FILLER_WORDS.sub("", REMARK.sub("", text[: match.start()] if match else text)).strip()
    margin = parse_margin(match["margin"]) if match else None
    # The whole text goes first, since a player or a unit may have a name such as "Drew" or "Major".
    for candidate in (text, name):
        if (side := find_side(candidate, sides, parser)) is not None:
            return 1.0 - side, margin if candidate is name else None
    if normalize_key(name) in DRAW_WORDS:
        return 0.5, margin
    raise UserError(
        f"{text[:60]!r} names neither side alone. Write a, b or draw, or a player, nation or unit of one side"
    )


def find_side(text: str, sides: Sequence[SideNames], parser: ForceParser) -> int | None:
    """Return the index of the only side that `text` names, by the first way of naming that tells them apart."""
    key, units = normalize_key(text), parser.roster.units
    nations = {normalize_key(normalize_nation(name)) for name in (text, text.strip().removesuffix("s"))}
    alliance = {"axis": "axis", "allies": "allies", "allied": "allies"}.get(key)
    if not key:
        return None

    def list_nations(side: SideNames) -> list[str]:
        return [*(units[unit].nation or "" for unit in side.units), *side.labels]

    named_units: set[int] = set()
    if len(key) > 1 and not key.isdecimal() and key not in DRAW_WORDS:
        with suppress(UserError):
            named_units = set(parser.parse_force(text))
    for flags in (
        [key in map(normalize_key, side.labels) for side in sides],
        [key in {prefix + name for prefix in SIDE_PREFIXES for name in names} for names in ("a1", "b2")],
        [any(normalize_key(normalize_nation(name)) in nations for name in list_nations(side)) for side in sides],
        [alliance is not None and alliance in map(get_alliance, list_nations(side)) for side in sides],
        [bool(named_units) and named_units <= set(side.units) for side in sides],
    ):
        if any(flags):
            return None if all(flags) else flags.index(True)
    return None
