"""`atkm.burst` and `atkm.shell`: an explosive deviates, and then attacks figures or an AFV."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from simcc.engine.compilation.jit import inlined
from simcc.engine.errors import UserError
from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Choice, Integer, Number, Text, normalize_identifier
from simcc.engine.rolls import Die, Highest, Procedure, RollModel, Stage, Successes, Sum
from simcc.games.atkm import rules, shot_parameters
from simcc.games.atkm.roll_models.formations import FORMATIONS, build_formation, read_layout
from simcc.games.atkm.roll_models.shot import EFFECT_OUTCOMES, ShotStats, get_worst_effect, resolve_penetration
from simcc.games.atkm.roll_models.small_arms import LOSS_OUTCOMES, MAX_FIGURES, decode_losses, encode_losses
from simcc.games.atkm.rules import CLASSES, Effect, count_figures_lost, count_saving_dice

WEAPONS = (*CLASSES, "grenade")
GRENADE = WEAPONS.index("grenade")
SIGHTINGS = ("line_of_sight", "on_table", "off_table")  # one, two and three deviation dice
COSINES, SINES = np.cos(np.radians(np.arange(360))), np.sin(np.radians(np.arange(360)))
EDGE_TOLERANCE = 1e-9  # inches; a point exactly on an edge counts as inside despite floating-point rounding
MISS = 0  # the absorbing state of an explosive that reaches no target
LOSS_STATE_COUNT = 128  # a burst's state is LOSS_STATE_COUNT × figures caught + encode_losses(...)

EXPLOSIVE_PARAMETERS = (
    Choice("weapon", "The explosive's class: a burst radius of 4, 6 or 8 inches. A grenade is light.", None, WEAPONS),
    Choice(
        "sighting",
        "Direct fire, or indirect from on or off the table: 1, 2 or 3 deviation dice.",
        SIGHTINGS[0],
        SIGHTINGS,
    ),
    Integer(
        "directions", "Evenly spaced directions on the direction die. 360 is a free arrow.", 360, 1, 360, ruling=True
    ),
    shot_parameters.FIRER_MOVED,
    Number("distance", "Inches to the point of aim. A grenade reaches 6.", 6, 0, shot_parameters.MAX_DISTANCE),
    *(parameter for parameter in shot_parameters.FIRE_PARAMETERS if parameter is not shot_parameters.DISTANCE),
)
DEVIATION_DRAWS = (Sum("deviation_dice"), Die("directions"))


class BurstStats(NamedTuple):
    deviation_dice: int
    directions: int
    radius: float
    figures: int
    hit_on: int
    save_on: int
    modifiers: int
    table: Any  # x and y of each figure


class ShellStats(NamedTuple):
    deviation_dice: int
    directions: int
    length: float
    width: float
    shot: ShotStats


@inlined
def compute_impact_point(inches: int, direction: int, directions: int) -> tuple[float, float]:
    degrees = (direction - 1) * 360 // directions
    return inches * COSINES[degrees], inches * SINES[degrees]


@inlined
def resolve_burst_impact(burst: BurstStats, state: int, inches: int, direction: int) -> int:
    x, y = compute_impact_point(inches, direction, burst.directions)
    caught_count, squared_radius = 0, (burst.radius + EDGE_TOLERANCE) ** 2
    for figure in range(burst.figures):
        caught_count += (burst.table[2 * figure] - x) ** 2 + (burst.table[2 * figure + 1] - y) ** 2 <= squared_radius
    return LOSS_STATE_COUNT * caught_count


@inlined
def get_caught_count(burst: BurstStats, state: int) -> int:
    return state // LOSS_STATE_COUNT


@inlined
def count_burst_saving_dice(burst: BurstStats, state: int) -> int:
    return count_saving_dice(state // LOSS_STATE_COUNT, burst.modifiers)


@inlined
def apply_losses(burst: BurstStats, state: int, hits: int, saves: int) -> int:
    return state + encode_losses(count_figures_lost(hits, saves, state // LOSS_STATE_COUNT), burst.figures)


def decode_burst_outcomes(state: int) -> tuple[int, ...]:
    no_losses, *losses = decode_losses(state % LOSS_STATE_COUNT)
    return state == MISS, no_losses and state != MISS, *losses, state // LOSS_STATE_COUNT


@inlined
def resolve_hull_impact(shell: ShellStats, state: int, inches: int, direction: int) -> int:
    x, y = compute_impact_point(inches, direction, shell.directions)
    return abs(x) <= shell.length / 2 + EDGE_TOLERANCE and abs(y) <= shell.width / 2 + EDGE_TOLERANCE


# After a direct hit, the state is that of `atkm.shot` plus 1, since state 0 is MISS.
@inlined
def resolve_hull_penetration(shell: ShellStats, state: int, hits: int, saves: int) -> int:
    return 1 + resolve_penetration(shell.shot, state, hits, saves)


@inlined
def get_effect_dice_count(shell: ShellStats, state: int) -> int:
    return state - 1


@inlined
def resolve_hull_effect(shell: ShellStats, state: int, highest_die: int) -> int:
    return 1 + get_worst_effect(shell.shot, state, highest_die)


def build_deviation_stats(cells: ParameterGrid) -> tuple[dict[str, Any], Any]:
    """Return the deviation stats, and each cell's explosive class as an index into `CLASSES`."""
    weapon = cells.get_numeric_values("weapon")
    if np.any((weapon == GRENADE) & (cells.get_numeric_values("distance") > rules.GRENADE_RANGE)):
        raise UserError(f"A grenade cannot be thrown beyond {rules.GRENADE_RANGE} inches: lower the distance.")
    stats = {
        "deviation_dice": cells.get_numeric_values("sighting") + 1,
        "directions": cells.get_numeric_values("directions"),
    }
    return stats, np.where(weapon == GRENADE, rules.LIGHT, weapon).astype(int)


