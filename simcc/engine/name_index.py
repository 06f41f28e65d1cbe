"""Finding units by the names that users type, singly and in forces such as `2x NAME + NAME`."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.io.validation import normalize_key

MAX_NAME_LENGTH = 100
MAX_FORCE_SIZE = 500
MAX_LISTED_NAMES = 10
COUNT_FIRST = re.compile(r"(?P<count>\d{1,9}) ?[x×*] ?(?P<name>.+)", re.IGNORECASE)
COUNT_LAST = re.compile(r"(?P<name>.+) [x×*] ?(?P<count>\d{1,9})", re.IGNORECASE)
STATE_SUFFIX = re.compile(r"\( ?(?P<state>\w+) ?\)$")


def normalize_name(name: str) -> str:
    """Return a key that is equal for names that differ only in case and spacing."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def format_names(names: Sequence[str]) -> str:
    """Join the first `MAX_LISTED_NAMES` names with commas, and count the rest."""
    unlisted_count = len(names) - MAX_LISTED_NAMES
    return ", ".join(names[:MAX_LISTED_NAMES]) + (f" and {unlisted_count:,} more" if unlisted_count > 0 else "")


def _join_tokens(name: str) -> str:
    """Return the runs of letters and of digits in `name`, with a space on both sides of each."""
    return " ".join(["", *re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", name).casefold()), ""])


def contains_tokens(name: str, part: str) -> bool:
    """Return whether the tokens of `part` are consecutive tokens of `name`: `Mark II` is not in `Mark III`."""
    key = normalize_key(part)
    return bool(key) and (_join_tokens(part) in _join_tokens(name) or key == normalize_key(name))


class NameIndex:
    """Resolves full names, `nicknames` and unambiguous partial names to indices into `names`."""

    def __init__(self, names: Sequence[str], nicknames: Mapping[str, str]) -> None:
        self.names = names
        self.exact_indices = {normalize_name(name): index for index, name in enumerate(names)}
        self._resolved_indices = {
            normalize_name(nickname): self.exact_indices[normalize_name(name)] for nickname, name in nicknames.items()
        }
        self._max_plus_count = max((name.count("+") for name in names), default=0)
        self._keys = [normalize_key(name) for name in names]
        self._tokens = [_join_tokens(name) for name in names]

    def find_index(self, name: str) -> int:
        """Return the index of the exact name, or else of the only match at the strictest level that has any."""
        if (key := normalize_name(name)) in self.exact_indices:
            return self.exact_indices[key]
        if key not in self._resolved_indices:
            matches = next(filter(None, self._iterate_match_levels(name)), None)
            if matches is None:
                raise make_unknown_name_error("unit", name.strip(), self.names)
            if len(matches) > 1:
                candidates = format_names([self.names[index] for index in matches])
                raise UserError(f"{name.strip()!r} could be any of {candidates}: give more of the name.")
            self._resolved_indices[key] = matches[0]
        return self._resolved_indices[key]

    def _iterate_match_levels(self, name: str) -> Iterator[list[int]]:
        """Yield the names with the same letters and digits, then with these tokens, then with this substring."""
        if key := normalize_key(name):
            tokens = _join_tokens(name)
            yield [index for index, other_key in enumerate(self._keys) if key == other_key]
            yield [index for index, other_tokens in enumerate(self._tokens) if tokens in other_tokens]
            if not re.search(r"(\d| [ivx]+) $", tokens):  # a final numeral must match whole: II is not in III
                yield [index for index, other_key in enumerate(self._keys) if key in other_key]

    def parse_force(self, text: str) -> list[int]:
        """Return an index for each copy of each unit in `text`, in the order written."""
        return [index for index, _ in self.parse_force_with_states(text, ())]

    def parse_force_with_states(self, text: str, states: Sequence[str]) -> list[tuple[int, frozenset[str]]]:
        """As `parse_force`, with those of `states` that follow each name in brackets: `2x NAME (STATE) (STATE)`."""
        if len(text) > MAX_FORCE_SIZE * MAX_NAME_LENGTH:
            raise UserError(f"A force is longer than the limit of {MAX_FORCE_SIZE * MAX_NAME_LENGTH:,} characters.")
        parts = " ".join(text.split()).split("+")
        copies: list[tuple[int, frozenset[str]]] = []
        while parts:
            part_count = self._count_term_parts(parts, states)
            count, name, term_states = self._parse_term("+".join(parts[:part_count]), states)
            del parts[:part_count]
            if not name or not count:
                raise UserError(f"{text[:MAX_NAME_LENGTH]!r} is not a force: write it like '2x NAME + NAME'.")
            if len(copies) + count > MAX_FORCE_SIZE:
                raise UserError(f"A force has more than the limit of {MAX_FORCE_SIZE} units.")
            copies += [(self.find_index(name), term_states)] * count
        return copies

    def _count_term_parts(self, parts: list[str], states: Sequence[str]) -> int:
        """Return how many leading `parts` form one term. A name may contain `+`, so the longest exact name wins."""
        for part_count in range(min(len(parts), self._max_plus_count + 1), 1, -1):
            if normalize_name(self._parse_term("+".join(parts[:part_count]), states)[1]) in self.exact_indices:
                return part_count
        return 1

    def _parse_term(self, term: str, states: Sequence[str]) -> tuple[int, str, frozenset[str]]:
        """Return the count, the name and the states of a term. Brackets that end an exact name belong to it."""
        count, name = self._split_count(term)
        found_states = set()
        while normalize_name(name) not in self.exact_indices and (match := STATE_SUFFIX.search(name)):
            if (state := match["state"].casefold().replace("ised", "ized")) not in states:
                break
            found_states.add(state)
            name = name[: match.start()].strip()
        if found_states and count == 1:
            count, name = self._split_count(name)
        return count, name, frozenset(found_states)

    def _split_count(self, term: str) -> tuple[int, str]:
        """Split a term such as `2x NAME` into its count and name, unless the whole term is a name."""
        term = term.strip()
        if normalize_name(term) in self.exact_indices:
            return 1, term
        match = COUNT_FIRST.fullmatch(term) or COUNT_LAST.fullmatch(term)
        return (int(match["count"]), match["name"]) if match else (1, term)
