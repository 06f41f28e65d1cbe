"""`aam.attack`: the effect of one unit's attack on a target with no earlier hit this turn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.errors import UserError
from simcc.engine.model import Outcome
from simcc.engine.parameter_grid import ParameterGrid, Variant
from simcc.engine.parameters import Choice, Flag, Integer, Text, UnitName
from simcc.engine.rolls import RollModel
from simcc.games.aam import attack_types
from simcc.games.aam.abilities import MAX_DEFENSE, MAX_RANGE, Ability, has_ability
from simcc.games.aam.cards import AIRCRAFT, CARD, KINDS, SOLDIER, VEHICLE, build_card
from simcc.games.aam.facts import OPPONENT_SHIFT, Fact, has_fact
from simcc.games.aam.house_rules import (
    FRONT,
    HOUSE_RULES,
    MAX_MODIFIED_DEFENSE,
    MAX_RAW_DICE,
    REAR,
    build_rule_record,
    build_rule_records,
    list_house_rule_notes,
)
from simcc.games.aam.modifiers import parse_conditions
from simcc.games.aam.roll_models.attack_stages import PROCEDURE
from simcc.games.aam.rules import CLEAR, HILL, TERRAINS, Effect, get_success_multiplier, has_cover
from simcc.games.aam.shots import (
    Shot,
    build_shot,
    get_resolve,
    is_flame_attack,
    make_aim,
    sum_card_adjustments,
)
lazy from simcc.games.aam.units import list_unmodelled_notes

STATES = {"fresh": 0, "disrupted": Fact.DISRUPTED, "damaged": Fact.DAMAGED}
TERRAIN_FACTS = (0, Fact.IN_FOREST, Fact.IN_TOWN, Fact.ON_HILL, Fact.IN_MARSH)  # by index in TERRAINS
CARD_PARAMETERS = ("attacker", "target", "distance", "facing", "cover", "terrain", "state", "attacker_state")
EFFECT_ROWS = np.eye(len(Effect), dtype=int).tolist()


def get_card(variant: Variant, name: str | None, used_units: list[Any]) -> Any:
    """Return the card of unit `name` and append the unit to `used_units`, or a plain card for None or a unit kind."""
    if name is not None and name.casefold() not in KINDS:
        used_units.append(variant.build_roster().find(name))
        return build_card(used_units[-1])
    card = np.zeros(1, CARD)[0]
    card.kind, card.first_attack = KINDS.index((name or KINDS[0]).casefold()), attack_types.NORMAL
    card.shrapnel = card.resolve = card.defense = card.rear_defense = card.dice = 1
    card.facts = 1 << card.kind
    return card


def get_state_facts(card: Any, state: str) -> int:
    return int(card.facts) | STATES[state] * (state != "disrupted" or not has_ability(card, Ability.FANATIC))


def collect_facts(variant: Variant, card: Any, target: Any, distance: int, terrain: int) -> int:
    """Return the facts of the attack: the target is ahead, and neither unit has moved or attacked, unless stated."""
    target_facts = get_state_facts(target, variant["state"])
    if target.kind != AIRCRAFT:
        target_facts |= TERRAIN_FACTS[terrain] | Fact.IN_COVER * has_cover(target.kind, terrain)
    facts = get_state_facts(card, variant["attacker_state"]) | target_facts << OPPONENT_SHIFT
    facts |= Fact.TARGET_AHEAD * (distance > 0)
    facts |= Fact.REAR_ATTACK * bool(target.kind == VEHICLE and (variant["facing"] != "front" or distance == 0))
    if target.kind == SOLDIER:
        facts |= Fact.ENEMY_SOLDIER_WITHIN_1 * (distance <= 1) | Fact.ENEMY_SOLDIER_WITHIN_2 * (distance <= 2)
    try:
        required, forbidden = parse_conditions(variant["conditions"]) if variant["conditions"] else (0, 0)
    except ValueError as error:
        raise UserError(f"conditions: {str(error).rstrip('.')}.") from None
    return facts & ~forbidden | required


def list_attack_types(variant: Variant, card: Any, facts: int) -> tuple[int, int]:
    """Return the types of the attacker's first and second attack on one target."""
    if has_fact(facts, Fact.DEFENSIVE_FIRE):
        return attack_types.DEFENSIVE, attack_types.DEFENSIVE * has_ability(card, Ability.DOUBLE_SHOT)
    if not variant["special"]:
        return card.first_attack, card.second_attack * (card.second_attack != attack_types.STRAFING)
    if not card.special_attack:
        raise UserError("special=true needs an attacker that has Bombs, Headshot or Rocket Salvo.")
    return card.special_attack, attack_types.NO_ATTACK


