"""Running and printing a study: shared by `price`, `pointbuy`, `tilt` and the games' commands."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from simcc.cli.console import open_progress_meter, print_message, print_notes, print_table
from simcc.cli.options import OutputFormat
from simcc.show.tables import format_table
lazy from simcc.show.result_tables import is_printed_by_default, summarize_table
lazy from simcc.study.execution.runner import ThreadRunner, resolve_thread_count
lazy from simcc.study.execution.sampling import Sampler
lazy from simcc.study.prices.study_result import StudyResult


@contextmanager
def open_sampler(seed: int, jobs: int | None) -> Iterator[Sampler]:
    """Yield a sampler that runs on `jobs` threads and shows its progress in the terminal."""
    with open_progress_meter() as progress:
        yield Sampler(seed, ThreadRunner(resolve_thread_count(jobs)), progress)


def print_study_result(
    result: StudyResult, main_table: str, other_tables: Iterable[str], output_format: OutputFormat
) -> None:
    """Print each table under its sentences. In another format, print `main_table` alone, and sentences as notes."""
    if output_format is not OutputFormat.TABLE:
        frame = result.frame(main_table)
        print_notes(frame.attrs["verdicts"])
        print_table(frame, output_format)
        return
    for name in dict.fromkeys([main_table, *other_tables]):
        if sentences := result.sentences.get(name):
            print_message("\n".join(sentences) + "\n")
        if len(frame := result.frame(name)) and (name == main_table or is_printed_by_default(name)):
            print(format_table(summarize_table(name, frame)), end="\n\n")
    print_notes(result.notes)
