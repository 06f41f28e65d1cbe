"""How far each unit's worth depends on the players' skill, on the scale of the list to print."""

from simcc.engine.battle.weights import NOVICE
from simcc.engine.errors import UserError
from simcc.engine.game import Game
from simcc.show.report.parts import Context, Part, Section, Table, Verdict
from simcc.show.report.shared_balance import choose_featured_names, compute_shared_balance, has_battles, is_estimated
from simcc.study.prices.blas import limit_blas_threads
from simcc.study.prices.pool_plans import MIN_BATTLES_PER_UNIT
from simcc.study.prices.request import find_battle_model
from simcc.study.prices.skill import compare_skill_prices, has_skill_level

TITLE = "Does skill matter?"
ORDER = 12
TABLE_NAMES = ("skill",)

NOVICE_BATTLE_SHARE = 0.5  # of the battles behind the prices


def supports_game(game: Game) -> bool:
    return has_battles(game) and has_skill_level(find_battle_model(game.name), NOVICE)


@limit_blas_threads()
def build(context: Context) -> Section:
    if not supports_game(context.game):
        raise UserError(f"{context.game.title} has one level of skill.")
    balance = compute_shared_balance(context)
    [estimate], estimated, worth = balance.price_estimates, is_estimated(balance), balance.tables["worth"]
    featured = context.roster.find_index(choose_featured_names(context, balance)[0])
    scale = worth["worth"].sum() / estimate.worth[[*map(context.roster.find_index, worth["name"])]].sum()
    battles = max(int(NOVICE_BATTLE_SHARE * estimate.config.battles), MIN_BATTLES_PER_UNIT * len(estimate.config.pool))
    table, sentences = compare_skill_prices(estimate, [featured], battles, scale=scale)
    dependent_count = int(table["depends_on_skill"].sum())
    headline = "No unit's worth clearly depends on skill."
    if dependent_count:
        headline = f"Skill changes the worth of {dependent_count} of {len(table)} units."
    new_cost = worth.set_index("name")["new_cost"][context.roster.units[featured].name]
    reason = "be affordable" if new_cost >= max(balance.facts["budgets"]) else "make whole lists even"
    sentences[0] += f" The list to print charges {new_cost}, since a cost must also {reason}."
    parts: list[Part] = [
        "The list to print is for balanced players, the default. Here the units are priced again between novices, "
        "who make more mistakes. Both are on the scale of that list. The intervals of the changes hold for all units "
        "at once.",
        Table("skill", "Each unit's worth at two levels of skill", table, estimated=estimated),
    ]
    return Section(
        [Verdict(headline, " ".join(sentences if dependent_count else sentences[:1]), estimated=estimated)], parts
    )
