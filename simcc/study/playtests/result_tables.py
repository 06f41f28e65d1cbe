"""The tables and sentences of `playtests`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.intervals import Floats, compute_mean_interval
from simcc.study.playtests.disagreement import (
    SIGNIFICANCE,
    TOLERANCE,
    SideComparison,
    compute_margin_ranks,
    compute_p_values,
)
from simcc.study.playtests.log import LoggedGame
from simcc.study.playtests.next_games import find_next_matchup
from simcc.study.playtests.simulation import Simulation, Simulator
from simcc.study.prices.study_result import StudyResult, format_list

WINNERS = {1.0: "a", 0.5: "draw", 0.0: "b"}
STRONGER, WEAKER, AGREES, UNSETTLED = "stronger in play", "weaker in play", "agrees", "unsettled"
SIDE_A, FAVOURITE = "side a", "the favourite"
CALIBRATION_EDGES = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
MAX_QUOTED_COUNT = 3
UPSET_CHANCE = 0.25
MAX_USEFUL_GAP = 0.5
COMPARISON_COLUMNS = ["name", "games", "predicted", "observed", "observed_low", "observed_high"]


@dataclass(frozen=True)
class PlaytestAnalysis:
    """`simulations` has an entry for each of `games`."""

    simulator: Simulator
    games: Sequence[LoggedGame]
    simulations: Sequence[Simulation]

    @cached_property
    def scores(self) -> Floats:
        return np.array([game.score for game in self.games])

    @cached_property
    def chances(self) -> Floats:
        return np.array([simulation.result_chances for simulation in self.simulations])

    @cached_property
    def predicted(self) -> Floats:
        return np.array([simulation.scores.mean() for simulation in self.simulations])

    @cached_property
    def signs(self) -> dict[int | str, Floats]:
        """The sign of the side in each game that is side a, is the favourite, or has more of a unit, by its index."""
        surplus = np.zeros((len(self.simulator.roster), len(self.games)))
        for index, game in enumerate(self.games):
            for sign, force in zip((1, -1), game.forces, strict=True):
                for unit, count in force:
                    surplus[unit, index] += sign * count
        signs: dict[int | str, Floats] = {
            SIDE_A: np.ones(len(self.games)),
            FAVOURITE: np.where(self.predicted < 0.5, -1, 1),
        }
        return signs | {unit: np.sign(row) for unit, row in enumerate(surplus) if row.any()}

    @cached_property
    def p_values(self) -> tuple[Floats, float, float]:
        rng = np.random.default_rng(self.simulator.sampler.seed)
        return compute_p_values(rng, self.games, self.simulations, np.column_stack([*self.signs.values()]))

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row for each of `signs`, labelled by its key. The largest disagreement is first."""
        rows, question_count = [], len(self.signs) + 2
        for (key, signs), p_value in zip(self.signs.items(), self.p_values[0], strict=True):
            side = SideComparison.from_signs(signs, self.scores, self.chances)
            verdict = AGREES if side.is_agreement else UNSETTLED
            if p_value <= SIGNIFICANCE:
                verdict = STRONGER if side.gap > 0 else WEAKER
            name = key if isinstance(key, str) else self.simulator.roster.units[key].name
            more_games = side.count_further_games(question_count) if verdict == UNSETTLED else 0
            detectable = side.compute_detectable_gap(question_count)
            rows.append((name, side.games, side.predicted, *side.observed, p_value, verdict, more_games, detectable))
        table = pd.DataFrame(
            rows, [*self.signs], [*COMPARISON_COLUMNS, "p_value", "verdict", "more_games", "detectable"]
        )
        z_scores = (table["observed"] - table["predicted"]).abs() / table["detectable"]
        return table.iloc[np.lexsort((-z_scores, table["p_value"]))]

    @cached_property
    def margin_ranks(self) -> Floats:
        """By game, or NaN without a margin."""
        return np.array(
            [
                np.nan
                if game.margin is None or each.margins is None
                else compute_margin_ranks(each, np.array(game.margin))
                for game, each in zip(self.games, self.simulations, strict=True)
            ]
        )

    @property
    def p_value(self) -> float:
        """Of the log as a whole."""
        return float(np.hstack(self.p_values).min())


def build_playtest_tables(analysis: PlaytestAnalysis) -> StudyResult:
    result = StudyResult(
        facts={"study": "playtests", "p_value": analysis.p_value, "is_flagged": analysis.p_value <= SIGNIFICANCE}
    )
    _add_sides(analysis, result)
    _add_units(analysis, result)
    _add_calibration(analysis, result)
    _add_games(analysis, result)
    return result


