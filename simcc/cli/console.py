"""Console output: tables on standard output, and progress and notes on standard error."""

import json
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

lazy import pandas as pd
lazy from rich import progress
lazy from rich.console import Console

from simcc.cli.options import OutputFormat
from simcc.engine.io.text import replace_control_characters
from simcc.show.caveats import select_caveats
from simcc.show.tables import format_table, hide_rare_tails
lazy from simcc.engine.compilation.events import notify_first_compilation
lazy from simcc.engine.io.spreadsheets.writer import format_csv
lazy from simcc.show.published_tables import format_bbcode, format_markdown
lazy from simcc.study.execution.sampling import Progress

COMPILATION_NOTICE = "Compiling the rules. They are kept for later runs."
PROGRESS_DELAY_SECONDS = 1.0  # work shorter than this shows no progress
PROGRESS_INTERVAL_SECONDS = 10.0  # between lines of progress, where standard error is not a terminal


def print_message(text: str, output_format: OutputFormat = OutputFormat.TABLE) -> None:
    """Print `text` on standard output, or on standard error if standard output holds a table in another format."""
    print(replace_control_characters(text), file=sys.stdout if output_format is OutputFormat.TABLE else sys.stderr)


def print_notes(notes: Iterable[str]) -> None:
    sys.stdout.flush()
    for text in notes:
        print(replace_control_characters(text), file=sys.stderr)


@contextmanager
def print_user_warnings_as_notes() -> Iterator[None]:
    """Print each `UserWarning` as its message alone. Other warnings keep their source location."""
    with warnings.catch_warnings():
        show_default_warning = warnings.showwarning

        def show_warning(message: Warning | str, category: type[Warning], *location: Any) -> None:
            if issubclass(category, UserWarning):
                print_notes([str(message)])
            else:
                show_default_warning(message, category, *location)

        warnings.showwarning = cast(Any, show_warning)
        yield


def print_table(frame: pd.DataFrame, output_format: OutputFormat = OutputFormat.TABLE) -> None:
    """Print a table, and then its `attrs["notes"]`."""
    footnotes: list[str] = []  # the notes that the table includes
    if output_format is OutputFormat.CSV:
        sys.stdout.write(replace_control_characters(format_csv(frame)))
    elif output_format is OutputFormat.JSON:
        # pandas' own writer rounds to 15 digits.
        is_finite = frame.notna() & ~frame.isin([float("inf"), -float("inf")])
        records = frame.astype(object).where(is_finite, None).to_dict("records")
        print(replace_control_characters(json.dumps(records, ensure_ascii=False, default=str)))
    elif output_format is OutputFormat.TABLE:
        print(format_table(frame := hide_rare_tails(frame)))
    else:
        format_post = format_markdown if output_format is OutputFormat.MARKDOWN else format_bbcode
        print(format_post(frame := hide_rare_tails(frame)))
        footnotes = select_caveats(frame.attrs.get("notes", ()))
    print_notes(note for note in frame.attrs.get("notes", ()) if note not in footnotes)


class ProgressMeter:
    """A progress callback that draws a bar on a terminal, and prints periodic lines otherwise."""

    def __init__(self) -> None:
        self.next_update_time = time.monotonic() + PROGRESS_DELAY_SECONDS
        self.bar: Any = None

    def __call__(self, completed: int, total: int, stage: str = "") -> None:
        if time.monotonic() < self.next_update_time or (completed == total and self.bar is None):
            return
        stage = replace_control_characters(stage or "Rolling")
        if not sys.stderr.isatty():
            print(f"{stage}: {completed / max(total, 1):.0%}", file=sys.stderr)
            self.next_update_time = time.monotonic() + PROGRESS_INTERVAL_SECONDS
            return
        if self.bar is None:
            label = progress.TextColumn("{task.description}", markup=False)
            columns = (label, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn())
            self.bar = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self.task = self.bar.add_task(stage)
            self.bar.start()
        self.bar.update(self.task, completed=completed, total=total, description=stage)


@contextmanager
def open_progress_meter() -> Iterator[Progress]:
    """Yield a `ProgressMeter`, and print a notice the first time that a kernel is compiled."""
    meter = ProgressMeter()
    try:
        with notify_first_compilation(lambda: print(COMPILATION_NOTICE, file=sys.stderr)):
            yield meter
    finally:
        if meter.bar is not None:
            meter.bar.stop()
