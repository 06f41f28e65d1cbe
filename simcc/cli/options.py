"""The arguments and options that commands share."""

from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import simcc
from simcc.engine.errors import UserError


class OutputFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"
    BBCODE = "bbcode"


def parse_count(text: str | int) -> int:
    """Parse an integer, which may be written as 1e6, 1,000,000 or 1_000_000."""
    has_thousands_separators = all(len(part) == 3 for part in str(text).split(",")[1:])
    with suppress(ValueError):
        if (number := float(str(text).replace(",", "_") if has_thousands_separators else text)).is_integer():
            return int(number)
    raise BadParameter(f"give a whole number, such as 20000 or 1e6, not {text!r}.")


def parse_fraction(text: str | float) -> float:
    """Parse a fraction, written as 0.05 or 5%."""
    with suppress(ValueError):
        return float(f"{text[:-1]}e-2") if isinstance(text, str) and text.endswith("%") else float(text)
    raise BadParameter(f"give a share, such as 0.05 or 5%, not {text!r}.")


ModelArgument = Annotated[str, Argument(metavar="MODEL", help="A model, such as afv.shot. See: simcc models")]
Assignments = Annotated[
    list[str] | None,
    Argument(
        metavar="[NAME=VALUE]...",
        help='Parameters. Sweep as 1:16, 10:30:5 or front,rear; set a stat as "Tiger I.morale=12".',
    ),
]
UnitsOption = Annotated[Path | None, Option("--units", metavar="FILE", help="Your roster: CSV, TSV, xlsx or ods.")]
RosterArgument = Annotated[Path | None, Argument(metavar="[FILE]", help="The same as --units FILE.")]
GameOption = Annotated[str, Option("--game", metavar="NAME", help="The game.  [default: a plugin's game, or else afv]")]
YearOption = Annotated[int | None, Option("--year", metavar="YEAR", help="Only the units that exist by this year.")]
NationOption = Annotated[
    str | None, Option("--nation", metavar="NAMES", help="Only these nations' units, as German,Russian.")
]
ScenarioOption = Annotated[str | None, Option("--scenario", metavar="NAME|FILE", help="The scenario for battles.")]
HouseRulesOption = Annotated[
    str | None, Option("--house-rules", metavar="FILE", help="Run this Python file, and play its house rules.")
]
SeedOption = Annotated[int, Option("--seed", metavar="N", help="The same seed gives the same table.")]
JobsOption = Annotated[int | None, Option("--jobs", metavar="N", help="Threads to use.  [default: all cores]")]
TrialsOption = Annotated[
    int | None, Option("--trials", metavar="N", parser=parse_count, help="Sample this many trials a row.")
]
PrecisionOption = Annotated[
    float | None,
    Option(
        "--precision", metavar="W", parser=parse_fraction, help="Sample until each chance is known to ±W, such as 0.01."
    ),
]
PluginOption = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE", help="Run this Python file, and use its models and games.")
]
PlotOption = Annotated[Path | None, Option("--plot", metavar="FILE", help="Save a plot: PNG, SVG or PDF.")]
OverwriteOption = Annotated[
    bool, Option("--overwrite", help="Replace output files that simcc did not write, or that were edited.")
]
FormatOption = Annotated[
    OutputFormat,
    Option(
        "--format", case_sensitive=False, help="csv and json print the table alone; markdown and bbcode, for a post."
    ),
]


def choose_roster_file(file: Path | None, units: Path | None) -> Path | None:
    if file and units:
        raise UserError(f"Give one roster, not both {file} and {units}.")
    return file or units


def load_plugins(files: list[Path] | None) -> list[str]:
    """Run each plugin file, and return the names of the models that they declare."""
    return [model.name for file in files or () for model in simcc.load_plugin(file)]


def parse_assignments(arguments: list[str] | None, **options: str | None) -> dict[str, str]:
    """Parse `name=value` arguments into a mapping, and add the `options` that are not `None`."""
    pairs: list[tuple[str, str]] = []
    for argument in arguments or ():
        # A unit's name may start with "=", but a parameter's is never empty.
        name, separator, value = argument[1:].partition("=")
        if separator:
            pairs.append(((argument[0] + name).strip(), value))
        elif pairs and argument != "=":  # target=Tiger I, with no quotes
            pairs[-1] = (pairs[-1][0], f"{pairs[-1][1]} {argument}")
        else:
            raise UserError(f"Expected name=value, with no space around the =, not {argument!r}.")
    assignments: dict[str, str] = {}
    for name, value in [*pairs, *((name, value) for name, value in options.items() if value is not None)]:
        if name in assignments:
            raise UserError(f"{name} is given twice. To sweep it, write {name}={assignments[name]},{value}.")
        assignments[name] = value
    return assignments
