import numpy as np
import pytest
from hypothesis import settings
from scipy import stats
from typer.testing import CliRunner

from simcc.cli import build_application

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture
def cli():
    """Run a command in this process. A traceback fails the test."""
    return lambda *arguments: CliRunner().invoke(
        build_application(arguments), [*map(str, arguments)], catch_exceptions=False
    )


@pytest.fixture
def assert_agrees():
    """Check sampled chances against exact ones, so that a true sampler fails under once in 1,000 seeds."""

    def check_agreement(sampled, exact, outcomes):
        trials = sampled["trials"].to_numpy()[:, None]
        counts, chances = np.rint(sampled[outcomes].to_numpy() * trials), exact[outcomes].to_numpy()
        tails = np.minimum(stats.binom.cdf(counts, trials, chances), stats.binom.sf(counts - 1, trials, chances))
        assert tails.min() > 0.001 / (2 * tails.size)

    return check_agreement
