"""What either side of an operation gains by a fixed policy in place of its default: python -m benchmarks.aam_policies

Every policy is screened, and each side's best few are played again on a fresh seed, which removes the selection bias.
"""

import argparse
from itertools import product

import numpy as np

from benchmarks.baselines import print_result
from simcc.engine.stats.estimates import estimate_proportion, estimate_proportion_change
from simcc.games.aam.campaign.model import OPERATION
from simcc.games.aam.campaign.parameters import BANKING, BUYING, RETIRING, ROLES
from simcc.study.execution.runner import ThreadRunner
from simcc.study.execution.sampling import Sampler
from simcc.study.sweep import parse_grid

FINALIST_COUNT, CONFIRMATION_FACTOR = 4, 8


def list_policies(operation, player):
    """Every fixed buyer and every preferred unit with each way of banking, and each way of retreating."""
    builder = OPERATION.make_input_builder(parse_grid(OPERATION, {"operation": operation}))
    plan, table = builder.build_inputs().rows[0].operations[0], builder.offer_table
    labels = table.labels[plan.first_offer[player] :][: plan.offer_count[player]]
    units = [unit.name for unit in table.roster if unit.name in labels]
    buyers = [{"buying": buying} for buying in BUYING[1:]] + [{"preferred_unit": unit} for unit in units]
    buyers.append({"buying": "armour", "weight_armour_share": 1, "weight_infantry_share": 0})
    buyers[-1] |= {"weight_points_per_slot": 5}  # only the most expensive vehicles
    return [
        *(buyer | {"banking": banking} for buyer, banking in product(buyers, BANKING[:2])),
        *({"banking": banking} for banking in BANKING[1:]),
        *({"retiring": retiring} for retiring in RETIRING[1:]),
        *({"retreat": ratio, "withdrawal": turns} for ratio in (0.3, 0.5, 0.7, 0.8, 0.9, 1) for turns in (0, 1)),
        *({"withdrawal": turns} for turns in (0, 1, 2, 4)),
        *({"obstacles": count} for count in (1, 3)),
        {"retreat": 0},
    ]


def main(operation, trials, jobs, is_verbose):
    def sample_wins(player, policy, seed, trial_count):
        settings = {"operation": operation} | {f"{ROLES[player]}_{name}": [value] for name, value in policy.items()}
        inputs = OPERATION.prepare(parse_grid(OPERATION, settings))
        return Sampler(seed, ThreadRunner(jobs)).play(OPERATION, inputs, 0, trial_count)[0, :, player]

    for player, side in enumerate(ROLES):
        policies, default_wins = (
            list_policies(operation, player),
            sample_wins(player, {}, 102, trials * CONFIRMATION_FACTOR),
        )
        win_rates = np.array([sample_wins(player, policy, 101, trials).mean() for policy in policies])
        order = np.argsort(-win_rates)
        print_result(f"the {side} with the default policies", estimate_proportion(default_wins).scale(100).format(), "")
        for index in order[:FINALIST_COUNT]:
            wins = sample_wins(player, policies[index], 102, len(default_wins))
            settings = " ".join(f"{name}={value}" for name, value in policies[index].items())
            gain = estimate_proportion_change(wins, default_wins).scale(100).format("+.1f")
            print_result(f"its gain by {settings}, of {len(policies)} policies", gain, "5")
        for index in order if is_verbose else ():
            print(f"{win_rates[index]:.0%}", policies[index])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("operation", nargs="?", default="barbarossa")
    parser.add_argument("--trials", type=int, default=600)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--verbose", action="store_true", help="also print the screening result of every policy")
    arguments = parser.parse_args()
    main(arguments.operation, arguments.trials, arguments.jobs, arguments.verbose)
