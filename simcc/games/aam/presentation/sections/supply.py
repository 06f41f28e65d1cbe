"""The Close Combat campaign for Axis & Allies Miniatures: what its supply ranks do in Barbarossa."""

from functools import partial

from simcc.games.aam.analysis.supply.study import PROBABILITY_COLUMNS, study_supply
from simcc.games.aam.presentation.supply_plots import PANELS
from simcc.show.report.parts import Context, Part, Plot, Section, Table, Verdict
from simcc.study.prices.study_result import format_list

TITLE = "Campaign supply"
ORDER = 70
# The table of policies is left to `simcc supply`, since it takes over a third of the trials.
TITLES = {name: title for name, (title, _) in PANELS.items() if name != "policies"}
TABLE_NAMES = tuple(f"supply-{name.replace('_', '-')}" for name in TITLES)

TRIALS, QUICK_TRIALS = 600, 30
TOLERANCE = 0.04  # about the precision of TRIALS


def build(context: Context) -> Section:
    trials = QUICK_TRIALS if context.quick else TRIALS
    sampler = context.create_sampler()
    result = study_supply(units=context.units, trials=trials, tolerance=TOLERANCE, tables=TITLES, sampler=sampler)
    tables, sentences = {name: result.frame(name) for name in result.tables}, result.sentences
    baseline, attacker, target = tables["advice"].iloc[0], result.facts["sides"][0], result.facts["target"]
    plots = {name: Plot(title, partial(PANELS[name][1], tables[name])) for name, title in TITLES.items()}
    source = "roster's" if context.units else "built-in"
    parts: list[Part] = [
        "In the Close Combat campaign for Axis & Allies Miniatures, each side keeps its roster from day to day and "
        "adds to it from a daily supply. Here every day of Operation Barbarossa is a played battle between the "
        f"{source} units of 1941. Each side buys what best answers the other's roster, and gives up a day if that "
        "improves its chance of winning the operation. The advice keeps the table of supply points, and leaves "
        f"{attacker} the better supplied side.",
        " ".join(sentences["advice"]),
        " ".join(sentences["robustness"]),
        plots["advice"],
        plots["robustness"],
        " ".join(sentences["ranks"] + sentences["accounts"]),
        plots["ranks"],
        plots["days"],
        " ".join(sentences["first_day"]),
        plots["first_day"],
        plots["accounts"],
        "These figures are within about 4 points. For closer ones, or for your own operation, campaign or units, run "
        "`simcc supply`.",
    ]
    for name, title in TITLES.items():
        percent = [column for column in PROBABILITY_COLUMNS if column in tables[name]]
        parts.append(Table(f"supply-{name.replace('_', '-')}", title, tables[name], percent, shown=False))
    favoured = result.facts["sides"][int(baseline["attacker_wins"] < target)]
    headline = "Barbarossa is about even." if baseline["on_target"] else f"Barbarossa favours {favoured}."
    evidence = f"{attacker} wins {baseline['attacker_wins']:.0%} of operations. " * (not baseline["on_target"])
    evidence += sentences["advice"][0]
    if failures := tables["robustness"].query("not on_target")["players"].tolist():
        evidence += f" That is not confirmed with {format_list(failures)}."
    is_settled = baseline["on_target"] or not baseline["attacker_wins_low"] <= target <= baseline["attacker_wins_high"]
    return Section([Verdict(headline, evidence, bool(is_settled))], parts, result.notes)
