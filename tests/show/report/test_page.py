"""Whole reports, with every section, in headless Chromium."""

import base64
import re
from xml.etree import ElementTree

import pandas as pd
import pytest

from simcc.games.afv.units import load_roster
from simcc.show.report.discovery import find_sections
from tests.support.browser import read_column

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]


def test_page_has_verdicts_then_every_section_then_assumptions(open_page, built_in_report):
    page = open_page(built_in_report)
    first, *middle, last = page.eval_on_selector_all("main > section", "all => all.map(one => one.id)")
    assert (first, sorted(middle), last) == ("verdicts", sorted(find_sections()), "assumed")
    assert middle[0] == "balance"
    assert page.inner_text(".lead h2").startswith("Tiger I should cost")
    new_costs = pd.read_csv(built_in_report.with_name("report-cost-list.csv")).set_index("name")["new_cost"]
    listed_names, listed_costs = (
        page.locator(f".cost-list section li {tag}").all_inner_texts() for tag in ("span", "strong")
    )
    assert dict(zip(listed_names, map(int, listed_costs), strict=True)) == new_costs.to_dict()
    assert page.locator(".left-out").count() == 0
    assert page.eval_on_selector_all("img", "all => all.length > 10 && all.every(one => one.naturalWidth > 0)")
    assert page.eval_on_selector_all("a[href^='#']", "all => all.every(one => document.querySelector(one.hash))")
    assert "simcc units --out" in page.inner_text("#estimates")
    names = page.eval_on_selector_all("a[download^=report]", "all => all.map(one => one.download)")
    assert sorted(set(names)) == sorted(path.name for path in built_in_report.parent.glob("*.csv"))
    declared_names = {name for source in find_sections().values() for name in getattr(source.module, "TABLE_NAMES", ())}
    assert set(names) <= {f"report-{name}.csv" for name in declared_names}


def test_a_click_sorts_by_number_and_a_second_reverses(open_page, built_in_report):
    page = open_page(built_in_report)
    for descending in (False, True):
        page.click("#table-weapons th:has-text('firepower')")
        firepowers = list(map(int, read_column(page, "table-weapons", 2)))
        assert firepowers == sorted(firepowers, reverse=descending)
        assert min(firepowers) < 10 <= max(firepowers)


def test_the_viewer_has_a_win_for_each_side_and_an_upset(open_page, built_in_report):
    page = open_page(built_in_report)
    titles = page.locator("[name=battle] option").all_text_contents()
    assert [title.partition(":")[0] for title in titles] == ["A typical win for a", "A typical win for b", "An upset"]
    for title, expected_winner in zip(titles, ("a", "b", None), strict=True):
        page.select_option("[name=battle]", title)
        page.click("[name=last]")
        winner, chance = re.search(r"Side (.) wins (\d+)%", page.inner_text("#viewer-caption")).groups()
        assert page.locator("#viewer-log li").last.inner_text().startswith(f"{winner} wins")
        assert winner == expected_winner if expected_winner else int(chance) <= 30


def test_a_users_roster_gets_its_own_game_alone(open_page, special_names_report):
    names = open_page(special_names_report).eval_on_selector_all("main > section", "all => all.map(one => one.id)")
    assert {"balance", "kills"} <= set(names)
    assert not {"supply", "atkm", "krieg"} & set(names)


def test_special_names_stay_text_on_the_page(open_page, special_names_report, special_names):
    page = open_page(special_names_report)
    assert page.locator("b, i, u").count() == 0
    assert read_column(page, "table-roster-summary", 1) == special_names
    assert sorted(page.locator("[name=target] option").all_text_contents()) == sorted(special_names)
    assert special_names[0] in page.inner_text("#verdicts")
    assert "<u>notes" in page.inner_text("#assumed")
    assert page.title().endswith("a & b.csv")
    matrix = page.get_attribute("img[alt^='The duel matrix']", "src").partition(",")[2]
    assert set(special_names) <= set(ElementTree.fromstring(base64.b64decode(matrix)).itertext())


def test_a_downloaded_roster_loads_again(open_page, special_names_report, special_names_roster):
    page = open_page(special_names_report)
    with page.expect_download() as download:
        page.click("[download='report-roster.csv']")
    assert load_roster(download.value.path()).units == load_roster(special_names_roster).units
    assert "\n'=1+1," in download.value.path().read_text(encoding="utf-8")
