import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcc.engine.errors import UserError
from simcc.games.afv.units import load_roster
from tests.support.spreadsheets import CLEAN_CSV, EXPECTED_UNITS, load_csv


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
def test_any_separator_encoding_and_line_ending(tmp_path, encoding, separator, line_ending):
    content = CLEAN_CSV.replace(",", separator).replace("\n", line_ending).encode(encoding)
    assert load_csv(tmp_path, content).units == EXPECTED_UNITS


def test_guessed_encoding_is_a_note(tmp_path):
    roster = load_csv(tmp_path, "name,morale\nЛёгкий танк,5\n".encode("cp1251"))
    assert "Windows-1251" in roster.list_notes()[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ('name,morale\n"Tiger,13\nPanther,12\n', "never closed"),
        ('[\n  {\n    "name": "Tiger",\n    "morale": 13\n  }\n]', "is JSON"),
        ('{"units": []}', "is JSON"),
        ('<?xml version="1.0"?>\n<catalogue/>', "is XML"),
        ("<!DOCTYPE html><table></table>", "is HTML"),
        (b"PK\x03\x04 truncated", "damaged workbook"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
        pytest.param("x" * 5_000_001, "limit of 5 MB", id="bytes"),
        pytest.param("name,morale\n" + "," * 600_000, "limit of 500,000 cells", id="cells"),
    ],
)
def test_unreadable_file_names_the_cause(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        load_csv(tmp_path, content)


@pytest.mark.parametrize("title", ["[Draft] tanks", "<b>Tanks</b>", "{v2}"])
def test_title_in_brackets_is_not_taken_for_another_format(tmp_path, title):
    assert load_csv(tmp_path, f"{title}\n{CLEAN_CSV}").units == EXPECTED_UNITS


def test_missing_file_and_directory_are_rejected(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(UserError, match="Cannot read"):
            load_roster(path)


@settings(max_examples=150)
@given(st.text('namorle,;"\n\t 019-.é', max_size=60))
def test_any_text_gives_a_roster_or_a_user_error(tmp_path_factory, text):
    try:
        is_valid = all(
            1 <= unit.morale <= 99 for unit in load_csv(tmp_path_factory.getbasetemp(), f"name,morale\n{text}")
        )
    except UserError as error:
        is_valid = "units.csv" in str(error)
    assert is_valid
