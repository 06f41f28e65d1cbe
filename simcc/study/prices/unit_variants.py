"""Changed copies of a pool's units, priced beside them, in a game of large forces."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simcc.engine.errors import UserError
from simcc.engine.roster import Roster
from simcc.engine.stats.intervals import Floats
from simcc.study.prices.fair_values import FairValues
from simcc.study.prices.force_sampling import UnitIndices
from simcc.study.prices.price_estimation import PriceEstimate, estimate_prices

HYBRID_COUNT, MAX_HYBRID_POOL_SIZE = 30, 60  # a larger pool varies enough by itself
STAT_SWAP_PROBABILITY = 0.35
BATTLES_PER_UNIT = 800


@dataclass(frozen=True)
class Hybrids:
    """Copies of the units `sources` with some stats of other units. `worth` is on the scale of `pool_worth`."""

    units: Sequence[Any]
    sources: UnitIndices
    worth: Floats
    pool_worth: Floats  # by roster index


def price_variants(
    estimate: PriceEstimate, variants: Sequence[Any], stream: str, battles: int, focus: Sequence[int] = ()
) -> FairValues:
    """Return the values of the pool and then of `variants`, on the estimate's scale. They join `focus` if it is set."""
    runner, config = estimate.runner, estimate.config
    costs = estimate.integer_prices
    units = [unit.model_copy(update={"cost": int(cost)}) for unit, cost in zip(runner.roster, costs, strict=True)]
    indices = np.arange(len(units), len(units) + len(variants))
    pool, focus = np.append(config.pool, indices), (*focus, *indices.tolist()) if focus else ()
    runner = runner.with_roster(Roster([*units, *variants])).fork_stream(stream, battles)
    fit = estimate_prices(runner, replace(config, pool=pool, battles=battles, precision=None, anchor=None, focus=focus))
    return fit.fit.rescale(np.isin(pool, config.pool).astype(np.float64), float(estimate.fit.values.sum()))


def price_hybrids(estimate: PriceEstimate) -> Hybrids | None:
    """Price units that mix the pool's stats, so that a formula does not credit a stat for the ones that it accompanies.

    Return None for a game without large forces, or a pool that needs no hybrids or allows none.
    """
    runner, pool = estimate.runner.fork_stream("hybrid units"), estimate.config.pool
    if not runner.model.has_large_forces or estimate.is_noise or len(pool) > MAX_HYBRID_POOL_SIZE:
        return None
    units, sources, costs = list(runner.roster), list[int](), estimate.integer_prices
    for source in np.resize(runner.rng.permutation(pool), HYBRID_COUNT):
        stats = [stat for stat in runner.model.priced_stats if runner.rng.random() < STAT_SWAP_PROBABILITY]
        changes = {stat: getattr(units[runner.rng.choice(pool)], stat) for stat in stats}
        name = f"{units[source].name} (hybrid {len(units)})"
        roster = Roster(
            [*units, units[source].model_copy(update={**changes, "name": name, "cost": int(costs[source])})]
        )
        with suppress(UserError):  # the game's function may have no odds for this combination of stats
            runner.with_roster(roster).list_notes(np.append(pool, np.arange(len(runner.roster), len(roster))))
            units, sources = list(roster), [*sources, source]
    if not (hybrids := units[len(runner.roster) :]):
        return None
    fit = price_variants(estimate, hybrids, "hybrid units", BATTLES_PER_UNIT * (len(pool) + len(hybrids)))
    return Hybrids(hybrids, np.array(sources), fit.values[len(pool) :], estimate.worth)
