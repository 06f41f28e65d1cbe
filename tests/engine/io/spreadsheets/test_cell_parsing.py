import pytest

from simcc.engine.io.spreadsheets.cell_parsing import parse_cell
from simcc.games.afv.units import Unit


@pytest.mark.parametrize(
    ("field", "cell", "expected"),
    [
        ("morale", "１２", 12),
        ("morale", "12.000", 12),
        ("year", "1,942", 1942),
        ("cost", "1212", 1212),
        ("cost", "1\N{NO-BREAK SPACE}000", 1000),
        ("cost", "1,000.00", 1000),
        ("cost", "n/a", None),
        ("turret", "WAHR", True),
        ("turret", "", False),
    ],
)
def test_cell_is_parsed(field, cell, expected):
    assert parse_cell(cell, Unit.model_fields[field]) == expected


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("8¹", "footnote"), ("²8", "footnote"), ("8①", "footnote"), ("1,000", "may be 1000"), ("7.125", "may be 7125")],
)
def test_ambiguous_number_is_rejected(cell, cause):
    with pytest.raises(ValueError, match=cause):
        parse_cell(cell, Unit.model_fields["cost"])
