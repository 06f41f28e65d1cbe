"""Parsing of integer lists with one entry per unit or step, such as `0 0 +1 -2` or `3x0 +1`."""

import re
from typing import Any

import numpy as np

from simcc.engine.errors import UserError
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Integer
from simcc.games.krieg.rules import MAX_DRM

ENTRY_PATTERN = re.compile(r"(?:(\d{1,4})[x×*])?(.+)", re.IGNORECASE)
SINGLE_NUMBER_PATTERN = re.compile(r"[-+−]?\d+")


def parse_integer_list(text: str, entry: Integer, max_length: int) -> list[int]:
    """Parse 1 to `max_length` integers from `text`. `entry` validates each one, and names the list in errors."""
    numbers: list[int] = []
    for token in re.sub(r"(?i)([x×*]) ", r"\1", " ".join(text.split())).split():
        copies, number = ENTRY_PATTERN.findall(token)[0]
        try:
            numbers += [entry.parse(number)] * int(copies or 1)
        except UserError:
            raise UserError(
                f'{entry.name} holds {token[:30]!r}, which is not {entry.expects}. Write it as "1 1 2" or "2x1 2".'
            ) from None
        if len(numbers) > max_length:
            break
    if not 1 <= len(numbers) <= max_length:
        raise UserError(f"{entry.name} must list from 1 to {max_length} numbers.")
    return numbers


def reject_comma_separated_list(cells: ParameterGrid, name: str) -> None:
    """Reject a value such as `0,0,1` for the parameter `name`: it would sweep three one-entry lists."""
    texts = cells.axes[name].values
    if len(texts) > 1 and (single := next(filter(SINGLE_NUMBER_PATTERN.fullmatch, texts), None)):
        raise UserError(
            f'Commas sweep separate lists. For one list, use spaces: "{name}={" ".join(texts)[:100]}". '
            f"For a list of one number, write it as 1x{single[:10]}."
        )


def parse_drm_lists(cells: ParameterGrid, max_length: int) -> tuple[Any, Any]:
    """Return each cell's `drms` list, repeated to `max_length` entries, and its original length."""
    reject_comma_separated_list(cells, "drms")
    axis = cells.axes["drms"]
    lists = [parse_integer_list(text, Integer("drms", "", None, -MAX_DRM, MAX_DRM), max_length) for text in axis.values]
    table = np.array([np.resize(drms, max_length) for drms in lists])
    return table[axis.index], np.take([*map(len, lists)], axis.index)
