"""The parameters and outcomes of `afv.battle`."""

from simcc.engine.battle.kill_vp import KILL_VP_PER_POINT
from simcc.engine.battle.model import BATTLE_OUTCOMES, COURSE_OUTCOMES
from simcc.engine.battle.starting_vp import UNSPENT_VP
from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.parameters import Choice, Flag, Integer, Text
from simcc.games.afv.battle.inputs.formations import SIZES
from simcc.games.afv.battle.inputs.pairings import DRAWN, FROM_PURCHASES
from simcc.games.afv.battle.inputs.scenario_files import MAX_ORDERS, MAX_TIME, MAX_VP
from simcc.games.afv.battle.inputs.scenarios import SIDES
from simcc.games.afv.battle.state.input_records import MAX_PURCHASES, YEARS
from simcc.games.afv.battle.state.player import TACTICS, WEIGHTS
from simcc.games.afv.cards import DECK_NATIONS
from simcc.games.afv.house_rules import FACING_OFFSETS, RULE_FUNCTIONS, select_house_rules
from simcc.games.afv.rules import MAX_STAT
from simcc.games.afv.rulings import BROKEN_MORALE_OFFSET, HULL_DOWN_COVER, MINE_FIREPOWER, TIE

ROLES = ("scenario", "both", "first", "second")
RULINGS = (
    HULL_DOWN_COVER,
    BROKEN_MORALE_OFFSET,
    TIE,
    MINE_FIREPOWER,
    Choice(
        "arcs",
        "A vehicle's front and rear (B.1, B.2) are 120° wedges, or the straight lines alone.",
        "wedge",
        ("wedge", "straight"),
        ruling=True,
    ),
    Flag("snipers_break_vehicles", "Sniper! can break an AFV, although M does not list it.", False, ruling=True),
    Flag("events", "If false, Event! triggers are ignored.", True, ruling=True),
    Flag("stationary_free_shot", "A vehicle may take its free shot (A.1) without leaving its hex.", True, ruling=True),
    Flag("blocked_retreat_wrecks", "A routed vehicle with no hex to retreat to is wrecked.", False, ruling=True),
    Integer("turn_limit", "A battle still going after so many player turns is a draw.", 2_000, 1, 10_000, ruling=True),
)
HOUSE_RULES = select_house_rules(*RULE_FUNCTIONS)
HOUSE_SETTINGS = (
    *FACING_OFFSETS,
    Integer("vehicles_per_order", "A house rule: the AFVs that one order may activate.", 1, 1, MAX_PURCHASES),
    Integer("vehicle_command_radius", "The hexes from the first of them within which the others are.", 99, 0, 99),
)
SCENARIO_OVERRIDES = (
    Integer("orders", "Orders a turn for both sides, in place of the scenario's.", None, 1, MAX_ORDERS, ruling=True),
    Integer("sudden_death", "The sudden-death space, in place of the scenario's.", None, 1, MAX_TIME, ruling=True),
    Integer(
        "objective_vp",
        "What an objective is worth, in place of the scenario's value and chits.",
        None,
        0,
        MAX_STAT,
        ruling=True,
    ),
)
PARAMETERS = (
    *(
        Text(side, f"Force {side}, as '2x Tiger I + Puma (broken)', or none. It replaces the scenario's additions.")
        for side in SIDES
    ),
    Text(
        "scenario",
        "meeting or attack (vehicles and guns alone), random (with infantry), infantry, crossroads, or a file.",
        "meeting",
    ),
    Text("map", "A map's name or file, or all: the scenario's own map, or else each built-in one in turn.", "all"),
    *(
        Text(f"{side}_deck", f"The Fate deck of {side}: a nation or a card list. The scenario's, or German.")
        for side in SIDES
    ),
    *(Choice(f"{side}_tactics", f"How {side} plays.", TACTICS[0], TACTICS) for side in SIDES),
    Integer("a_vp", "Starting VP for a, on top of the scenario's. Below 0, they go to b.", 0, -MAX_VP, MAX_VP),
    Choice(
        "a_role",
        "The side that a plays: as the scenario says, both in turn, the first (the attacker) or the second.",
        ROLES[0],
        ROLES,
    ),
    Flag("additions", "If false, a scenario is played as published, without its additions and removals.", True),
    Choice("size", "The orders of battle in a random scenario.", SIZES[0], (*SIZES, "any")),
    Choice(
        "troops",
        "In a random scenario: each side's own, as published, or the same for both.",
        "own",
        ("own", "same"),
    ),
    *(
        Choice(
            f"{side}_nation",
            f"The nation of {side}'s troops, with troops=own: that of its purchases, as drawn, or this one.",
            FROM_PURCHASES,
            (FROM_PURCHASES, DRAWN, *DECK_NATIONS),
        )
        for side in SIDES
    ),
    Integer(
        "year",
        "The year of the orders of battle and support tables, in place of the scenario's.",
        None,
        YEARS[0],
        YEARS[-1],
    ),
    Choice(
        "postures",
        "In a random scenario: as drawn, or always both recon, or always an attack.",
        "drawn",
        ("drawn", "recon", "attack"),
    ),
    Integer("kill_vp", "The VP for any vehicle, in place of half its morale (Q.1).", None, 0, MAX_STAT),
    KILL_VP_PER_POINT,
    UNSPENT_VP,
    *SCENARIO_OVERRIDES,
    *RULINGS,
    *HOUSE_SETTINGS,
    HOUSE_RULES,
    *WEIGHTS.make_parameters(SIDES),
)
OUTCOMES = (
    *BATTLE_OUTCOMES,
    Outcome("vp_margin", "The VP of a less those of b.", OutcomeKind.NUMBER),
    Outcome("turns", "Player turns.", OutcomeKind.NUMBER),
    Outcome("time", "The space that the Time marker reaches.", OutcomeKind.NUMBER),
    *(
        Outcome(f"{side}_losses", f"Units that {side} loses, bailed-out crews aside.", OutcomeKind.NUMBER)
        for side in SIDES
    ),
    Outcome("surrender", "The battle ends by a surrender.", OutcomeKind.FLAG),
    Outcome("turn_limit_reached", "The battle is stopped by the turn limit.", OutcomeKind.FLAG),
    *COURSE_OUTCOMES,
)
SHOTS, VP_MARGIN, TURNS, TIME, A_LOSSES, B_LOSSES, SURRENDER, TURN_LIMIT_REACHED = range(3, 11)
LEAD_CHANGES, DECIDED_TURN = map(OUTCOMES.index, COURSE_OUTCOMES)
