from pathlib import Path
from typing import Annotated

from typer import Argument, Option
lazy import pandas as pd

import simcc
from simcc.cli.console import open_progress_meter, print_message, print_notes, print_table
from simcc.cli.options import FormatOption, OutputFormat, OverwriteOption, PlotOption
from simcc.show.tables import format_table
lazy from simcc.cli.sheet_files import SheetFile
lazy from simcc.show.style import ImageFile


def delays(
    track: Annotated[
        str, Argument(metavar="[TRACK]", help="alternate, closer, or a sheet with your track.")
    ] = "alternate",
    closer: Annotated[bool, Option("--closer", help="Find a track whose means are nearer the standard's.")] = False,
    tolerance: Annotated[float, Option(metavar="TURNS", help="With --closer, a gap that is near enough.")] = 0.02,
    uncapped: Annotated[bool, Option("--uncapped", help="Compare with a standard delay that has no maximum.")] = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Save the track as a new sheet: xlsx, CSV or TSV.")] = None,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """Totaler Krieg!: how far a delay track departs from the standard rule, and a closer one.

    Example: simcc delays --closer --out my_track.csv --plot delays.png
    """
    sheet_file = SheetFile(out, overwrite, [track]) if out else None
    image_file = ImageFile(plot, overwrite) if plot else None
    with open_progress_meter():
        frame = simcc.delays(track, closer=closer, tolerance=tolerance, capped=not uncapped)
    track_table = pd.DataFrame(frame.attrs["track"])
    print_message("\n".join([*frame.attrs["verdicts"], "", format_table(track_table), ""]), output_format)
    print_table(frame, output_format)
    if sheet_file:
        sheet_file.save(track_table)
        print_notes([f"Wrote {out}. Edit it, and pass it as track={out}."])
    if image_file:
        image_file.save(simcc.plot_delays(frame))
