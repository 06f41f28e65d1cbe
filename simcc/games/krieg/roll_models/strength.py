"""`krieg.strength`: Advanced Partisan Recruitment, Part II. Corps are drawn from a pool without replacement."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.compilation.jit import compile_kernel
from simcc.engine.errors import UserError
from simcc.engine.model import Distribution, Job, Model, Outcome, OutcomeKind, PreparedInputs, build_distribution
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Integer, Text
from simcc.engine.rng import STREAM_WORDS, Stream, draw_integer, seed_stream
from simcc.games.krieg.list_parsing import reject_comma_separated_list
from simcc.games.krieg.partisan_pools import MAX_CORPS, MAX_STRENGTH, read_pool

DRAW_SETTINGS = np.dtype([(name, np.int32) for name in ("pool", "size", "drawn", "at_least")])


@compile_kernel
def draw_corps(
    draws: NDArray[Any],
    pools: NDArray[Any],
    seed: int,
    start: int,
    stream: Stream,
    available: NDArray[Any],
    results: Any,
) -> None:
    for cell in range(len(draws)):
        draw = draws[cell]
        for trial in range(results.shape[1]):
            seed_stream(stream, seed, start + trial, 0, 0)
            for corps in range(draw["size"]):
                available[corps] = pools[draw["pool"], corps]
            total = 0
            for remaining in range(draw["size"], draw["size"] - draw["drawn"], -1):
                drawn_index = draw_integer(stream, remaining)
                total += available[drawn_index]
                available[drawn_index] = available[remaining - 1]
            results[cell, trial, 0], results[cell, trial, 1] = total >= draw["at_least"], total


def compute_total_distributions(strengths: NDArray[Any]) -> NDArray[np.float64]:
    """Return P(total strength) by number of corps drawn and total. All subsets of one size are equally likely."""
    subset_counts = np.zeros((len(strengths) + 1, strengths.sum() + 1))
    subset_counts[0, 0] = 1
    for strength in strengths:
        subset_counts[1:] += np.roll(subset_counts[:-1], strength, axis=1)
    probabilities: NDArray[np.float64] = subset_counts / subset_counts.sum(axis=1, keepdims=True)
    return probabilities


class StrengthModel(Model):
    def prepare(self, cells: ParameterGrid) -> PreparedInputs:
        if not cells.is_specified("pool"):
            raise UserError('Give pool=…: the strengths of your counters, as "pool=3x1 2 2", or a sheet of them.')
        reject_comma_separated_list(cells, "pool")
        variants, variant_index = cells.group_variants("pool", "faction")
        read_cached_pool = cache(read_pool)
        pools, notes = zip(
            *(read_cached_pool(variant["pool"], variant["faction"]) for variant in variants), strict=True
        )
        draws = np.zeros(len(cells), DRAW_SETTINGS)
        draws["pool"], draws["size"] = variant_index, np.take([len(pool) for pool in pools], variant_index)
        draws["drawn"], draws["at_least"] = cells.get_numeric_values("drawn"), cells.get_numeric_values("at_least")
        for draw in draws[draws["drawn"] > draws["size"]][:1]:
            raise UserError(f"drawn={draw['drawn']} is more than the {draw['size']} corps in the pool.")
        table = np.array([np.pad(sorted(pool), (0, MAX_CORPS - len(pool))) for pool in pools], np.int32)
        return PreparedInputs(draws, {"pools": table}, tuple(dict.fromkeys(sum(notes, ()))), exact=True)

    def solve(self, setup: PreparedInputs, threads: int = 1) -> NDArray[np.float64]:
        results = np.zeros((len(setup.rows), len(self.outcomes)))
        for pool in np.unique(setup.rows["pool"]):
            draws = setup.rows[cells := setup.rows["pool"] == pool]
            probabilities = compute_total_distributions(setup.tables["pools"][pool, : draws["size"][0]])
            totals = np.arange(probabilities.shape[1])
            tails = np.pad(probabilities[:, ::-1].cumsum(axis=1)[:, ::-1], ((0, 0), (0, 1)))
            tails /= tails[:, :1]  # makes a certain outcome exactly 1 despite rounding
            results[cells, 0] = tails[draws["drawn"], np.minimum(draws["at_least"], len(totals))]
            results[cells, 1] = (probabilities @ totals)[draws["drawn"]]
        return results

    def solve_distributions(self, setup: PreparedInputs, outcome: int, given: int | None) -> list[Distribution | None]:
        distributions: list[Distribution | None] = []
        for draw in setup.rows:
            chances = compute_total_distributions(setup.tables["pools"][draw["pool"], : draw["size"]])[draw["drawn"]]
            outcomes = (totals := np.arange(len(chances))) >= draw["at_least"], totals
            distributions.append(
                build_distribution(outcomes[outcome], chances * (1 if given is None else outcomes[given]))
            )
        return distributions

    def play(self, job: Job) -> NDArray[np.int32]:
        results = np.zeros((len(job.setup.rows), job.stop - job.start, len(self.outcomes)), np.int32)
        stream, available = np.zeros(STREAM_WORDS, np.uint32), np.zeros(MAX_CORPS, np.int32)
        draw_corps(job.setup.rows, job.setup.tables["pools"], job.seed, job.start, stream, available, results)
        return results


STRENGTH = StrengthModel(
    name="krieg.strength",
    doc="How strong are partisan corps drawn at random from your pool?",
    example='"pool=4x1 2x2 3" drawn=1:3 at_least=2:5',
    parameters=(
        Text("pool", "The strengths of the available corps, as 4x1 2 2; or a sheet with a strength column."),
        Text("faction", "The rows to use, if the sheet has a faction column."),
        Integer("drawn", "Corps drawn, none of which returns to the pool.", 1, 1, MAX_CORPS),
        Integer("at_least", "The total strength to reach.", 2, 0, MAX_CORPS * MAX_STRENGTH),
    ),
    outcomes=(
        Outcome("reaches", "Their total strength is at least that.", OutcomeKind.FLAG),
        Outcome("strength", "Their total strength.", OutcomeKind.NUMBER),
    ),
    default_trials=1_000_000,
    trials_per_job=2**18,
)
