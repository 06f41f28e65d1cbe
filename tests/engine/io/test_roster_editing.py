import numpy as np
import openpyxl
import pytest

from simcc.engine.errors import UserError
from simcc.engine.io.roster_editing import build_edited_roster
from simcc.games.aam.units import load_roster as load_aam_roster
from simcc.games.afv.units import load_roster
from tests.support.spreadsheets import CLEAN_ROWS, format_ods_row, write_csv, write_ods, write_xlsx

COST_CHANGES = {"cost": {"Sturmgeschütz": 12, "Cruiser": np.int64(3), "Field Gun": 4.0}}
SUFFIXES = [".csv", ".tsv", ".xlsx"]


def save_copy(source_path, output_path, column_changes, load=load_roster):
    """Save the edited roster, assert that it differs from the source by `column_changes` alone, and return it."""
    roster = load(source_path)
    edited = build_edited_roster(roster, source_path, output_path, column_changes)
    output_path.write_bytes(edited.content)
    expected = {unit.name: dict(unit) for unit in roster}
    for column, values in column_changes.items():
        for name, value in values.items():
            expected[name][column] = value
    assert [dict(unit) for unit in load(output_path)] == list(expected.values())
    return edited


def test_csv_keeps_everything_but_the_changed_cells(tmp_path):
    template = (
        "My tanks\n\nPts;Unit;Notes;Armour;FP;Range;Modifier\n"
        '{};Heavy;"slow; big";14;14;20;-2\n;;;;;;\n# light\n{};Jeep;007;3;-;-;+1\n2;Scout;;5;4;10;0,5\n'
    )
    source_path = write_csv(tmp_path, template.format(7, ""))
    edited = save_copy(source_path, tmp_path / "out.csv", {"cost": {"Heavy": 30, "Jeep": 1}})
    assert edited.content.decode() == template.format(30, 1)
    assert edited.notes == ()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_columns_are_appended_to_two_row_and_repeated_headers(tmp_path, suffix):
    header = "Name,Nation,Morale,Main gun,,MG,\n,,,FP,Range,FP,Range\n"
    source_path = write_csv(tmp_path, f"{header}Stuart,US,8,7,12,4,8\n{header}Stuart,UK,8,7,12\nJeep,UK,3\n")
    changes = {"cost": {"Stuart (British)": 9, "Stuart (American)": 2}, "bog": {"Jeep": 5}, "carrier": {"Jeep": True}}
    save_copy(source_path, tmp_path / f"out{suffix}", changes)


def test_changed_stat_does_not_change_a_cost_that_was_left_to_the_rule(tmp_path):
    source_path = write_csv(tmp_path, "name,morale\nHeavy,14\nLight,6\n")
    edited = save_copy(source_path, tmp_path / "out.csv", {"morale": {"Heavy": 12}})
    assert edited.content == b"name,morale,cost\nHeavy,12,7\nLight,6,\n"


@pytest.mark.parametrize("column", ["cost", "defense", "rear_defense"])
def test_card_notation_skipped_rows_and_similar_names_are_kept(tmp_path, column):
    source_path = write_csv(
        tmp_path,
        "Name,Type,Points,Def,Speed,Veh S\nWire,Obstacle,2,,,\nT 34,Vehicle Tank,28,5/4,4,13\n"
        "T34,Vehicle Tank,20,5/3,4,11\nFighter,Aircraft,14,4,A,4\n",
    )
    edited = save_copy(source_path, tmp_path / "out.csv", {column: {"T34 (2)": 6}}, load_aam_roster)
    assert b"Wire,Obstacle,2" in edited.content
    assert b"T 34,Vehicle Tank,28,5/4" in edited.content


def test_text_is_never_written_as_a_formula(tmp_path):
    source_path = write_csv(tmp_path, "name,morale,notes,code\n=1+1,8,@SUM(A1),007\n")
    edited = save_copy(source_path, tmp_path / "out.csv", {"cost": {"=1+1": 2}})
    assert edited.content.splitlines()[1] == b"'=1+1,8,'@SUM(A1),007,2"
    save_copy(source_path, tmp_path / "first.xlsx", {"cost": {"=1+1": 2}})
    save_copy(tmp_path / "first.xlsx", tmp_path / "second.xlsx", {"cost": {"=1+1": 3}})
    cells = openpyxl.load_workbook(tmp_path / "second.xlsx").active[2]
    assert [cell.value for cell in cells] == ["=1+1", 8, "@SUM(A1)", "007", 3]
    assert [cell.data_type for cell in cells] == list("snssn")


def test_xlsx_keeps_formatting_other_sheets_and_unread_formulas(tmp_path):
    def edit_sheet(workbook, sheet):
        sheet.write("L2", "Double", workbook.add_format({"bold": True}))
        sheet.write_formula("L3", "=2*K3", None, 10)
        sheet.write_formula("F3", "=5+6", workbook.add_format({"italic": True}), 11)
        sheet.merge_range("K3:K5", 6, workbook.add_format())
        sheet.write("B6", "Total")
        sheet.write_formula("K6", "=SUM(K3:K5)", None, 6)

    source_path = write_xlsx(tmp_path, edit_sheet, Notes=[["Keep me"]], Units=CLEAN_ROWS)
    edited = save_copy(source_path, tmp_path / "out.xlsx", {"cost": {"Cruiser": 3}, "bog": {"Cruiser": 4}})
    workbook = openpyxl.load_workbook(tmp_path / "out.xlsx")
    sheet = workbook["Units"]
    assert workbook["Notes"]["B2"].value == "Keep me"
    assert [sheet[name].value for name in ("L3", "K6", "F3", "M2")] == ["=2*K3", "=SUM(K3:K5)", 11, "bog"]
    assert sheet["F3"].font.italic
    assert sheet["M2"].font.bold
    assert "values replace the formulas (1 in all)" in edited.notes[0]


def test_units_on_several_sheets_need_an_xlsx_output(tmp_path):
    source_path = write_xlsx(
        tmp_path, Axis=[row[:-1] for row in CLEAN_ROWS[:2]], Allies=CLEAN_ROWS[:1] + CLEAN_ROWS[2:]
    )
    save_copy(source_path, tmp_path / "out.xlsx", COST_CHANGES)
    with pytest.raises(UserError, match=r"units on 2 sheets.*\.xlsx"):
        save_copy(source_path, tmp_path / "out.csv", {})


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_ods_is_written_as_values_with_a_note(tmp_path, suffix):
    source_path = write_ods(tmp_path / "units.ods", "".join(format_ods_row(*row) for row in CLEAN_ROWS))
    assert "only the values" in save_copy(source_path, tmp_path / f"out{suffix}", COST_CHANGES).notes[0]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("load", [load_roster, load_aam_roster])
def test_built_in_roster_is_written_without_a_source(tmp_path, load, suffix):
    save_copy(None, tmp_path / f"out{suffix}", {"cost": {"Tiger I": 30.0}, "year": {"KV-1": np.int64(1940)}}, load)


def test_changed_source_and_unknown_format_are_rejected(tmp_path):
    roster = load_roster(write_csv(tmp_path, "name,morale\nHeavy,14\nLight,6\n"))
    source_path = write_csv(tmp_path, "name,morale\nLight,6\nHeavy,14\n")
    with pytest.raises(UserError, match="no longer lists"):
        build_edited_roster(roster, source_path, "out.csv", {})
    with pytest.raises(UserError, match="must end in"):
        build_edited_roster(roster, source_path, "out.ods", {})