def build_attack(variant: Variant, used_units: list[Any]) -> dict[str, int]:
    """Return the stats of the attack from the two cards, and what `apply_overrides` needs besides."""
    card, target = get_card(variant, variant["attacker"], used_units), get_card(variant, variant["target"], used_units)
    if variant["state"] == "damaged" and target.kind != VEHICLE:
        raise UserError(f"Only a Vehicle can be damaged, and the target {variant['target']} is not one.")
    if variant["attacker"] and variant["distance"] is None:
        raise UserError("Give distance=…: the hexes from the attacker to its target.")
    distance = 1 if variant["distance"] is None else min(variant["distance"], MAX_RANGE)
    terrain = TERRAINS.index(variant["terrain"]) if variant["terrain"] else HILL if variant["cover"] else CLEAR
    facts = collect_facts(variant, card, target, distance, terrain)
    types, shots = list_attack_types(variant, card, facts), list[Shot]()
    tables = build_rule_record(HOUSE_RULES.load_tables(variant[HOUSE_RULES.name]))
    for attack_type in types:
        aim = make_aim(card, target, attack_type, (distance, distance), facts, terrain)
        adjustments = sum_card_adjustments(card, target, aim.facts)
        shots.append(build_shot(tables, card, target, aim, adjustments))
    is_in_range = not variant["attacker"] or variant["distance"] <= MAX_RANGE
    dice = shots[0].dice * is_in_range
    second_dice = shots[1].dice * bool(types[1] and is_in_range and (dice or attack_types.needs_no_first_attack(card)))
    is_defensive, facing = types[0] == attack_types.DEFENSIVE, REAR if has_fact(facts, Fact.REAR_ATTACK) else FRONT
    has_ammo, is_damaged = (
        has_ability(card, Ability.PLENTIFUL_AMMO) and card.kind != AIRCRAFT,
        variant["state"] == "damaged",
    )
    flames = [not is_defensive and is_flame_attack(card, target.kind, each, distance) for each in types]
    return shots[0]._asdict() | {
        "dice": dice,
        "second_dice": second_dice,
        "repeats_attack": types[1] in (attack_types.NORMAL, attack_types.DEFENSIVE, attack_types.RAPID),
        "pool_sides": 36 if has_ammo else 6,
        "guard_crew": has_ability(card, Ability.GUARD_CREW) and not has_ammo,
        "reroll_count": has_ability(card, Ability.LEAD_THE_WAY)
        or (has_ability(card, Ability.HARDENED_VETERAN) and not is_defensive),
        "vast_experience": has_ability(card, Ability.VAST_EXPERIENCE),
        "flamethrower": flames[0],
        "second_flamethrower": flames[1],
        "success_multiplier": get_success_multiplier(card, target.kind),
        "cover_roll": shots[0].cover_roll,
        "second_cover_roll": shots[1].cover_roll,
        "only_disrupts": is_defensive or types[0] == attack_types.SNIPING,
        "kind": target.kind,
        "damaged": is_damaged,
        "heavy_armor": has_ability(target, Ability.HEAVY_ARMOR) and target.kind == VEHICLE and not is_damaged,
        "endurance": has_ability(target, Ability.ENDURANCE),
        "fire_roll": target.fire_roll,
        "flammable": has_ability(target, Ability.FLAMMABLE) and not is_defensive,
        "fanatic": has_ability(target, Ability.FANATIC),
        "lack_of_determination": has_ability(target, Ability.LACK_OF_DETERMINATION),
        "attacker_kind": card.kind,
        "distance": distance,
        "facing": facing,
        "disrupted": has_fact(facts >> OPPONENT_SHIFT, Fact.DISRUPTED),
        "defense_bonus": adjustments.defense,
        "resolve": get_resolve(target, facing),
        "sirens": target.kind == SOLDIER and has_ability(card, Ability.SIRENS),
    }


def apply_overrides(stats: dict[str, Any], cells: ParameterGrid, tables: NDArray[Any], indices: Any) -> None:
    """Apply the parameters `dice`, `hit_on`, `defense` and `resolve`. `indices` selects each cell's `tables`."""
    overrides = {
        name: np.asarray(cells.get_numeric_values(name), np.int64)
        for name in ("dice", "defense", "hit_on", "resolve")
        if cells.is_specified(name)
    }
    stats |= overrides
    if "dice" in overrides:
        key = indices, stats["dice"] - 1, stats["distance"], stats["attacker_kind"], stats["kind"]
        is_changed = (tables["changes_dice"][indices] > 0) & (stats["dice"] > 0)
        stats["dice"] = np.where(is_changed, tables["attack_dice"][key], stats["dice"])
        stats["second_dice"] = np.where(stats["repeats_attack"], stats["dice"], stats["second_dice"])
    if "defense" in overrides:
        key = indices, stats["defense"] - 1, stats["kind"], stats["disrupted"], stats["damaged"], stats["facing"]  # type: ignore[assignment]
        stats["defense"] = np.clip(tables["defense"][key] + stats["defense_bonus"], 1, MAX_MODIFIED_DEFENSE)
    if overrides.keys() & {"defense", "resolve"}:
        needed = tables["successes_needed"][indices, stats["defense"] - 1, stats["resolve"] - 1].T
        stats["one_hit"], stats["two_hits"], stats["three_hits"] = needed[0] - stats["sirens"], needed[1], needed[2]


