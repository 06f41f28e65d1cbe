"""A faction's available partisan corps, as their strengths."""

import re
from typing import Annotated

lazy from pydantic import BaseModel, Field  # slow to import, and a list of strengths does not need it

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.parameters import Integer
from simcc.games.krieg.list_parsing import parse_integer_list
lazy from simcc.engine.io.spreadsheets import read_rows
lazy from simcc.engine.io.validation import FieldAliases, normalize_key

MAX_CORPS, MAX_STRENGTH = 60, 20


def read_pool(pool: str, faction: str | None) -> tuple[list[int], tuple[str, ...]]:
    """Return the strengths in `pool`, which is a list such as `3x1 2` or the path of a sheet, and any notes."""
    if re.search(r"\.[^\W\d]\w*$", pool):
        return _read_pool_sheet(pool, faction)
    if faction is not None:
        raise UserError("faction picks rows from a sheet, and this pool is a list of strengths.")
    return parse_integer_list(pool, Integer("pool", "", None, 0, MAX_STRENGTH), MAX_CORPS), ()


def _read_pool_sheet(path: str, faction: str | None) -> tuple[list[int], tuple[str, ...]]:
    class Corps(BaseModel):
        name: Annotated[str, FieldAliases("unit, corps")] = ""
        faction: str = ""
        strength: Annotated[int, Field(ge=0, le=MAX_STRENGTH), FieldAliases("attack, combat")]
        count: Annotated[int, Field(ge=0, le=MAX_CORPS), FieldAliases("copies, number, quantity, qty")] = 1

    table = read_rows(path, Corps)
    factions = {normalize_key(corps.faction): corps.faction or "(none given)" for corps in table.rows}
    if faction is None and len(factions) > 1:
        raise UserError(f"{path} holds several factions. Give faction=…: {', '.join(list(factions.values())[:10])}.")
    if faction is not None and normalize_key(faction) not in factions:
        raise make_unknown_name_error("faction", faction, factions.values())
    selected_rows = [
        corps for corps in table.rows if faction is None or normalize_key(corps.faction) == normalize_key(faction)
    ]
    strengths = [corps.strength for corps in selected_rows for _ in range(corps.count)]
    if not 1 <= len(strengths) <= MAX_CORPS:
        raise UserError(f"{path} gives {len(strengths):,} corps: a pool holds 1 to {MAX_CORPS}.")
    other_factions = ", ".join(
        name for key, name in factions.items() if faction is not None and key != normalize_key(faction)
    )
    return strengths, (*table.notes, *[f"{faction}: the rows of {other_factions} are left out."] * bool(other_factions))
