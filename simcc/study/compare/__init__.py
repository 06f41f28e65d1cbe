"""Two versions of a game, compared on shared forces and dice."""

from simcc.study.compare.study import compare, study_compare

__all__ = ["compare", "study_compare"]
