import json
import re
from xml.etree import ElementTree

import pandas as pd
import pytest

from simcc.cli.console import print_table
from simcc.cli.options import OutputFormat

TITLE = "a\x1b[31m\x07\x9b\u202eb"
CONTROL_PATTERN = re.compile("[\x1b\x07\x9b\u202e]")


@pytest.mark.parametrize("output_format", OutputFormat)
def test_control_characters_in_a_table_are_not_printed(capsys, output_format):
    frame = pd.DataFrame({TITLE: [TITLE]})
    frame.attrs["notes"] = [TITLE]
    print_table(frame, output_format)
    output = "".join(capsys.readouterr())
    assert output.count("31m") == 3
    assert not CONTROL_PATTERN.search(output)


def test_a_map_title_with_control_characters_gives_valid_svg(cli, tmp_path):
    (tmp_path / "map.toml").write_text(f'title = {json.dumps(TITLE)}\nterrain = """\n. . .\n. . .\n"""\n')
    result = cli("map", tmp_path / "map.toml", "--plot", tmp_path / "map.svg")
    assert "[31m" in result.stdout
    assert not CONTROL_PATTERN.search(result.output)
    assert ElementTree.parse(tmp_path / "map.svg").getroot().tag.endswith("svg")


def test_a_guessed_encoding_is_printed_as_a_note(cli, tmp_path):
    (tmp_path / "map.toml").write_text(
        'title = "Forêt près de Sedan"\nterrain = """\n. .\n. .\n"""\n', encoding="cp1252"
    )
    [note] = cli("map", tmp_path / "map.toml").stderr.splitlines()
    assert note.startswith("map.toml: Read as Windows-1252")


def test_control_characters_in_an_error_are_not_printed(cli):
    result = cli("units", "--units", f"{TITLE}.csv")
    assert "[31m" in result.stderr
    assert not CONTROL_PATTERN.search(result.stderr)


def test_control_characters_are_not_written_to_the_report(cli, tmp_path):
    roster_path = tmp_path / "a\x9bb.csv"
    roster_path.write_text(f"name,morale,{TITLE}\nTank,9,x\n", encoding="utf-8")
    result = cli("report", roster_path, "--only", "roster", "--out", tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "a\ufffdb.csv" in page
    assert not CONTROL_PATTERN.search(page + result.output)
