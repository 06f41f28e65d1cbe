"""The list-building equilibrium: a symmetric zero-sum game on the win model, solved by double oracle.

Each player is dealt an army as `PurchaseSpace.sample_army_pairs` deals them, and builds a list without seeing the
enemy's nation or list. A strategy is a probability distribution over the lists of each army.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize

from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats
from simcc.engine.stats.root_finding import Indices
from simcc.study.pointbuy.list_optimizer import ListOptimizer, Opponents
from simcc.study.prices.legal_purchases import Purchase, PurchaseSpace
from simcc.study.prices.matchup_runner import CYCLE, estimate_score

TOLERANCE = 0.002  # the largest gain in predicted score that a best response may have at the equilibrium
MIN_SHARE = 1e-6  # below it, a list's probability is the solver's rounding error
MIN_PAIRS_PER_LIST = 4


@dataclass(frozen=True)
class Strategy:
    optimizer: ListOptimizer
    purchases: list[Purchase]
    shares: Floats  # of each purchase; those of one army sum to 1

    @property
    def armies(self) -> Indices:
        return np.array([purchase.army for purchase in self.purchases])

    @property
    def used_units(self) -> set[int]:
        return {unit for purchase in self.purchases for unit in purchase.units}

    def get_opponents(self, army: int) -> Opponents:
        """Return the lists that `army` meets when its enemy plays this strategy. Its enemies are equally likely."""
        rows = np.flatnonzero(np.isin(self.armies, self.optimizer.space.list_enemies(army)))
        forces = self.optimizer.build_forces([self.purchases[row] for row in rows])
        armies = self.optimizer.space.encode_armies(army, self.armies[rows])
        return Opponents(forces, self.shares[rows] / self.shares[rows].sum(), armies)

    def get_main_purchase(self, army: int) -> Purchase:
        return self.purchases[np.where(self.armies == army, self.shares, 0).argmax()]


def find_equilibrium(optimizer: ListOptimizer) -> Strategy:
    """Solve the game over a set of lists, and add each army's best response to the set until none gains `TOLERANCE`."""
    armies, deal = range(len(optimizer.space.armies)), compute_deal_probabilities(optimizer.space)
    purchases = [_find_best_response(optimizer, army, optimizer.get_random_opponents(army), [])[0] for army in armies]
    searched: set[tuple[int, bytes, bytes]] = set()
    while True:
        purchases.sort(key=lambda purchase: purchase.army)
        forces, list_armies = optimizer.build_forces(purchases), np.array([purchase.army for purchase in purchases])
        codes = optimizer.space.encode_armies(list_armies[:, None], list_armies)
        payoffs = (optimizer.predict_matrix(forces, forces, codes) - 0.5) * deal[np.ix_(list_armies, list_armies)]
        shares = solve_game(payoffs * len(armies), list_armies)
        support = np.flatnonzero(shares > MIN_SHARE)
        strategy, responses = Strategy(optimizer, [purchases[row] for row in support], shares[support]), []
        for army in armies:
            opponents = strategy.get_opponents(army)
            # Years converge independently, so most armies face the same opponents as in the previous iteration.
            if (key := (army, opponents.forces.tobytes(), opponents.probabilities.round(4).tobytes())) not in searched:
                searched.add(key)
                known = [purchase for purchase in purchases if purchase.army == army]
                response, score = _find_best_response(optimizer, army, opponents, known)
                if score > optimizer.predict_scores(forces[list_armies == army], opponents).max() + TOLERANCE:
                    responses.append(response)
        if not responses:
            return strategy
        purchases += responses


def compute_deal_probabilities(space: PurchaseSpace) -> Floats:
    """Return the probability that `space.sample_army_pairs` gives each ordered pair of armies."""
    can_oppose = np.array([[army.can_oppose(other) for other in space.armies] for army in space.armies])
    unswapped = can_oppose / can_oppose.sum(axis=1, keepdims=True) / len(space.armies)
    probabilities: Floats = (unswapped + unswapped.T) / 2
    return probabilities


