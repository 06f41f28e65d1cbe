"""The battle viewer in headless Chromium."""

import pytest

import simcc

pytestmark = pytest.mark.slow

BATTLES = {
    "afv.battle": {"a": "2x Tiger I", "b": "4x M4 Sherman", "scenario": "random"},
    "aam.battle": {"a": "Tiger I + 4x Mauser", "b": "2x T-34 + 4x PPSh"},
}


@pytest.mark.parametrize("model", BATTLES)
def test_the_last_step_is_the_replays_result(open_page, cli, tmp_path, model):
    assignments = [f"{name}={value}" for name, value in BATTLES[model].items()]
    cli("replay", model, *assignments, "--trial", 3, "--out", tmp_path / "battle.html")
    replay, page = simcc.replay(model, BATTLES[model], trial=3), open_page(tmp_path / "battle.html")
    assert page.locator("#viewer-forces .lost").count() == 0
    page.click("[name=last]")
    assert page.locator("#viewer-log li").last.inner_text().strip() == replay.lines[-1]
    shown = page.eval_on_selector_all("#viewer-forces li", "all => all.map(one => !one.matches('.lost'))")
    assert shown == [track.survived for track in replay.tracks]
    assert not all(shown)
    tracks = dict(zip(page.locator("#viewer-forces strong").all_inner_texts(), replay.tracks, strict=True))
    counters = page.eval_on_selector_all(".piece", "all => all.map(one => [one.dataset.tag, +one.dataset.hex])")
    assert counters
    assert all(tracks[tag].survived and tracks[tag].hexes[-1] == hex for tag, hex in counters)
    assert page.text_content("#viewer-text") == str(replay)


def test_the_keyboard_steps_and_plays_and_a_reload_keeps_the_step(open_page, tmp_path):
    replay = simcc.replay("afv.battle", BATTLES["afv.battle"])
    simcc.save_replay(replay, tmp_path / "battle.html")
    page = open_page(tmp_path / "battle.html")
    for key in ("Tab", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    log = page.inner_text("#viewer-log")
    page.reload()
    assert page.inner_text("[name=position]").startswith("Step 3 of")
    assert page.inner_text("#viewer-log") == log
    page.press("[name=play]", "Enter")
    page.wait_for_selector("[name=position]:has-text('Step 4 of')")
    shot_count = page.evaluate("""() => {
        const {first, next, order} = document.getElementById("viewer-controls").elements;
        first.click();
        let count = 0;
        for (let step = 0; step < order.max; step++) {
            next.click();
            count += document.querySelectorAll("path.shot").length;
        }
        return count;
    }""")
    assert shot_count == len(replay.shots)


def test_the_legend_explains_the_markers_of_the_battle(open_page, tmp_path):
    simcc.save_replay(simcc.replay("afv.battle", BATTLES["afv.battle"]), tmp_path / "battle.html")
    page = open_page(tmp_path / "battle.html")
    data, legend = page.text_content("#viewer-data"), page.inner_text("#viewer-legend")
    for kind in ("blaze", "fortification", "rubble"):
        assert (f": {kind}" in legend) == (f'"{kind}"' in data)


def test_a_notebook_shows_the_viewer_and_names_stay_text(open_page, tmp_path):
    name = '</script><b id="x">Tank'
    (tmp_path / "units.csv").write_text('name,morale,firepower,range,movement\n"</script><b id=""x"">Tank",9,9,9,7\n')
    replay = simcc.replay("afv.battle", a=[name], b=[name], units=tmp_path / "units.csv")
    (tmp_path / "cell.html").write_text(f'<meta charset="utf-8">{replay._repr_html_()}', encoding="utf-8")
    frame = open_page(tmp_path / "cell.html").frame_locator("iframe")
    frame.locator("[name=next]").click()
    assert frame.locator("[name=position]").inner_text().startswith("Step 2 of")
    assert frame.locator("#viewer-forces span").first.inner_text() == name
    assert frame.locator("b").count() == 0


def test_a_page_needs_an_html_name_and_does_not_replace_a_users_file(cli, tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    for name, message in (("battle.png", "must end in .html"), ("mine.html", "already exists")):
        result = cli("replay", "afv.battle", "a=Tiger I", "b=Tiger I", "--out", tmp_path / name)
        assert (result.exit_code, message in result.stderr) == (2, True)
