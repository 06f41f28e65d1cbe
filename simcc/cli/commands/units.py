from pathlib import Path
from typing import Annotated

from typer import Option

import simcc
from simcc.cli.console import print_notes, print_table
from simcc.cli.options import (
    FormatOption,
    GameOption,
    OutputFormat,
    OverwriteOption,
    RosterArgument,
    UnitsOption,
    choose_roster_file,
)
from simcc.games import DEFAULT_GAME
lazy from simcc.show.rosters import summarize_roster


def units(
    file: RosterArgument = None,
    game: GameOption = DEFAULT_GAME,
    units: UnitsOption = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Save a new sheet to type your counters into: xlsx, CSV or TSV.")
    ] = None,
    overwrite: OverwriteOption = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """The roster, as simcc understood it.

    Example: simcc units --out my_units.xlsx
    """
    frame = simcc.units(game, units=choose_roster_file(file, units), out=out, overwrite=overwrite)
    if out is None or output_format is not OutputFormat.TABLE:
        print_table(summarize_roster(frame) if output_format is OutputFormat.TABLE else frame, output_format)
    else:
        print_notes(frame.attrs["notes"])
    if out is not None:
        print_notes([f"Wrote {len(frame):,} units to {out}. Edit it, and pass it to any command with --units."])
