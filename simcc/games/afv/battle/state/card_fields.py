"""A Fate card as one integer, with a bit field for each attribute."""

from simcc.engine.compilation.linking import battle_function
from simcc.games.afv.cards import Card, FateEvent

# Each field is its first bit and its mask. Together they fill 31 bits.
ORDER, ACTION, WHITE, COLOURED, TRIGGER = (0, 7), (3, 31), (8, 7), (11, 7), (14, 7)
HEX_ROW, HEX_COLUMN, EVENT_AND_WIND = (17, 15), (21, 15), (25, 63)


def pack_card(card: Card) -> int:
    fields = ORDER, ACTION, WHITE, COLOURED, TRIGGER, HEX_ROW, HEX_COLUMN, EVENT_AND_WIND
    values = *card[:-2], card.event + card.wind
    return sum(int(value) << shift for (shift, _), value in zip(fields, values, strict=True))


@battle_function
def get_card_field(card: int, field: tuple[int, int]) -> int:
    return card >> field[0] & field[1]


@battle_function
def get_fate_event(card: int) -> int:
    return min(get_card_field(card, EVENT_AND_WIND), FateEvent.BREEZE.value)


@battle_function
def get_wind_direction(card: int) -> int:
    """Valid only for a Breeze."""
    return get_card_field(card, EVENT_AND_WIND) - FateEvent.BREEZE.value


@battle_function
def get_dice_sum(card: int) -> int:
    return get_card_field(card, WHITE) + get_card_field(card, COLOURED)


@battle_function
def get_dice_product(card: int) -> int:
    return get_card_field(card, WHITE) * get_card_field(card, COLOURED)


@battle_function
def is_doubles(card: int) -> bool:
    return get_card_field(card, WHITE) == get_card_field(card, COLOURED)
