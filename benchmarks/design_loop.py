"""The error rates of `compare` and `playtests` in CC:AFV battles: python -m benchmarks.design_loop"""

from collections import Counter

import numpy as np

from benchmarks.baselines import print_result
from simcc.engine.roster import Roster
from simcc.engine.stats.estimates import estimate_proportion
from simcc.games.afv.units import load_roster
from simcc.study.compare import study_compare
from simcc.study.execution.sampling import Sampler
from simcc.study.playtests.disagreement import SIGNIFICANCE
from simcc.study.playtests.log import LoggedGame
from simcc.study.playtests.result_tables import PlaytestAnalysis
from simcc.study.playtests.simulation import Simulator
from simcc.study.prices.request import find_battle_model, format_variant

SETTINGS = {"scenario": "meeting"}
NAMES = ("Tiger I", "Panzer IV", "M4 Sherman", "M3 Stuart", "M10 Wolverine", "KV-1")
EDIT = {"M4 Sherman.morale": 13}
GAME_COUNT = 60
BIASES = (({}, 1_000), (EDIT, 200), ({"M3 Stuart.morale": 14, "M3 Stuart.firepower": 14}, 200))  # with their log counts
COMPARISON_BATTLES, COMPARISON_COUNT, REFERENCE_FACTOR = 3_000, 20, 20


def build_roster():
    return Roster(load_roster().find(name).model_copy(update={"nation": None}) for name in NAMES)


def measure_coverage():
    def compare(battles, seed):
        options = {"units": build_roster(), "battles": battles, "tables": ["worth"], "sampler": Sampler(seed)}
        return study_compare(None, EDIT, **options, **SETTINGS).frame("worth").set_index("name").sort_index()

    reference = compare(REFERENCE_FACTOR * COMPARISON_BATTLES, 0)["change"]
    tables = [compare(COMPARISON_BATTLES, seed) for seed in range(1, COMPARISON_COUNT + 1)]
    coverage = np.mean([reference.between(table["change_low"], table["change_high"]) for table in tables])
    print_result(f"coverage of changes in worth: {len(NAMES)} units, {len(tables)} seeds", f"{coverage:.1%}", "93%")


def measure_flag_rates():
    """Each log has one further battle of each game, with the simulator's stats or with others."""
    rng, model, roster = np.random.default_rng(3), find_battle_model("afv"), build_roster()
    forces = [tuple(Counter(units).items()) for units in rng.integers(len(NAMES), size=(2 * GAME_COUNT, 3)).tolist()]
    matchups = [(pair, frozendict()) for pair in zip(forces[::2], forces[1::2], strict=True)]
    simulator = Simulator(model, roster, SETTINGS, Sampler(3))
    predictions = simulator.play_matchups(matchups, 2_000, "")
    for changes, log_count in BIASES:
        real = Simulator(model, roster, SETTINGS | changes, Sampler(4)).play_matchups(matchups, log_count, "")
        flags = []
        for trials in rng.permuted(np.tile(np.arange(log_count), (GAME_COUNT, 1)), axis=1).T:
            games = [
                LoggedGame("", each[0], real[each].scores[trial], real[each].margins[trial], each[1])
                for each, trial in zip(matchups, trials, strict=True)
            ]
            flags.append(
                PlaytestAnalysis(simulator, games, [predictions[each] for each in matchups]).p_value <= SIGNIFICANCE
            )
        label = f"flagged logs of {GAME_COUNT} games, with {format_variant(changes) or 'no bias'}"
        print_result(label, estimate_proportion(flags).format(".1%"), "" if changes else "5% or less")


if __name__ == "__main__":
    measure_coverage()
    measure_flag_rates()
