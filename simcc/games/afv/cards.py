"""The Fate decks. A card has an order, an action, two dice, an optional trigger, a random hex and an event."""

import tomllib
from collections import Counter
from enum import IntEnum
from functools import cache
from itertools import cycle, product
from pathlib import Path
from typing import Any, NamedTuple

from simcc.engine.errors import make_unknown_name_error
lazy from simcc.engine.nations import normalize_nation
lazy from simcc.games.afv.deck_files import read_deck_file  # both import pydantic, which is slow

MIN_CARD_COUNT, MAX_CARD_COUNT = 24, 216  # in a user's deck
HEX_ROWS = 10
HEX_COLUMNS = "ABCDEFGHIJKLMNO"
WIND_DIRECTIONS = 6
HEX_STRIDE = 19  # coprime with the deck size: it spreads the cards of each order over the map
DISCARD_LIMITS = {"German": 6, "American": 5, "British": 4, "Russian": 3, "Italian": 2, "French": 1}
DECK_NATIONS = tuple(DISCARD_LIMITS)
SUBSTITUTE_DECKS = {"Japanese": "Italian"}  # ruling: the composition of the Pacific decks is unknown


class Order(IntEnum):
    FIRE = 0
    MOVE = 1
    ADVANCE = 2
    RECOVER = 3
    ROUT = 4
    ARTILLERY_REQUEST = 5
    ARTILLERY_DENIED = 6
    COMMAND_CONFUSION = 7


class Action(IntEnum):
    """COMMAND_CONFUSION has no effect."""

    COMMAND_CONFUSION = 0
    AMBUSH = 1
    BORE_SIGHTING = 2
    CONCEALMENT = 3
    CROSSFIRE = 4
    DEMOLITIONS = 5
    HAND_GRENADES = 6
    MARKSMANSHIP = 7
    SUSTAINED_FIRE = 8
    ASSAULT_FIRE = 9
    DIG_IN = 10
    HIDDEN_ENTRENCHMENTS = 11
    HIDDEN_MINES = 12
    HIDDEN_PILLBOX = 13
    HIDDEN_UNIT = 14
    HIDDEN_WIRE = 15
    LIGHT_WOUNDS = 16
    NO_QUARTER = 17
    SMOKE_GRENADES = 18
    SPRAY_FIRE = 19


class FateEvent(IntEnum):
    """BREEZE is last, since a packed card stores it plus the wind direction."""

    NONE = 0
    AIR_SUPPORT = 1
    BATTLEFIELD_INTEGRITY = 2
    BATTLE_HARDEN = 3
    BLAZE = 4
    BOOBY_TRAP = 5
    COMMAND_AND_CONTROL = 6
    COMMISSAR = 7
    COWER = 8
    DEPLOY = 9
    DUST = 10
    ELAN = 11
    ENTRENCH = 12
    FIELD_PROMOTION = 13
    FOG_OF_WAR = 14
    HERO = 15
    INFILTRATION = 16
    INTERDICTION = 17
    INTERROGATION = 18
    KIA = 19
    MALFUNCTION = 20
    MEDIC = 21
    MISSION_OBJECTIVE = 22
    PRISONERS_OF_WAR = 23
    RECONNAISSANCE = 24
    REINFORCEMENTS = 25
    RUBBLE = 26
    SAPPERS = 27
    SCROUNGE = 28
    SHELLHOLES = 29
    SHELL_SHOCK = 30
    STRATEGIC_OBJECTIVE = 31
    SUPPRESSING_FIRE = 32
    WALKING_WOUNDED = 33
    WHITE_PHOSPHORUS = 34
    BREEZE = 35


