"""Where `expert` rejects the default's choice: python -m benchmarks.expert_disagreements MODEL TRIALS NAME=VALUE..."""

import re
import sys

import pandas as pd

import simcc
from simcc.cli.options import parse_assignments

DISAGREEMENT = re.compile(r"search prefers (?P<chosen>.*), instead of (?P<default>.*): (?P<gain>\S+) points in 100")


def list_disagreements(model, trial_count, settings):
    """A row for each, with the trial and the line of its replay."""
    rows = []
    for trial in range(trial_count):
        lines = simcc.replay(model, trial=trial, **{"a_tactics": "expert"} | settings).lines
        for number, line in enumerate(lines, 1):
            if match := DISAGREEMENT.search(line):
                rows.append((trial, number, match["default"], match["chosen"], float(match["gain"])))
    return pd.DataFrame(rows, columns=["trial", "line", "default", "chosen", "gain"])


def main(model, trial_count, *assignments):
    table = list_disagreements(model, int(trial_count), parse_assignments(assignments))
    kinds = [table[column].str.partition(" with ")[0].rename(column) for column in ("default", "chosen")]
    totals = table.groupby(kinds)["gain"].agg(["count", "sum"]) / int(trial_count)
    print("For each battle, by kind:", totals.sort_values("sum", ascending=False).round(2).to_string(), sep="\n")
    print("\nThe largest gains:", table.nlargest(20, "gain").to_string(index=False), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
