"""Real games beside the simulator's predictions for them."""

from simcc.study.playtests.study import playtests, study_playtests

__all__ = ["playtests", "study_playtests"]
