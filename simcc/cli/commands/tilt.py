from typing import Annotated

from typer import Argument, Option

from simcc.cli.options import (
    Assignments,
    FormatOption,
    HouseRulesOption,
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
lazy from simcc.show.style import ImageFile
lazy from simcc.show.tilt import plot_tilt_curve
lazy from simcc.study.prices.study_result import parse_table_names
lazy from simcc.study.scenario_balance import TABLES, study_tilt


def tilt(
    scenario: Annotated[str, Argument(metavar="SCENARIO", help="A scenario with additions: a name or a file.")],
    settings: Assignments = None,
    units: UnitsOption = None,
    target: Annotated[
        float | None,
        Option(
            metavar="SCORE",
            parser=parse_fraction,
            help="Aim at this score for side a, such as 0.5, not the published one.",
        ),
    ] = None,
    trials: TrialsOption = None,
    precision: PrecisionOption = None,
    table: Annotated[str, Option(metavar="NAME", help="tilt, or curve: the score at each VP tried.")] = "tilt",
    house_rules: HouseRulesOption = None,
    seed: SeedOption = 1,
    jobs: JobsOption = None,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """How far a scenario's added vehicles tilt it, and the starting VP that restores it.

    Example: simcc tilt crossroads --plot tilt.png
    """
    [main_table] = parse_table_names([table], TABLES)
    image_file = ImageFile(plot, overwrite) if plot else None
    with open_sampler(seed, jobs) as sampler:
        result = study_tilt(
            scenario,
            sweep=parse_assignments(settings, house_rules=house_rules),
            units=units,
            trials=trials,
            precision=precision,
            target=target,
            sampler=sampler,
        )
    print_study_result(result, main_table, (), output_format)
    if image_file:
        image_file.save(plot_tilt_curve(result.frame("curve")))
