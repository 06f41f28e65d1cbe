"""The score of one given force against another, for `simcc battle` and the exchange rate."""

from collections import Counter
from collections.abc import Sequence

from simcc.engine.stats.estimates import Interval
from simcc.study.prices.force_sampling import pad_forces
from simcc.study.prices.matchup_runner import CYCLE, MatchupRunner, estimate_score


def estimate_force_score(runner: MatchupRunner, a: Sequence[int], b: Sequence[int], battles: int) -> Interval:
    """Estimate force a's score. The battles of a cycle share a scenario, so each cycle is one observation."""
    forces = pad_forces([a, b], runner.model.max_purchases)
    a_rows, b_rows = forces[:, None].repeat(battles // CYCLE, axis=1)
    return estimate_score(runner.play_pairs(a_rows, b_rows))


def format_force(runner: MatchupRunner, force: Sequence[int]) -> str:
    """Return the force in the command line's syntax, in the order given."""
    terms = (f"{count}x " * (count > 1) + runner.get_unit_name(unit) for unit, count in Counter(force).items())
    return " + ".join(terms)
