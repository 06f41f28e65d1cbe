import datetime
import re

import pytest

from simcc.engine.errors import UserError
from simcc.games.afv.units import load_roster
from tests.support.spreadsheets import (
    CLEAN_ROWS,
    EXPECTED_UNITS,
    format_ods_cell,
    format_ods_row,
    rewrite_archive,
    write_ods,
    write_xlsx,
)

HEADER = ["name", "morale", "firepower", "range"]


def test_merged_xlsx_cell_belongs_to_each_row(tmp_path):
    rows = [["name", "morale", "nation"], ["A", 9], ["B", 8], ["C", 7]]
    path = write_xlsx(tmp_path, lambda _, sheet: sheet.merge_range("D3:D4", "Germany"), Units=rows)
    assert [unit.nation for unit in load_roster(path)] == ["German", "German", None]


def test_merged_ods_cell_belongs_to_each_row_and_a_number_to_each_column(tmp_path):
    covered = "<table:covered-table-cell/>"
    rows = [
        format_ods_row("name", "nation", "morale", "broken"),
        format_ods_row("A", format_ods_cell("Germany", attributes='table:number-rows-spanned="2"'), "9", "7"),
        format_ods_row("B", covered, format_ods_cell("8", attributes='table:number-columns-spanned="2"'), covered),
        format_ods_row("C", "", "7"),
    ]
    roster = load_roster(write_ods(tmp_path / "units.ods", "".join(rows)))
    assert [(unit.nation, unit.broken_morale) for unit in roster] == [("German", 7), ("German", 8), (None, None)]


@pytest.mark.parametrize("stored_value", [b"<v>0</v>", b"<v/>", b""])
def test_xlsx_formula_without_a_stored_value_names_the_cell(tmp_path, stored_value):
    path = write_xlsx(tmp_path, Other=[["notes"]], Units=[HEADER, ["Tiger", 13, "=C3+1", 19]])
    rewrite_archive(path, lambda name, xml: (name, re.sub(rb"(?<=</f>)<v>0?</v>", stored_value, xml)))
    with pytest.raises(UserError, match=r"'Units', row 3, column D \(firepower\): the formula has no stored value"):
        load_roster(path)


@pytest.mark.parametrize(("cell_xml", "expected"), [("><f>1</f><v>14</v>", 14), (' t="str"><f>""</f><v></v>', None)])
def test_calculated_xlsx_formula_is_read(tmp_path, cell_xml, expected):
    def store_result(name, xml):
        xml = re.sub(rb'(?<=<c r="D3").*?(?=</c>)', cell_xml.encode(), xml)
        return name, xml.replace(b'fullCalcOnLoad="1"', b"")

    path = rewrite_archive(write_xlsx(tmp_path, Units=[HEADER, ["Tiger", 13, 1, 19]]), store_result)
    assert load_roster(path).units[0].firepower == expected


def test_xlsx_errors_dates_and_superscripts_name_each_cell(tmp_path):
    def write_invalid_cells(workbook, sheet):
        sheet.write_formula("B3", "=X!A1", None, "#REF!")
        sheet.write_datetime("B4", datetime.date(2026, 3, 7), workbook.add_format({"num_format": "d-mmm"}))
        sheet.write_rich_string("C5", "8", workbook.add_format({"font_script": 1}), "1")

    with pytest.raises(UserError) as error:
        load_roster(write_xlsx(tmp_path, write_invalid_cells, Units=[HEADER[:2], ["", 9], ["", 9], ["C"]]))
    expected = ["row 3, column B .*#REF!", "row 4, column B .*a date", "row 5, column C .*'8¹'"]
    for pattern, line in zip(expected, str(error.value).splitlines()[1:], strict=True):
        assert re.search(pattern, line)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ('<table:table-cell table:formula="of:=B2"/>', "no stored value"),
        (format_ods_cell("#N/A", attributes='table:formula="of:=NA()" office:string-value=""'), "#N/A"),
        (format_ods_cell('8<text:span text:style-name="T1">1</text:span>'), "'8¹'"),
    ],
)
def test_invalid_ods_cell_is_named(tmp_path, cell, cause):
    style = '<style:style style:name="T1"><style:text-properties style:text-position="super 58%"/></style:style>'
    path = write_ods(tmp_path / "units.ods", format_ods_row(*HEADER) + format_ods_row("Tiger", "13", cell, "19"), style)
    with pytest.raises(UserError, match=rf"row 2, column C \(firepower\).*{cause}"):
        load_roster(path)


def test_ods_cell_without_a_type_is_read(tmp_path):
    row = format_ods_row("Tiger", "13", "<table:table-cell><text:p>12</text:p></table:table-cell>", "19")
    assert load_roster(write_ods(tmp_path / "units.ods", format_ods_row(*HEADER) + row)).units[0].firepower == 12


def convert_to_backslashes(name, xml):
    return name.replace("/", "\\"), xml


def make_minimal_package(name, xml):
    """Keep only the required parts, with the workbook at the root of the archive."""
    if not re.search("theme|styles|docProps", name):
        return name.removeprefix("xl/"), xml.replace(b'Target="xl/', b'Target="')
    return None


def expand_dimension(name, xml):
    return name, re.sub(rb'(?<=<dimension ref=")[^"]*', b"A1:XFD1048576", xml)


@pytest.mark.parametrize("transform", [convert_to_backslashes, make_minimal_package, expand_dimension])
def test_unusual_xlsx_package_is_read(tmp_path, transform):
    assert load_roster(rewrite_archive(write_xlsx(tmp_path, Units=CLEAN_ROWS), transform)).units == EXPECTED_UNITS


def test_escaped_csv_text_in_a_workbook_is_unescaped(tmp_path):
    assert load_roster(write_xlsx(tmp_path, Units=[HEADER[:2], ["'=1+1", 9]])).units[0].name == "=1+1"
