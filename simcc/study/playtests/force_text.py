"""Forces as players write them in a log, such as `2 Tigers, a Puma and Marder (3)`."""

import re
from typing import Any

from simcc.engine.errors import UserError
from simcc.engine.io.validation import normalize_key
from simcc.engine.name_index import MAX_NAME_LENGTH, contains_tokens
from simcc.engine.roster import Roster

NO_FORCE = "none"
MAX_TERM_COUNT = 200
NUMBER_WORDS = {"a": 1, "an": 1} | {
    word: count
    for count, word in enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1)
}
SEPARATOR = re.compile(r"([+,;&\n]|\b(?:and|plus)\b| / )", re.IGNORECASE)
COUNTED_TERMS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<count>\d{1,6}) ?[x×*] ?(?P<name>.+)",
        r"(?P<name>.+?) ?[x×*] ?(?P<count>\d{1,6})",
        r"(?P<name>.+?) ?\([x×]?(?P<count>\d{1,6})[x×]?\)",
        rf"(?P<count>\d{{1,6}}|{'|'.join(NUMBER_WORDS)}) (?P<name>.+)",
    )
)
PLURAL_ENDINGS = (("'s", ""), ("’s", ""), ("s", ""), ("es", ""), ("ies", "y"))


class ForceParser:
    def __init__(self, roster: Roster[Any]) -> None:
        self.roster = roster
        self._keys = {normalize_key(unit.name) for unit in roster}
        self._max_part_count = max(len(SEPARATOR.split(unit.name)) for unit in roster)

    def parse_force(self, text: str) -> dict[int, int]:
        """Return the number of copies of each unit, by roster index, in the order written."""
        parts, copies = SEPARATOR.split(text), dict[int, int]()
        if len(parts) > 2 * MAX_TERM_COUNT or any(len(part) > 2 * MAX_NAME_LENGTH for part in parts):
            raise UserError(f"a force has at most {MAX_TERM_COUNT} terms, each of one unit")
        while parts and normalize_key(text) != NO_FORCE:
            # A name may contain a separator, so the longest whole name wins.
            part_counts = range(min(self._max_part_count, len(parts)), 1, -2)
            part_count = next((count for count in part_counts if self._is_whole_name(parts[:count])), 1)
            if term := " ".join("".join(parts[:part_count]).split()).removesuffix("."):
                count, name = self._split_count(term)
                unit = self.find_unit(name)
                copies[unit] = copies.get(unit, 0) + count
            del parts[: part_count + 1]
        return {unit: count for unit, count in copies.items() if count}

    def find_unit(self, name: str) -> int:
        """Return the roster index of `name`, which may be a plural."""
        singulars = [name[: -len(old)] + new for old, new in PLURAL_ENDINGS if name.casefold().endswith(old)]
        candidates = sorted([name, *singulars], key=lambda candidate: normalize_key(candidate) not in self._keys)
        errors = []
        for candidate in candidates:
            try:
                return self.roster.find_index(candidate)
            except UserError as error:
                errors.append(error)
        raise next((error for error in errors if "could be any of" in str(error)), errors[0])

    def _is_whole_name(self, parts: list[str]) -> bool:
        _, name = self._split_count(" ".join("".join(parts).split()))
        return bool(parts[0].strip() and parts[-1].strip()) and normalize_key(name) in self._keys

    def _split_count(self, term: str) -> tuple[int, str]:
        """A term that starts a unit's name has no count: `17 pdr` is one `17 pdr gun`."""
        key = normalize_key(term)
        if key in self._keys or any(
            normalize_key(unit.name).startswith(key) and contains_tokens(unit.name, term) for unit in self.roster
        ):
            return 1, term
        for pattern in COUNTED_TERMS:
            if match := pattern.fullmatch(term):
                return NUMBER_WORDS.get(match["count"].casefold()) or int(match["count"]), match["name"]
        return 1, term
