"""Fit the campaign players' model of a battle to played battles: python -m benchmarks.aam_worth [--write]

It prints the model's error on held-out pairs of forces. `--write` stores the fitted defaults in campaign_weights.toml.
"""

import argparse
import re

import numpy as np
from scipy import optimize, special

from simcc.engine.battle.model import NO_UNIT
from simcc.engine.compilation.jit import compile_kernel
from simcc.games.aam.battle.model import BATTLE
from simcc.games.aam.campaign.model import OPERATION
from simcc.games.aam.campaign.parameters import CAMPAIGN_WEIGHTS
from simcc.games.aam.campaign.player_memory import CAMPAIGN_MEMORY
from simcc.games.aam.campaign.players.firepower import clear_loss_cache
from simcc.games.aam.campaign.players.forces import add_card
from simcc.games.aam.campaign.players.worth import predict_day_log_odds
from simcc.games.aam.cards import build_card_table
from simcc.games.aam.house_rules import HOUSE_RULES, build_rule_record
from simcc.games.aam.units import load_roster
from simcc.study.execution.runner import ThreadRunner
from simcc.study.execution.sampling import Sampler
from simcc.study.sweep import parse_grid

OPERATIONS = {"barbarossa": 3_000, "counterattack": 1_000, "desert_ridge": 1_000}  # pairs of forces
TRIALS, SLOTS, MAX_DRAWS = 12, 15, 6
FITTED = [
    each for each in CAMPAIGN_WEIGHTS.weights if each.name.startswith(("fire_", "exposure_", "strength_", "day_slope"))
]
PRIOR_STRENGTH = 0.5  # of the ridge penalty towards the current defaults


@compile_kernel
def predict_pairs(memories, cards, pairs, log_odds):
    clear_loss_cache(memories[0])
    for row in range(len(pairs)):
        for side in range(2):
            force = memories[0].enemy if side else memories[0].own
            force.entry_count, force.initiative, force.points = 0, 0, 0.0
            for card_index in pairs[row, side]:
                if card_index != NO_UNIT:
                    add_card(force, cards, np.int64(card_index), 1.0)
                    force.initiative = max(force.initiative, cards[card_index].initiative)
        log_odds[row] = predict_day_log_odds(memories[0], cards)


def draw_force(rng, costs, allowed, points):
    """Draw a force of two to four kinds of unit that spends nearly all its points, as a player's would."""
    for _ in range(MAX_DRAWS):
        kinds, force, remaining_points = rng.choice(allowed, rng.integers(2, 5), replace=False), [], points
        preferences = rng.dirichlet(np.ones(len(kinds))) + 1e-9
        while len(force) < SLOTS and (totals := (preferences * (costs[kinds] <= remaining_points)).cumsum())[-1]:
            force.append(kinds[totals.searchsorted(rng.random() * totals[-1])])
            remaining_points -= costs[force[-1]]
        if remaining_points < 0.1 * points:
            break
    return force + [NO_UNIT] * (SLOTS - len(force))


def play_pairs(roster, operation, pair_count, rng, sampler):
    """Return pairs of forces as roster indices, and each pair's outcomes by trial."""
    builder = OPERATION.make_input_builder(parse_grid(OPERATION, {"operation": operation, "defender_options": 0}))
    plan, table = builder.build_inputs().rows[0].operations[0], builder.offer_table
    indices, costs = {unit.name: index for index, unit in enumerate(roster)}, np.array([unit.cost for unit in roster])
    catalogs = [
        np.array([indices[label] for label in table.labels[first:][:count] if label in indices])
        for first, count in zip(plan.first_offer, plan.offer_count, strict=True)
    ]
    pairs = np.array(
        [
            [draw_force(rng, costs, catalog, points * rng.uniform(0.8, 1.2)) for catalog in catalogs]
            for points in rng.uniform(70, 105, pair_count)
        ],
        np.int16,
    )
    maps, outcomes = builder.campaigns[operation].operations[0].maps, []
    for name, rows in zip(maps, np.array_split(np.arange(pair_count), len(maps)), strict=True):
        settings = {parameter.name: parameter.default for parameter in BATTLE.parameters} | {"map": name}
        inputs = BATTLE.matchups(roster, pairs[rows, 0], pairs[rows, 1], rows * TRIALS, settings)
        outcomes.append(sampler.play(BATTLE, inputs, 0, TRIALS))
    return pairs, np.concatenate(outcomes)


