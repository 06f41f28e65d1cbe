from typing import Annotated

from typer import Argument, Option

from simcc.cli.options import (
    FormatOption,
    JobsOption,
    OutputFormat,
    OverwriteOption,
    PlotOption,
    PrecisionOption,
    SeedOption,
    TrialsOption,
    UnitsOption,
    parse_assignments,
    parse_fraction,
)
from simcc.cli.studies import open_sampler, print_study_result
from simcc.engine.errors import UserError
lazy from simcc.games.aam.analysis.supply.study import study_supply
lazy from simcc.games.aam.presentation.supply_plots import plot_supply_panels
lazy from simcc.show.style import ImageFile

TABLES_HELP = "One table alone: advice, robustness, ranks, days, accounts, first_day, policies, search_path."
TARGET_HELP = (
    "The attacker's chance to aim at: 0.5 for all operations, 0.6,0.4 in order, or OPERATION=0.6.  [default: 0.5]"
)
HOLD_HELP = (
    "What may not change: table, ranks, a side's rank by its name, wins_needed, defender_options, bank_limit, "
    "core_points or all. OPERATION:NAME holds it in one operation."
)
ALLOW_HELP = "table: change the points per rank for one operation. any_order: change which side has the higher rank."


def supply(
    arguments: Annotated[
        list[str] | None,
        Argument(
            metavar="[OPERATION|CAMPAIGN] [NAME=VALUE]...",
            help="A name or file (barbarossa), and settings. See: simcc models aam.operation",
        ),
    ] = None,
    target: Annotated[list[str] | None, Option(metavar="CHANCE", help=TARGET_HELP)] = None,
    tolerance: Annotated[
        float, Option(metavar="W", parser=parse_fraction, help="A chance this close to the target will do.")
    ] = 0.03,
    hold: Annotated[list[str] | None, Option(metavar="NAMES", help=HOLD_HELP)] = None,
    allow: Annotated[list[str] | None, Option(metavar="NAMES", help=ALLOW_HELP)] = None,
    table: Annotated[str | None, Option(metavar="NAME", help=TABLES_HELP)] = None,
    units: UnitsOption = None,
    trials: TrialsOption = None,
    precision: PrecisionOption = None,
    seed: SeedOption = 1,
    jobs: JobsOption = None,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """What the supply ranks of a Close Combat operation or campaign do, and what they should be.

    Example: simcc supply east experience=false --target barbarossa=0.6 --hold table --plot supply.png
    """
    operations = [argument for argument in arguments or () if "=" not in argument]
    if len(operations) > 1:
        raise UserError(
            f"Give one operation or campaign, not {' and '.join(operations)}. Settings are written name=value."
        )
    tables = [table or "ranks"] if table or output_format is not OutputFormat.TABLE else None
    image_file = ImageFile(plot, overwrite) if plot else None
    with open_sampler(seed, jobs) as sampler:
        result = study_supply(
            *operations,
            sweep=parse_assignments([argument for argument in arguments or () if "=" in argument]),
            units=units,
            target=target or (),
            hold=hold or (),
            allow=allow or (),
            tolerance=tolerance,
            trials=trials,
            precision=precision,
            tables=tables,
            sampler=sampler,
        )
    tables = list(result.tables)
    print_study_result(result, tables[0], tables[1:], output_format)
    if image_file:
        image_file.save(plot_supply_panels({name: result.frame(name) for name in tables}))
