import textwrap
from pathlib import Path
from typing import Annotated

from typer import Option

import simcc
from simcc.cli.console import open_progress_meter, print_message, print_notes, print_table
from simcc.cli.options import (
    FormatOption,
    JobsOption,
    OutputFormat,
    OverwriteOption,
    RosterArgument,
    SeedOption,
    UnitsOption,
    choose_roster_file,
)


def report(
    file: RosterArgument = None,
    units: UnitsOption = None,
    out: Annotated[
        Path, Option(metavar="DIR", help="The directory for report.html and its tables, or an .html name.")
    ] = Path("results"),
    overwrite: OverwriteOption = False,
    game: Annotated[str | None, Option(metavar="NAME", help="Report on this game alone, with its roster.")] = None,
    quick: Annotated[bool, Option("--quick", help="A draft with few trials.")] = False,
    thorough: Annotated[bool, Option("--thorough", help="Also check the exchange rate between experts.")] = False,
    only: Annotated[str | None, Option(metavar="SECTIONS", help="Only these sections, as kills,picker.")] = None,
    seed: SeedOption = 1,
    jobs: JobsOption = None,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """Write a balance report: one offline HTML page of verdicts and their evidence.

    Example: simcc report --units my_units.xlsx --out results
    """
    units = choose_roster_file(file, units)
    with open_progress_meter() as progress:
        verdicts = simcc.report(
            units,
            out,
            game=game,
            seed=seed,
            jobs=jobs,
            quick=quick,
            thorough=thorough,
            only=only,
            overwrite=overwrite,
            progress=progress,
            on_headline=lambda verdict: print_notes([f"{verdict.headline} The rest of the report follows."]),
        )
    if output_format is OutputFormat.TABLE:
        for verdict in verdicts.to_dict("records"):
            flags = [
                flag
                for flag, applies in (("unsettled", not verdict["settled"]), ("estimated stats", verdict["estimated"]))
                if applies
            ]
            print_message(verdict["headline"] + f" [{', '.join(flags)}]" * bool(flags))
            print_message(textwrap.indent(textwrap.fill(verdict["evidence"], 78, break_on_hyphens=False), "  ") + "\n")
        print_notes(verdicts.attrs["notes"])
    else:
        print_table(verdicts, output_format)
    print_message(f"Wrote {verdicts.attrs['path']}. Open it in a browser.", output_format)
