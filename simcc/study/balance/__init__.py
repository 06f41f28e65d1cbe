"""A cost list that gives even games, for any game with a `BattleModel`."""

lazy from simcc.study.balance.study import balance, study_balance

__all__ = ["balance", "study_balance"]
