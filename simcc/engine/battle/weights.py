"""Player weights as data: a TOML file defines a record type, presets, and a parameter for each side and weight.

```toml
[weights]
caution = { default = 0.7, step = 0.2, doc = "With a `step`, `simcc tune` searches around the default." }
lookahead = { default = 3, low = 1, high = 9, doc = "An integer default gives an integer field." }

[presets.balanced]  # the first preset is the default player, and receives the tuned values

[presets.aggressive]
base = "balanced"  # an earlier preset, in place of the defaults
caution = 0.25
```
"""

import math
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import inlined
from simcc.engine.dtypes import make_record_dtype
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Integer, Number

DEFAULT_HIGH = 1_000
NOVICE, EXPERT, RANDOM = "novice", "expert", "random"  # the presets that are skill levels, and not styles
EXPERT_TRIALS = 400  # the default number of battles with a player that searches


def has_search(weights: NDArray[Any]) -> bool:
    """Whether any of these records of weights turns on the search of `search.py`."""
    return bool(weights["search_rollouts"].any())


@inlined
def scale_weight(value: float, exponent: float) -> float:
    """Adapt a weight to the matchup, keeping its sign. `exponent` is a sum of slope weights times features."""
    return value * math.exp(exponent)


@dataclass(frozen=True, eq=False)
class WeightSet:
    """One game's weights. `SIDE_tactics` selects a side's preset, and `SIDE_weight_NAME` overrides one weight of it."""

    weights: tuple[Number, ...]
    presets: Mapping[str, Mapping[str, float]]
    steps: Mapping[str, float]  # the initial standard deviation of each weight that is tuned
    path: Path

    @classmethod
    def from_file(cls, path: Path) -> WeightSet:
        document = tomllib.loads(path.read_text(encoding="utf-8"))
        steps = {name: entry.pop("step") for name, entry in document["weights"].items() if "step" in entry}
        weights = {
            name: (Integer if isinstance(entry["default"], int) else Number)(name, **{"high": DEFAULT_HIGH} | entry)
            for name, entry in document["weights"].items()
        }
        defaults = {name: weight.default for name, weight in weights.items()}
        presets: dict[str, dict[str, float]] = {}
        for preset, overrides in document["presets"].items():
            base = presets[overrides.pop("base")] if "base" in overrides else defaults
            presets[preset] = {name: weights[name].parse(value) for name, value in (base | overrides).items()}
        return cls(tuple(weights.values()), presets, steps, path)

    @property
    def default_preset(self) -> str:
        return next(iter(self.presets))

    @property
    def styles(self) -> list[str]:
        """The presets that play at the default skill level."""
        return [name for name in self.presets if name not in (NOVICE, EXPERT, RANDOM)]

    @property
    def dtype(self) -> np.dtype[Any]:
        return make_record_dtype(
            *((weight.name, np.int64 if isinstance(weight, Integer) else np.float64) for weight in self.weights)
        )

    def make_parameters(self, sides: Sequence[str]) -> tuple[Number, ...]:
        """The overrides, which have no default."""
        return tuple(
            replace(weight, name=f"{side}_weight_{weight.name}", default=None, player_weight=True)
            for side in sides
            for weight in self.weights
        )

    def build_records(self, settings: Mapping[str, Any], sides: Sequence[str]) -> NDArray[Any]:
        """A record for each side. An override that is missing from `settings`, or None, leaves the preset's value."""
        records = np.zeros(len(sides), self.dtype)
        for index, side in enumerate(sides):
            for name, value in self.presets[settings[f"{side}_tactics"]].items():
                override = settings.get(f"{side}_weight_{name}")
                records[name][index] = value if override is None else override
        return records

    def tabulate_records(self, cells: ParameterGrid, sides: Sequence[str]) -> tuple[NDArray[Any], NDArray[np.intp]]:
        """The distinct records, by variant and side, and each cell's variant index."""
        parameter_axes = {name: axis for name, axis in cells.axes.items() if name in cells.parameters}
        overrides = [name for name in parameter_axes if cells.parameters[name].player_weight]
        variants, variant_indices = replace(cells, axes=parameter_axes).group_variants(
            *(f"{side}_tactics" for side in sides), *overrides
        )
        return np.stack([self.build_records(variant.values, sides) for variant in variants]), variant_indices
