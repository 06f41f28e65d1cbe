"""`afv.duel`: two stationary units exchange main-gun shots until one is wrecked, or neither can fire again."""

from typing import Any

import numpy as np

from simcc.engine.errors import UserError
from simcc.engine.house_rules.cell_rules import CellRules
from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Choice, Flag, Integer, Number, Parameter, UnitName
from simcc.engine.rolls import RollModel
from simcc.engine.unit_stats import UnitStatReader
from simcc.games.afv.cards import Trigger, load_deck
from simcc.games.afv.house_rules import FACING_OFFSETS, FIREPOWER_RULE, SHOT_RULES, TARGETING_RULE, select_house_rules
from simcc.games.afv.roll_models.attack import (
    BROKEN,
    HIT_TABLE_SIZE,
    NO_TABLE,
    STATUS_COUNT,
    STATUS_STRIDE,
    SUPPRESSED,
)
from simcc.games.afv.roll_models.checks import DECKS, HINDRANCE, evaluate_sight_rule
from simcc.games.afv.roll_models.duel_rules import (
    A_WINS,
    B_WINS,
    DRAW,
    FIGHTING,
    GUN_BROKEN,
    PROCEDURE,
    SIDE_BITS,
    get_jam_bit,
)
from simcc.games.afv.roll_models.rule_stats import (
    FACINGS,
    build_facing_stats,
    build_hit_table,
    needs_hit_table,
    read_facing,
)
from simcc.games.afv.roll_models.shot_parameters import compute_broken_morale
from simcc.games.afv.rules import MAX_STAT, STARTING_STATES, compute_condition_modifier
from simcc.games.afv.rulings import BROKEN_MORALE_OFFSET, HULL_DOWN_COVER, TIE
from simcc.games.afv.units import CARRIED_KINDS

A_FIRST_PROBABILITIES = {"random": 0.5, "a": 1.0, "b": 0.0}
STATE_BITS = {"fresh": 0} | dict(zip(STARTING_STATES, (BROKEN, SUPPRESSED, 0, GUN_BROKEN), strict=True))
IMMOBILIZED_NOTE = "No unit moves in a duel, so an immobilized one fights as a fresh one does."
SCOPE_NOTE = "A duel has no movement, machine guns or card hands, so it is no guide to a fair price."


def make_side_parameters(side: str) -> tuple[Parameter, ...]:
    return (
        Choice(
            f"{side}_facing",
            f"The side that {side} shows. With no turret it fires only to its front.",
            "front",
            FACINGS,
        ),
        Choice(
            f"{side}_state", f"How {side} starts. If it is damaged, its gun is broken (N).", "fresh", (*STATE_BITS,)
        ),
        Flag(f"{side}_hull_down", f"{side} is under a Hull Down marker (C.1)."),
        Choice(
            f"{side}_deck",
            f"{side} rolls fair dice, jamming on double 1, or draws a Fate deck (sampled).",
            "fair",
            DECKS,
        ),
    )


def compute_jam_mask(deck: str) -> int:
    """Return the bit mask of the attack rolls that jam a gun with `deck`."""
    if deck == "fair":
        return get_jam_bit(1, 1)
    return sum(
        {get_jam_bit(card.white, card.coloured) for card in load_deck(deck).cards if card.trigger == Trigger.JAMMED}
    )


def build_duelist_stats(
    cells: ParameterGrid, rules: CellRules, side: str, enemy: str, unit: UnitStatReader
) -> dict[str, Any]:
    if not unit.units:
        raise UserError(f"Give {side}=…: a vehicle or an anti-tank gun.")
    unit.reject_units(
        lambda unit: unit.kind in CARRIED_KINDS, "a hand weapon needs a squad to carry it. Try afv.battle."
    )
    unit.reject_units(lambda unit: unit.is_infantry, "only vehicles and guns duel. Try afv.battle.")
    is_crew = unit.read_each(lambda unit: unit.kind == "gun") > 0
    firepower, morale = unit.read_each(lambda unit: unit.firepower or 0), unit.read_each(lambda unit: unit.morale or 0)
    broken = compute_broken_morale(cells, unit.read_each(lambda unit: unit.broken_morale or np.nan), morale)
    is_in_arc = (
        is_crew
        | (unit.read_each(lambda unit: unit.turret) > 0)
        | (cells.get_numeric_values(f"{side}_facing") == FACINGS.index("front"))
    )
    can_hit = evaluate_sight_rule(cells, rules, TARGETING_RULE) <= 6 * 6
    deck = cells.get_numeric_values(f"{side}_deck")
    return {
        "attack.strength": firepower,
        "attack.breaching": firepower * cells.get_numeric_values(f"{enemy}_hull_down"),
        "attack.harms": True,
        "attack.table_start": NO_TABLE,
        "attack.status_stride": STATUS_STRIDE,
        "target.morale": np.where(is_crew, cells.get_numeric_values("crew_morale"), morale),
        "target.broken_morale": np.where(is_crew, cells.get_numeric_values("crew_broken_morale"), broken),
        "target.veteran": 0,
        "target.cover": cells.get_numeric_values(f"{side}_hull_down") * cells.get_numeric_values("hull_down_cover"),
        "target.civilian": unit.read_each(lambda unit: unit.kind == "civilian"),
        "target.crew": is_crew,
        "target.tie_breaks": False,
        "target.tie_suppresses": is_crew | (cells.get_numeric_values("tie") == TIE.choices.index("base_game")),
        "range": unit.read_each(lambda unit: unit.range or 0) * (is_in_arc & can_hit & (firepower > 0)),
        "jams": np.array([compute_jam_mask(name) for name in DECKS])[deck.astype(int)],
        "deck": deck,
    }


