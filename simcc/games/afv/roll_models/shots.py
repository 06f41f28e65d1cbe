"""Fire at a vehicle: one hit, one shot, or several shots in a row."""

from typing import Any, NamedTuple

from simcc.engine.compilation.jit import inlined
from simcc.engine.model import Outcome, OutcomeKind
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Integer, Number
from simcc.engine.rolls import Chance, Pair, Procedure, Product, RollModel, Stage, Sum, SumWithDoubles, unpack_dice
from simcc.games.afv.roll_models.attack import (
    BROKEN,
    NO_TABLE,
    STATUS_COUNT,
    SUPPRESSED,
    AttackStats,
    TargetStats,
    resolve_hit,
    resolve_recover_order,
    update_status,
)
from simcc.games.afv.roll_models.shot_parameters import (
    AIMED,
    AUTOMATIC,
    DEFENSE_PARAMETERS,
    SHOT_PARAMETERS,
    SPOTTED,
    build_shot_stats,
)
from simcc.games.afv.rules import VehicleResult, is_artillery_on_target


class ShotStats(NamedTuple):
    aim: int
    min_hit_roll: int
    attack: AttackStats
    target: TargetStats
    status: int
    attacker_deck: int
    target_deck: int
    table: Any


class KillStats(NamedTuple):
    shots: int
    rally_chance: float
    start: int
    shot: ShotStats  # last, since it ends with the table


# The states of one shot: the attack results and MISS are absorbing, and the others are intermediate steps.
MISS, HIT, ACCURATE_ROUND, STRAY_ROUND, SHOT_STATE_COUNT = range(len(VehicleResult), len(VehicleResult) + 5)


@inlined
def resolve_targeting(shot: ShotStats, state: int, product: int) -> int:
    on_target = product >= shot.min_hit_roll
    if shot.aim == SPOTTED:
        return ACCURATE_ROUND if on_target else STRAY_ROUND
    return HIT if shot.aim == AUTOMATIC or (shot.aim == AIMED and on_target) else MISS


@inlined
def is_drifting(shot: ShotStats, state: int) -> bool:
    return state > HIT


@inlined
def resolve_drift(shot: ShotStats, state: int, pair: int) -> int:
    white, coloured = unpack_dice(pair)
    return HIT if is_artillery_on_target(state == ACCURATE_ROUND, white, coloured) else MISS


@inlined
def resolve_defense(shot: ShotStats, state: int, attack_roll: int, defense_roll: int) -> int:
    return resolve_hit(shot.attack, shot.target, shot.table, shot.status, 0, attack_roll, defense_roll)


@inlined
def has_no_table(shot: ShotStats) -> bool:
    """The fast case of a hit. It names the crew, which no shot has, so that its branch is removed too."""
    return (shot.attack.table_start == NO_TABLE) & (shot.target.crew == 0)


def decode_result(state: int) -> tuple[bool, ...]:
    return (
        state == VehicleResult.NO_EFFECT,
        state == VehicleResult.IMMOBILIZED,
        state in (VehicleResult.BROKEN, VehicleResult.GUN_BROKEN),
        state == VehicleResult.WRECKED,
        state == VehicleResult.GUN_BROKEN,
    )


DEFENSE_OUTCOMES = (
    Outcome("no_effect", "The defense total is the higher, or the weapon cannot harm the target."),
    Outcome("immobilized", "The totals tie (M)."),
    Outcome("broken", "The vehicle breaks (O)."),
    Outcome("wrecked", "It breaks a second time, or its total is half the attack's or less (P)."),
    Outcome("gun_broken", "Part of broken: doubles break its gun too (N).", OutcomeKind.FLAG),
)
DEFENSE_STAGE = Stage(
    resolve_defense, (Sum(deck="attacker_deck"), SumWithDoubles("target_deck")), is_fast_case=has_no_table
)

DEFENSE = RollModel(
    name="afv.defense",
    doc="What does a hit do to a vehicle?",
    example="firepower=12 morale=8:14 facing=front,rear",
    parameters=DEFENSE_PARAMETERS,
    outcomes=DEFENSE_OUTCOMES,
    procedure=Procedure(stats=ShotStats, states=SHOT_STATE_COUNT, absorbing=HIT, start=HIT, stages=(DEFENSE_STAGE,)),
    stats=build_shot_stats,
    read=decode_result,
)

