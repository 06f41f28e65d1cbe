"""The tables and sentences of `compare`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from simcc.engine.stats.estimates import Interval
from simcc.study.compare.edits import ADDED
from simcc.study.compare.game_changes import BestListChange, Change, EvennessChange
from simcc.study.compare.worth_changes import GAINS, LOSES, UNSETTLED
from simcc.study.prices.budgets import format_points
from simcc.study.prices.evenness import BIN_CENTRES
from simcc.study.prices.study_result import StudyResult

MAX_QUOTED_UNIT_COUNT = 5


def add_worth_table(result: StudyResult, table: pd.DataFrame) -> None:
    compared = table.dropna(subset="change")
    by_size = compared.loc[compared["change"].abs().sort_values(ascending=False, kind="stable").index]
    changed = by_size[by_size["verdict"].isin([GAINS, LOSES])]
    # An edited unit is quoted even if its worth did not clearly change, since that is the question.
    is_restatted = by_size["edit"].str.contains(r"(?:^|, )(?!cost |was )[^,]*→")
    quoted = pd.concat([changed, by_size[is_restatted]]).drop_duplicates("name").head(MAX_QUOTED_UNIT_COUNT)
    sentences = [_describe_unit(row) for row in quoted.to_dict("records")]
    for row in table[table["verdict"] == ADDED].head(MAX_QUOTED_UNIT_COUNT).to_dict("records"):
        worth = Interval(row["fair_after"], row["fair_after_low"], row["fair_after_high"])
        sentences.append(f"{row['name']} is new. It costs {row['cost_after']}, and is worth {worth.format()}.")
    summary = f"Worth clearly changes for {len(changed) or 'none'} of {len(compared)} units"
    if unsettled_count := (compared["verdict"] == UNSETTLED).sum():
        summary += f". For {unsettled_count}, more battles are needed to rule out a small change"
    result.add_table("worth", table, *sentences, f"{summary}.")


def _describe_unit(row: Mapping[Any, Any]) -> str:
    change = Interval(row["change"], row["change_low"], row["change_high"]).format("+.1f")
    ending = {GAINS: "", LOSES: "", UNSETTLED: ", which is unsettled"}.get(row["verdict"], ", which is no change")
    return (
        f"The worth of {row['name']} goes from {row['fair_before']:.1f} to {row['fair_after']:.1f}: {change}{ending}."
    )


def _list_columns(change: Change, name: str) -> dict[str, float]:
    columns = change.before.to_columns(f"before_{name}") | change.after.to_columns(f"after_{name}")
    return columns | change.change.to_columns(f"change_in_{name}")


def add_evenness_tables(result: StudyResult, points: int, evenness: EvennessChange) -> None:
    share, rms = evenness.even_share, evenness.rms
    verdict = "no clear change in evenness"
    if rms.is_significant:
        verdict = f"games are {'less' if rms.change.value > 0 else 'more'} even"
    sentence = (
        f"At {format_points(points)}, {verdict}. Even games between random legal lists go from "
        f"{share.before.format('.0%')} to {share.after.format('.0%')}. The typical distance from 50% goes from "
        f"{100 * rms.before.value:.1f} to {100 * rms.after.value:.1f} points: {rms.change.scale(100).format('+.1f')}."
    )
    row = _list_columns(share, "even_share") | _list_columns(rms, "rms") | {"verdict": verdict}
    result.add_table("evenness", pd.DataFrame([row]), sentence, keys={"points": points})
    before, after = evenness.bin_shares
    spread = pd.DataFrame({"win_chance": BIN_CENTRES, "before_share": before, "after_share": after})
    result.add_table("spread", spread, keys={"points": points})


def add_best_list_table(result: StudyResult, points: int, best: BestListChange) -> None:
    (old_list, new_list), score = best.lists, best.score
    prefix, change = f"At {format_points(points)}, the best list found", score.change.scale(100).format("+.1f")
    if best.is_replaced:
        fate = f"now scores {best.old_list_score.format('.0%')}" if best.old_list_score else "is no longer legal"
        sentence = (
            f"{prefix} is now {new_list}, which scores {score.after.format('.0%')} against random lists. "
            f"The old one, {old_list}, scored {score.before.format('.0%')}, and {fate}."
        )
    else:
        sentence = (
            f"{prefix} is still {new_list}. Against random lists, its score goes from {score.before.value:.0%} to "
            f"{score.after.value:.0%}: {change} points."
        )
    row = {"before_list": old_list, "after_list": new_list} | _list_columns(score, "score")
    result.add_table("best_lists", pd.DataFrame([row]), sentence, keys={"points": points})
