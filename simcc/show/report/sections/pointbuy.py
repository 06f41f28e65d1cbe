"""The audit of the point-buy at the listed costs."""

from functools import partial
from itertools import takewhile

import pandas as pd

from simcc.engine.stats.estimates import Interval
from simcc.show.report.parts import Context, Part, Section, Table, Verdict
from simcc.show.report.shared_balance import compute_shared_balance, has_battles, is_estimated
from simcc.show.result_tables import summarize_table
from simcc.study.balance.result_tables import LISTED
from simcc.study.pointbuy.study import audit_prices

TITLE = "The point-buy as listed"
ORDER = 15
supports_game = has_battles
TABLE_NAMES = ("pointbuy", "nations", "equilibrium")

BATTLES, QUICK_BATTLES = 16_000, 1_000
TABLES = ("comparison", "equilibrium", "counters", "never", "nations")
BEST_FORCE_COLUMNS = ["points", "best_force", "best_score", "best_score_low", "best_score_high"]
MIN_FAIR_EVEN_SHARE = 0.75  # the share of even games at which a point-buy counts as fair
SPENDING_LIMIT_HEADINGS = {"underspending": "Cannot spend the points", "unaffordable": "Cannot be bought"}


def build(context: Context) -> Section:
    balance = compute_shared_balance(context)
    [estimate], estimated = balance.price_estimates, is_estimated(balance)
    budgets = balance.facts["budgets"]
    points = budgets[len(budgets) // 2]
    result = audit_prices(estimate, [points], [LISTED], TABLES, QUICK_BATTLES if context.quick else BATTLES)
    comparison, table = result.frame("comparison"), partial(Table, estimated=estimated)
    paragraphs = {name: " ".join(result.sentences.get(name, ())) for name in TABLES}
    parts: list[Part] = [
        f"This is the game before any change, at {points} points. Two players each buy a legal force at random, and a "
        "third looks for the force that does best against such purchases.",
        table("pointbuy", "The best force found", comparison[BEST_FORCE_COLUMNS]),
        *(paragraphs[name] for name in ("equilibrium", "counters", "never", "nations")),
    ]
    if "nations" in result.tables:
        caption = "The score of a random purchase at listed costs, by nation and year"
        parts.append(table("nations", caption, summarize_table("nations", result.frame("nations"))))
    parts.append(table("equilibrium", "The lists that strong players mix", result.frame("equilibrium"), shown=False))
    verdict = _make_verdict(Interval(*balance.facts["even_shares"][LISTED]), comparison, estimated)
    # The later notes describe the fitted prices, which the page does not show.
    notes = [*takewhile(lambda note: not note.startswith("Fitted prices"), result.notes), *balance.notes]
    return Section([verdict], [part for part in parts if part], notes)


def _make_verdict(even_share: Interval, comparison: pd.DataFrame, estimated: bool) -> Verdict:
    """`even_share` is the balance section's, so that the page has one figure for the listed costs."""
    [row] = comparison.to_dict("records")
    is_fair, is_unfair = even_share.low >= MIN_FAIR_EVEN_SHARE, even_share.high < MIN_FAIR_EVEN_SHARE
    evidence = [
        f"{even_share.format('.0%')} of games are even, and a fair point-buy needs {MIN_FAIR_EVEN_SHARE:.0%}.",
        f"At {row['points']} points, {row['best_force']} scores {row['best_score']:.0%} against random purchases.",
        *(f"{heading}: {row[column]}." for column, heading in SPENDING_LIMIT_HEADINGS.items() if row[column]),
    ]
    headline = "gives even games" if is_fair else "is not fair" if is_unfair else "may or may not be fair"
    return Verdict(f"The point-buy as listed {headline}.", " ".join(evidence), is_fair or is_unfair, estimated)
