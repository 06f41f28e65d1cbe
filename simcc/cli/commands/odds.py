from typing import Annotated

from typer import Argument, Option

import simcc
from simcc.cli.console import open_progress_meter, print_table
from simcc.cli.options import (
    Assignments,
    FormatOption,
    HouseRulesOption,
    JobsOption,
    OutputFormat,
    OverwriteOption,
    PlotOption,
    PluginOption,
    PrecisionOption,
    ScenarioOption,
    SeedOption,
    TrialsOption,
    UnitsOption,
    load_plugins,
    parse_assignments,
)
from simcc.engine.errors import UserError
lazy from simcc.games import find_model
lazy from simcc.show.style import ImageFile

MODEL_HELP = "A model, such as afv.shot. See: simcc models. A plugin's only model need not be named."


def odds(
    model: Annotated[str | None, Argument(metavar="MODEL", help=MODEL_HELP)] = None,
    parameters: Assignments = None,
    plugin: PluginOption = None,
    units: UnitsOption = None,
    scenario: ScenarioOption = None,
    house_rules: HouseRulesOption = None,
    trials: TrialsOption = None,
    precision: PrecisionOption = None,
    seed: SeedOption = 1,
    jobs: JobsOption = None,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    outcome: Annotated[str | None, Option(metavar="NAMES", help="The outcomes to plot, as wrecked,broken.")] = None,
    distribution: Annotated[
        str | None, Option(metavar="OUTCOME", help="Give the chance of each value of this outcome, and of at least it.")
    ] = None,
    given: Annotated[
        str | None, Option(metavar="OUTCOME", help="With --distribution, count only the trials with this outcome.")
    ] = None,
    summary: Annotated[
        bool, Option("--summary", help="With --distribution, give the mean, standard deviation and percentiles alone.")
    ] = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """The odds of any model: exact where it allows, or sampled with 95% intervals.

    Example: simcc odds afv.shot attacker=Firefly target=Panther distance=1:16 facing=front,rear --plot shot.png
    """
    image_file = ImageFile(plot, overwrite) if plot else None
    plugin_models = load_plugins(plugin)
    if model is None or "=" in model:
        if len(plugin_models) != 1:
            raise UserError(f"Name the model first: {', '.join(plugin_models) or 'simcc models lists them'}.")
        model, parameters = plugin_models[0], [*filter(None, [model]), *(parameters or ())]
    find_model(model)  # an unknown model is reported before errors in its parameters
    with open_progress_meter() as progress:
        assignments = parse_assignments(parameters, scenario=scenario, house_rules=house_rules)
        frame = simcc.odds(
            model,
            assignments,
            units=units,
            trials=trials,
            precision=precision,
            seed=seed,
            jobs=jobs,
            progress=progress,
            distribution=distribution,
            given=given,
            summary=summary,
        )
    print_table(frame, output_format)
    if image_file:
        image_file.save(simcc.plot(frame, outcome.split(",") if outcome else None))
