"""A user-defined Fate deck: a sheet with a row for each card."""

from itertools import cycle
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, field_validator

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.io.spreadsheets import read_rows
from simcc.engine.io.validation import FieldAliases, normalize_key
from simcc.engine.name_index import format_names
from simcc.engine.nations import normalize_nation
from simcc.games.afv.cards import (
    DISCARD_LIMITS,
    HEX_COLUMNS,
    HEX_ROWS,
    MAX_CARD_COUNT,
    MIN_CARD_COUNT,
    WIND_DIRECTIONS,
    Action,
    Card,
    Deck,
    FateEvent,
    Order,
    Trigger,
)

Die = Annotated[int, Field(ge=1, le=6)]


class CardRow(BaseModel):
    order: str
    white: Annotated[Die, FieldAliases("white die, die 1")]
    coloured: Annotated[Die, FieldAliases("colored, coloured die, colored die, die 2")]
    action: str = "command confusion"
    event: str = "none"
    wind: Annotated[int | None, Field(ge=1, le=WIND_DIRECTIONS), FieldAliases("wind direction")] = None
    trigger: str = "none"
    hex_row: Annotated[int | None, Field(ge=1, le=HEX_ROWS), FieldAliases("row")] = None
    hex_column: Annotated[str | None, FieldAliases("hex col, column")] = None
    nation: str | None = None

    @field_validator("hex_column")
    @classmethod
    def _check_column(cls, text: str) -> str:
        if text.upper() not in tuple(HEX_COLUMNS):
            raise UserError(f"The hex_column {text!r} is not a letter from {HEX_COLUMNS[0]} to {HEX_COLUMNS[-1]}.")
        return text.upper()

    @field_validator("order", "trigger")
    @classmethod
    def _check_name(cls, text: str, field: Any) -> str:
        members = _index_by_name(Order if field.field_name == "order" else Trigger)
        if normalize_key(text) not in members:
            raise make_unknown_name_error(
                field.field_name, text, (member.name.replace("_", " ").title() for member in members.values())
            )
        return text


def _index_by_name(enum_type: Any) -> dict[str, Any]:
    return {normalize_key(member.name): member for member in enum_type}


def read_deck_file(path: Path) -> Deck:
    table = read_rows(path, CardRow)
    nations = {normalize_nation(row.nation) for row in table.rows if row.nation}
    if len(nations) > 1:
        raise UserError(f"{path} holds the cards of {len(nations)} nations: give each deck a file of its own.")
    if not MIN_CARD_COUNT <= len(table.rows) <= MAX_CARD_COUNT:
        raise UserError(f"{path} has {len(table.rows)} cards: a deck holds {MIN_CARD_COUNT} to {MAX_CARD_COUNT}.")
    orders, actions, triggers = _index_by_name(Order), _index_by_name(Action), _index_by_name(Trigger)
    events = _index_by_name(FateEvent) | {normalize_key("Command & Control"): FateEvent.COMMAND_AND_CONTROL}
    cards, winds, notes = [], cycle(range(WIND_DIRECTIONS)), list(table.notes)
    for index, row in enumerate(table.rows):
        event = events.get(normalize_key(row.event), FateEvent.NONE)
        cards.append(
            Card(
                orders[normalize_key(row.order)],
                actions.get(normalize_key(row.action), Action.COMMAND_CONFUSION),
                row.white,
                row.coloured,
                triggers[normalize_key(row.trigger)],
                row.hex_row or 1 + index % HEX_ROWS,
                HEX_COLUMNS.index(row.hex_column) if row.hex_column else index % len(HEX_COLUMNS),
                event,
                0 if event != FateEvent.BREEZE else row.wind - 1 if row.wind else next(winds),
            )
        )
    for column, members in (("action", actions), ("event", events)):
        names = {getattr(row, column) for row in table.rows}
        if unknown_names := sorted(name for name in names if normalize_key(name) not in members):
            notes.append(
                f"{path.name}: These {column}s are not known, and are never played: {format_names(unknown_names)}."
            )
    if any(card.trigger == Trigger.EVENT for card in cards) and not any(card.event for card in cards):
        notes.append(f"{path.name}: No card has an event, so an Event! trigger only reveals a card.")
    if all(triggers[normalize_key(row.trigger)] == Trigger.NONE for row in table.rows):
        notes.append(f"{path.name}: No card has a trigger, so nothing jams, and time passes only as the deck runs out.")
    if not any(actions.get(normalize_key(row.action)) for row in table.rows):
        notes.append(f"{path.name}: No card has an action that battles play.")
    if any(row.hex_row is None for row in table.rows):
        notes.append(f"{path.name}: Cards without a hex_row are given rows 1 to {HEX_ROWS} in turn.")
    if any(row.hex_column is None for row in table.rows):
        notes.append(f"{path.name}: Cards without a hex_column are given columns A to {HEX_COLUMNS[-1]} in turn.")
    return Deck(next((nation for nation in nations if nation in DISCARD_LIMITS), None), tuple(sorted(cards)), (*notes,))
