import subprocess
import sys
import zipfile

import pytest

from simcc.engine.errors import UserError
from simcc.games.afv.units import load_roster
from tests.support.spreadsheets import (
    CLEAN_ROWS,
    EXPECTED_UNITS,
    format_ods_cell,
    format_ods_row,
    write_ods,
    write_xlsx,
)


def test_ods_padding_is_not_counted(tmp_path):
    rows = [format_ods_row(*row, format_ods_cell("", 16_000)) for row in CLEAN_ROWS]
    padding = format_ods_row(format_ods_cell("", 16_384), repeat=1_048_000)
    assert load_roster(write_ods(tmp_path / "units.ods", "".join(rows) + padding)).units == EXPECTED_UNITS


def add_chart_and_distant_format(workbook, sheet):
    chart = workbook.add_chart({"type": "column"})
    chart.add_series({"values": "=Units!$F$3:$F$4"})
    sheet.insert_chart("M2", chart)
    sheet.write_blank("XFD1048576", None, workbook.add_format({"bold": True}))


def add_large_hidden_sheet(workbook, sheet):
    hidden_sheet = workbook.add_worksheet()
    hidden_sheet.write("XFD1048576", 1)
    hidden_sheet.hide()


def add_sheet_with_a_distant_note(workbook, sheet):
    workbook.add_worksheet().write("Z20000", "note")


@pytest.mark.parametrize("edit", [add_chart_and_distant_format, add_large_hidden_sheet, add_sheet_with_a_distant_note])
def test_ordinary_xlsx_is_within_the_limits(tmp_path, edit):
    assert load_roster(write_xlsx(tmp_path, edit, Units=CLEAN_ROWS)).units == EXPECTED_UNITS


def test_images_are_not_counted(tmp_path):
    with zipfile.ZipFile(write_xlsx(tmp_path, Units=CLEAN_ROWS), "a") as archive:
        archive.writestr("xl/media/image1.png", bytes(25_000_000))
    assert load_roster(tmp_path / "units.xlsx").units == EXPECTED_UNITS


def test_other_zip_archive_is_rejected(tmp_path):
    with zipfile.ZipFile(tmp_path / "army.rosz", "w") as archive:
        archive.writestr("army.ros", "<roster/>")
    with pytest.raises(UserError, match="not an xlsx or ods workbook"):
        load_roster(tmp_path / "army.rosz")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="limits memory with setrlimit")
def test_small_files_that_expand_to_huge_sheets_are_rejected_within_a_memory_limit(tmp_path):
    write_xlsx(tmp_path, lambda _, sheet: sheet.write("XFD1048576", 1), Units=[["name"]]).rename(tmp_path / "far.xlsx")
    write_xlsx(tmp_path, Units=[["é" * 32_000]] * 2_000).rename(tmp_path / "shared.xlsx")
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 101_000_000)
    write_ods(tmp_path / "repeated.ods", format_ods_row(format_ods_cell("1", 16_384), repeat=1_048_576))
    write_ods(tmp_path / "filled.ods", format_ods_row(format_ods_cell("1", 2_000), repeat=2_000))
    write_ods(tmp_path / "copied.ods", format_ods_row(format_ods_cell("x" * 32_000, 400), repeat=1_000))
    write_ods(tmp_path / "spaces.ods", format_ods_row('<text:s text:c="2000000000"/>'))
    script = """
import pathlib, resource, sys
from simcc.games.afv.units import load_roster
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        load_roster(path)
    except ValueError as error:
        print(str(error).replace(str(path), ""))
"""
    process = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=True)
    assert ["limit" in line for line in process.stdout.splitlines()] == [True] * 7
