from typing import Annotated

from typer import Argument, Option

import simcc
from simcc.cli.console import open_progress_meter, print_message, print_table
from simcc.cli.options import FormatOption, OutputFormat, OverwriteOption, PlotOption, parse_assignments
lazy from simcc.show.style import ImageFile

KILL_HELP = "A target chance to destroy, as heavy/medium=50% or light/light/rear=0.4. Give one for each pair."


def calibres(
    settings: Annotated[
        list[str] | None, Argument(metavar="[NAME=VALUE]...", help="Parameters of atkm.shot, such as save_on=5.")
    ] = None,
    kill: Annotated[list[str] | None, Option(metavar="CALIBRE/ARMOUR=CHANCE", help=KILL_HELP)] = None,
    tolerance: Annotated[str, Option(metavar="CHANCE", help="A miss that is near enough.")] = "0.5%",
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """All the King's Men: each calibre against each armour, and the dice that give the kills you want.

    Example: simcc calibres --kill medium/medium=20% --kill heavy/heavy=20% --plot calibres.png
    """
    image_file = ImageFile(plot, overwrite) if plot else None
    with open_progress_meter():
        frame = simcc.calibres(parse_assignments(settings), kills=parse_assignments(kill), tolerance=tolerance)
    print_message("".join(f"{verdict}\n" for verdict in frame.attrs["verdicts"]), output_format)
    print_table(frame, output_format)
    if image_file:
        image_file.save(simcc.plot_calibres(frame))
