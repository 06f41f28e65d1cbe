from typing import Annotated

from typer import Argument, Option
lazy import pandas as pd

from simcc.cli.console import print_table
from simcc.cli.options import FormatOption, OutputFormat, OverwriteOption, PlotOption
from simcc.engine.errors import UserError
lazy from simcc.show.board import plot_map
lazy from simcc.show.style import ImageFile
lazy from simcc.study.maps import describe_map, find_map, maps


def map(
    name: Annotated[str | None, Argument(metavar="[NAME|FILE]", help="A map. Leave it out to list them.")] = None,
    game: Annotated[str | None, Option(metavar="NAME", help="Only this game's maps.")] = None,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """List the built-in maps, or check and draw one, or your own.

    Example: simcc map border --plot border.png
    """
    if name is None:
        if plot:
            raise UserError("Name the map to draw, as in: simcc map border --plot border.png")
        print_table(maps(game), output_format)
        return
    board = find_map(name, game)
    if plot:
        ImageFile(plot, overwrite).save(plot_map(board))
    print_table(pd.DataFrame([describe_map(board)]), output_format)
