"""The whole report on a phone and on paper."""

import base64
import io
import re
import unicodedata
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]

PHONE = {"width": 390, "height": 844}


def print_pages(page, paper="A4"):
    """Return each page's text, with ligatures expanded."""
    sheets = PdfReader(io.BytesIO(page.pdf(format=paper))).pages
    return [unicodedata.normalize("NFKC", " ".join(sheet.extract_text().split())) for sheet in sheets]


def test_the_page_is_under_five_megabytes(built_in_report):
    assert built_in_report.stat().st_size < 5e6


@pytest.mark.parametrize(("medium", "width"), [("screen", 360), ("print", 690)])
def test_page_fits_narrow_screens_and_print(open_page, built_in_report, medium, width):
    page = open_page(built_in_report)
    page.emulate_media(media=medium)
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_chart_text_is_ten_pixels_or_more_on_a_phone(open_page, built_in_report):
    page = open_page(built_in_report)
    page.set_viewport_size(PHONE)
    images = page.eval_on_selector_all("img", "all => all.map(one => [one.src, one.getBoundingClientRect().width])")
    assert len(images) > 10
    for source, width in images:
        svg = ElementTree.fromstring(base64.b64decode(source.partition(",")[2]))
        sizes = [float(re.search(r"([\d.]+)px", text.get("style"))[1]) for text in svg.iterfind(".//{*}text")]
        assert min(sizes) * width / float(svg.get("viewBox").split()[2]) >= 10
    drawn_sizes = page.eval_on_selector_all(
        "svg text", "all => all.map(one => parseFloat(getComputedStyle(one).fontSize) * one.getScreenCTM().a)"
    )
    assert len(drawn_sizes) > 30
    assert min(drawn_sizes) >= 10


def test_exactly_the_boxes_that_scroll_say_so(open_page, built_in_report):
    page = open_page(built_in_report)
    page.set_viewport_size(PHONE)
    page.wait_for_selector(".table .overflowing")
    boxes = page.eval_on_selector_all(
        ".scroll", "all => all.map(one => [one.scrollWidth > one.clientWidth + 1, one.nextSibling.checkVisibility()])"
    )
    assert {tuple(box) for box in boxes} == {(True, True), (False, False)}


def test_a_printed_table_has_its_headings_on_every_page(open_page, built_in_report):
    page = open_page(built_in_report)
    page.evaluate("""() => {
        for (const [index, table] of document.querySelectorAll("table.sortable").entries()) {
            table.querySelector("th button").append(` H${index}H`);
            for (const cell of table.querySelectorAll("td:first-child")) cell.append(` R${index}R`);
        }
    }""")
    tables_by_page = [[set(re.findall(rf"{mark}(\d+){mark}", text)) for mark in "RH"] for text in print_pages(page)]
    assert all(rows <= headings for rows, headings in tables_by_page)
    tables = [table for rows, _ in tables_by_page for table in rows]
    assert len(tables) > len(set(tables)), "no table spans two pages"


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_cost_sheet_is_one_page(open_page, built_in_report, built_in_balance, paper):
    page = open_page(built_in_report)
    page.evaluate("window.print = () => {}")
    page.press("#print-cost-sheet", "Enter")
    [text] = print_pages(page, paper)
    for name, new_cost in built_in_balance.tables["costs"][["name", "new_cost"]].to_numpy():
        assert f"{name}{new_cost}".replace(" ", "") in text.replace(" ", "")  # kerning can split a word
    assert "estimates" in text
    assert "Other findings" not in text
