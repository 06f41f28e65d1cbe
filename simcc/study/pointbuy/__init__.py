"""Audit of a point-buy: how even the games between legal purchases are, and which purchase is the strongest."""

from simcc.study.pointbuy.study import pointbuy, study_pointbuy

__all__ = ["pointbuy", "study_pointbuy"]
