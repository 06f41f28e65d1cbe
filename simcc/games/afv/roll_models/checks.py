"""The pass-or-fail rolls: targeting, bog and spotting."""

from typing import Any, NamedTuple

from simcc.engine.compilation.jit import inlined
from simcc.engine.house_rules.cell_rules import CellRules
from simcc.engine.house_rules.rule_function import RuleFunction
from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Choice, Integer, UnitName
from simcc.engine.rolls import Procedure, Product, RollModel, Stage, Sum
from simcc.engine.unit_stats import UnitStatReader
from simcc.games.afv.house_rules import BOG_RULE, SPOTTING_RULE, TARGETING_RULE, select_house_rules
from simcc.games.afv.rules import MAX_STAT, is_bog_roll_failed, is_spotting_successful

DECKS = ("fair", "german", "american", "russian", "british", "italian", "french", "japanese")
DISTANCE = Integer("distance", "Hexes to the target.", None, 0, 999)
HINDRANCE = Integer("hindrance", "The largest hindrance on the line of sight.", 0, 0, MAX_STAT)
DECK = Choice("deck", "Fair dice, or freshly shuffled Fate decks drawn without replacement (sampled).", "fair", DECKS)


class TargetingStats(NamedTuple):
    min_hit_roll: int
    deck: int


class BogStats(NamedTuple):
    bog: int
    checks: int
    deck: int


class SpottingStats(NamedTuple):
    modifier: int
    deck: int
    hider_deck: int


BOGGED, MOVING = range(2)


@inlined
def roll_to_hit(stats: TargetingStats, state: int, product: int) -> int:
    return product >= stats.min_hit_roll


@inlined
def roll_for_bog(stats: BogStats, state: int, roll: int) -> int:
    return BOGGED if is_bog_roll_failed(roll, stats.bog) else MOVING


@inlined
def roll_to_spot(stats: SpottingStats, state: int, roll: int, hider_roll: int) -> int:
    return is_spotting_successful(roll, hider_roll, stats.modifier)


def evaluate_sight_rule(cells: ParameterGrid, rules: CellRules, function: RuleFunction) -> Any:
    return rules.evaluate(function, cells.get_numeric_values("distance"), cells.get_numeric_values("hindrance"))


def build_targeting_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    rules, deck = CellRules(cells), cells.get_numeric_values("deck")
    return {"min_hit_roll": evaluate_sight_rule(cells, rules, TARGETING_RULE), "deck": deck}, rules.notes


def build_spotting_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    rules, deck = CellRules(cells), cells.get_numeric_values("deck")
    return {"modifier": evaluate_sight_rule(cells, rules, SPOTTING_RULE), "deck": deck, "hider_deck": deck}, rules.notes


def build_bog_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    vehicle, rules = UnitStatReader(cells, "vehicle"), CellRules(cells)
    if not cells.is_specified("bog"):
        vehicle.reject_units(lambda unit: unit.bog is None, "the roster gives it no bog number.")
    stats = {name: cells.get_numeric_values(name) for name in ("checks", "deck")}
    stats["bog"] = rules.evaluate(BOG_RULE, vehicle.read_stat("bog", lambda unit: unit.bog))
    return stats, [*vehicle.notes, *rules.notes]


TARGETING = RollModel(
    name="afv.targeting",
    doc="Does ordnance hit (H.1)?",
    example="distance=1:16 hindrance=0,3",
    parameters=(DISTANCE, HINDRANCE, DECK, select_house_rules(TARGETING_RULE)),
    outcomes=(Outcome("hit", "The targeting roll succeeds.", OutcomeKind.FLAG),),
    procedure=Procedure(stats=TargetingStats, states=2, start=0, stages=(Stage(roll_to_hit, (Product("deck"),)),)),
    stats=build_targeting_stats,
    read=lambda state: (state,),
)

BOG = RollModel(
    name="afv.bog",
    doc="Does a vehicle bog down in bad ground (F.3)?",
    example="bog=2:6 checks=1:3",
    parameters=(
        Integer("bog", "The vehicle's bog number. Or name the vehicle.", None, 0, MAX_STAT),
        UnitName("vehicle", "A vehicle whose bog number is used."),
        Integer("checks", "Bog rolls made: one for each hex or wall that calls for it.", 1, 0, 1_000),
        DECK,
        select_house_rules(BOG_RULE),
    ),
    outcomes=(Outcome("bogged", "It bogs at least once.", OutcomeKind.FLAG),),
    procedure=Procedure(
        stats=BogStats,
        states=2,
        absorbing=1,
        start=MOVING,
        rounds="checks",
        stages=(Stage(roll_for_bog, (Sum(deck="deck"),)),),
    ),
    stats=build_bog_stats,
    read=lambda state: (state == BOGGED,),
)

SPOTTING = RollModel(
    name="afv.spotting",
    doc="Is a Hidden marker spotted (D.3)?",
    example="distance=1:16 hindrance=0,2",
    parameters=(DISTANCE, HINDRANCE, DECK, select_house_rules(SPOTTING_RULE)),
    outcomes=(Outcome("spotted", "The marker must be revealed or removed.", OutcomeKind.FLAG),),
    procedure=Procedure(
        stats=SpottingStats,
        states=2,
        start=0,
        stages=(Stage(roll_to_spot, (Sum(deck="deck"), Sum(deck="hider_deck"))),),
    ),
    stats=build_spotting_stats,
    read=lambda state: (state,),
)