def _format_p_value(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"


def _describe_side(row: Any) -> str:
    subject = row.name[0].upper() + row.name[1:] if row.name in (SIDE_A, FAVOURITE) else f"The side with {row.name}"
    ending = f"{row.verdict}, {_format_p_value(row.p_value)}" if row.verdict in (STRONGER, WEAKER) else "it agrees"
    if row.verdict == UNSETTLED:
        ending = f"that may be chance, and about {_format_game_count(row.more_games)} more would settle it"
    return (
        f"{subject} scored {row.observed:.0%} ({row.observed_low:.0%} to {row.observed_high:.0%}) in "
        f"{_format_game_count(row.games)}, against {row.predicted:.0%} predicted: {ending}."
    )


def _format_game_count(count: int) -> str:
    return f"{count:,} game{'s' * (count != 1)}"


def _add_sides(analysis: PlaytestAnalysis, result: StudyResult) -> None:
    table, (_, upset_p_value, margin_p_value) = analysis.comparisons, analysis.p_values
    subject, p_text = f"In {_format_game_count(len(analysis.games))}, the results", _format_p_value(analysis.p_value)
    findings = list(table["name"][table["verdict"].isin([STRONGER, WEAKER])])
    findings += ["one upset"] * (upset_p_value <= SIGNIFICANCE) + ["the margins"] * (margin_p_value <= SIGNIFICANCE)
    verdict = f"{subject} disagree with the simulator by more than chance ({p_text}), over {format_list(findings)}."
    if not findings:
        gap = table["detectable"].min()
        limit = f"They could have shown an error of {100 * gap:.0f} points in 100."
        verdict = f"{subject} differ from the simulator's no more than chance would ({p_text}). " + (
            limit if gap <= MAX_USEFUL_GAP else "But they are too few to show any likely error."
        )
    sides = table.loc[[FAVOURITE, SIDE_A]].drop(columns="detectable")
    sentences = [verdict, *map(_describe_side, sides.itertuples())]
    if len(ranks := analysis.margin_ranks[~np.isnan(analysis.margin_ranks)]) > 1:
        ending = _format_p_value(margin_p_value) if margin_p_value <= SIGNIFICANCE else "but that may be chance"
        bounds = compute_mean_interval(ranks.sum(), np.square(ranks).sum(), len(ranks), step=0)
        rank = Interval.from_bounds(ranks.mean(), bounds).clip(0, 1)
        sentences.append(
            f"Real margins are {'wider' if rank.value > 0.5 else 'narrower'} than simulated ones, {ending}. "
            f"On average, {rank.format('.0%')} of a game's simulated margins are smaller than its real one."
        )
    result.add_table("sides", sides, *sentences)
    result.add_notes(
        "A score counts a draw as half a win. Brackets are 95% intervals. A unit's side is the one with more of it, "
        "so units that are always fielded together cannot be told apart.",
        f"The p-values allow for all {len(table) + 2} questions asked, and {SIGNIFICANCE} or less is a finding. "
        f"Agreement is to within {100 * TOLERANCE:.0f} points in 100. Games are taken to be independent, between "
        "players of equal skill.",
    )


def _select_units(analysis: PlaytestAnalysis) -> pd.DataFrame:
    return analysis.comparisons.drop(index=[SIDE_A, FAVOURITE], columns="detectable")


def _add_units(analysis: PlaytestAnalysis, result: StudyResult) -> None:
    table = _select_units(analysis)
    result.add_table("units", table, *map(_describe_side, table.head(MAX_QUOTED_COUNT).itertuples()))


def _add_calibration(analysis: PlaytestAnalysis, result: StudyResult) -> None:
    signs, rows = analysis.signs[FAVOURITE], []
    bins = np.digitize(0.5 + np.abs(analysis.predicted - 0.5), CALIBRATION_EDGES[1:-1])
    for index, (low, high) in enumerate(pairwise(CALIBRATION_EDGES)):
        if (bins == index).any():
            side = SideComparison.from_signs(signs * (bins == index), analysis.scores, analysis.chances)
            rows.append((f"favourite at {low:.0%} to {high:.0%}", side.games, side.predicted, *side.observed))
    result.add_table("calibration", pd.DataFrame(rows, columns=COMPARISON_COLUMNS))


def _add_games(analysis: PlaytestAnalysis, result: StudyResult) -> None:
    setting_names = dict.fromkeys(name for game in analysis.games for name in game.settings)
    table = pd.DataFrame(
        {
            **dict(zip("ab", map(analysis.simulator.format_force, game.forces), strict=True)),
            "winner": WINNERS[game.score],
            **simulation.score.to_columns("predicted"),
            "chance": simulation.result_chances[int(2 * game.score)],
            "row": game.location.removeprefix("row "),
            **{name: str(game.settings.get(name, "")) for name in setting_names},
        }
        for game, simulation in zip(analysis.games, analysis.simulations, strict=True)
    )
    if not np.isnan(analysis.margin_ranks).all():
        table["margin"] = pd.array([game.margin for game in analysis.games], "Int64")
        table["closer_share"] = analysis.margin_ranks
    upsets = table[(table["chance"] < UPSET_CHANCE) & (table["winner"] != "draw")].nsmallest(MAX_QUOTED_COUNT, "chance")
    sentences = [
        f"Upset in {analysis.games[index].location}: {row['a']} against {row['b']} was "
        f"won by {row['winner']}, with a chance of {row['chance']:.1%}."
        for index, row in zip(upsets.index, upsets.to_dict("records"), strict=True)
    ]
    if sentences and analysis.p_values[1] <= SIGNIFICANCE:
        sentences.append(
            f"The first is too unlikely for chance ({_format_p_value(analysis.p_values[1])}): check its row."
        )
    elif sentences:
        sentences.append("Such upsets are to be expected in a log of this length.")
    result.add_table("games", table, *sentences)


def add_next_games(analysis: PlaytestAnalysis, result: StudyResult, battles: int) -> None:
    """Propose a game for each of the unsettled units that disagree most."""
    simulator, rows, sentences = analysis.simulator, [], []
    units = _select_units(analysis)
    units = units[units["verdict"] == UNSETTLED].head(MAX_QUOTED_COUNT)
    for unit, name in zip(units.index, units["name"], strict=True):
        (forces, settings), simulation = find_next_matchup(simulator, analysis.games, unit, battles)
        a, b = map(simulator.format_force, forces)
        conditions = ", ".join(f"{key}={value}" for key, value in settings.items())
        rows.append((name, a, b, conditions, *simulation.score))
        sentences.append(
            f"To test {name}, next play {a} against {b}{f' ({conditions})' * bool(conditions)}: side a should score "
            f"{simulation.score.format('.0%')}."
        )
    columns = ["name", "a", "b", "conditions", "predicted", "predicted_low", "predicted_high"]
    result.add_table("next", pd.DataFrame(rows, columns=columns), *sentences)