ACTION_RULES = {
    Action[name]: f"A{number}"
    for name, number in (
        ("AMBUSH", 25), ("ASSAULT_FIRE", 26), ("BORE_SIGHTING", 27), ("COMMAND_CONFUSION", 28), ("CONCEALMENT", 29),
        ("CROSSFIRE", 30), ("DEMOLITIONS", 31), ("DIG_IN", 32), ("HAND_GRENADES", 34), ("HIDDEN_ENTRENCHMENTS", 35.1),
        ("HIDDEN_MINES", 35.2), ("HIDDEN_PILLBOX", 35.3), ("HIDDEN_UNIT", 35.4), ("HIDDEN_WIRE", 35.5),
        ("LIGHT_WOUNDS", 36), ("MARKSMANSHIP", 37), ("NO_QUARTER", 38), ("SMOKE_GRENADES", 39), ("SPRAY_FIRE", 40),
        ("SUSTAINED_FIRE", 41),
    )
}  # fmt: skip
# The rulebook numbers the events in alphabetical order, from E43.
EVENT_RULES = {
    event: f"E{number}"
    for number, event in enumerate(sorted(filter(None, FateEvent), key=lambda event: event.name.replace("_", " ")), 43)
}


class Trigger(IntEnum):
    NONE = 0
    EVENT = 1
    JAMMED = 2
    SNIPER = 3
    TIME = 4


class Card(NamedTuple):
    order: Order
    action: Action
    white: int
    coloured: int
    trigger: Trigger
    hex_row: int
    hex_column: int = 0  # an index in HEX_COLUMNS
    event: FateEvent = FateEvent.NONE
    wind: int = 0  # of a Breeze: 0 is north, and the others run clockwise


class Deck(NamedTuple):
    """`nation` is None if a user's deck file specifies none. `notes` are attached to every result."""

    nation: str | None
    cards: tuple[Card, ...]
    notes: tuple[str, ...] = ()


@cache
def _load_deck_counts() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("decks.toml").read_text(encoding="utf-8"))


def list_deck_nations() -> tuple[str, ...]:
    return (*DISCARD_LIMITS, *SUBSTITUTE_DECKS)


def load_deck(name: str) -> Deck:
    """Return the deck of the nation `name`, or read the deck file at that path."""
    if (nation := name.strip().capitalize()) not in list_deck_nations():
        if Path(name).suffix:
            return read_deck_file(Path(name))
        nation = normalize_nation(name)
    if nation not in list_deck_nations():
        raise make_unknown_name_error("deck", name, list_deck_nations())
    if substitute := SUBSTITUTE_DECKS.get(nation):
        return Deck(
            substitute, _build_cards(substitute), (f"The {nation} deck is not known: the {substitute} one stands in.",)
        )
    return Deck(nation, _build_cards(nation))


@cache
def _build_cards(nation: str) -> tuple[Card, ...]:
    """Build a deck that matches the counts of `nation`.

    Combinations that the counts do not determine, such as the hex row of each Fire card, are assigned in a fixed order.
    """
    counts = _load_deck_counts()[nation]
    dice = sorted(2 * [*product(range(1, 7), range(1, 7))], key=sum)
    totals_and_orders = sorted(
        (int(total), Order[order.upper()])
        for order, totals in counts["orders"].items()
        for total in Counter(totals).elements()
    )
    actions, events = (
        {Order[order.upper()]: Counter(names).elements() for order, names in counts[key].items()}
        for key in ("actions", "events")
    )
    triggers: dict[tuple[int, int], list[Trigger]] = {}
    for trigger, pairs in counts["triggers"].items():
        for pair in pairs:
            triggers.setdefault(divmod(pair, 10), []).append(Trigger[trigger.upper()])
    hexes = [(HEX_COLUMNS.index(column), int(row)) for row, columns in counts["hexes"].items() for column in columns]
    hexes = [hexes[index * HEX_STRIDE % len(hexes)] for index in range(len(hexes))]
    cards, winds = [], cycle(range(WIND_DIRECTIONS))
    for pair, (_, order), (column, row) in zip(dice, totals_and_orders, hexes, strict=True):
        action, event = Action[next(actions[order]).upper()], FateEvent[next(events[order]).upper()]
        trigger = triggers[pair].pop() if triggers.get(pair) else Trigger.NONE
        wind = next(winds) if event == FateEvent.BREEZE else 0
        cards.append(Card(order, action, *pair, trigger, row, column, event, wind))
    return tuple(cards)