def fit_losses(log_odds, points, outcomes):
    """Return the weights that describe the points that each side keeps. `points` is by pair and side."""
    names = [outcome.name for outcome in BATTLE.outcomes]
    kept = outcomes[..., [names.index("a_left"), names.index("b_left")]] / points[:, None]
    is_winner, is_loser = outcomes[..., :2] > 0, outcomes[..., 1::-1] > 0
    signed_odds = np.broadcast_to(np.outer(log_odds, [1, -1])[:, None], kept.shape)
    (winner_loss, loss_slope), _ = optimize.curve_fit(
        lambda odds, loss, slope: 1 / (1 + loss * np.exp(-slope * odds)), signed_odds[is_winner], kept[is_winner]
    )
    loser_survival = kept[is_loser & (signed_odds > -2)].mean()
    return {"day_winner_loss": winner_loss, "day_loss_slope": loss_slope, "day_loser_survival": loser_survival}


def write_defaults(values):
    text = CAMPAIGN_WEIGHTS.path.read_text(encoding="utf-8")
    for name, value in values.items():
        text = re.sub(rf"(?m)^({name} = {{ default = )[^,]+", rf"\g<1>{round(float(value), 3)}", text)
    CAMPAIGN_WEIGHTS.path.write_text(text, encoding="utf-8")


def main(should_write, jobs):
    roster, rng, sampler = load_roster(), np.random.default_rng(1), Sampler(runner=ThreadRunner(jobs))
    played = [play_pairs(roster, operation, count, rng, sampler) for operation, count in OPERATIONS.items()]
    pairs, outcomes = map(np.concatenate, zip(*played, strict=True))
    cards, card_indices = build_card_table(roster.units)
    points = np.array([*(unit.cost for unit in roster), 0])[pairs].sum(axis=-1)
    pairs = np.append(card_indices, np.int16(NO_UNIT))[pairs]
    scores, is_fitted = (outcomes[..., 0] + outcomes[..., 2] / 2).mean(axis=1), np.arange(len(pairs)) % 5 > 0
    memories = np.zeros(1, CAMPAIGN_MEMORY)
    memories["rule_tables"] = build_rule_record(HOUSE_RULES.load_tables(None))
    start = np.array([weight.default for weight in FITTED])

    def predict_log_odds(values):
        for weight, value in zip(FITTED, values, strict=True):
            memories["policy"]["weights"][weight.name] = value
        predict_pairs(memories, cards, pairs, log_odds := np.zeros(len(pairs)))
        return log_odds

    def compute_residuals(values):
        errors = (special.expit(predict_log_odds(values)) - scores)[is_fitted]
        return np.append(errors, np.sqrt(PRIOR_STRENGTH) * (values - start) / (1 + np.abs(start)))

    def measure_error(log_odds):
        """The RMS error of the chance on held-out pairs, without the sampling error of their scores."""
        squares = (special.expit(log_odds) - scores) ** 2 - scores * (1 - scores) / (TRIALS - 1)
        return f"{100 * np.sqrt(squares[~is_fitted].mean()):.1f} points"

    bounds = np.transpose([(weight.low, weight.high) for weight in FITTED])
    values = optimize.least_squares(compute_residuals, start, bounds=bounds, ftol=1e-3).x
    log_ratios = np.log(points[:, 0] / points[:, 1])
    [cost_slope], _ = optimize.curve_fit(lambda ratios, slope: special.expit(slope * ratios), log_ratios, scores)
    print(f"Held-out error by points alone: {measure_error(cost_slope * log_ratios)}")
    print(f"With the current weights: {measure_error(predict_log_odds(start))}")
    print(f"With the fitted weights: {measure_error(predict_log_odds(values))}")
    fitted = {weight.name: value for weight, value in zip(FITTED, values, strict=True)}
    fitted |= fit_losses(predict_log_odds(values), points, outcomes)
    print(*(f"{name} = {value:.3f}" for name, value in fitted.items()), sep="\n")
    if should_write:
        write_defaults(fitted)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    main(arguments.write, arguments.jobs)
