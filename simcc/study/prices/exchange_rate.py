"""How many copies of one unit are even with a single copy of another, in played battles."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from simcc.engine.stats.estimates import Interval, estimate_difference
from simcc.study.prices.evenness import EVEN_HIGH, EVEN_LOW
from simcc.study.prices.fixed_forces import estimate_force_score, format_force
from simcc.study.prices.matchup_runner import CYCLE, MatchupRunner
from simcc.study.prices.study_result import format_list

COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 14, 20)
MIN_BATTLES_PER_COUNT = 400
MAX_PLATEAU_GAIN = 0.1  # in score, from doubling the count


class ExchangeRate(NamedTuple):
    """`table` has a row for each count played: a, b, count, score (of a, with bounds), even and battles."""

    table: pd.DataFrame
    sentence: str


@dataclass(frozen=True)
class _Pairing:
    """Force a has copies of `weaker`, and force b has one `stronger`."""

    runner: MatchupRunner
    weaker: int
    stronger: int

    def format_count(self, count: int) -> str:
        model, name = self.runner.model, self.runner.get_unit_name(self.weaker)
        if count == 1:
            return f"one {name}"
        has_plural = name == model.reference_unit and model.reference_plural
        return f"{count} {model.reference_plural}" if has_plural else f"{count}x {name}"

    def format_forces(self, count: int) -> tuple[str, str]:
        return format_force(self.runner, [self.weaker] * count), self.runner.get_unit_name(self.stronger)


def estimate_exchange_rate(runner: MatchupRunner, unit: int, reference: int, battles: int) -> ExchangeRate:
    """Play rising numbers of the weaker of `unit` and `reference` against one of the other, in about `battles`."""
    count_battles = max(battles // (len(COUNTS) + 1), MIN_BATTLES_PER_COUNT) // CYCLE * CYCLE
    runner = runner.fork_stream(f"{runner.get_unit_name(unit)}: exchange rate", battles)
    is_unit_weaker = estimate_force_score(runner, [unit], [reference], count_battles).value < 0.5
    pairing = _Pairing(runner, unit, reference) if is_unit_weaker else _Pairing(runner, reference, unit)
    scores = _play_counts(pairing, count_battles)
    rows = [
        (*pairing.format_forces(count), count, *score, _is_even(score), count_battles)
        for count, score in scores.items()
    ]
    table = pd.DataFrame(rows, columns=["a", "b", "count", "score", "score_low", "score_high", "even", "battles"])
    return ExchangeRate(table, _describe_scores(pairing, scores))


def _is_even(score: Interval) -> bool:
    return EVEN_LOW <= score.value <= EVEN_HIGH or score.low <= 0.5 <= score.high


def _play_counts(pairing: _Pairing, battles: int) -> dict[int, Interval]:
    """Play `COUNTS` until one clearly wins, then the skipped counts next to the first and the last even one."""
    scores: dict[int, Interval] = {}

    def play_count(count: int) -> None:
        scores[count] = estimate_force_score(pairing.runner, [pairing.weaker] * count, [pairing.stronger], battles)

    for count in sorted({min(count, pairing.runner.model.max_purchases) for count in COUNTS}):
        play_count(count)
        if scores[count].low > EVEN_HIGH:
            break
    for threshold in (EVEN_LOW, EVEN_HIGH):
        if high := min((count for count, score in scores.items() if score.value >= threshold), default=0):
            low = max((count for count in scores if count < high), default=0)
            while high - low > 1:
                play_count(middle := (low + high) // 2)
                low, high = (low, middle) if scores[middle].value >= threshold else (middle, high)
    return dict(sorted(scores.items()))


def _has_plateau(scores: dict[int, Interval]) -> bool:
    """Whether doubling the count, up to the largest one played, clearly gains under `MAX_PLATEAU_GAIN`."""
    largest = max(scores)
    half = max((count for count in scores if 2 * count <= largest), default=0)
    return bool(half) and estimate_difference(scores[largest], scores[half]).high < MAX_PLATEAU_GAIN


def _describe_scores(pairing: _Pairing, scores: dict[int, Interval]) -> str:
    def format_score(count: int) -> str:
        return f"{count} score{'s' * (count == 1)} {scores[count].format('.0%')}"

    opponent, largest = f"one {pairing.runner.get_unit_name(pairing.stronger)}", max(scores)
    even_counts = [count for count, score in scores.items() if _is_even(score)]
    winning_counts = [count for count, score in scores.items() if score.value > EVEN_HIGH and not _is_even(score)]
    name = pairing.runner.get_unit_name(pairing.weaker)
    if even_counts:
        quoted, last = even_counts[0], even_counts[-1]
        text = f"{opponent} is even with {pairing.format_count(quoted)}, which score{'s' * (quoted == 1)} "
        text += scores[quoted].format(".0%")
        if last > quoted:
            is_range = last > quoted + 1 and even_counts == [count for count in scores if quoted <= count <= last]
            others = f"any number up to {last}" if is_range else format_list([*map(str, even_counts[1:])], len(COUNTS))
            text += f", and with {others}"
        if last == largest and _has_plateau(scores):
            text += f", since the score reaches a plateau: {format_score(largest)}"
        elif later := [count for count in scores if count > last]:
            text += f", but {format_score(later[0])}"
    elif winning_counts:
        quoted = winning_counts[0]
        counts = [count for count in (quoted - 1, quoted) if count in scores]
        text = f"no number of {name} is even with {opponent}: {' and '.join(map(format_score, counts))}"
    else:
        quoted = largest
        text = f"no number of {name} up to {largest} is even with {opponent}"
        text += ", since the score reaches a plateau" * _has_plateau(scores) + f": {format_score(largest)}"
    a, b = pairing.format_forces(quoted)
    return f'In played battles, {text}; check with `simcc battle "{a}" "{b}"` and the same options.'
