"""The result of a study: tables, the sentences that summarize them, and notes on the method."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from simcc.engine.errors import make_unknown_name_error
from simcc.engine.parameters import normalize_identifier
lazy from simcc.study.balance.recommendation import Recommendation
lazy from simcc.study.prices.price_estimation import PriceEstimate

# The endings of the names of columns that are displayed as percentages.
PERCENTAGE_SUFFIXES = (
    *("score", "share", "at_cost", "at_fair", "predicted", "observed"),
    *("shift", "closed", "rms", "draws", "chance"),
)


@dataclass
class StudyResult:
    """The output of `study_prices`, `study_pointbuy` and the other studies.

    Attributes:
        tables: The tables, by name.
        sentences: The conclusions, by the name of the table that supports them.
        notes: The assumptions and limits.
        parameters: The leading columns of every table of a sweep.
        price_estimates: The fitted prices of each variant.
        recommendations: The cost list that `study_balance` recommends for each variant.
        facts: Further entries for `attrs`, which plots use.
    """

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    sentences: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)
    price_estimates: list[PriceEstimate] = field(default_factory=list)
    recommendations: list[Recommendation] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)

    def add_table(self, name: str, table: pd.DataFrame, *sentences: str, keys: Mapping[str, Any] | None = None) -> None:
        """Append rows to the table `name`, with `keys` as leading columns."""
        table = table.reset_index(drop=True)
        for index, (column, value) in enumerate((keys or {}).items()):
            table.insert(index, column, value)
        parts = [part for part in (self.tables.get(name), table) if part is not None and len(part)]
        self.tables[name] = pd.concat(parts, ignore_index=True) if parts else table
        self.sentences.setdefault(name, []).extend(sentences)

    def add_notes(self, *notes: str) -> None:
        self.notes = list(dict.fromkeys([*self.notes, *notes]))

    def add_variant(self, variant: StudyResult, values: Mapping[str, Any]) -> None:
        """Merge the result of one variant of a sweep, with `values` as leading columns."""
        for name, table in variant.tables.items():
            self.add_table(name, table, *variant.sentences[name], keys=values)
        self.add_notes(*variant.notes)
        self.price_estimates += variant.price_estimates
        self.parameters = list(values)

    def frame(self, name: str) -> pd.DataFrame:
        """Return a copy of one table, with all the sentences and notes in its `attrs`.

        Args:
            name: The table's name. A table that the study did not produce is empty.
        """
        table = self.tables.get(name, pd.DataFrame()).copy()
        table.attrs = {
            "verdicts": list(dict.fromkeys(text for texts in self.sentences.values() for text in texts)),
            "notes": self.notes,
            "table": name,
            "parameters": self.parameters,
            "outcomes": {column: "flag" for column in table if str(column).endswith(PERCENTAGE_SUFFIXES)},
        }
        table.attrs.update(self.facts)
        return table


def parse_table_names(requested: Iterable[str], known: Collection[str]) -> list[str]:
    names = [normalize_identifier(name) for name in requested]
    for name in names:
        if name not in known:
            raise make_unknown_name_error("table", name, known)
    return names


def format_list(names: Sequence[str], max_count: int = 5) -> str:
    """Return `A, B and C`, or the first `max_count` names and a count of the rest."""
    shown = [*names[:max_count], f"{len(names) - max_count} more"] if len(names) > max_count + 1 else list(names)
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown) or "none"
