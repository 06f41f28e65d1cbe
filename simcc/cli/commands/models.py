from typing import Annotated

from typer import Argument, Option

import simcc
from simcc.cli.console import print_table
from simcc.cli.options import FormatOption, OutputFormat, PluginOption, load_plugins


def models(
    model: Annotated[str | None, Argument(metavar="[MODEL]", help="A model to describe.")] = None,
    weights: Annotated[bool, Option("--weights", help="List the weights of the model's simulated players.")] = False,
    plugin: PluginOption = None,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """What can be asked: every model, or one model's parameters, defaults and outcomes.

    Example: simcc models afv.shot
    """
    load_plugins(plugin)
    print_table(simcc.models(model, weights=weights), output_format)
