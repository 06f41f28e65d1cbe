import pandas as pd
import pytest

import simcc
from simcc.dice import Die
from simcc.show.caveats import select_caveats
from simcc.show.published_tables import format_bbcode, format_markdown
from simcc.study.prices.study_result import StudyResult


@pytest.fixture
def frame():
    frame = pd.DataFrame(
        {
            "name": ["a|b *c* <i>", "[/td][url]x"],
            "new_cost": [6, 25],
            "score": [0.51234, 0.00432],
            "score_low": [0.48, 0.0041],
            "score_high": [0.544, 0.0046],
        }
    )
    frame.attrs = {"outcomes": {"score": "flag"}, "notes": ["mine.csv: Ignored row 3, a total.", "Ruling: ties win."]}
    return frame


def test_markdown_is_escaped_and_rounded_to_its_intervals(frame):
    assert format_markdown(frame).splitlines() == [
        "| unit | new cost | score |",
        "| --- | --: | --: |",
        r"| a\|b \*c\* \<i\> | 6 | 51% (48 to 54) |",
        r"| \[/td\]\[url\]x | 25 | 0.43% (0.41 to 0.46) |",
        *("", "Brackets are 95% intervals.", "", "Ruling: ties win."),
    ]


def test_a_name_adds_no_tag_to_bbcode(frame):
    text = format_bbcode(frame)
    assert (text.count("[td]"), text.count("[/td]"), text.count("[url]")) == (9, 9, 0)
    assert "[td]51% (48 to 54)[/td]" in text


@pytest.mark.parametrize("output_format", ["markdown", "bbcode"])
def test_an_exact_table_for_a_post_is_marked_as_an_estimate_and_has_no_interval(cli, output_format):
    text = cli("odds", "afv.shot", "attacker=Sherman", "target=Tiger", "distance=1:3", "--format", output_format).stdout
    assert text.rstrip().endswith("Unit stats are estimates, not the printed counters.")
    assert "intervals" not in text


def test_a_notebook_table_has_every_row_and_no_missing_value(frame):
    units = simcc.units()
    html = simcc.display_table(units, first="M4 Sherman").to_html()
    assert html.count("<tr>") == len(units) + 1
    assert html.index("M4 Sherman") < html.index("Tiger I")
    assert not any(text in html for text in ("NA&gt;", ">nan<", ">None<"))
    assert "<i>" not in simcc.display_table(frame).to_html()


def test_housekeeping_notes_are_not_caveats():
    housekeeping = [
        "my units.xlsx: Ignored the columns notes.",
        "year has no effect without scenario=random.",
        "`simcc price` uses other conditions.",
    ]
    caveats = ["Ruling: aircraft make no targeting roll.", "Not modelled: Paratrooper."]
    assert select_caveats([*housekeeping, *caveats]) == caveats


@pytest.mark.parametrize("output_format", ["markdown", "bbcode"])
def test_a_posted_distribution_hides_rare_tails_and_prints_each_note_once(cli, monkeypatch, output_format):
    monkeypatch.setattr("simcc.games._added_models", {})

    @simcc.model(mean="total")
    def blast(scale=1.0, roll=Die(explode=[6])):
        return roll * scale

    result = cli("odds", "blast", "scale=0.125,1", "--distribution", "total", "--format", output_format)
    assert "e-1" not in result.stdout
    assert "total at scale=0.125: mean" in result.stdout
    assert "mean" not in result.stderr


def test_a_parameter_is_not_headed_as_a_unit():
    assert format_markdown(simcc.models("afv.bog")).startswith("| name | role |")


@pytest.mark.parametrize(("output_format", "expected"), [("markdown", "comparison"), ("csv", "audit")])
def test_a_posted_pointbuy_has_a_row_for_each_cost_list(cli, monkeypatch, output_format, expected):
    names = []
    monkeypatch.setattr("simcc.cli.commands.pointbuy.study_pointbuy", lambda *_, **__: None)
    monkeypatch.setattr("simcc.cli.commands.pointbuy.print_study_result", lambda _, name, *__: names.append(name))
    cli("pointbuy", "--format", output_format)
    assert names == [expected]


def test_a_table_that_a_study_did_not_produce_displays_as_empty():
    assert "<td" not in simcc.display_table(StudyResult().frame("grid")).to_html()
