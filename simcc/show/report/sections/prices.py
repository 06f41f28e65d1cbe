"""Each unit's worth in battle, from the battles of the balance study and on the scale of its cost list."""

from functools import partial

from simcc.engine.battle.weights import EXPERT
from simcc.show.balance import plot_worth
from simcc.show.report.parts import Context, Part, Plot, Section, Table, Verdict
from simcc.show.report.shared_balance import choose_featured_names, compute_shared_balance, has_battles, is_estimated
from simcc.study.prices.blas import limit_blas_threads
from simcc.study.prices.diagnostics import find_interactions
from simcc.study.prices.exchange_rate import estimate_exchange_rate
from simcc.study.prices.price_estimation import PriceEstimate
from simcc.study.prices.skill import check_expert_exchange_rate, has_skill_level
from simcc.study.prices.verdicts import FAIR, UNSETTLED, build_price_table

TITLE = "Worth in battle"
ORDER = 10
supports_game = has_battles
TABLE_NAMES = ("prices", "exchange", "interactions")

EXCHANGE_BATTLE_SHARE = 0.1  # of the battles of the fit
HEADLINES = {UNSETTLED: "The listed cost of {} may or may not be fair.", FAIR: "{} is fairly priced as listed."}


@limit_blas_threads()
def build(context: Context) -> Section:
    balance = compute_shared_balance(context)
    [estimate], estimated = balance.price_estimates, is_estimated(balance)
    worth, table = balance.frame("worth"), partial(Table, estimated=estimated)
    example_names = choose_featured_names(context, balance)
    parts: list[Part] = [
        "This is evidence for the list to print, and not a second list. A unit's worth is the cost at which random "
        "lists that hold it score 50%. Its new cost can differ from that, since it must be a whole number that a side "
        "can afford, and must give even games between whole lists, in which each further unit adds less than the "
        "last. Worth is shown on the new list's scale. `simcc price` shows it on the scale of the listed costs, so "
        "its figures are these times a constant.",
        Plot(
            "New cost against worth: units above the line are bargains",
            partial(plot_worth, worth, highlighted_names=example_names),
            (9, 6),
            estimated,
        ),
        table("prices", "Every unit's listed cost, new cost and worth", worth),
    ]
    verdicts = []
    if len(example_names) == 2:
        target, attacker = map(context.roster.find_index, example_names)
        battles = int(EXCHANGE_BATTLE_SHARE * estimate.config.battles)
        exchange = estimate_exchange_rate(estimate.runner, target, attacker, battles)
        verdicts.append(_make_verdict(estimate, target, estimated))
        explanation = (
            "The number that is even need not be the ratio of their new costs, since one cost must serve against "
            "every enemy, and in games of every size."
        )
        scores = exchange.table.drop(columns=["count", "battles"]).rename(columns={"a": "force", "b": "opponent"})
        parts += [
            f"{exchange.sentence} {explanation}",
            table("exchange", "The exchange rate in played battles", scores, ["score"]),
        ]
        if context.thorough and has_skill_level(estimate.runner.model, EXPERT):
            parts += check_expert_exchange_rate(estimate.runner, exchange.table).sentences
    if len(interactions := find_interactions(estimate)):
        caption = "Counters and synergies, which one cost for each unit cannot capture"
        parts.append(table("interactions", caption, interactions, shown=False))
    return Section(verdicts, parts, balance.notes)


def _make_verdict(estimate: PriceEstimate, unit: int, estimated: bool) -> Verdict:
    [row] = build_price_table(estimate, {}).loc[[unit]].to_dict("records")
    name, verdict = row["name"], row["verdict"]
    headline = HEADLINES[verdict].format(name) if verdict in HEADLINES else f"{name} is {verdict} as listed."
    evidence = (
        f"Compared with the other units, it does about {row['fair'] / row['cost']:.1f} times as much in battle as its "
        "listed cost pays for."
    )
    return Verdict(headline, evidence, verdict != UNSETTLED, estimated)
