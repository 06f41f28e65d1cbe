import csv
import io
import json

import pytest

import simcc

SHOT = ("odds", "afv.shot", "attacker=sherman", "target=tiger", "distance=4,8")


def test_csv_and_json_hold_the_table_alone_at_full_precision(cli):
    expected = simcc.odds("afv.shot", attacker="sherman", target="tiger", distance=[4, 8])
    as_csv, as_json = cli(*SHOT, "--format", "csv"), cli(*SHOT, "--format", "JSON")
    assert [*csv.DictReader(io.StringIO(as_csv.stdout))] == expected.astype(str).to_dict("records")
    assert json.loads(as_json.stdout) == expected.to_dict("records")
    assert "estimates" in as_csv.stderr


def test_table_shows_intervals_beside_estimates(cli):
    header, _, row, note = cli("odds", "afv.targeting", "distance=36", "--trials", "1e3").stdout.splitlines()
    assert header.split() == ["distance", "hit", "trials"]
    assert row.split() == ["36", "0%", "(0", "to", "0.4)", "1,000"]
    assert note == "Brackets are 95% intervals."


def test_a_name_with_spaces_needs_no_quotes(cli):
    assert "Panzer IV" in cli("odds", "afv.bog", "vehicle=Panzer", "IV", "checks=2").stdout


def test_a_precision_can_be_a_percentage(cli):
    assert cli(*SHOT, "--precision", "2%").stdout == cli(*SHOT, "--precision", "0.02").stdout != cli(*SHOT).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("odds", "afv.shoot"), "Did you mean afv.shot"),
        (("models", "bog"), "afv.bog"),
        ((*SHOT, "facng=rear"), "Did you mean facing"),
        ((*SHOT, "facing=back"), "front, side, rear"),
        (("odds", "afv.shot", "rear"), "Expected name=value"),
        ((*SHOT, "facing", "=", "rear"), "no space around"),
        (("odds", "tiger", "sherman"), "afv.duel"),
        ((*SHOT, "distance=3"), "given twice"),
        ((*SHOT, "Tigre I.morale=3"), "Tiger I"),
        ((*SHOT, "--trials", "0"), "trials must be"),
        ((*SHOT, "--trials", "1e13"), "1,000,000,000,000"),
        ((*SHOT, "--trials", "many"), "--trials"),
        ((*SHOT, "--trials", "9", "--precision", "0.1"), "not both"),
        ((*SHOT, "--precision", "5"), "precision must be"),
        ((*SHOT, "--seed", "-1"), "seed must be"),
        ((*SHOT, "--jobs", "0"), "jobs must be"),
        ((*SHOT, "--units", "absent.csv"), "absent.csv"),
        ((*SHOT, "--plot", "shot.bmp"), ".png, .svg or .pdf"),
    ],
)
def test_invalid_argument_exits_with_2_and_a_message(cli, arguments, message):
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("option", "value", "advice"),
    [("--trials", "1.5", "whole number"), ("--trials", "many", "whole number"), ("--precision", "0,05", "0.05 or 5%")],
)
def test_invalid_number_error_names_the_expected_format(cli, option, value, advice):
    result = cli(*SHOT, option, value)
    assert result.exit_code == 2
    assert all(part in result.stderr for part in (option, value, advice))


@pytest.mark.parametrize(("name", "signature"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("new/a.pdf", b"%PDF")])
def test_plots_are_saved(cli, tmp_path, name, signature):
    assert cli(*SHOT, "--plot", tmp_path / name).exit_code == 0
    assert (tmp_path / name).read_bytes().startswith(signature)
