"""The abilities that are data: `NAME = [WHO:] EFFECT [if CONDITION [and CONDITION]…]`."""

import re
import tomllib
import zlib
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simcc.engine.compilation.jit import inlined
from simcc.engine.dtypes import make_record_dtype, to_int64
from simcc.engine.errors import make_unknown_name_error
from simcc.engine.io.validation import normalize_key
from simcc.games.aam.abilities import ABILITIES_BY_KEY, get_ability_key, parse_amount
from simcc.games.aam.facts import ATTACK_FACTS, HOLDER_FACTS, OPPONENT_SHIFT, UNIT_FACTS, Fact

MAX_MODIFIERS = 6  # on one unit
MAX_AURAS = 48  # in one roster. An aura is a modifier that affects other units than its holder
MAX_AMOUNT = 9
ANY_DISTANCE = 99
SELF, FRIENDS, ENEMIES = range(3)


class Stat(IntEnum):
    """What a modifier changes. Amounts add up; from COVER_NUMBER on, the highest amount applies."""

    DICE = 0
    DIE_BONUS = 1
    NO_ATTACK = 2
    SHORT_RANGE = 3
    DEFENSE = 4
    COVER_BONUS = 5
    ATTACKER_DIE_BONUS = 6
    SPEED = 7
    INITIATIVE = 8
    COVER_NUMBER = 9
    BARRED_BANDS = 10  # the number of range bands, longest first, from which the unit cannot be attacked
    FIXED_SPEED = 11  # the speed plus 1, since 0 means no modifier


ATTACKER_STATS = (1 << Stat.DEFENSE) - 1
SPEED_STATS = 1 << Stat.SPEED | 1 << Stat.FIXED_SPEED
TARGET_STATS = (1 << len(Stat)) - 1 - ATTACKER_STATS - SPEED_STATS - (1 << Stat.INITIATIVE)
ADDED_STATS = {
    "dice": Stat.DICE,
    "each die": Stat.DIE_BONUS,
    "short range": Stat.SHORT_RANGE,
    "defense": Stat.DEFENSE,
    "cover roll": Stat.COVER_BONUS,
    "each attacking die": Stat.ATTACKER_DIE_BONUS,
    "speed": Stat.SPEED,
    "initiative": Stat.INITIATIVE,
}
EFFECTS = {
    **{
        f"{name} {amount:+}": (stat, amount)
        for name, stat in ADDED_STATS.items()
        for amount in range(1 if stat is Stat.SHORT_RANGE else -MAX_AMOUNT, MAX_AMOUNT + 1)
    },
    "no attack": (Stat.NO_ATTACK, 1),
    "no cover": (Stat.COVER_NUMBER, 7),
    **{f"cover on {number}": (Stat.COVER_NUMBER, number) for number in range(1, 7)},
    "safe at long range": (Stat.BARRED_BANDS, 1),
    "safe beyond short range": (Stat.BARRED_BANDS, 2),
    **{f"speed {speed}": (Stat.FIXED_SPEED, speed + 1) for speed in range(MAX_AMOUNT + 1)},
}
FACTS_BY_NAME = {fact.name.replace("_", " ").casefold(): fact.value for fact in Fact}
FACTS_BY_NAME |= {f"opponent {name}": bit << OPPONENT_SHIFT for name, bit in FACTS_BY_NAME.items() if bit <= UNIT_FACTS}
FACTS_BY_KEY = {normalize_key(name): bit for name, bit in FACTS_BY_NAME.items()}
SCOPE = re.compile(r"(?:all (friends|enemies)|(friends|enemies) within (\d{1,2}))")

BUILT_IN_MODIFIERS = {
    get_ability_key(name.removesuffix(" X")): (name, tuple(rules))
    for name, rules in tomllib.loads((Path(__file__).parent / "data" / "modifiers.toml").read_text("utf-8")).items()
}


class Modifier(NamedTuple):
    required: int  # the facts that must hold
    forbidden: int  # the facts that must not
    key: int  # equal for copies of one ability's modifier, which do not add
    stat: int
    amount: int
    scope: int
    radius: int


MODIFIER = make_record_dtype(
    "required", "forbidden", ("key", np.uint32), *((name, np.int8) for name in Modifier._fields[3:])
)


