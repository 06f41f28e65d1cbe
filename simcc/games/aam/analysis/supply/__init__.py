"""The effect of the supply ranks of a Close Combat operation, and the ranks that meet a target win probability."""

from simcc.games.aam.analysis.supply.study import supply

__all__ = ["supply"]