def build_burst_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    stats, class_index = build_deviation_stats(cells)
    variants, variant_index = cells.group_variants("layout", "figures", "spacing")
    layouts, notes, read_cached_layout = [], shot_parameters.list_ruling_notes(cells), cache(read_layout)
    for variant in variants:
        if (name := normalize_identifier(variant["layout"])) in FORMATIONS:
            layouts.append(build_formation(name, variant["figures"], variant["spacing"]))
            continue
        positions, layout_notes = read_cached_layout(variant["layout"])
        if cells.is_specified("figures") or cells.is_specified("spacing"):
            raise UserError(
                f"layout={variant['layout']} gives the position of every figure: leave out figures and spacing."
            )
        layouts.append(positions)
        notes += layout_notes
    table = np.zeros((len(layouts), 2 * max(map(len, layouts))))
    for row, positions in zip(table, layouts, strict=True):
        row[: positions.size] = positions.ravel()
    stats |= shot_parameters.build_threshold_stats(cells) | {
        "radius": np.take(rules.BURST_RADIUS, class_index),
        "figures": np.array([len(positions) for positions in layouts])[variant_index],
        "modifiers": shot_parameters.compute_saving_modifier(
            cells, rules.HEAVY_WEAPONS_RANGE, cells.get_numeric_values("firer_moved"), False
        ),
        "table": table[variant_index],
    }
    return stats, notes


def build_shell_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    stats, class_index = build_deviation_stats(cells)
    shot = shot_parameters.build_afv_stats(
        cells, shot_parameters.get_chart_value(cells, "firing_dice", class_index), False
    )
    stats |= {f"shot.{name}": value for name, value in shot.items()}
    notes = shot_parameters.list_ruling_notes(cells)
    if not (cells.is_specified("length") and cells.is_specified("width")):
        notes.append("The hull's size is an estimate for a 54 mm medium tank. Measure yours: length and width.")
    return stats | {name: cells.get_numeric_values(name) for name in ("length", "width")}, notes


BURST = RollModel(
    name="atkm.burst",
    doc="What does an explosive do to a layout of figures in All the King's Men?",
    example="weapon=light,heavy sighting=line_of_sight,off_table spacing=1:4",
    parameters=(
        *EXPLOSIVE_PARAMETERS,
        Text(
            "layout", "line, block or ring, aimed at its centre; or a sheet of x and y from the point of aim.", "line"
        ),
        Integer("figures", "Figures in a line, block or ring.", 5, 1, MAX_FIGURES),
        Number("spacing", "Inches between them.", 2, 0, 99),
    ),
    outcomes=(
        Outcome("miss", "No figure is within the burst radius."),
        Outcome("no_effect", "Some are, but none is lost."),
        *LOSS_OUTCOMES[1:],
        Outcome("caught", "Figures within the burst radius.", OutcomeKind.NUMBER),
    ),
    procedure=Procedure(
        stats=BurstStats,
        states=LOSS_STATE_COUNT * (MAX_FIGURES + 1),
        absorbing=1,
        start=1,
        stages=(
            Stage(resolve_burst_impact, DEVIATION_DRAWS),
            Stage(apply_losses, (Successes(get_caught_count, "hit_on"), Successes(count_burst_saving_dice, "save_on"))),
        ),
    ),
    stats=build_burst_stats,
    read=decode_burst_outcomes,
)

SHELL = RollModel(
    name="atkm.shell",
    doc="What does an explosive aimed at an AFV do in All the King's Men?",
    example="weapon=medium,heavy sighting=line_of_sight,on_table armour=light,medium",
    parameters=(
        *EXPLOSIVE_PARAMETERS,
        *shot_parameters.AFV_TARGET_PARAMETERS,
        Number("length", "The length of the model's hull, in inches. The point of aim is its centre.", 7, 0, 99),
        Number("width", "Its width.", 3.5, 0, 99),
        shot_parameters.EFFECT_DICE,
        *shot_parameters.CHART_PARAMETERS,
    ),
    outcomes=(Outcome("miss", "The point of impact is off the hull."), *EFFECT_OUTCOMES),
    procedure=Procedure(
        stats=ShellStats,
        states=shot_parameters.MAX_DICE + 2,
        absorbing=1,
        start=1,
        stages=(
            Stage(resolve_hull_impact, DEVIATION_DRAWS),
            Stage(
                resolve_hull_penetration,
                (Successes("shot.firing_dice", "shot.hit_on"), Successes("shot.saving_dice", "shot.save_on")),
            ),
            Stage(resolve_hull_effect, (Highest(get_effect_dice_count),)),
        ),
    ),
    stats=build_shell_stats,
    read=lambda state: (state == MISS, *(state == 1 + effect for effect in Effect)),
)
