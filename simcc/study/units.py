"""A roster as a table, and as a sheet to fill in."""

from pathlib import Path

import pandas as pd

from simcc.engine.errors import UserError
from simcc.engine.io.spreadsheets import write_table
from simcc.engine.name_index import format_names
from simcc.games import DEFAULT_GAME, find_game
from simcc.study.sweep import RosterFile


def units(
    game: str = DEFAULT_GAME, *, units: RosterFile = None, out: RosterFile = None, overwrite: bool = False
) -> pd.DataFrame:
    """Return a roster as simcc understood it, with a row for each unit and any notes in `attrs["notes"]`.

    Args:
        game: The game that the roster belongs to.
        units: A roster file. The default is the game's built-in roster.
        out: An xlsx, CSV or TSV file to save the roster to, for editing. A cost that equals the rule's formula is left
            empty there, so that it follows the edited stats.
        overwrite: Whether to replace `out` if it exists. The file `units` is never replaced.
    """
    roster = find_game(game).read_roster(None if units is None else Path(units))
    frame, notes = roster.to_frame(), list(roster.list_notes())
    if names := [unit.name for unit in roster if unit.compute_rule_cost() not in (None, unit.cost)]:
        notes.append(f"The cost differs from the rule's formula for {format_names(names)}.")
    if out is not None:
        if Path(out).expanduser().exists() and not overwrite:
            raise UserError(
                f"{out} exists, and may hold stats typed in by hand: add --overwrite, or choose another name."
            )
        has_rule_cost = pd.Series([unit.cost == unit.compute_rule_cost() for unit in roster])
        flags = {str(name): frame[name].map({True: "yes", False: None}) for name in frame.select_dtypes(bool)}
        sheet = frame.assign(cost=frame["cost"].astype("Int64").mask(has_rule_cost), **flags)
        write_table(sheet, Path(out), overwrite=overwrite, input_paths=[] if units is None else [Path(units)])
        if has_rule_cost.any():
            notes.append("Where the sheet's cost is empty, the rule's formula gives it.")
    if roster.units[0].unmodelled_abilities is not None:
        frame["unmodelled"] = ["; ".join(unit.unmodelled_abilities or ()) for unit in roster]
        notes.append(f"{(frame['unmodelled'] == '').sum():,} of {len(frame):,} units are fully modelled.")
    frame.attrs["notes"] = tuple(notes)
    return frame
