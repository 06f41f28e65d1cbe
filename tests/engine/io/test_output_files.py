"""Output sets: protection of users' files, replacement as a whole, and recovery from a locked file."""

import json
import os
from pathlib import Path

import pytest

from simcc.engine.errors import UserError
from simcc.engine.io.output_files import MANIFEST_NAME, OutputSet, compute_file_digest

OLD_FILES = {"page.html": "old page", "a.csv": "old a", "b.csv": "old b", "stale.csv": "old stale"}


def read_files(directory):
    return {
        file.name: file.read_text() for file in directory.iterdir() if file.name != MANIFEST_NAME and file.is_file()
    }


def fail_replacement(monkeypatch, name, error):
    replace = os.replace

    def replace_or_fail(source, target):
        if Path(target).name == name:
            raise error
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_or_fail)


@pytest.fixture
def page(tmp_path):
    companions = dict(OLD_FILES)
    OutputSet(tmp_path / "page.html").write(companions.pop("page.html"), companions)
    return tmp_path / "page.html"


@pytest.mark.parametrize("suffix", ["html", "png", "svg", "pdf", "csv", "xlsx"])
def test_only_unedited_output_is_replaced_without_overwrite(tmp_path, suffix):
    path = tmp_path / f"result.{suffix}"
    path.write_text("the user's")
    with pytest.raises(UserError, match=f"result.{suffix} already exists.*--overwrite"):
        OutputSet(path).check()
    assert os.listdir(tmp_path) == [path.name]  # noqa: PTH208
    OutputSet(path, overwrite=True).write("first")
    OutputSet(path).write("second")
    assert {file.name for file in tmp_path.iterdir()} == {path.name, MANIFEST_NAME}
    path.write_text(path.read_text() + ", edited")
    with pytest.raises(UserError, match="was edited"):
        OutputSet(path).check()
    assert path.read_text() == "second, edited"


def test_output_is_recognised_after_its_directory_is_moved(tmp_path):
    OutputSet(tmp_path / "before" / "plot.png").write("first")
    (tmp_path / "before").rename(tmp_path / "after")
    OutputSet(tmp_path / "after" / "plot.png").write("second")
    assert read_files(tmp_path / "after") == {"plot.png": "second"}


def test_check_finds_an_edited_companion_without_being_given_its_name(page):
    page.with_name("b.csv").write_text("edited")
    with pytest.raises(UserError, match=r"b\.csv was edited"):
        OutputSet(page).check()


def test_stale_companions_are_deleted_unless_edited(page):
    page.with_name("b.csv").write_text("edited")
    OutputSet(page, overwrite=True).write("new page", {"a.csv": "new a"})
    assert read_files(page.parent) == {"page.html": "new page", "a.csv": "new a", "b.csv": "edited"}
    OutputSet(page).check()


def test_a_set_never_takes_a_file_of_another_set(page):
    other = OutputSet(page.with_name("other.html"))
    with pytest.raises(UserError, match=r"a\.csv already exists"):
        other.check(["a.csv"])
    other.write("other page", {"other.csv": "other"})
    assert read_files(page.parent) == OLD_FILES | {"other.html": "other page", "other.csv": "other"}
    OutputSet(page).check()


def test_input_files_survive_overwrite(page):
    inputs = [page.with_name("a.csv"), page.with_name("stale.csv")]
    OutputSet(page, overwrite=True, input_paths=inputs).write("new page", {"a.csv": "new a"})
    assert read_files(page.parent) == {"page.html": "new page", "a.csv": "old a", "stale.csv": "old stale"}
    with pytest.raises(UserError, match="is an input file"):
        OutputSet(page, overwrite=True, input_paths=[page]).check()


def test_a_failure_while_staging_changes_nothing(page):
    with pytest.raises(ZeroDivisionError), OutputSet(page).stage() as staging_directory:  # noqa: PT012
        (staging_directory / "a.csv").write_text("new a")
        raise ZeroDivisionError
    assert {file.name for file in page.parent.iterdir()} == {*OLD_FILES, MANIFEST_NAME}
    assert read_files(page.parent) == OLD_FILES


@pytest.mark.parametrize("locked_name", ["a.csv", "b.csv", "page.html"])
def test_a_locked_file_is_named_and_both_sets_stay_whole(page, monkeypatch, locked_name):
    companions = {"a.csv": "new a", "added.csv": "added", "b.csv": "new b"}
    with monkeypatch.context() as patch:
        fail_replacement(patch, locked_name, PermissionError(13, "Access is denied"))
        with pytest.raises(UserError, match=f"{locked_name}: Access is denied.*close it.*page-unsaved-1"):
            OutputSet(page).write("new page", companions)
    assert read_files(page.parent) == OLD_FILES
    assert read_files(page.with_name("page-unsaved-1")) == {"page.html": "new page", **companions}
    OutputSet(page).write("new page", companions)
    assert read_files(page.parent) == {"page.html": "new page", **companions}


def test_an_interrupt_restores_the_earlier_set(page, monkeypatch):
    fail_replacement(monkeypatch, "page.html", KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        OutputSet(page).write("new page", {"a.csv": "new a"})
    assert read_files(page.parent) == OLD_FILES


def test_a_file_edited_during_the_work_and_the_work_are_both_kept(page):
    output = OutputSet(page)
    output.check()
    page.with_name("a.csv").write_text("edited")
    with pytest.raises(UserError, match=r"a\.csv was edited.*page-unsaved-1"):
        output.write("new page", {"a.csv": "new a"})
    assert read_files(page.parent) == OLD_FILES | {"a.csv": "edited"}
    assert read_files(page.with_name("page-unsaved-1")) == {"page.html": "new page", "a.csv": "new a"}


@pytest.mark.parametrize("manifest", ["", "[]", '{"page.html": 3}', '{"page.html": {"a.csv": 3}}'])
def test_a_damaged_manifest_protects_every_file(page, manifest):
    page.with_name(MANIFEST_NAME).write_text(manifest)
    with pytest.raises(UserError, match="already exists"):
        OutputSet(page).check()
    OutputSet(page, overwrite=True).write("new page")
    OutputSet(page).check()


def test_a_manifest_cannot_delete_a_file_outside_its_directory(page):
    (directory := page.with_name("inner")).mkdir()
    manifest = {"plot.png": {"../page.html": [compute_file_digest(page)]}}
    (directory / MANIFEST_NAME).write_text(json.dumps(manifest))
    OutputSet(directory / "plot.png").write("plot")
    assert page.exists()


def test_a_symbolic_link_is_written_through(page):
    (link := page.with_name("link.html")).symlink_to(page)
    OutputSet(link).write("new page")
    assert link.is_symlink()
    assert page.read_text() == "new page"


def test_unwritable_paths_are_user_errors(page):
    with pytest.raises(UserError, match="not an ordinary file"):
        OutputSet(page.parent, overwrite=True).check()
    with pytest.raises(UserError, match=r"Cannot write .*plot\.png"):
        OutputSet(page / "plot.png").check()
