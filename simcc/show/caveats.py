"""The notes that travel with a plot or a forum post, whose reader has neither the designer's files nor simcc."""

import re
from collections.abc import Iterable

lazy from simcc.engine.roster import ESTIMATE_NOTICE

ESTIMATE_CAVEAT = "Unit stats are estimates, not the printed counters."
INTERVAL_CAVEAT = "Brackets are 95% intervals."
# How a file or a name was read, a setting that had no effect, or a command to try.
HOUSEKEEPING_PATTERN = re.compile(r"^[^:]*\.[a-zA-Z]\w{2,3}: |^\w+=.* is |has no effect|`simcc ")


def select_caveats(notes: Iterable[str]) -> list[str]:
    """Return the notes that qualify a result: estimates, rulings, conditions and rules that are not modelled."""
    shortened = (ESTIMATE_CAVEAT if note == ESTIMATE_NOTICE else note for note in notes)
    return [note for note in dict.fromkeys(shortened) if not HOUSEKEEPING_PATTERN.search(note)]
