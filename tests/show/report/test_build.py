import json
import sys
from pathlib import Path

import pytest

import simcc
from simcc.engine.io.output_files import MANIFEST_NAME
from simcc.games.afv.presentation.sections import roster as roster_section
from simcc.show.report import sections


@pytest.mark.slow
def test_one_seed_gives_the_same_page_on_any_number_of_threads(tmp_path):
    pages = []
    for seed, jobs in ((1, 1), (1, 2), (2, 2)):
        simcc.report(out=tmp_path, quick=True, only="kills", seed=seed, jobs=jobs)
        pages.append([(tmp_path / name).read_bytes() for name in ("report.html", "report-shots.csv")])
    assert pages[0] == pages[1]
    assert pages[0][1] != pages[2][1]


def test_a_roster_from_an_earlier_report_is_not_overwritten(tmp_path):
    edited_text = "name,morale,my notes\nTank,9,keep this\n"
    (tmp_path / "report-roster.csv").write_text(edited_text)
    simcc.report(tmp_path / "report-roster.csv", tmp_path, only="roster")
    assert (tmp_path / "report-roster.csv").read_text() == edited_text


def test_positional_roster_and_named_page(cli, tmp_path, special_names_roster):
    cli("report", special_names_roster, "--only", "roster", "--out", tmp_path / "mine.html")
    assert "Гвардия" in (tmp_path / "mine.html").read_text(encoding="utf-8")
    assert cli("units", special_names_roster, "--units", special_names_roster).exit_code == 2


def test_invalid_options_are_rejected(cli, tmp_path):
    (tmp_path / "file").touch()
    for arguments, message in [(["--only", "kils"], "kills"), (["--out", tmp_path / "file"], "Cannot write")]:
        result = cli("report", *arguments)
        assert result.exit_code == 2
        assert message in result.stderr


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.slow
def test_special_names_reach_the_terminal_and_a_plot_through_a_sheet(
    cli, tmp_path, special_names_roster, special_names, suffix
):
    sheet = tmp_path / f"again.{suffix}"
    cli("units", "--units", special_names_roster, "--out", sheet)
    assert [
        unit["name"] for unit in json.loads(cli("units", "--units", sheet, "--format", "json").stdout)
    ] == special_names
    attackers = f"attacker={','.join(special_names)}"
    result = cli(
        "odds", "afv.shot", attackers, "morale=9", "distance=3", "--units", sheet, "--plot", tmp_path / "p.png"
    )
    assert [line.split("  ")[0] for line in result.stdout.splitlines()[2:7]] == special_names
    ax = simcc.plot(simcc.odds("afv.shot", attacker=special_names, morale=9, distance=3, units=sheet))
    assert [(label.get_text(), label.get_parse_math()) for label in ax.get_yticklabels()] == [
        (name, False) for name in special_names
    ]


SECTION_SOURCE = """
import pandas as pd
from simcc.show.report.parts import Section, Table, Verdict

TITLE, ORDER = "Unit count", 1


def build(context):
    table = Table("count", "Count", pd.DataFrame({"count": [len(context.roster)]}))
    return Section([Verdict(f"{len(context.roster)} units.")], [table])
"""


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.name != MANIFEST_NAME}


def write_roster(directory, unit_name):
    (directory / f"{unit_name}.csv").write_text(f"name,morale,firepower,range\n{unit_name},9,9,9\n")
    return directory / f"{unit_name}.csv"


@pytest.fixture
def forbid_building(monkeypatch):
    return lambda: monkeypatch.setattr(roster_section, "build", lambda _: pytest.fail("a section was built"))


def test_a_module_in_the_sections_directory_is_a_section(tmp_path, monkeypatch):
    (tmp_path / "unit_count.py").write_text(SECTION_SOURCE)
    monkeypatch.setattr(sections, "__path__", [str(tmp_path)])
    try:
        verdicts = simcc.report(write_roster(tmp_path, "Tank"), tmp_path, only="roster,unit_count")
    finally:
        sys.modules.pop(f"{sections.__name__}.unit_count", None)
    assert verdicts[["section", "headline"]].to_numpy().tolist() == [["unit_count", "1 units."]]
    assert (tmp_path / "report-count.csv").read_text() == "count\n1\n"
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.index('id="unit_count"') < page.index('id="roster"')


