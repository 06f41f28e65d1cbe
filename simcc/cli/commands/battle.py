from typing import Annotated

from typer import Argument, Option

from simcc.cli.options import (
    Assignments,
    FormatOption,
    GameOption,
    HouseRulesOption,
    JobsOption,
    OutputFormat,
    OverwriteOption,
    PlotOption,
    ScenarioOption,
    SeedOption,
    UnitsOption,
    parse_assignments,
    parse_count,
)
from simcc.cli.studies import open_sampler, print_study_result
from simcc.games import DEFAULT_GAME
lazy from simcc.show.battle import plot_battle
lazy from simcc.show.style import ImageFile
lazy from simcc.study.battle import TABLE, study_battle


def battle(
    a: Annotated[str, Argument(metavar="A", help='A list, as "2x NAME + NAME". Separate several with commas.')],
    b: Annotated[str, Argument(metavar="B", help="The opposing list or lists.")],
    settings: Assignments = None,
    game: GameOption = DEFAULT_GAME,
    units: UnitsOption = None,
    scenario: ScenarioOption = None,
    house_rules: HouseRulesOption = None,
    points: Annotated[int | None, Option(metavar="N", help="The most that a legal list may cost.")] = None,
    year: Annotated[
        int | None, Option("--year", metavar="YEAR", help="A legal list's units exist by this year.")
    ] = None,
    copies: Annotated[
        int | None, Option(metavar="N", help="The most copies of a unit.  [default: 4 for a nation's army]")
    ] = None,
    battles: Annotated[
        int | None, Option(metavar="N", parser=parse_count, help="Battles for each row.  [default: 10,000]")
    ] = None,
    seed: SeedOption = 1,
    jobs: JobsOption = None,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """Are two lists legal and even? Their points and score, under the conditions that prices use.

    Example: simcc battle "2x Tiger I" "4x Sherman" --points 20
    """
    image_file = ImageFile(plot, overwrite) if plot else None
    with open_sampler(seed, jobs) as sampler:
        result = study_battle(
            a.removeprefix("a="),  # as `simcc odds` takes them
            b.removeprefix("b="),
            sweep=parse_assignments(settings, scenario=scenario, house_rules=house_rules),
            game=game,
            units=units,
            points=points,
            year=year,
            copies=copies,
            battles=battles,
            sampler=sampler,
        )
    print_study_result(result, TABLE, (), output_format)
    if image_file:
        image_file.save(plot_battle(result.frame(TABLE)))
