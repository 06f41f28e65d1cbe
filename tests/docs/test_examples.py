"""Every example in the manual runs, and every link resolves."""

import re
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE_BLOCK_PATTERN = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def is_executable(language, title, text):
    return not title and (language == "python" or (language == "sh" and re.search("^simcc ", text, re.MULTILINE)))


def find_code_blocks(page):
    return CODE_BLOCK_PATTERN.findall(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(is_executable(*block) for block in find_code_blocks(page))],
    ids=lambda page: page.name,
)
@pytest.mark.slow
def test_examples_run(page, cli, tmp_path, monkeypatch):
    for directory in ("experiments", "examples"):
        if (ROOT / directory).exists():
            shutil.copytree(ROOT / directory, tmp_path / directory)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("simcc.games._added_models", {})
    namespace = {"__name__": "__main__"}
    for number, (language, title, text) in enumerate(find_code_blocks(page)):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "python":
            # From a file, as a notebook's cell is, so that a rule's source can be read.
            script = tmp_path / f"example_{number}.py"
            script.write_text(text, encoding="utf-8")
            exec(compile(text, script, "exec"), namespace)
        elif language == "sh":
            for line in re.findall("^simcc (.*)", text.replace("\\\n", " "), re.MULTILINE):
                command, _, output = line.partition(" > ")
                result = cli(*shlex.split(command, comments=True))
                assert result.exit_code == 0, f"simcc {line}\n{result.output}"
                if output:
                    Path(shlex.split(output, comments=True)[0]).write_text(result.stdout, encoding="utf-8")
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", text).lower().replace(" ", "-") for text in headings], link