def solve_game(payoffs: Floats, list_armies: Indices) -> Floats:
    """Return the maximin probability of each list, given the antisymmetric `payoffs` and each list's army.

    The linear program's variables are those probabilities, and the least payoff against each enemy army.
    """
    list_count, army_count = len(list_armies), list_armies.max() + 1
    membership = np.eye(army_count)[list_armies]
    solution = optimize.linprog(
        np.append(np.zeros(list_count), -np.ones(army_count)),
        A_ub=np.hstack([-payoffs.T, membership]),
        b_ub=np.zeros(list_count),
        A_eq=np.hstack([membership.T, np.zeros((army_count, army_count))]),
        b_eq=np.ones(army_count),
        bounds=[(0, None)] * list_count + [(None, None)] * army_count,
    )
    return np.asarray(solution.x)[:list_count]


def _find_best_response(
    optimizer: ListOptimizer, army: int, opponents: Opponents, known: list[Purchase]
) -> tuple[Purchase, float]:
    """Hill-climb from the best initial list and from the best of `known`, and return the better optimum."""
    starts = [
        Purchase.from_force(army, forces[optimizer.predict_scores(forces, opponents).argmax()])
        for forces in (optimizer.initial_lists[army], optimizer.build_forces(known))
        if len(forces)
    ]
    optima = [optimizer.improve_list(start, opponents) for start in dict.fromkeys(starts)]
    return max(optima, key=lambda optimum: optimum[1])


def build_equilibrium_table(strategy: Strategy, battles: int) -> tuple[pd.DataFrame, str]:
    """Play each list of `strategy` against random legal lists. Return a row for each, and a summary clause."""
    space, armies, list_count = strategy.optimizer.space, strategy.armies, len(strategy.purchases)
    pair_count = max(battles // CYCLE // list_count, MIN_PAIRS_PER_LIST)
    runner = space.runner.fork_stream("equilibrium", list_count * pair_count * CYCLE)
    forces = strategy.optimizer.build_forces(strategy.purchases)
    enemies = space.sample_enemies(runner.rng, armies.repeat(pair_count))
    opponents, codes = space.sample_forces(runner.rng, enemies), space.encode_armies(armies.repeat(pair_count), enemies)
    scores = runner.play_pairs(forces.repeat(pair_count, axis=0), opponents, armies=codes).reshape(list_count, -1)
    # Every list has the same number of pairs, so each is weighted by how often it is played.
    weights = strategy.shares * compute_deal_probabilities(space).sum(axis=1)[armies] * list_count
    strong_score = estimate_score((scores.mean() + weights[:, None] * (scores - scores.mean())).ravel())
    unit_count, used_count = len(list_legal_units(space)), len(strategy.used_units)
    table = pd.DataFrame(
        {
            "army": space.format_army(purchase),
            "force": space.format_force(purchase) or "nothing",
            "cost": int(space.prices[list(purchase.units)].sum()),
            "share": round(share, 6),
            **estimate_score(list_scores).to_columns("score"),
            **strong_score.to_columns("strong_score"),
            "unit_share": used_count / unit_count,
        }
        for purchase, share, list_scores in zip(strategy.purchases, strategy.shares, scores, strict=True)
    )
    order = np.lexsort((-strategy.shares, armies))
    return table.iloc[order], _describe_strategy(strategy, f"{used_count} of the {unit_count} units", strong_score)


def list_legal_units(space: PurchaseSpace) -> Indices:
    """Return the units of any army, whether or not they are affordable."""
    return np.unique(np.concatenate([army.sampler.available for army in space.armies]))


def _describe_strategy(strategy: Strategy, used_units: str, strong_score: Interval) -> str:
    space, list_count = strategy.optimizer.space, len(strategy.purchases)
    if len(space.armies) > 1:
        army_count, mixing_count = len(space.armies), (np.bincount(strategy.armies) > 1).sum()
        mixture = f"mixes lists in {mixing_count} of the {army_count} armies"
        choice = mixture if mixing_count else f"has one best list for each of the {army_count} armies"
    else:
        main_force = space.format_force(strategy.get_main_purchase(0))
        mixture = f"mixes {list_count} lists, most often {main_force} ({strategy.shares.max():.0%})"
        choice = mixture if list_count > 1 else f"always buys {main_force}"
    return f"a strong player {choice}, uses {used_units}, and scores {strong_score.format('.0%')} against random lists"