SHOT = RollModel(
    name="afv.shot",
    doc="What does one shot at a vehicle do, from targeting to defense?",
    example="attacker=Firefly target=Panther distance=1:16 facing=front,rear",
    parameters=SHOT_PARAMETERS,
    outcomes=(Outcome("miss", "The shot misses, or cannot be made."), *DEFENSE_OUTCOMES),
    procedure=Procedure(
        stats=ShotStats,
        states=SHOT_STATE_COUNT,
        absorbing=HIT,
        start=HIT,
        stages=(
            Stage(resolve_targeting, (Product("attacker_deck"),)),
            Stage(resolve_drift, (Pair("attacker_deck"),), when=is_drifting),
            DEFENSE_STAGE,
        ),
    ),
    stats=build_shot_stats,
    read=lambda state: (state == MISS, *decode_result(state)),
)

# In `afv.kill`, a state is WRECK, or else it encodes the current shot's step and the target's status.
WRECK = 0


@inlined
def encode_state(step: int, status: int) -> int:
    return step * STATUS_COUNT + status


@inlined
def resolve_next_targeting(stats: KillStats, state: int, product: int) -> int:
    return encode_state(resolve_targeting(stats.shot, HIT, product), state % STATUS_COUNT)


@inlined
def is_next_drifting(stats: KillStats, state: int) -> bool:
    return is_drifting(stats.shot, state // STATUS_COUNT)


@inlined
def resolve_next_drift(stats: KillStats, state: int, pair: int) -> int:
    return encode_state(resolve_drift(stats.shot, state // STATUS_COUNT, pair), state % STATUS_COUNT)


@inlined
def is_target_hit(stats: KillStats, state: int) -> bool:
    return state // STATUS_COUNT == HIT


@inlined
def has_no_kill_table(stats: KillStats) -> bool:
    return has_no_table(stats.shot)


@inlined
def resolve_next_defense(stats: KillStats, state: int, attack_roll: int, defense_roll: int) -> int:
    attack, target, status = stats.shot.attack, stats.shot.target, state % STATUS_COUNT
    result = resolve_hit(attack, target, stats.shot.table, status, 0, attack_roll, defense_roll)
    return (
        WRECK
        if result == VehicleResult.WRECKED
        else encode_state(MISS, update_status(attack, target, status, attack_roll, result))
    )


@inlined
def may_recover(stats: KillStats, state: int) -> bool:
    return stats.rally_chance > 0 and state & (BROKEN | SUPPRESSED) != 0


@inlined
def recover_between_shots(stats: KillStats, state: int, has_card: int, roll: int) -> int:
    return (
        encode_state(MISS, resolve_recover_order(stats.shot.target, state % STATUS_COUNT, roll)) if has_card else state
    )


def build_kill_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    shot, notes = build_shot_stats(cells)
    sequence_stats = {name: cells.get_numeric_values(name) for name in ("shots", "rally_chance")} | {
        "start": encode_state(MISS, shot["status"]),
        "table": shot.pop("table", ()),
    }
    return {f"shot.{name}": value for name, value in shot.items()} | sequence_stats, notes


KILL = RollModel(
    name="afv.kill",
    doc="Is a vehicle wrecked within so many shots? The attacker's gun never jams here: see afv.duel.",
    example="firepower=12 morale=10 distance=1:16 shots=1,3,5",
    parameters=(
        *SHOT_PARAMETERS[:6],
        Integer("shots", "Shots fired.", 1, 0, 1_000),
        Number("rally_chance", "The chance that the target has a Recover card between two shots.", 0, ruling=True),
        *SHOT_PARAMETERS[6:],
    ),
    outcomes=(Outcome("wrecked", "It is wrecked within that many shots.", OutcomeKind.FLAG),),
    procedure=Procedure(
        stats=KillStats,
        states=SHOT_STATE_COUNT * STATUS_COUNT,
        absorbing=1,
        start="start",
        rounds="shots",
        stages=(
            Stage(resolve_next_targeting, (Product("shot.attacker_deck"),)),
            Stage(resolve_next_drift, (Pair("shot.attacker_deck"),), when=is_next_drifting),
            Stage(
                resolve_next_defense,
                (Sum(deck="shot.attacker_deck"), SumWithDoubles("shot.target_deck")),
                when=is_target_hit,
                is_fast_case=has_no_kill_table,
            ),
            Stage(recover_between_shots, (Chance("rally_chance"), Sum(deck="shot.target_deck")), when=may_recover),
        ),
    ),
    stats=build_kill_stats,
    read=lambda state: (state == WRECK,),
)
