"""Choosing the outcomes that a plot or a verdict shows."""

from collections.abc import Sequence

from simcc.engine.errors import make_unknown_name_error
from simcc.engine.model import Model, Outcome
from simcc.engine.parameters import normalize_identifier

NON_EVENTS = ("miss", "no_effect")  # omitted above `max_count`, since the other outcomes imply them


def find_outcome(model: Model, name: str, outcomes: Sequence[Outcome]) -> Outcome:
    for outcome in outcomes:
        if normalize_identifier(outcome.name) == normalize_identifier(name):
            return outcome
    raise make_unknown_name_error(f"outcome of {model.name}", name, [outcome.name for outcome in outcomes])


def choose_outcomes(kinds: dict[str, str], requested: str | Sequence[str] | None, max_count: int) -> list[str]:
    if requested is not None:
        names = [name.strip().casefold() for name in ([requested] if isinstance(requested, str) else requested)]
        for name in names:
            if name not in kinds:
                raise make_unknown_name_error("outcome", name, kinds)
        return names
    names = next(found for kind in ("category", "flag", "number") if (found := [n for n in kinds if kinds[n] == kind]))
    if len(names) > max_count:
        names = [name for name in names if name not in NON_EVENTS] or names
    if len(names) > max_count:
        # Effects are listed from least to worst, and contests with the first side first.
        names = [names[-1] if any(name in kinds for name in NON_EVENTS) else names[0]]
    return names


def choose_primary_outcome(kinds: dict[str, str]) -> str:
    """The worst effect of a shot, or the first side's win."""
    return choose_outcomes(kinds, None, 1)[0]
