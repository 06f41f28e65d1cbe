"""The input and the output of a report section. All text is plain: the page escapes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from matplotlib.axes import Axes

from simcc.engine.game import Game
from simcc.engine.roster import Roster
from simcc.show.html import TEMPLATE_DIRECTORY
from simcc.study.execution.runner import ThreadRunner, resolve_thread_count
from simcc.study.execution.sampling import Progress, Sampler


@dataclass(frozen=True, eq=False)
class Context:
    """The argument of a section's `build`. The sections of one game share an instance, so it can key a cache."""

    game: Game  # the game that declares the section, or else the report's game
    units: Path | None  # the user's roster file for that game
    seed: int
    jobs: int | None
    quick: bool  # a draft: use the fewest trials that produce every part
    progress: Progress | None = None
    thorough: bool = False  # add the slow checks

    @cached_property
    def roster(self) -> Roster[Any]:
        """The roster in `units`, or the game's built-in roster."""
        return self.game.read_roster(self.units)

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments that `odds`, `price` and the other studies share."""
        return {"units": self.units, "seed": self.seed, "jobs": self.jobs}

    def create_sampler(self) -> Sampler:
        return Sampler(self.seed, ThreadRunner(resolve_thread_count(self.jobs)), self.progress)


@dataclass(frozen=True)
class Verdict:
    """One conclusion in plain language, for the top of the page."""

    headline: str  # "The Tiger I is too cheap."
    evidence: str = ""  # "It costs 6 and is worth 9.1 (8.7 to 9.5)."
    settled: bool = True  # False if the confidence interval does not decide it
    estimated: bool = False  # whether it depends on estimated stats


@dataclass(frozen=True)
class Plot:
    caption: str
    draw: Callable[[Axes], object]  # draws on axes that the report creates in the shared style
    size: tuple[float, float] = (5.6, 3.8)  # inches; plots up to 6 wide take half the page's width, and fit a phone
    estimated: bool = False


@dataclass(frozen=True)
class Table:
    """A sortable table with a download link. It is also saved beside the page, as `report-NAME.csv`.

    `X_low` and `X_high` columns are shown as an interval in column `X`.
    """

    name: str
    caption: str
    frame: pd.DataFrame
    percent: Sequence[str] = ()  # the columns that hold probabilities
    shown: bool = True  # False: only the download link
    estimated: bool = False


@dataclass(frozen=True)
class Download:
    """A CSV file that is already encoded. It has a link and is saved beside the page, as a `Table` is."""

    name: str
    caption: str
    content: bytes
    shown: ClassVar[bool] = False


@dataclass(frozen=True)
class Widget:
    """A Jinja template in `directory`, rendered with `data`. It may import the macros of `parts.html`."""

    template: str
    data: Mapping[str, Any]
    directory: Path = TEMPLATE_DIRECTORY


Part = str | Plot | Table | Download | Widget  # a string is a paragraph


@dataclass(frozen=True)
class Section:
    verdicts: Sequence[Verdict] = ()
    parts: Sequence[Part] = ()
    notes: Sequence[str] = ()  # for "What was assumed", where duplicates are removed
    opening: Widget | None = None  # shown under the first verdict, if that one leads the page
