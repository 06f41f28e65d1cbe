"""Tune the default campaign player by self-play: python -m benchmarks.aam_tuning [--write]

One set of weights serves every side of every operation, so each candidate plays both sides against the current mean.
`--write` stores the result in campaign_weights.toml. `simcc tune aam.operation --resume` then shows what either side
still gains by weights of its own.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np

from simcc.games.aam.campaign.model import OPERATION
from simcc.games.aam.campaign.parameters import CAMPAIGN_WEIGHTS, ROLES
from simcc.study.execution.runner import ThreadRunner
from simcc.study.execution.sampling import Sampler
from simcc.study.players.contests import SweepContest
from simcc.study.players.tuning import TunedParameter, tune_by_self_play
from simcc.study.players.weights_file import format_weights_file
from simcc.study.sweep import parse_grid

# Each condition gets an equal share of the trials. Barbarossa also has a variant in which fewer days are conceded.
CONDITIONS = (
    {"operation": "barbarossa"},
    {"operation": "barbarossa"},
    {"operation": "barbarossa", "attacker_rank": 1, "attacker_needs": 3, "defender_needs": 3},
    {"operation": "desert_ridge"},
)


@dataclass(frozen=True)
class BothSidesContest:
    """The first player's score in each of `contests`, averaged over playing either side."""

    contests: list
    sampler: Sampler
    sides = ROLES

    def play_variants(self, variants, stream, trial_count):
        prefixes = {ROLES[0]: ROLES[1], ROLES[1]: ROLES[0]}
        swapped = [
            {f"{prefixes[name.partition('_')[0]]}_{name.partition('_')[2]}": value for name, value in variant.items()}
            for variant in variants
        ]
        count, parts = trial_count // (2 * len(self.contests)), []
        for contest in self.contests:
            as_attacker, as_defender = np.split(contest.play_variants([*variants, *swapped], stream, count), 2)
            parts.append((as_attacker + 1 - as_defender) / 2)
        return np.concatenate(parts, axis=1)


def main(trials, seed, jobs, should_write):
    contests = [
        SweepContest(OPERATION, parse_grid(OPERATION, settings), Sampler(100 * seed + index, ThreadRunner(jobs)), ROLES)
        for index, settings in enumerate(CONDITIONS)
    ]
    preset = CAMPAIGN_WEIGHTS.default_preset
    parameters = [
        TunedParameter(
            replace(weight, name=f"weight_{weight.name}", default=CAMPAIGN_WEIGHTS.presets[preset][weight.name]),
            CAMPAIGN_WEIGHTS.steps[weight.name],
        )
        for weight in CAMPAIGN_WEIGHTS.weights
        if weight.name in CAMPAIGN_WEIGHTS.steps
    ]
    response = tune_by_self_play(BothSidesContest(contests, Sampler(seed)), parameters, trials)
    values = {name.removeprefix("weight_"): value for name, value in response.values.items()}
    print(values, f"\nHeld-out gain over the current weights: {response.gain.scale(100).format('+.1f')} points")
    if should_write:
        CAMPAIGN_WEIGHTS.path.write_text(format_weights_file(CAMPAIGN_WEIGHTS, {preset: values}), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=150_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    main(arguments.trials, arguments.seed, arguments.jobs, arguments.write)
