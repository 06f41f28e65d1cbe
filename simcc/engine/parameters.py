"""Typed parameters, and the text that sweeps them: `1:16`, `10:30:5`, `front,rear`."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from itertools import pairwise
from pathlib import Path
from typing import Any

from simcc.engine.errors import UserError, make_unknown_name_error

MAX_CELLS = 10_000_000
MAX_VALUES = 100_000  # of one parameter
MAX_PATH_COMMAS = 8
FLAG_VALUES = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)


def normalize_identifier(text: str) -> str:
    """Convert `text` to lower case, with underscores for spaces and hyphens."""
    return "_".join(text.casefold().replace("-", " ").split())


def split_names(text: str, unit_names: Iterable[str] = (), directory: Path = Path()) -> list[str]:
    """Split `text` at each comma that is neither inside one of `unit_names` nor inside the path of an existing file.

    Relative paths are resolved against `directory`.
    """
    separators = {match.start() for match in re.finditer(",", text)}
    for name in unit_names:
        if "," in name:
            pattern = r"\s*".join(map(re.escape, re.findall(r",|[^\s,]+", name)))
            for match in re.finditer(rf"{pattern}(?=\s*(?:$|[,+*]|[x×]\s*\d))", text, re.IGNORECASE):
                separators.difference_update(range(*match.span()))
    parts = [text[start + 1 : stop] for start, stop in pairwise([-1, *sorted(separators), len(text)])]
    values, start = [], 0
    while start < len(parts):
        stops = range(min(len(parts), start + MAX_PATH_COMMAS + 1), start + 1, -1)
        candidates = ((stop, ",".join(parts[start:stop]).strip()) for stop in stops)
        # Path.expanduser would raise for an unknown user name.
        paths = (stop for stop, path in candidates if (directory / os.path.expanduser(path)).is_file())  # noqa: PTH111
        stop = next(paths, start + 1)
        values.append(",".join(parts[start:stop]))
        start = stop
    return values


@dataclass(frozen=True)
class Parameter:
    """A named input. With no default, it is required, or the model derives it from other parameters."""

    name: str
    doc: str
    default: Any = None
    ruling: bool = field(default=False, kw_only=True)  # resolves a gap in the rule text
    player_weight: bool = field(default=False, kw_only=True)  # overrides one weight of a simulated player

    @property
    def expects(self) -> str:
        return "text"

    def parse(self, value: Any) -> Any:
        """Validate and convert one value."""
        text = str(value).strip()
        if not text:
            raise self.make_error(value)
        return text

    def sweep(self, given: Any) -> list[Any]:
        """The parsed values of comma-separated text, a single value, or an iterable whose items are not split."""
        if isinstance(given, str):
            given = given.split(",")
        if not isinstance(given, Iterable):
            return [self.parse(given)]
        values: list[Any] = []
        for item in given:
            values += self.expand_range(item) if isinstance(item, str) else [self.parse(item)]
            if len(values) > MAX_VALUES:
                raise UserError(f"{self.name} has too many values: the limit is {MAX_VALUES:,} for one parameter.")
        if not values:
            raise UserError(f"{self.name} has no values.")
        return values

    def expand_range(self, text: str) -> list[Any]:
        return [self.parse(text)]

    def to_number(self, value: Any) -> float:
        """The numeric encoding of a parsed value, for kernels."""
        return float(value)

    def make_error(self, value: Any) -> UserError:
        return UserError(f"{self.name} must be {self.expects}, not {str(value)[:100]!r}.")


@dataclass(frozen=True)
class Text(Parameter):
    """A force, a file or any other name that the model looks up."""


@dataclass(frozen=True)
class UnitName(Parameter):
    """A unit of the roster. Results show its full name."""

    @property
    def expects(self) -> str:
        return "a unit"


@dataclass(frozen=True)
class Flag(Parameter):
    default: bool | None = False

    @property
    def expects(self) -> str:
        return "true or false"

    def parse(self, value: Any) -> bool:
        token = str(value).strip().casefold()
        if token not in FLAG_VALUES:
            raise self.make_error(value)
        return FLAG_VALUES[token]


@dataclass(frozen=True)
class Choice(Parameter):
    """One of `choices`. Its numeric encoding is its index."""

    choices: tuple[str, ...] = ()

    @property
    def expects(self) -> str:
        return ", ".join(self.choices)

    def parse(self, value: Any) -> str:
        for choice in self.choices:
            if normalize_identifier(choice) == normalize_identifier(str(value)):
                return choice
        raise make_unknown_name_error(self.name, str(value).strip(), self.choices)

    def to_number(self, value: Any) -> float:
        return self.choices.index(value)


@dataclass(frozen=True)
class Number(Parameter):
    """A number from `low` to `high`, both included."""

    low: float = 0
    high: float = 1

    @property
    def expects(self) -> str:
        return f"a number from {self.low:.15g} to {self.high:.15g}"

    def parse_decimal(self, value: Any) -> Decimal:
        # Decimal, so that 0:1:0.1 holds 0.3 and ends on 1.
        text = str(value).replace("−", "-").strip()
        try:
            number = Decimal(f"{text[:-1].strip()}e-2" if text.endswith("%") and self.high <= 1 else text)
        except InvalidOperation:
            raise self.make_error(value) from None
        if not number.is_finite() or abs(number.adjusted()) > 400:
            raise self.make_error(value)
        return number

    def parse(self, value: Any) -> float:
        number = float(self.parse_decimal(value))
        if not self.low <= number <= self.high:
            raise self.make_error(value)
        return number

    def expand_range(self, text: str) -> list[Any]:
        text = re.sub(r"(?<=\d) ?(?:-|–|\.\.) ?(?=\d)", ":", text)  # 1-6 and 1..6
        if ":" not in text:
            return [self.parse(text)]
        first, last, step = (self.parse_decimal(part) for part in [*text.split(":", 2), "1"][:3])
        self.parse(first), self.parse(last)
        if step == 0 or (last - first) * step < 0:
            raise UserError(f"{self.name}={text.strip()} has no values: write first:last or first:last:step.")
        count = int((last - first) / step) + 1
        if count > MAX_VALUES:
            raise UserError(f"{self.name}={text.strip()} has {count:.3g} values: the limit is {MAX_VALUES:,}.")
        return [self.parse(first + index * step) for index in range(count)]


@dataclass(frozen=True)
class Integer(Number):
    """An integer from `low` to `high`, both included."""

    high: float = 99

    @property
    def expects(self) -> str:
        return f"a whole number from {self.low:.15g} to {self.high:.15g}"

    def parse(self, value: Any) -> int:
        number = super().parse(value)
        if not number.is_integer():
            raise self.make_error(value)
        return int(number)
