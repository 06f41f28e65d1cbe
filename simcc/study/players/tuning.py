"""CMA-ES over a player's numeric parameters: by self-play, as a best response, or for two unlike sides in turn."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simcc.engine.errors import UserError
from simcc.engine.parameters import Integer, Number
from simcc.engine.stats.estimates import Interval, estimate_mean
from simcc.engine.stats.intervals import Floats
from simcc.study.players.contests import Contest

CHECK_SHARE = 0.15  # of the trials, held out to compare the result with the starting values
POPULATION_SIZE = 32  # many candidates with few trials each: recombination averages out their noise
MIN_CANDIDATE_TRIALS = 192
MIN_GENERATIONS, MAX_GENERATIONS = 2, 40
MIN_DEVIATION, MAX_DEVIATION = 0.5, 1.5  # in steps; candidates that are closer together differ only by noise
DRIFT_PENALTY = 0.0005  # in score per squared step, so that a parameter with no effect stays near its start
SIGNIFICANT_DIGITS = 3
MAX_RESPONSES = 6

Values = Mapping[str, float]  # by parameter name, without the side's prefix


@dataclass(frozen=True)
class TunedParameter:
    """The model's parameter `SIDE_{parameter.name}`. The search starts at its default, with the deviation `step`."""

    parameter: Number
    step: float

    def compute_value(self, step_count: float) -> float:
        parameter = self.parameter
        value = parameter.default + step_count * self.step
        value = round(value) if isinstance(parameter, Integer) else float(f"{value:.{SIGNIFICANT_DIGITS}g}")
        return parameter.parse(min(max(value, parameter.low), parameter.high))


@dataclass(frozen=True)
class Response:
    """One side's tuned values, and the paired gain in its score over the starting values in held-out observations."""

    values: Values
    gains: Floats

    @property
    def gain(self) -> Interval:
        return estimate_mean(self.gains)


@dataclass(frozen=True)
class SideTuning:
    """Each side's values, and the held-out gain of each response. The sides respond in turn, the first side first."""

    values: tuple[Values, Values]
    gains: tuple[Interval, ...]
    has_converged: bool


def get_start_values(parameters: Sequence[TunedParameter]) -> Values:
    return {each.parameter.name: each.parameter.default for each in parameters}


def tune_best_response(
    contest: Contest,
    parameters: Sequence[TunedParameter],
    trial_count: int,
    side: int = 0,
    opponent: Values | None = None,
    first_stream: int = 0,
) -> Response:
    """Tune one side against a fixed opponent.

    Args:
        contest: The trials to play.
        parameters: The parameters to tune.
        trial_count: The approximate number of trials, including the held-out ones.
        side: The index of the side to tune.
        opponent: The other side's values. By default it plays as the contest's settings say.
        first_stream: The first of up to `MAX_GENERATIONS + 1` streams of the contest to use.
    """
    values = _search_values(contest, parameters, trial_count, side, opponent or {}, first_stream)
    return _check_values(contest, parameters, trial_count, side, opponent or {}, first_stream, values)


def tune_by_self_play(contest: Contest, parameters: Sequence[TunedParameter], trial_count: int) -> Response:
    """Tune one player for both sides of a symmetric `contest`. The gain is against the starting values."""
    values = _search_values(contest, parameters, trial_count, 0, None, 0)
    return _check_values(contest, parameters, trial_count, 0, get_start_values(parameters), 0, values)


def tune_sides(contest: Contest, parameters: Sequence[TunedParameter], trial_count: int) -> SideTuning:
    """Alternate best responses, in at most about `trial_count` trials, until neither side's is a significant gain."""
    values, gains = [get_start_values(parameters)] * 2, []
    for index in range(MAX_RESPONSES):
        side = index % 2
        current = [
            replace(each, parameter=replace(each.parameter, default=values[side][each.parameter.name]))
            for each in parameters
        ]
        response = tune_best_response(
            contest, current, trial_count // MAX_RESPONSES, side, values[1 - side], index * (MAX_GENERATIONS + 1)
        )
        gains.append(response.gain)
        if response.gain.low > 0:
            values[side] = response.values
        elif index and gains[-2].low <= 0:
            return SideTuning((values[0], values[1]), tuple(gains), has_converged=True)
    return SideTuning((values[0], values[1]), tuple(gains), has_converged=False)


def _play_candidates(
    contest: Contest, side: int, candidates: Sequence[Values], opponent: Values, stream: int, trial_count: int
) -> Floats:
    """Return the scores of `side`, by candidate and observation."""
    opponent_settings = {f"{contest.sides[1 - side]}_{name}": value for name, value in opponent.items()}
    variants = [
        opponent_settings | {f"{contest.sides[side]}_{name}": value for name, value in candidate.items()}
        for candidate in candidates
    ]
    scores = contest.play_variants(variants, stream, trial_count)
    return 1 - scores if side else scores


def _check_values(
    contest: Contest,
    parameters: Sequence[TunedParameter],
    trial_count: int,
    side: int,
    opponent: Values,
    stream: int,
    values: Values,
) -> Response:
    candidates, check_trials = [values, get_start_values(parameters)], int(CHECK_SHARE * trial_count / 2)
    tuned, start = _play_candidates(contest, side, candidates, opponent, stream, check_trials)
    return Response(values, tuned - start)


def _search_values(
    contest: Contest,
    parameters: Sequence[TunedParameter],
    trial_count: int,
    side: int,
    opponent: Values | None,
    first_stream: int,
) -> Values:
    """Return the average of the later generations' means. With no `opponent`, each generation plays its own mean."""

    def decode_point(point: Floats) -> Values:
        return {each.parameter.name: each.compute_value(x) for each, x in zip(parameters, point.tolist(), strict=False)}

    trials_per_index = int((1 - CHECK_SHARE) * trial_count / POPULATION_SIZE)
    generation_count = min(max(trials_per_index // MIN_CANDIDATE_TRIALS, MIN_GENERATIONS), MAX_GENERATIONS)
    rng, means = np.random.default_rng([contest.sampler.seed, first_stream]), []
    strategy = _make_strategy(max(len(parameters), 2), rng)  # `cma` needs two dimensions
    for generation in range(1, generation_count + 1):
        points = strategy.ask()
        scores = _play_candidates(
            contest,
            side,
            [*map(decode_point, points)],
            decode_point(strategy.mean) if opponent is None else opponent,
            first_stream + generation,
            trials_per_index // generation_count,
        )
        strategy.tell(points, (DRIFT_PENALTY * np.square(points).sum(axis=1) - scores.mean(axis=1)).tolist())
        means.append(strategy.mean.copy())
        if contest.sampler.progress:
            contest.sampler.progress(generation, generation_count, f"Tuning {contest.sides[side]}")
    return decode_point(np.mean(means[generation_count // 2 :], axis=0))


def _make_strategy(dimension: int, rng: np.random.Generator) -> Any:
    try:
        import cma
    except ImportError:
        raise UserError('Tuning needs the cma library: pip install ".[tune]"') from None
    options = {
        "popsize": POPULATION_SIZE,
        "CMA_diagonal": True,  # scores are too noisy to estimate covariances
        "minstd": MIN_DEVIATION,
        "maxstd": MAX_DEVIATION,
        "seed": math.nan,  # leaves NumPy's global generator alone
        "randn": lambda *shape: rng.standard_normal(shape),
        "verbose": -10,
    }
    return cma.CMAEvolutionStrategy(np.zeros(dimension), 1.0, options)
