import re
from pathlib import Path

import simcc
from simcc.show.report.sections.balance import make_list_verdict

ROOT = Path(__file__).parents[2]


def test_the_quoted_verdict_is_the_reports_for_the_shipped_list():
    """The report runs `balance` with the defaults, as the shipped experiment does."""
    verdict = make_list_verdict(simcc.load(ROOT / "results/shipped/balance"), ["Tiger I", "M4 Sherman"], True)
    quoted_lines = re.findall("^> (.*)", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert " ".join(quoted_lines).replace("**", "") == f"{verdict.headline} {verdict.evidence}"