def build_attack_stats(cells: ParameterGrid) -> tuple[dict[str, Any], list[str]]:
    variants, variant_indices = cells.group_variants(*CARD_PARAMETERS, "conditions", "special", HOUSE_RULES.name)
    used_units: list[Any] = []
    attacks = [build_attack(variant, used_units) for variant in variants]
    table = np.array([list(attack.values()) for attack in attacks], np.int64)
    stats = dict(zip(attacks[0], table[variant_indices].T, strict=True))
    if not (cells.is_specified("attacker") or cells.is_specified("dice")):
        raise UserError("Give dice=…, or attacker=… with a unit's name and distance=….")
    if not cells.is_specified("defense") and any(variant["target"].casefold() in KINDS for variant in variants):
        raise UserError("Give defense=…, or target=… with a unit's name.")
    if cells.is_specified("defense") and cells.is_specified("facing"):
        raise UserError("defense=… applies to every facing. To use facing, name the target instead.")
    if cells.is_specified("cover") and cells.is_specified("terrain"):
        raise UserError("Give cover=… or terrain=…, not both: the terrain decides whether there is cover.")
    rule_sets, rule_indices = HOUSE_RULES.load_cell_tables(cells)
    apply_overrides(stats, cells, build_rule_records(rule_sets), rule_indices)
    stats["success_faces"], stats["miss_faces"] = 7 - stats["hit_on"], stats["hit_on"] - 1
    stats["pool_hit_on"] = np.where(stats["pool_sides"] == 6, stats["hit_on"], 37 - 7 * stats["success_faces"])
    stats["flammable_roll_count"] = stats["flammable"] * (np.sign(stats["dice"]) + np.sign(stats["second_dice"]))
    stats["one_hit"] = np.maximum(stats["one_hit"], stats["dice"] == 0)  # Sirens needs an attack
    rule_notes = list(list_house_rule_notes(rule_sets))
    if not (used_units or cells.stat_axes):
        return stats, rule_notes

    roster, targets = cells.roster(), (variant["target"] for variant in variants)
    resolved_names = {name: roster.find(name).name for name in targets if name.casefold() not in KINDS}
    notes = [f"target={name} is {unit}." for name, unit in resolved_names.items() if name.casefold() != unit.casefold()]
    return stats, [
        *notes,
        *rule_notes,
        *roster.list_notes(used_units),
        *list_unmodelled_notes(used_units),
        *cells.list_unused_parameter_notes(used_units),
    ]


ATTACK = RollModel(
    name="aam.attack",
    doc="What does an attack do in Axis & Allies Miniatures?",
    example='attacker="Tiger I" target=KV-1 distance=1:8 facing=front,rear',
    parameters=(
        Integer("dice", "Attack dice, unless the attacker is named.", None, 0, MAX_RAW_DICE),
        Integer("defense", "The target's printed defense, unless it is named.", None, 1, MAX_DEFENSE),
        Text("target", "vehicle, soldier, aircraft, or a unit's name.", "vehicle"),
        Flag("cover", "The target is in cover: on a hill. For other terrain, give terrain instead."),
        Integer("hit_on", "The minimum die value that succeeds: 4, unless states or abilities change it.", None, 2, 6),
        UnitName("attacker", "The attacker's name."),
        Integer("distance", "Hexes to the target.", None, 0, 999),
        Choice("facing", "The side of a named Vehicle that is attacked.", "front", ("front", "side", "rear")),
        Choice("state", "The target's state.", "fresh", tuple(STATES)),
        Choice("attacker_state", "The attacker's state.", "fresh", tuple(STATES)),
        Integer("resolve", "The X of the target's Superior Armor or Steely Resolve.", None, 1, MAX_DEFENSE),
        Choice("terrain", "The target's terrain.", None, TERRAINS),
        Text("conditions", "Further conditions that hold, such as 'defensive fire and opponent has moved'.", None),
        Flag("special", "It is the attacker's once-a-game attack: Bombs, Headshot or Rocket Salvo."),
        HOUSE_RULES,
    ),
    outcomes=(
        Outcome("no_effect", "It is unharmed."),
        Outcome("disrupted", "It is only disrupted."),
        Outcome("damaged", "A Vehicle is damaged, and disrupted too."),
        Outcome("destroyed", "It is destroyed."),
    ),
    procedure=PROCEDURE,
    stats=build_attack_stats,
    read=lambda state: EFFECT_ROWS[min(state, Effect.DESTROYED)],
)
