"""Formatting of settings and outcome values for an experiment's verdicts and labels."""

from collections.abc import Mapping
from typing import Any

from simcc.engine.model import Outcome, OutcomeKind

MAX_VERDICT_COUNT = 12  # a longer table has no verdicts


def format_setting(name: str, value: Any) -> str:
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return f"{name}={text.lower() if isinstance(value, bool) else text}"


def format_settings(values: Mapping[str, Any]) -> str:
    return ", ".join(format_setting(name, value) for name, value in values.items())


def format_outcome_value(value: float, outcome: Outcome) -> str:
    return f"{value:.2f}" if outcome.kind is OutcomeKind.NUMBER else f"{value:.1%}"
