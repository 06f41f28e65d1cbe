"""The costs that a designer's rule gives, such as `afv: morale + firepower - 15; gun: firepower / 2`."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.io.validation import get_choices, get_field_names, get_field_types, normalize_key
from simcc.engine.roster import MAX_COST, Roster
from simcc.study.balance.rule_parser import Expression, parse_expression
from simcc.study.prices.expressions import get_unit_kind
from simcc.study.prices.force_sampling import UnitIndices

MAX_RULE_LENGTH = 500
ASSIGNMENT = re.compile(r"^\s*(?:(?:new[ _])?(?:costs?|points|pts|price)\s*)?=", re.IGNORECASE)
KIND_SEPARATOR = re.compile(r"[,/&]|\b(?:and|or)\b", re.IGNORECASE)
DEFAULT_LABELS = ("other", "else", "default", "all")
DEFAULT_KIND = ""


def compute_rule_costs(text: str, roster: Roster[Any], pool: UnitIndices) -> NDArray[np.int64]:
    """Return the costs by roster index, rounded down and at least 1. Units outside `pool` keep their costs.

    Args:
        text: Clauses separated by semicolons. Each is arithmetic over stats, after an optional `KIND, KIND:`. A clause
            without kinds applies to all other kinds. A missing stat is 0, and a yes/no stat is 1 or 0.
        roster: The units.
        pool: The roster indices of the units to price.
    """
    clauses = _parse_clauses(text, roster)
    costs = np.array([unit.cost for unit in roster], dtype=np.int64)
    for index in pool:
        unit = roster.units[index]
        kind = get_unit_kind(unit)
        if (expression := clauses.get(kind) or clauses.get(DEFAULT_KIND)) is None:
            raise UserError(
                f"rule has no clause for {unit.name}, whose kind is {kind}. Add one, such as '; {kind}: cost' to keep "
                "the listed costs."
            )
        costs[index] = _compute_unit_cost(expression, unit)
    return costs


def _compute_unit_cost(expression: Expression, unit: Any) -> int:
    try:
        cost = max(math.floor(expression(unit)), 1)
    except ZeroDivisionError:
        raise UserError(f"rule divides by zero for {unit.name}. A missing stat is 0: use max(STAT, 1).") from None
    except OverflowError:
        raise UserError(f"rule gives a number that is too large to compute for {unit.name}.") from None
    except ArithmeticError as error:
        raise UserError(f"rule {error} for {unit.name}: use max(…, 0).") from None
    if cost > MAX_COST:
        raise UserError(f"rule gives {unit.name} a cost above the limit of {MAX_COST:,}.")
    return cost


def _parse_clauses(text: str, roster: Roster[Any]) -> dict[str, Expression]:
    """Return the expression for each kind that `text` names, and for `DEFAULT_KIND` if a clause names none."""
    if len(text) > MAX_RULE_LENGTH:
        raise UserError(f"rule has {len(text):,} characters: the limit is {MAX_RULE_LENGTH}.")
    unit_type: type = type(roster.units[0])
    field_types = get_field_types(unit_type)
    stat_names = {
        key: name for key, name in get_field_names(unit_type).items() if field_types[name] in (int, float, bool)
    }
    kinds = [*get_choices(field_types.get("kind")), *map(get_unit_kind, roster)]
    clauses: dict[str, Expression] = {}
    for clause in filter(str.strip, re.split(r"[;\n]", text)):
        labels, _, arithmetic = ASSIGNMENT.sub("", clause).rpartition(":")
        clause_kinds = [_resolve_kind(label, kinds) for label in KIND_SEPARATOR.split(labels) if label.strip()]
        expression = parse_expression(ASSIGNMENT.sub("", arithmetic), stat_names)
        for kind in clause_kinds or [DEFAULT_KIND]:
            if kind in clauses:
                raise UserError(f"rule has two clauses for {kind or 'all kinds'}: write 'KIND: …' once for each kind.")
            clauses[kind] = expression
    if not clauses:
        raise UserError(f"rule is empty: give arithmetic over {', '.join(dict.fromkeys(stat_names.values()))}.")
    return clauses


def _resolve_kind(label: str, kinds: list[str]) -> str:
    kinds_by_key = dict.fromkeys(DEFAULT_LABELS, DEFAULT_KIND) | {normalize_key(kind): kind for kind in kinds}
    for key in (normalize_key(label), normalize_key(label).removesuffix("s")):
        if key in kinds_by_key:
            return kinds_by_key[key]
    raise UserError(
        f"rule: {make_unknown_name_error('kind', label.strip(), kinds)} (A colon follows kinds; / divides.)"
    )
