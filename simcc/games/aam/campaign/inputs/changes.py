"""The parameter `changes` of `aam.campaign`, which replaces settings of single operations."""

import re
from collections.abc import Mapping, Sequence

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.parameters import normalize_identifier
from simcc.games.aam.campaign.parameters import BANK_LIMIT, DEFENDER_OPTIONS, OPERATION_SETTINGS

CHANGEABLE = {parameter.name: parameter for parameter in (*OPERATION_SETTINGS, DEFENDER_OPTIONS, BANK_LIMIT)}
CHANGE = re.compile(r"\s*(\d{1,3})\.([^=]+)=(.*)")


def parse_changes(text: str | None, operation_count: int) -> list[dict[str, int]]:
    """Return each operation's settings from a text such as `1.attacker_rank=1 + 2.bank_limit=10`."""
    changes: list[dict[str, int]] = [{} for _ in range(operation_count)]
    for part in text.split("+") if text else ():
        match = CHANGE.fullmatch(part)
        if not match or not 1 <= int(match[1]) <= operation_count:
            raise UserError(
                f"changes: write {part.strip()[:60]!r} as NUMBER.SETTING=VALUE, such as 1.attacker_rank=2, with the "
                f"number of an operation from 1 to {operation_count}. Join several with +."
            )
        settings, name = changes[int(match[1]) - 1], normalize_identifier(match[2])
        if name not in CHANGEABLE:
            raise make_unknown_name_error("setting of an operation", name, CHANGEABLE)
        if name in settings:
            raise UserError(f"changes: {match[1]}.{name} is given twice.")
        settings[name] = CHANGEABLE[name].parse(match[3])
    return changes


def format_changes(changes: Sequence[Mapping[str, int]]) -> str:
    """The inverse of `parse_changes`."""
    return "+".join(
        f"{number}.{name}={value}" for number, settings in enumerate(changes, 1) for name, value in settings.items()
    )
