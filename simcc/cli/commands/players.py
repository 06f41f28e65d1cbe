from typing import Annotated

from typer import Option

from simcc.cli.options import (
    Assignments,
    FormatOption,
    GameOption,
    JobsOption,
    OutputFormat,
    ScenarioOption,
    SeedOption,
    UnitsOption,
    parse_assignments,
    parse_count,
)
from simcc.cli.studies import open_sampler, print_study_result
from simcc.games import DEFAULT_GAME
lazy from simcc.study.players.ladder import TABLE, study_players


def players(
    settings: Assignments = None,
    game: GameOption = DEFAULT_GAME,
    units: UnitsOption = None,
    scenario: ScenarioOption = None,
    points: Annotated[
        int | None, Option(metavar="N", help="What a side spends.  [default: scaled to the roster's costs]")
    ] = None,
    battles: Annotated[
        int | None, Option(metavar="N", parser=parse_count, help="Battles for each row.  [default: 4,000]")
    ] = None,
    expert_battles: Annotated[
        int | None,
        Option(metavar="N", parser=parse_count, help="The same for expert; 0 omits it.  [default: 480 in all]"),
    ] = None,
    seed: SeedOption = 1,
    jobs: JobsOption = None,
    output_format: FormatOption = OutputFormat.TABLE,
) -> None:
    """How strong are the simulated players? Each skill level against the next, in mirror matches.

    Example: simcc players --scenario meeting
    """
    with open_sampler(seed, jobs) as sampler:
        result = study_players(
            sweep=parse_assignments(settings, scenario=scenario),
            game=game,
            units=units,
            points=points,
            battles=battles,
            expert_battles=expert_battles,
            sampler=sampler,
        )
    print_study_result(result, TABLE, (), output_format)
