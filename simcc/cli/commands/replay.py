from pathlib import Path
from typing import Annotated

from typer import Option

import simcc
from simcc.cli.console import open_progress_meter, print_message, print_notes
from simcc.cli.options import (
    Assignments,
    HouseRulesOption,
    ModelArgument,
    OverwriteOption,
    PlotOption,
    ScenarioOption,
    SeedOption,
    UnitsOption,
    parse_assignments,
    parse_count,
)
lazy from simcc.show.style import ImageFile
lazy from simcc.show.viewer import create_page_output, render_replay_page


def replay(
    model: ModelArgument,
    parameters: Assignments = None,
    trial: Annotated[int, Option(metavar="K", parser=parse_count, help="The trial's number in the run, from 0.")] = 0,
    battle: Annotated[int | None, Option(metavar="N", help="Show this battle of an operation, from 1.")] = None,
    units: UnitsOption = None,
    scenario: ScenarioOption = None,
    house_rules: HouseRulesOption = None,
    seed: SeedOption = 1,
    out: Annotated[Path | None, Option(metavar="FILE", help="Save an .html page that steps through it.")] = None,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """One battle roll by roll, or one operation day by day, just as simcc odds played it.

    Example: simcc replay aam.battle "a=Tiger I + 4x Mauser" "b=2x T-34 + 4x PPSh" --trial 3 --out battle.html
    """
    image_file = ImageFile(plot, overwrite) if plot else None
    page_output = create_page_output(out, overwrite) if out else None
    with open_progress_meter():
        assignments = parse_assignments(parameters, scenario=scenario, house_rules=house_rules)
        trial_replay = simcc.replay(model, assignments, trial=trial, battle=battle, units=units, seed=seed)
    if page_output:
        page_output.write(render_replay_page(trial_replay))
    print_message(f"{trial_replay.lines[-1]}\nWrote {out}. Open it in a browser." if out else str(trial_replay))
    print_notes(trial_replay.notes)
    if image_file:
        image_file.save(simcc.plot_replay(trial_replay))
