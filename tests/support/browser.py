"""Fixtures that open a saved report in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser):
    """Open a saved page. The test fails if the page logs anything, or makes a request for another document."""
    browser_context = browser.new_context(offline=True)
    problems = []

    def open_path(path):
        page = browser_context.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or problems.append(request.url))
        page.goto(path.as_uri())
        if page.locator("#picker-data").count():
            page.wait_for_selector("#picker-table-1 td")
        return page

    yield open_path
    browser_context.close()
    assert problems == []


def read_column(page, table_id, column_number):
    return page.locator(f"#{table_id} td:nth-child({column_number})").all_text_contents()
