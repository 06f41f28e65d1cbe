"""Building the sections, and saving the page with its tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from simcc.engine.io.output_files import OutputSet
from simcc.games import DEFAULT_GAME, find_game
from simcc.show.report.chapters import iterate_chapters
from simcc.show.report.discovery import select_sections
from simcc.show.report.page import encode_download, format_table_file_name, render_page
from simcc.show.report.parts import Context, Verdict
from simcc.study.execution.sampling import DEFAULT_SEED, Progress
from simcc.study.sweep import RosterFile


@dataclass(eq=False)
class TitledProgress:
    """A progress callback that prefixes each stage with the title of the current section."""

    progress: Progress | None
    title: str = ""

    def start_section(self, title: str) -> None:
        self.title = title
        self(0, 1)

    def __call__(self, completed: int, total: int, stage: str = "") -> None:
        if self.progress:
            self.progress(completed, total, f"{self.title} ({stage})" if stage else self.title)


def report(
    units: RosterFile = None,
    out: str | Path = "results",
    *,
    game: str | None = None,
    seed: int = DEFAULT_SEED,
    jobs: int | None = None,
    quick: bool = False,
    thorough: bool = False,
    only: str | Sequence[str] | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    on_headline: Callable[[Verdict], None] | None = None,
) -> pd.DataFrame:
    """Write a balance report: one HTML page, with a CSV file for each table beside it.

    Args:
        units: A roster file of the report's game, in place of the built-in roster.
        out: The directory for `report.html`, or a file name that ends in `.html`.
        game: The name of the game to report on. Without it or `units`, the other games follow the default one.
        seed: The random seed.
        jobs: The number of threads. The default is one for each core.
        quick: Make a draft with few trials.
        thorough: Also play the featured exchange rate between expert players, which takes minutes.
        only: The names of the sections to include, as a sequence or separated by commas.
        overwrite: Replace files that simcc did not write, or that were edited afterwards.
        progress: Called with the completed count, the total count and the stage's name.
        on_headline: Called with the first section's verdict as soon as it is known, if other sections follow.

    Returns:
        The verdicts, with the page's path in `attrs["path"]`.
    """
    titled_progress = TitledProgress(progress)
    roster_path = None if units is None else Path(units)
    context = Context(find_game(game or DEFAULT_GAME), roster_path, seed, jobs, quick, titled_progress, thorough)
    context.create_sampler()  # validates `seed` and `jobs` once, and not in every section
    roster = context.roster if roster_path or context.game.load_roster else None
    sources = select_sections(only, context.game, with_other_games=game is None and units is None)

    page_path = Path(out) if Path(out).suffix.casefold() == ".html" else Path(out) / "report.html"
    output = OutputSet(page_path, overwrite=overwrite, input_paths=[roster_path] if roster_path else [])
    table_names = [name for source in sources for name in getattr(source.module, "TABLE_NAMES", ())]
    output.check(format_table_file_name(page_path, name) for name in table_names)

    chapters = []
    for chapter in iterate_chapters(sources, context, titled_progress.start_section):
        chapters.append(chapter)
        if on_headline and len(chapters) == 1 < len(sources) and chapter.section.verdicts:
            on_headline(chapter.section.verdicts[0])
    titled_progress.start_section("Drawing the page")
    table_files = {
        format_table_file_name(page_path, table.name): encode_download(table)
        for chapter in chapters
        for table in chapter.tables
    }
    output.write(render_page(context, roster, chapters, page_path), table_files)

    verdicts = pd.DataFrame(
        [{"section": chapter.name, **vars(verdict)} for chapter in chapters for verdict in chapter.section.verdicts],
        columns=["section", "headline", "evidence", "settled", "estimated"],
    )
    omissions = [
        f"Left out: {chapter.title}. {chapter.omission_reason}" for chapter in chapters if chapter.omission_reason
    ]
    verdicts.attrs = {"path": str(page_path), "notes": [*(roster.list_notes() if roster else ()), *omissions]}
    return verdicts
