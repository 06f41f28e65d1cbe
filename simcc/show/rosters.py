"""Formatting a roster for display."""

import pandas as pd


def summarize_roster(roster: pd.DataFrame) -> pd.DataFrame:
    """Drop the empty columns of `roster`, and merge its boolean columns into one, `traits`."""
    flags = roster.select_dtypes(bool)
    frame = roster.drop(columns=flags.columns).dropna(axis="columns", how="all")
    if flags.to_numpy().any():
        frame["traits"] = [", ".join(flags.columns[row]) for row in flags.to_numpy()]
    return frame