def complete_attack_stats(
    cells: ParameterGrid,
    rules: CellRules,
    side: str,
    attacker: dict[str, Any],
    target: dict[str, Any],
    target_unit: UnitStatReader,
) -> None:
    """Add to `attacker` the stats that depend on its target, which is `side`. A gun has no facing (B.3)."""
    morales = {"attack.morale": target["target.morale"], "attack.broken_morale": target["target.broken_morale"]}
    facing_stats = build_facing_stats(
        cells, rules, target_unit, read_facing(cells, f"{side}_facing"), *morales.values()
    )
    attacker |= {name: np.where(target["target.crew"], morale, facing_stats[name]) for name, morale in morales.items()}
    firepower = rules.evaluate(FIREPOWER_RULE, attacker["attack.strength"], cells.get_numeric_values("distance"))
    attacker["attack.strength"] = np.where(target["target.crew"], attacker["attack.strength"], firepower)


def build_duel_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    rules, units = CellRules(cells), {side: UnitStatReader(cells, side) for side in "ab"}
    stats = {name: cells.get_numeric_values(name) for name in ("distance", "rally_chance", "repair_chance")}
    stats["a_first"] = np.array(list(A_FIRST_PROBABILITIES.values()))[cells.get_numeric_values("first").astype(int)]
    stats |= {"min_hit_roll": evaluate_sight_rule(cells, rules, TARGETING_RULE), "start": FIGHTING}
    duelists = {side: build_duelist_stats(cells, rules, side, enemy, units[side]) for side, enemy in ("ab", "ba")}
    notes = [SCOPE_NOTE, *rules.notes]
    tables: list[Any] = []
    for index, (side, enemy) in enumerate((("a", "b"), ("b", "a"))):
        own = duelists[side]
        complete_attack_stats(cells, rules, enemy, own, duelists[enemy], units[enemy])
        if needs_hit_table(rules):
            own["attack.table_start"] = len(tables) * HIT_TABLE_SIZE
            for penalty in range(2):
                strength = own["attack.strength"] + compute_condition_modifier(0, penalty)
                tables.append(build_hit_table(rules, own, duelists[enemy], strength, range(STATUS_COUNT)))
        stats |= {f"{side}.{name}": value for name, value in own.items()}
        states = cells.get_numeric_values(f"{side}_state").astype(int)
        stats["start"] = stats["start"] | np.array([*STATE_BITS.values()])[states] << SIDE_BITS * index
        decks = {DECKS[int(deck)] for deck in np.unique(own["deck"]) if deck}
        notes += [*units[side].notes, *(note for deck in sorted(decks) for note in load_deck(deck).notes)]
        notes += [IMMOBILIZED_NOTE] * bool((states == [*STATE_BITS].index("immobilized")).any())
    return stats | {"table": np.hstack(tables) if tables else ()}, list(dict.fromkeys(notes))


DUEL = RollModel(
    name="afv.duel",
    doc="Which of two stationary units wins an exchange of fire, with rallies, jams and broken guns?",
    example="a=Panther b=Firefly distance=2:16:2",
    parameters=(
        UnitName("a", "A vehicle or an anti-tank gun."),
        UnitName("b", "Its opponent."),
        Integer("distance", "Hexes between them.", None, 1, 999),
        Choice("first", "Who fires first. They then take turns.", "random", tuple(A_FIRST_PROBABILITIES)),
        HINDRANCE,
        *make_side_parameters("a"),
        *make_side_parameters("b"),
        Integer("crew_morale", "The morale of a gun's weapon team.", 8, 1, MAX_STAT),
        Integer("crew_broken_morale", "Its morale when broken.", 9, 1, MAX_STAT),
        Number("rally_chance", "The chance of a Recover card at the start of a side's turn.", 0.4, ruling=True),
        Number("repair_chance", "The chance that a random hex checks a broken gun in a turn (H.3).", 0.25, ruling=True),
        HULL_DOWN_COVER,
        BROKEN_MORALE_OFFSET,
        TIE,
        *FACING_OFFSETS,
        select_house_rules(*SHOT_RULES),
    ),
    outcomes=(
        Outcome("a_wins", "b is wrecked, or its crew is eliminated."),
        Outcome("b_wins", "a is wrecked, or its crew is eliminated."),
        Outcome("draw", "Neither can ever fire again."),
        Outcome("rounds", "Rounds played, each with a turn for a and then one for b.", OutcomeKind.NUMBER),
    ),
    procedure=PROCEDURE,
    stats=build_duel_stats,
    read=lambda state: (state == A_WINS, state == B_WINS, state == DRAW),
    counts_rounds=True,
    default_trials=100_000,
)
