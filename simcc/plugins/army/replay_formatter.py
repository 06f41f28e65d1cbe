"""A battle's event log as text."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.plugins.army.state import Event

MAX_EVENT_COUNT = 200_000
SIDES = "ab"


def format_replay(
    log: NDArray[Any], names: Sequence[str], initial_figures: NDArray[Any], result: NDArray[Any]
) -> tuple[str, ...]:
    """`initial_figures` is by side and unit, and `result` holds the trial's outcomes."""
    figures = initial_figures.copy()
    lines = [_format_armies(names, figures), f"The armies start {log[0, 4]} apart."]
    for round_number, rows in groupby(log[1:].tolist(), key=lambda row: row[1]):
        lines += ["", f"Round {round_number}"]
        lines += [f"  {_format_event(row, names, figures)}" for row in _merge_attacks(rows)]
        lines.append(f"  {_format_armies(names, figures)}")
    if len(log) == MAX_EVENT_COUNT:
        lines.append(f"The log ends here, at its limit of {MAX_EVENT_COUNT:,} events.")
    a_wins, b_wins, _, _, length, a_losses, b_losses = result.tolist()
    verdict = "a wins" if a_wins else "b wins" if b_wins else "A draw"
    a_total, b_total = initial_figures.sum(axis=1)
    losses = f"a lost {a_losses} of {_format_count(a_total, 'figure')}, and b {b_losses} of {b_total}"
    return (*lines, "", f"{verdict} after {_format_count(length, 'round')}: {losses}.")


def _format_count(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * int(count != 1)}"


def _format_armies(names: Sequence[str], figures: NDArray[Any]) -> str:
    armies = (
        ", ".join(f"{row[unit]} {names[unit]}" for unit in np.flatnonzero(row).tolist()) or "none" for row in figures
    )
    return "Figures of " + "; of ".join(f"{side}: {army}" for side, army in zip(SIDES, armies, strict=True)) + "."


def _merge_attacks(rows: Iterator[list[int]]) -> Iterator[list[int]]:
    """Add up one stack's attacks on each target, which random losses log one at a time."""
    for (event, *_), group in groupby(rows, key=lambda row: row[:4]):
        if event != Event.ATTACK:
            yield from group
            continue
        totals: dict[tuple[int, ...], Any] = {}
        for row in group:
            totals[tuple(row[:6])] = np.add(totals.get(tuple(row[:6]), 0), row[6:]).tolist()
        yield from ([*key, *total] for key, total in totals.items())


def _format_event(row: list[int], names: Sequence[str], figures: NDArray[Any]) -> str:
    """Also subtract the event's losses from `figures`."""
    event, _, side, unit, *details = row
    subject = f"{SIDES[side]}: {names[unit]}"
    if event == Event.MOVE:
        length, gap, *_ = details
        return f"{subject} advances {length}, " + (f"to {gap} from the enemy." if gap else "into contact.")
    if event == Event.MORALE:
        test_count, fled_count, fled_figures, *_ = details
        figures[side, unit] -= fled_figures
        flight = (
            f"{fled_count} failed, and {_format_count(fled_figures, 'figure')} fled" if fled_count else "none failed"
        )
        return f"{subject} takes {_format_count(test_count, 'morale test')}: {flight}."
    target, distance, attack_count, damage, removed = details
    figures[1 - side, target] -= removed
    position = f"at {distance}" if distance else "in contact"
    effect = f"{damage} damage, {_format_count(removed, 'figure')} removed" if damage else "no damage"
    return f"{subject} makes {_format_count(attack_count, 'attack')} on {names[target]} {position}: {effect}."
