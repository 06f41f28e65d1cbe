"""The nations' Fate decks, and users' card lists."""

from collections import Counter
from itertools import product

import pytest

import simcc
from simcc.games.afv.cards import HEX_COLUMNS, FateEvent, Trigger, list_deck_nations, load_deck

DICE = [*product(range(1, 7), repeat=2)]


def write_card_list(directory, header, rows):
    (directory / "deck.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    return str(directory / "deck.csv")


@pytest.mark.parametrize("nation", list_deck_nations())
def test_a_deck_holds_each_pair_of_dice_twice(nation):
    assert Counter((card.white, card.coloured) for card in load_deck(nation).cards) == dict.fromkeys(DICE, 2)


@pytest.mark.parametrize(
    ("nation", "trigger_count", "breeze_count"),
    [
        ("German", 10, 6),
        ("Russian", 8, 6),
        ("American", 12, 6),
        ("British", 6, 12),
        ("French", 4, 12),
        ("Italian", 8, 12),
    ],
)
def test_a_deck_has_its_events(nation, trigger_count, breeze_count):
    cards = load_deck(nation).cards
    assert all(card.event for card in cards)
    assert len({(card.hex_column, card.hex_row) for card in cards}) == len(cards)
    assert sum(card.trigger == Trigger.EVENT for card in cards) == trigger_count
    winds = Counter(card.wind for card in cards if card.event == FateEvent.BREEZE)
    assert winds == dict.fromkeys(range(6), breeze_count // 6)


def test_an_unknown_event_is_noted(tmp_path):
    deck = load_deck(
        write_card_list(tmp_path, "order,white,coloured,event", ["Move,1,1,Banzai", "Move,1,2,Medic!"] * 12)
    )
    assert {card.event for card in deck.cards} == {FateEvent.NONE, FateEvent.MEDIC}
    assert "events are not known, and are never played: Banzai" in " ".join(deck.notes)


def test_a_hex_column_beyond_the_map_is_named(tmp_path):
    with pytest.raises(simcc.UserError, match="'Z' is not a letter from A to O"):
        load_deck(write_card_list(tmp_path, "order,white,coloured,hex_col", ["Move,1,1,Z"] * 24))


def test_a_full_card_list_is_read_as_its_deck(tmp_path):
    cards = load_deck("Russian").cards
    rows = [
        f"{order.name.replace('_', ' ').title()},{action.name.lower() if action else ''},{white},{coloured},"
        f"{trigger.name.title() + '!' if trigger else ''},{row},{HEX_COLUMNS[column]},Soviet,"
        f"{event.name.replace('_AND_', ' & ').replace('_', ' ').title()},{wind + 1}"
        for order, action, white, coloured, trigger, row, column, event, wind in cards
    ]
    deck = load_deck(
        write_card_list(tmp_path, "Order,Action,White,Colored,Trigger,Hex row,Hex col,Nation,Event,Wind", rows)
    )
    assert deck == ("Russian", tuple(sorted(cards)), ())


def test_missing_columns_of_a_card_list_are_noted(tmp_path):
    deck = write_card_list(tmp_path, "order,white,coloured", (f"Move,{white},{coloured}" for white, coloured in DICE))
    notes = " ".join(simcc.odds("afv.battle", a="Puma", b="Puma", a_deck=deck, trials=4, jobs=1).attrs["notes"])
    for missing in ("No card has a trigger", "No card has an action", "without a hex_row", "no known nation"):
        assert missing in notes


@pytest.mark.parametrize(
    ("rows", "message"), [(["Fier,1,1"] * 36, "Fire"), (["Fire,7,1"] * 36, "7"), (["Fire,1,1"] * 3, "has 3 cards")]
)
def test_an_error_in_a_card_list_is_named(tmp_path, rows, message):
    with pytest.raises(simcc.UserError, match=message):
        load_deck(write_card_list(tmp_path, "order,white,coloured", rows))
