"""The parameters of the campaign rules and players."""

from pathlib import Path

from simcc.engine.battle.weights import WeightSet
from simcc.engine.parameters import Choice, Flag, Integer, Number, Parameter, Text, UnitName
from simcc.games.aam.battle.map_tables import MAX_OBSTACLES, MAX_UNITS
from simcc.games.aam.battle.parameters import BATTLE_RULES, make_tactics_parameter
from simcc.games.aam.battle.state.player_memory import BATTLE_WEIGHTS
from simcc.games.aam.house_rules import HOUSE_RULES

MAX_DAYS = 21
MAX_OPERATIONS = 20
MAX_POINTS = 2_000
ALLIANCES = ("axis", "allies")
ROLES = ("attacker", "defender")
RANKS = ("poor", "good", "excellent")
MAX_RANK = len(RANKS) - 1
OPTIONS = ("map", "edge", "rotate", "objective", "tile", "obstacles")  # in the order in which they take effect
CAMPAIGN_WEIGHTS = WeightSet.from_file(Path(__file__).parents[1] / "data" / "campaign_weights.toml")
BUYING = tuple(CAMPAIGN_WEIGHTS.presets)
BANKING = ("chance", "save", "spend")
RETIRING = ("worth", "never", "upgrade")


def make_points_parameter(name: str, doc: str, default: int) -> Integer:
    return Integer(name, doc, default, 0, MAX_POINTS)


SUPPLY = tuple(
    make_points_parameter(f"{rank}_points", f"A day's supply at rank {number}.", default)
    for number, (rank, default) in enumerate(zip(RANKS, (15, 25, 35), strict=True))
)
THRESHOLDS = tuple(
    Integer(f"{nth}_ability_xp", f"The experience that earns a unit its {nth} ability.", default, 1, 999)
    for nth, default in (("first", 5), ("second", 10), ("third", 20))
)
# An operation file may replace these with values of its own.
CORE_POINTS = make_points_parameter("core_points", "The points for the first roster.", 75)
REPLACEMENT_POINTS = make_points_parameter(
    "replacement_points", "The points to which a roster is restored between operations.", 75
)
BANK_LIMIT = make_points_parameter("bank_limit", "The maximum supply that may be left after buying.", 25)
# Each of these is a field of PLAN.
RULE_PARAMETERS = (
    Integer("slots", "The maximum units in a roster.", 15, 1, MAX_UNITS),
    make_points_parameter("roster_cap", "The maximum points in a roster.", 110),
    Integer("retire_percent", "The share of its value that a retired unit gives back, rounded up.", 50, 0, 100),
    Flag("supply_lines", "Wins in a row lower a side's rank, and losses in a row raise it.", True),
    Integer("streak", "The wins or losses in a row that shift a rank.", 2, 1, MAX_DAYS),
    Flag("streak_restarts", "After a shift the streak starts afresh, so a third win shifts nothing.", ruling=True),
    Integer("first_day_allotments", "The days' worth of supply that comes on the first day.", 1, 0, 5, ruling=True),
    Flag("damage_lasts", "A damaged Vehicle that survives is still damaged the next day.", ruling=True),
    Flag("spoils", "The winner may keep captured equipment.", True),
    Flag("salvage", "With spoils, the winner also rolls for destroyed equipment.", True),
    Integer("salvage_roll", "The minimum roll that salvages a destroyed unit.", 6, 1, 6),
    Flag("experience", "Units earn abilities.", True),
    Integer("kill_xp", "Experience for each enemy destroyed.", 1, 0, 20),
    Integer("battle_xp", "Experience for each battle fought.", 1, 0, 20),
    Integer("obstacle_cost", "The points that an obstacle costs.", 2, 1, 99, ruling=True),
    Integer("option_points", "The points of obstacles that the defender's option gives.", 6, 0, 99),
    Integer("option_obstacles", "The maximum obstacles that the option gives.", 5, 0, MAX_OBSTACLES),
)
CAPTURE_RANGE = Integer("capture_range", "A side that concedes loses its units this near an enemy.", 2, 0, 20)
DEFENDER_OPTIONS = Integer(
    "defender_options", "The defender's options a day, in place of the operation's.", None, 0, len(OPTIONS)
)
# These are parameters of `aam.operation`, and settings of single operations in a campaign.
OPERATION_SETTINGS = (
    *(
        Integer(f"{side}_rank", f"The {side}'s supply rank, in place of the file's.", None, 0, MAX_RANK)
        for side in ROLES
    ),
    Integer("length", "The operation's days, in place of the file's.", None, 1, MAX_DAYS),
    *(
        Integer(f"{side}_needs", f"The days that the {side} must win, in place of the file's.", None, 1, MAX_DAYS)
        for side in ROLES
    ),
    *(Integer(f"{side}_core_points", f"core_points for the {side} alone.", None, 0, MAX_POINTS) for side in ROLES),
)
# These change the tables of offers or battlefields.
TABLE_PARAMETERS = (
    Flag("platoons", "The operation's platoons may be bought.", True),
    Flag("modelled_only", "Leave out the units that have an unmodelled ability, in place of the file's choice.", None),
    Text("map", "A map's name or file, or all, in place of the operation's maps."),
    DEFENDER_OPTIONS,
    Text("option_order", "The options that the defender takes first.", "obstacles+objective+edge+map+tile+rotate"),
    Integer("objective_shift", "The hexes by which the option may move the objective.", 2, 0, 9),
)


def make_policy_parameters(side: str) -> tuple[Parameter, ...]:
    """Return the parameters that configure the player of `side`."""
    return (
        Choice(f"{side}_buying", "Buy by worth against the enemy, or aim at a kind of force.", BUYING[0], BUYING),
        UnitName(f"{side}_preferred_unit", "A unit that it buys whenever it can, before any other."),
        Choice(
            f"{side}_banking", "Bank by the chance of winning, save for a costly unit, or spend.", BANKING[0], BANKING
        ),
        Choice(f"{side}_retiring", "Retire by worth, never, or to upgrade a full roster.", RETIRING[0], RETIRING),
        Number(
            f"{side}_retreat",
            "It retreats below this share of the enemy's strength; 0 is never. By default, by the chance of winning.",
        ),
        Integer(f"{side}_withdrawal", "The turns that it spends withdrawing before it concedes.", 1, 0, 9),
        Integer(f"{side}_obstacles", "The obstacles that it buys each day.", 0, 0, MAX_OBSTACLES),
        make_tactics_parameter(side),
    )


def make_shared_parameters(sides: tuple[str, str]) -> tuple[Parameter, ...]:
    return (
        Number("win_chance", "The attacker's chance on each day, in place of battles. The answer is then exact."),
        *SUPPLY,
        CORE_POINTS,
        REPLACEMENT_POINTS,
        BANK_LIMIT,
        *RULE_PARAMETERS,
        *THRESHOLDS,
        CAPTURE_RANGE,
        *TABLE_PARAMETERS,
        *(policy for side in sides for policy in make_policy_parameters(side)),
        *BATTLE_RULES,
        HOUSE_RULES,
        *CAMPAIGN_WEIGHTS.make_parameters(sides),
        *BATTLE_WEIGHTS.make_parameters(sides),
    )
