"""The report's picker, in headless Chromium."""

import re
import shlex

import pytest

import simcc
from simcc.games.afv.units import load_roster
from tests.support.browser import read_column

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def picker_report(tmp_path_factory):
    path = tmp_path_factory.mktemp("picker") / "report.html"
    simcc.report(out=path, only="picker")
    return path


def read_printed_columns(cli, command):
    """Return the columns that a command prints, by heading."""
    heading, _, *rows = (re.split(r"\s{2,}", line.strip()) for line in cli(*shlex.split(command)).stdout.splitlines())
    return dict(zip(heading, map(list, zip(*rows, strict=True)), strict=True))


@pytest.mark.parametrize(
    ("attacker", "target", "situation", "parameter"),
    [
        ("M4 Sherman", "Tiger I", "Open ground", ""),
        ("Firefly", "Panther", "Target hull down", "hull_down=true"),
        ("PaK 40", "T-34/76", "Through an orchard (hindrance 2)", "hindrance=2"),
        ("Panzerfaust", "IS-2", "Target already broken", "state=broken"),
        ("Panzer II", "Civilian Car", "Veteran attacker", "attacker_veteran=true"),
        ("Molotov Cocktail", "Hetzer", "Target may rally (40% a shot)", "rally_chance=0.4"),
    ],
)
def test_the_picker_shows_what_simcc_odds_prints(open_page, picker_report, cli, attacker, target, situation, parameter):
    page = open_page(picker_report)
    for name, label in {"attacker": attacker, "target": target, "situation": situation}.items():
        page.select_option(f"[name={name}]", label=label)
    for number, facing in ((0, "side"), (1, "rear")):
        table = f"picker-table-{number}"
        max_range = int(read_column(page, table, 1)[-1])
        assert max_range > load_roster().find(attacker).range
        cells = f"'attacker={attacker}' 'target={target}' facing={facing} distance=1:{max_range}"
        shot = read_printed_columns(cli, f"odds afv.shot {cells} {parameter * ('rally' not in parameter)}")
        assert [read_column(page, table, 3), read_column(page, table, 5)] == [shot["immobilized"], shot["wrecked"]]
        for column_number, shots in ((6, 3), (7, 5)):
            assert (
                read_column(page, table, column_number)
                == read_printed_columns(cli, f"odds afv.kill {cells} {parameter} shots={shots}")["wrecked"]
            )
        hit, worse, miss, broken, wrecked = (
            [float(text.rstrip("%")) for text in texts]
            for texts in (
                read_column(page, table, 2),
                read_column(page, table, 4),
                shot["miss"],
                shot["broken"],
                shot["wrecked"],
            )
        )
        assert hit == pytest.approx([100 - chance for chance in miss], abs=0.11)
        assert worse == pytest.approx(list(map(sum, zip(broken, wrecked, strict=True))), abs=0.16)
    assert f"Range 1, rear: {read_column(page, table, 6)[0]}" in page.locator("#picker-rose title").all_text_contents()


def read_picker_state(page):
    labels = page.locator("#picker-choices option:checked").all_text_contents()
    return labels, page.locator(".picker figcaption").all_text_contents(), read_column(page, "picker-table-0", 6)


def test_menus_tables_and_captions_agree_after_back(open_page, picker_report, tmp_path):
    # As in a whole report, the page must still be loading when the picker first renders.
    html = picker_report.read_text(encoding="utf-8").replace("</main>", "<p>text</p>" * 30_000 + "</main>")
    (tmp_path / "long.html").write_text(html, encoding="utf-8")
    page = open_page(tmp_path / "long.html")
    default_state = read_picker_state(page)
    page.select_option("[name=attacker]", label="Firefly")
    page.select_option("[name=target]", label="Panzer II")
    selected_state = read_picker_state(page)
    assert selected_state[2] != default_state[2]
    assert [caption.split(".")[0] for caption in default_state[1]] == ["M4 Sherman against Tiger I"] * 4
    assert [caption.split(".")[0] for caption in selected_state[1]] == ["Firefly against Panzer II"] * 4
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("#picker-table-1 td")
    page.wait_for_timeout(200)  # Chromium restores form controls after the load event
    assert read_picker_state(page) in (default_state, selected_state)
