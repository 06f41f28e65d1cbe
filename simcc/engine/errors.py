"""Errors in user input."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """Invalid input. The message names the cause, and is all that the command line prints."""


def make_unknown_name_error(category: str, given: str, known: Iterable[str]) -> UserError:
    """The error for `given` not being in `known`. It suggests close matches, or lists `known` if that is short."""
    names = {name.casefold(): name for name in known}
    close_matches = [names[match] for match in get_close_matches(given.casefold()[:100], names)]
    if close_matches:
        return UserError(f"Unknown {category} {given[:100]!r}. Did you mean {' or '.join(close_matches)}?")
    choices = f" Choose from: {', '.join(names.values())}." if 0 < len(names) <= 40 else ""
    return UserError(f"Unknown {category} {given[:100]!r}.{choices}")
