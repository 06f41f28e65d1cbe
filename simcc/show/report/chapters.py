"""Building the report's sections. Those of built-in games are built in other processes, beside the balance study."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

lazy from loky import ProcessPoolExecutor

from simcc.engine.errors import UserError
from simcc.games import load_built_in_games
from simcc.show.report.discovery import SectionSource
from simcc.show.report.parts import Context, Download, Plot, Section, Table, Widget
from simcc.show.report.plot_images import PlotImage, render_plot
from simcc.study.execution.runner import resolve_thread_count

MAX_WORKER_COUNT = 3
WORKER_IDLE_TIMEOUT_SECONDS = 10  # so that a worker exits if its parent is killed


@dataclass(frozen=True)
class Chapter:
    """A built section, with its position in the page's structure. It can be pickled, since its plots are images."""

    name: str
    title: str
    other_game: str  # the game's label, unless the section is about the report's game
    section: Section  # without its parts
    parts: Sequence[str | PlotImage | Table | Download | Widget]
    omission_reason: str  # why the section could not be built for this roster

    @property
    def tables(self) -> list[Table | Download]:
        return [part for part in self.parts if isinstance(part, Table | Download)]


def iterate_chapters(
    sources: Sequence[SectionSource], context: Context, start_section: Callable[[str], None]
) -> Iterator[Chapter]:
    """Yield each section in order. Compiling and drawing hold the GIL, so only processes can overlap them."""
    other_games = {source.game.name: source.game for source in sources if source.game}
    contexts = {name: replace(context, game=game, units=None) for name, game in other_games.items()}
    contexts[context.game.name] = context
    tasks = {
        source.name: (source, contexts[(source.game or context.game).name], source.game is context.game)
        for source in sources
    }
    remote_names = [source.name for source in sources if source.game and source.game.name in load_built_in_games()]
    worker_count = min(resolve_thread_count(context.jobs) - 1, MAX_WORKER_COUNT, len(remote_names))
    with ExitStack() as stack:
        futures = {}
        if worker_count and len(remote_names) < len(sources):
            executor = _create_executor(worker_count)
            stack.callback(executor.shutdown, kill_workers=True)
            # The last sections go first, since an earlier one waits for the battle that this process is compiling.
            for source, game_context, is_main_game in map(tasks.__getitem__, reversed(remote_names)):
                arguments = source, replace(game_context, progress=None), is_main_game
                futures[source.name] = executor.submit(build_chapter, *arguments)
        for number, source in enumerate(sources, start=1):
            start_section(f"{number}/{len(sources)} {source.module.TITLE}")
            future = futures.get(source.name)
            yield future.result() if future and not future.cancel() else build_chapter(*tasks[source.name])


def build_chapter(source: SectionSource, context: Context, is_main_game: bool) -> Chapter:
    try:
        section, omission_reason = source.module.build(context), ""
    except UserError as error:
        section, omission_reason = Section(), str(error)
    other_game = "" if is_main_game else getattr(source.module, "GAME", source.game.title if source.game else "")
    parts = [render_plot(part) if isinstance(part, Plot) else part for part in section.parts]
    return Chapter(source.name, source.module.TITLE, other_game, replace(section, parts=()), parts, omission_reason)


def _create_executor(worker_count: int) -> Any:
    """Unlike those of `multiprocessing`, loky's workers do not run the user's script again."""
    return ProcessPoolExecutor(
        worker_count,
        timeout=WORKER_IDLE_TIMEOUT_SECONDS,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_DFL),  # Ctrl-C ends a worker without a traceback
        env={"LOKY_MAX_MEMORY_LEAK_SIZE": "1e12"},  # loky would report the compiler's memory as a leak
    )
