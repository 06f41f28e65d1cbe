"""The list builder and the cost editor in headless Chromium, against the Python win model."""

from dataclasses import replace
from urllib.parse import urlencode

import numpy as np
import pytest

from simcc.games.afv.units import load_roster
from simcc.show.report.shared_balance import get_recommendation
from simcc.study.balance.list_sample import ListSample
from simcc.study.balance.proposal import Proposal
from simcc.study.prices.force_sampling import pad_forces

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]


def read_score(page):
    return float(page.get_attribute("#builder-score", "data-score"))


def read_even_share(page):
    return float(page.get_attribute("#editor-even", "data-share"))


def set_cost(page, name, cost):
    field = page.locator("#editor-costs").get_by_label(name, exact=True)
    field.fill(str(cost))
    field.press("Enter")


def test_the_builder_matches_python(open_page, built_in_report, built_in_balance):
    recommendation, page = get_recommendation(built_in_balance), open_page(built_in_report)
    runner, rng = recommendation.runner, np.random.default_rng(0)
    cheap_units = [unit for unit in recommendation.win_model.pool if runner.costs[unit] <= 12]
    forces = [rng.choice(cheap_units, rng.integers(1, 6)).tolist() for _ in range(40)]
    expected = recommendation.predict_scores(*(pad_forces(forces[side::2], 5) for side in range(2)))
    assert np.ptp(expected) > 0.3
    texts = [urlencode({runner.get_unit_name(unit): force.count(unit) for unit in force}) for force in forces]
    for a, b, score in zip(texts[::2], texts[1::2], expected, strict=True):
        page.evaluate(
            "hash => new Promise(resolve => { addEventListener('hashchange', resolve); location.hash = hash; })",
            f"builder?{urlencode({'a': a, 'b': b})}",
        )
        assert read_score(page) == pytest.approx(score, abs=1e-6)


def test_an_edited_cost_changes_evenness_as_python_predicts(open_page, built_in_report, built_in_balance):
    recommendation, page = get_recommendation(built_in_balance), open_page(built_in_report)
    runner, first_share = recommendation.runner, read_even_share(page)
    sample = ListSample(recommendation.armies, [10, 20, 30], recommendation.win_model, np.random.default_rng(0))
    assert f"make {page.inner_text('#editor-even')} of games" in page.inner_text(".lead p")
    set_cost(page, "Tiger II", 1)
    assert "Tiger II" in page.inner_text("#editor-strongest li")
    assert read_even_share(page) < first_share - 0.02
    edited = runner.with_roster(runner.roster.with_changes({("Tiger II", "cost"): 1}))
    sample.predict(Proposal.from_runner(edited))
    a, b = (sample.get_lists(cells, False) for cells in sample.sample_cell_pairs(20_000))
    scores = replace(recommendation, runner=edited).predict_scores(a, b)
    assert read_even_share(page) == pytest.approx((np.abs(scores - 0.5) <= 0.1).mean(), abs=0.025)


def test_state_survives_reload_links_and_back(open_page, built_in_report):
    page = open_page(built_in_report)

    def read_state():
        return read_score(page), read_even_share(page), page.inner_text(".builder-lists")

    states = [read_state()]
    page.get_by_label("Add one M4 Sherman").press("Enter")
    assert page.evaluate("document.activeElement.ariaLabel") == "Add one M4 Sherman"
    states.append(read_state())
    set_cost(page, "M4 Sherman", 2)
    states.append(read_state())
    assert len(set(states)) == 3
    page.click("nav a[href='#kills']")
    page.reload()
    assert read_state() == states[2]
    for expected in reversed(states):
        page.go_back()
        page.wait_for_function(
            "score => +document.getElementById('builder-score').dataset.score === score", arg=expected[0]
        )
        assert read_state() == expected


def test_an_invalid_cost_or_link_changes_nothing(open_page, built_in_report):
    page = open_page(built_in_report)
    share = read_even_share(page)
    set_cost(page, "Tiger I", 0)
    assert read_even_share(page) == share
    page.goto(f"{built_in_report.as_uri()}#builder?a=Nobody%3D3&costs=Tiger%2BI%3D-4&battle=99&step=x")
    page.reload()
    assert (read_even_share(page), page.inner_text("#builder-score")) == (share, "Add a unit to each list.")


def test_a_link_pasted_into_the_open_page_scrolls_to_its_section(open_page, built_in_report):
    page = open_page(built_in_report)
    page.goto(f"{built_in_report.as_uri()}#builder?a=Tiger%2BI%3D1")
    page.wait_for_function("document.activeElement.id === 'builder' && scrollY > 0", timeout=5_000)


def test_the_score_states_the_same_error_as_the_introduction(open_page, built_in_report):
    page = open_page(built_in_report)
    error = page.inner_text("#builder-score").partition("typical error of ")[2].removesuffix(" points in 100.")
    assert f"its typical error was {error} (" in page.inner_text("#builder")


def test_the_edited_list_downloads_as_a_roster(open_page, special_names_report, special_names):
    page = open_page(special_names_report)
    for cost, name in enumerate(special_names, 11):
        set_cost(page, name, cost)
    page.reload()
    with page.expect_download() as download:
        page.press("#editor-download", "Enter")
    units = load_roster(download.value.path()).units
    assert [(unit.cost, unit.name) for unit in units] == [*enumerate(special_names, 11)]
    assert page.locator("b, i, u").count() == 0
