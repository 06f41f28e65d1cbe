"""A recursive descent parser for the arithmetic of a cost rule. Values are exact fractions, so rounding is exact."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.io.validation import normalize_key

MAX_DEPTH = 20
MAX_EXPONENT = 100
MAX_MAGNITUDE = 10**30
MAX_POWER_DENOMINATOR = 10**9  # also removes the floating-point error of a root such as 64 ^ (1 / 3)
SYMBOL_SPELLINGS = str.maketrans(
    dict.fromkeys("×·∙⋅✕", "*") | dict.fromkeys("−–—‑", "-") | dict.fromkeys("÷∕", "/") | {"²": "^2 ", "³": "^3 "}
)
TOKEN = re.compile(r"(?P<number>[0-9]+\.?[0-9]*|\.[0-9]+)|x(?![^\W\d])|(?P<word>[^\W\d]\w*)|\*\*|\S")
OPERATOR_SPELLINGS = {"x": "*", "**": "^", "[": "(", "]": ")"}
END = ""

type Expression = Callable[[Any], Fraction]  # of a unit


def _compute_power(base: Fraction, exponent: Fraction) -> Fraction:
    if abs(exponent) > MAX_EXPONENT:
        raise OverflowError
    if exponent.denominator > 1 and base < 0:
        raise ArithmeticError("takes a root of a negative number")
    return Fraction(base**exponent).limit_denominator(MAX_POWER_DENOMINATOR)


OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
VARIADIC_FUNCTIONS = {"min": min, "max": max}
UNARY_FUNCTIONS: dict[str, Callable[[Fraction], Fraction | int]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda value: math.floor(value + Fraction(1, 2)),
    "sqrt": lambda value: _compute_power(value, Fraction(1, 2)),
    "abs": abs,
}
BOUND_FUNCTIONS = {"most": min, "least": max}


def parse_expression(text: str, stat_names: Mapping[str, str]) -> Expression:
    """Parse arithmetic, followed by any bounds such as `, at most 30`.

    Args:
        text: The expression.
        stat_names: The unit attribute for each normalized name or alias.

    Returns:
        A function of a unit, which raises `ArithmeticError` where the expression is undefined or too large.
    """
    return _Parser(text, stat_names).parse_bounded_sum()


def _build_node(function: Callable[..., Fraction | int], *operands: Expression) -> Expression:
    def evaluate_node(unit: Any) -> Fraction:
        value = Fraction(function(*(operand(unit) for operand in operands)))
        if abs(value) > MAX_MAGNITUDE:
            raise OverflowError
        return value

    return evaluate_node


class _Parser:
    def __init__(self, text: str, stat_names: Mapping[str, str]) -> None:
        self.text, self.stat_names = text.strip(), stat_names
        matches = list(TOKEN.finditer(text.translate(SYMBOL_SPELLINGS).casefold()))
        self.tokens = [*(OPERATOR_SPELLINGS.get(match[0], match[0]) for match in matches), END]
        self.token_types = [*(match.lastgroup for match in matches), None]
        self.index = self.depth = 0

    def parse_bounded_sum(self) -> Expression:
        expression = self._parse_sum()
        while self._accept_token(",") or self.tokens[self.index] == "at":
            if not self._accept_token("at") or not (bound := self._accept_token(*BOUND_FUNCTIONS)):
                raise self._make_syntax_error("'at most' or 'at least' after a comma (write decimals as 0.5)")
            expression = _build_node(BOUND_FUNCTIONS[bound], expression, self._parse_sum())
        if self.tokens[self.index] != END:
            raise self._make_syntax_error("one of + - * / ^")
        return expression

    def _accept_token(self, *expected_tokens: str) -> str | None:
        if (token := self.tokens[self.index]) not in expected_tokens:
            return None
        self.index += 1
        return token

    def _make_syntax_error(self, expected: str) -> UserError:
        found = repr(token) if (token := self.tokens[self.index]) else "the end"
        return UserError(f"rule {self.text!r}: expected {expected}, but found {found}.")

    def _parse_sum(self) -> Expression:
        expression = self._parse_product()
        while symbol := self._accept_token("+", "-"):
            expression = _build_node(OPERATORS[symbol], expression, self._parse_product())
        return expression

    def _parse_product(self) -> Expression:
        expression = self._parse_factor()
        while symbol := self._accept_token("*", "/") or self._find_implied_operator():
            expression = _build_node(OPERATORS[symbol], expression, self._parse_factor())
        return expression

    def _find_implied_operator(self) -> str | None:
        """Return `*` within `2 morale`, `2(…)` or `(…)(…)`. Two adjacent stats are more likely a missing operator."""
        token, previous_index = self.tokens[self.index], self.index - 1
        follows_number = self.token_types[previous_index] == "number"
        if token == "(":
            return "*" if follows_number or self.tokens[previous_index] == ")" else None
        return "*" if follows_number and self.token_types[self.index] == "word" and token != "at" else None

    def _parse_factor(self) -> Expression:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise UserError(f"rule {self.text!r} is nested more than the limit of {MAX_DEPTH} levels deep.")
        if sign := self._accept_token("+", "-"):
            expression = _build_node(operator.neg if sign == "-" else operator.pos, self._parse_factor())
        else:
            expression = self._parse_operand()
            if self._accept_token("^"):
                expression = _build_node(_compute_power, expression, self._parse_factor())
        self.depth -= 1
        return expression

    def _parse_operand(self) -> Expression:
        if self.token_types[self.index] == "number":
            number = Fraction(self.tokens[self.index])
            self.index += 1
            return lambda unit: number
        if self.tokens[self.index] == "(":
            return self._parse_arguments(is_variadic=False)[0]
        if name := self._accept_token(*VARIADIC_FUNCTIONS):
            return _build_node(VARIADIC_FUNCTIONS[name], *self._parse_arguments(is_variadic=True))
        if name := self._accept_token(*UNARY_FUNCTIONS):
            return _build_node(UNARY_FUNCTIONS[name], *self._parse_arguments(is_variadic=False))
        if self.token_types[self.index] != "word":
            raise self._make_syntax_error("a number, a stat or '('")
        stat = self._parse_stat_name()
        return lambda unit: Fraction(str(float(getattr(unit, stat) or 0)))

    def _parse_arguments(self, is_variadic: bool) -> list[Expression]:
        if not self._accept_token("("):
            raise self._make_syntax_error("'('")
        arguments = [self._parse_sum()]
        while is_variadic and self._accept_token(","):
            arguments.append(self._parse_sum())
        if is_variadic and len(arguments) == 1:
            raise self._make_syntax_error("',' and a second value for min or max")
        if not self._accept_token(")"):
            raise self._make_syntax_error("')'")
        return arguments

    def _parse_stat_name(self) -> str:
        """Consume the longest sequence of words that names a stat, such as `main gun range`."""
        start = stop = self.index
        while self.token_types[stop] == "word":
            stop += 1
        for end in range(stop, start, -1):
            if stat := self.stat_names.get(normalize_key("".join(self.tokens[start:end]))):
                self.index = end
                return stat
        error = make_unknown_name_error("stat", " ".join(self.tokens[start:stop]), self.stat_names.values())
        raise UserError(f"rule {self.text!r}: {error}")