def test_unedited_output_is_replaced_without_overwrite(tmp_path):
    for name in ("First", "Second"):
        simcc.report(write_roster(tmp_path, name), tmp_path / "out", only="roster")
        assert name in (tmp_path / "out" / "report-roster.csv").read_text()


def test_an_edited_table_is_replaced_only_with_overwrite(cli, tmp_path, forbid_building, monkeypatch):
    arguments = ("report", "--only", "roster", "--out", tmp_path)
    cli(*arguments)
    (tmp_path / "report-roster.csv").write_text("edited")
    files = read_files(tmp_path)
    forbid_building()
    result = cli(*arguments)
    assert result.exit_code == 2
    assert "report-roster.csv was edited" in result.stderr
    assert read_files(tmp_path) == files
    monkeypatch.undo()
    assert cli(*arguments, "--overwrite").exit_code == 0
    assert "Tiger I" in (tmp_path / "report-roster.csv").read_text()


@pytest.mark.parametrize("file_name", ["index.html", "index-rulings.csv"])
def test_a_users_file_is_rejected_before_any_work(tmp_path, forbid_building, file_name):
    (tmp_path / file_name).write_text("mine")
    forbid_building()
    with pytest.raises(simcc.UserError, match=f"{file_name} already exists.*--overwrite"):
        simcc.report(out=tmp_path / "index.html", only="roster")
    assert read_files(tmp_path) == {file_name: b"mine"}


def test_two_reports_in_one_directory_have_separate_tables(tmp_path):
    for name in ("First", "Second"):
        simcc.report(write_roster(tmp_path, name), tmp_path / "out" / f"{name}.html", only="roster")
    for name in ("First", "Second"):
        assert name in (tmp_path / "out" / f"{name}-roster.csv").read_text()
        assert f'download="{name}-roster.csv"' in (tmp_path / "out" / f"{name}.html").read_text(encoding="utf-8")


def test_a_failure_while_rendering_leaves_the_earlier_report(tmp_path, monkeypatch):
    simcc.report(write_roster(tmp_path, "First"), tmp_path / "out", only="roster")
    files = read_files(tmp_path / "out")
    monkeypatch.setattr("simcc.show.report.build.render_page", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        simcc.report(write_roster(tmp_path, "Second"), tmp_path / "out", only="roster")
    assert read_files(tmp_path / "out") == files


def test_a_locked_table_is_named_and_both_reports_are_kept(tmp_path, monkeypatch):
    directory, replace_file = tmp_path / "out", Path.replace
    simcc.report(write_roster(tmp_path, "First"), directory, only="roster")
    files = read_files(directory)

    def replace_unless_locked(source, target):
        if target == directory / "report-rulings.csv":
            raise PermissionError(13, "Permission denied")
        return replace_file(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_locked)
    with pytest.raises(simcc.UserError, match=r"report-rulings\.csv.*report-unsaved-1"):
        simcc.report(write_roster(tmp_path, "Second"), directory, only="roster")
    unsaved_directory = (directory / "report-unsaved-1").rename(tmp_path / "unsaved")
    assert read_files(directory) == files
    assert read_files(unsaved_directory).keys() == files.keys()
    assert "Second" in (unsaved_directory / "report.html").read_text(encoding="utf-8")


def test_a_game_without_a_roster_rejects_a_roster_file(tmp_path):
    with pytest.raises(simcc.UserError, match="has no roster"):
        simcc.report(write_roster(tmp_path, "Tank"), tmp_path, game="krieg")


@pytest.mark.slow
def test_worker_processes_give_the_same_page_and_the_headline_comes_early(tmp_path, monkeypatch):
    (tmp_path / "unit_count.py").write_text(SECTION_SOURCE)
    monkeypatch.setattr(sections, "__path__", [str(tmp_path)])
    events, pages = [], []
    try:
        for jobs in (1, 2):
            simcc.report(
                out=tmp_path / "out",
                only="unit_count,ground,roster",
                jobs=jobs,
                progress=lambda *call: events.append(call[2][:3]),
                on_headline=lambda verdict: events.append(verdict.headline),
            )
            pages.append(read_files(tmp_path / "out"))
    finally:
        sys.modules.pop(f"{sections.__name__}.unit_count", None)
    assert pages[0] == pages[1]
    assert events[:3] == ["1/3", f"{len(simcc.units())} units.", "2/3"]
