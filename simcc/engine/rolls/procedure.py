"""A procedure: the stages of dice that take one trial from its initial state to its final state."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

from simcc.engine.rolls.draws import Draw

UNTIL_ABSORBED = -1
TABLE_FIELD = "table"


@dataclass(frozen=True)
class Stage:
    """One transition of a trial. Decorate `rule`, `when` and all that they call with `@inlined`.

    Args:
        rule: `rule(stats, state, *rolls)` returns the next state.
        draws: The draws whose values are `rolls`.
        when: If `when(stats, state)` is false, the stage rolls nothing and keeps the state.
        is_fast_case: A condition on `stats` alone that `rule` branches on. The cells where it holds get a loop of their
            own, which is vectorised even if the other branch cannot be.
    """

    rule: Callable[..., int]
    draws: tuple[Draw, ...] = ()
    when: Callable[[Any, int], Any] | None = None
    is_fast_case: Callable[[Any], Any] | None = None


@dataclass(frozen=True, kw_only=True)
class Procedure:
    """A state machine over the integers in `range(states)`.

    Args:
        stats: The NamedTuple class that rules receive. Its fields are ints (16 bits), floats, or NamedTuples of these,
            whose fields are named as in `a.morale`. A last field called `table` holds any number of floats, and is
            indexed without bounds checks.
        states: The number of states.
        stages: The stages of each round.
        start: The initial state, or the name of the stat that holds it.
        opening: Stages that run once, before the first round.
        rounds: The number of rounds, the name of the stat that holds it, or `UNTIL_ABSORBED`.
        absorbing: States below this are final: no later stage changes them.
    """

    stats: type[tuple[Any, ...]]
    states: int
    stages: tuple[Stage, ...]
    start: int | str
    opening: tuple[Stage, ...] = ()
    rounds: int | str = 1
    absorbing: int = 0

    @cached_property
    def stat_types(self) -> dict[str, type]:
        """The names and types of the stats, in the order of a row."""
        return dict(iterate_flat_fields(self.stats))

    @property
    def all_stages(self) -> tuple[Stage, ...]:
        return (*self.opening, *self.stages)

    @property
    def all_draws(self) -> list[Draw]:
        return [draw for stage in self.all_stages for draw in stage.draws]

    def get_stat_index(self, name: str) -> int:
        return list(self.stat_types).index(name)

    def build_rows(self, cell_count: int, stats: Mapping[str, Any]) -> NDArray[np.float64]:
        """Return a row for each cell. Each of `stats` is a scalar or an array indexed by cell."""
        table = np.asarray(stats.get(TABLE_FIELD, ()))
        rows = np.empty((cell_count, len(self.stat_types) + table.shape[-1]))
        values = [stats[name] for name in self.stat_types]
        rows[:, : len(values)] = [0 if np.ndim(value) else value for value in values]
        for column, value in enumerate(values):
            if np.ndim(value):
                rows[:, column] = value
        rows[:, len(values) :] = table
        return rows


def get_field_types(stats_class: type) -> dict[str, type]:
    """Return the type of each field of a NamedTuple: `int` if it has no annotation, and `list` for the table."""
    hints = get_type_hints(stats_class) | {TABLE_FIELD: list}
    return {name: hints.get(name, int) for name in stats_class._fields}  # type: ignore[attr-defined]


def iterate_flat_fields(stats_class: type, prefix: str = "") -> Iterator[tuple[str, type]]:
    for name, field_type in get_field_types(stats_class).items():
        if hasattr(field_type, "_fields"):
            yield from iterate_flat_fields(field_type, f"{prefix}{name}.")
        elif name != TABLE_FIELD:
            yield prefix + name, field_type