def parse_conditions(text: str) -> tuple[int, int]:
    """Return the required and the forbidden facts of conditions such as `in forest and not opponent soldier`."""
    masks = [0, 0]
    for condition in re.split(r"\band\b", text.casefold()):
        name, negation_count = re.subn(r"\bnot\b", "", condition)
        if (bit := FACTS_BY_KEY.get(normalize_key(name))) is None:
            raise ValueError(str(make_unknown_name_error("condition", name.strip(), FACTS_BY_NAME)))
        masks[negation_count % 2] |= bit
    if masks[0] & masks[1]:
        raise ValueError(f"the conditions {text.strip()!r} contradict each other")
    return masks[0], masks[1]


def parse_scope(text: str) -> tuple[int, int]:
    """Return who is affected, and the radius."""
    if not text:
        return SELF, 0
    if not (scope := SCOPE.fullmatch(text)):
        raise ValueError(f"expected 'friends within 2', 'enemies within 1' or 'all friends' before ':', not {text!r}")
    return FRIENDS if "friends" in text else ENEMIES, int(scope[3] or ANY_DISTANCE)


def parse_rule(name: str, text: str) -> Modifier:
    """Parse the part after `=` in the definition of the ability `name`."""
    text = " ".join(text.casefold().replace("−", "-").replace("defence", "defense").split())
    scope_text, _, rest = text.rpartition(":")
    effect, _, conditions = rest.strip().partition(" if ")
    if (effect := re.sub(r" ?([+-]) ?", r" \1", effect)) not in EFFECTS:
        names = [f"{stat} +1" for stat in ADDED_STATS] + ["no attack", "no cover", "cover on 6", "speed 1"]
        raise ValueError(
            f"{name}: {effect!r} is not an effect. Use {', '.join(names)}, safe at long range or safe beyond short "
            f"range, with a number up to {MAX_AMOUNT}"
        )
    (stat, amount), (scope, radius) = EFFECTS[effect], parse_scope(scope_text.strip())
    required, forbidden = parse_conditions(conditions) if conditions else (0, 0)
    if scope == SELF and (required | forbidden) & HOLDER_FACTS:
        raise ValueError(f"{name}: a condition on the holder needs other units to affect, as in 'all friends: …'")
    attack_facts = UNIT_FACTS << OPPONENT_SHIFT | HOLDER_FACTS | ATTACK_FACTS - Fact.ASSAULT_PHASE
    if not (ATTACKER_STATS | TARGET_STATS) >> stat & 1 and (required | forbidden) & attack_facts:
        raise ValueError(f"{name}: {effect!r} is no part of an attack, so it has no range, arc or opponent to test")
    fields = stat.value, amount, scope, radius
    key = zlib.crc32(repr((get_ability_key(name), required, forbidden, fields)).encode())
    return Modifier(required, forbidden, key, *fields)


@lru_cache(maxsize=4_096)
def parse_modifiers(text: str) -> tuple[Modifier, ...]:
    """Return the modifiers of a definition or of a built-in ability, and none for any other text."""
    name, separator, rule = (part.strip() for part in text.partition("="))
    key = get_ability_key(name)
    if separator:
        if not key or key in ABILITIES_BY_KEY:
            raise ValueError(f"{text[:60]!r} needs a name before '=' that no built-in mechanic has")
        return (parse_rule(name, rule),)
    name, rules = BUILT_IN_MODIFIERS.get(key, ("", ()))
    if name.endswith(" X"):
        amount = parse_amount(text, name.removesuffix(" X"), 1, MAX_AMOUNT)
        return tuple(parse_rule(name, rule.replace("X", str(amount))) for rule in rules)
    return () if re.search(r"\d", text) else tuple(parse_rule(name, rule) for rule in rules)


@inlined
def are_conditions_met(modifier: Any, facts: int, tested_facts: int) -> bool:
    """Return whether `facts` meets those conditions of `modifier` that are in the mask `tested_facts`."""
    return bool((modifier.required & ~facts | modifier.forbidden & facts) & tested_facts == 0)


@inlined
def add_amount(total: int, modifier: Any) -> int:
    amount = to_int64(modifier.amount)
    return max(total, amount) if modifier.stat >= Stat.COVER_NUMBER.value else total + amount


@inlined
def sum_own_modifiers(card: Any, facts: int, stat: Stat) -> int:
    """Return the amount by which the modifiers of `card` change its own `stat`."""
    total = 0
    for index in range(card.modifier_count):
        modifier = card.modifiers[index]
        if modifier.stat == stat.value and modifier.scope == SELF and are_conditions_met(modifier, facts, -1):
            total = add_amount(total, modifier)
    return total
