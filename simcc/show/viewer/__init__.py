"""The battle viewer: a replay on its map, order by order, in the report, in a page of its own or in a notebook."""

from collections.abc import Mapping
from html import escape
from os import PathLike
from pathlib import Path

from simcc.engine.errors import UserError
from simcc.engine.io.output_files import OutputSet
from simcc.engine.model import Replay
from simcc.show.html import render_template
from simcc.show.viewer.export import export_replays

NOTEBOOK_HEIGHT_PIXELS = 760


def render_replay_page(replay: Replay) -> str:
    """Return an offline page that shows `replay`, or each battle of an operation."""
    replays: Mapping[str, Replay] = {f"Battle {number}": battle for number, battle in enumerate(replay.battles, 1)}
    return render_template("viewer_page.html", data=export_replays(replays or {"Battle": replay}), replay=replay)


def render_notebook_output(replay: Replay) -> str:
    """An inline frame keeps the page's scripts and styles apart from the notebook's."""
    return (
        f'<iframe title="Battle viewer" sandbox="allow-scripts" srcdoc="{escape(render_replay_page(replay))}" '
        f'style="width: 100%; height: {NOTEBOOK_HEIGHT_PIXELS}px; border: 0"></iframe>'
    )


def create_page_output(path: str | PathLike[str], overwrite: bool) -> OutputSet:
    """Return the destination of a viewer page, or raise `UserError` if it cannot be written."""
    if Path(path).suffix.casefold() != ".html":
        raise UserError(f"Cannot save a replay as {path}: the name must end in .html.")
    output = OutputSet(Path(path), overwrite=overwrite)
    output.check()
    return output


def save_replay(replay: Replay, path: str | PathLike[str], *, overwrite: bool = False) -> None:
    """Save a replay as one offline page, in which a reader steps through the battle on its map.

    Args:
        replay: A result of `simcc.replay`.
        path: A file name that ends in `.html`.
        overwrite: Replace a file that simcc did not write, or that was edited afterwards.
    """
    create_page_output(path, overwrite).write(render_replay_page(replay))
