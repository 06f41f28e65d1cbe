"""Each ability is used in battles whose logs pass validation, and the validator notices if it is absent or ignored."""

from contextlib import suppress

import pytest

from tests.support.aam.force_fixtures import ABILITIES, COMMANDS, make_unit
from tests.support.aam.recorded_battles import RecordedBattles

MAX_TRIALS = 120
WITHOUT_EFFECT = ("Aircraft", "Bridge Demolition", "Trench Crossing")  # a label, and two for terrain not in play
TERRAIN = """
. . w . 1 . w h . 1 . w . .
. h . m . w . . 1 . m . h .
1 . . l . . h . w . l . . 1
. w . l 1 . . w . 1 l . w .
. . h . m w . . h m . . . .
"""
STRAIT = ". . . . . l l . . . . ."
MARSHES = ". . . . . m m . . . . .\n. . . . . m m . . . . ."
HILLS = ". . . . . 1 1 1 . . . .\n. . . . . 1 1 1 . . . ."
FORESTS = ". . . . . w w w . . . .\n. . . . . w w w . . . ."
FIELD = "h . . . . . . . . . . . . . . . . . . . . . . h\nw w w w w . . . . . . . . . . . . . . w w w w w"
GUN = {"subtype": "Artillery", "speed": 0}
RANDOM = {"a_tactics": "random"}
MELEE = {"map": ". . w . . .\n. h . . . .\n. . . 1 . .", "a_tactics": "random", "b_tactics": "random"}

# What an ability needs in order to matter. By default, two Soldiers, two Vehicles and an Aircraft hold it.
# `own`, `friend` and `enemy` are further abilities; `stats` and `friend_stats` are those of the Soldiers.
# `dice` are those of all units.
CASES = {
    **dict.fromkeys(("Covering Fire", "Limited Covering Fire", "Determined Charge", "Suppressive Fire"), MELEE),
    **dict.fromkeys(("Elan", "Fearless", "Mobility", "Overrun", "Stalwart", "Gung Ho", "Quick Swivel"), MELEE),
    **dict.fromkeys(("Awareness", "Battlefield Awareness", "Command Awareness", "Overlapping Fire"), MELEE),
    **dict.fromkeys(("Close Assault 10", "Hand to Hand 9", "Tenacity", "Firepower", "Limited Ammo"), MELEE),
    **dict.fromkeys(("Flamethrower", "Intimidation", "Bombs", "Banzai Charge", "Flanking Attack"), MELEE),
    "Improvisation": {**MELEE, "stats": {"soldier_short": 2, "soldier_medium": 2}},
    "Headshot": {"dice": {"vehicle_short": 1, "vehicle_medium": 1, "vehicle_long": 1}},
    "Open Back": {**MELEE, "dice": {"vehicle_short": 4, "vehicle_medium": 4}},
    "Amphibious": {"map": STRAIT},
    "Antiair Support": {"friend": ["Antiair"]},
    "Chatting on the Radio": {"own": ["Spotter"], **RANDOM},
    "Collapsible Screen": {"own": ["Amphibious"], "map": STRAIT, **RANDOM},
    "Commander Hunter": {"enemy": ["Commander Abilities 1"]},
    "Coordinated Fire": {"friend": ["Commander Abilities 1"]},
    "Demolitions": {"b_obstacles": 12},
    "Dispersal": {"enemy": ["Blast"]},
    "Enhanced Range 10": {"map": FIELD},
    "Excellent Suspension": {"map": HILLS},
    "Extended Range 12": {"map": FIELD},
    "Fighting Platform": {"own": ["Transport"], "a_weight_passenger_distance": 0, "stats": {"defense": 2}},
    "Forest Camouflage": {"map": FIELD, **RANDOM},
    "Gun Crew Hunter": {"enemy_stats": GUN},
    "Gun Transport": {"own": ["Transport"], "stats": GUN, "friend_stats": GUN, "a_weight_passenger_distance": 0},
    "Heavy Rifle": {"stats": {"speed": 0}},
    "Improved Indirect Fire": {"own": ["Indirect Fire"], "friend": ["Commander Abilities 1"]},
    "Indirect Fire": {"friend_stats": {"subtype": "Spotter"}},
    "Light Artillery": {"own": ["Transport"], "stats": GUN, "friend_stats": GUN, "a_weight_passenger_distance": 0},
    "Mechanized Tactics": {"own": ["Transport"], "map": FIELD, "a_weight_unloading_distance": 8, **RANDOM},
    "Mountaineering": {"map": FORESTS},
    "Paratrooper Commander": {"friend": ["Paratrooper"]},
    "Poor Suspension": {"map": HILLS},
    "Prepared Defense": {"stats": GUN, "friend_stats": GUN},
    "Sideskirts": {"enemy": ["Close Assault 6"]},
    "Thin Wheels": {"map": MARSHES},
    "Weak Suspension": {"map": HILLS},
    "Relocate 2": {"stats": GUN},
    **{f"{prefix}Transport": {"a_weight_passenger_distance": 0} for prefix in ("", "Exposed ", "Large ", "Heavy ")},
    "Light Towing": {"friend": ["Light Artillery"], "a_weight_passenger_distance": 0},
}


def make_forces(abilities, case):
    dice = case.get("dice", {})

    def make_side(prefix, side_abilities, stats, first_cost):
        # Distinct costs fix the order of the pieces, whatever their abilities.
        return [
            make_unit(
                f"{prefix} {kind}", kind, side_abilities, cost=first_cost - index, nation="USA", **kind_stats | dice
            )
            for index, (kind, kind_stats) in enumerate((("soldier", stats), ("vehicle", {}), ("aircraft", {})))
        ]

    own = make_side("Own", [*abilities, *case.get("own", [])], case.get("stats", {}), 16)
    friends = make_side("Friend", case.get("friend", []), case.get("friend_stats", {}), 13)
    enemies = make_side("SS", case.get("enemy", []), case.get("enemy_stats", {}), 10)
    return [[*own, *own[:2], *friends, friends[0]], [*enemies, *enemies[:2], *enemies[:1] * 3]]


def is_rejected(validator, log):
    with suppress(AssertionError, IndexError, KeyError, ValueError):
        validator.validate_log(log)
        return False
    return True


@pytest.mark.parametrize("ability", [text for text in ABILITIES if text not in WITHOUT_EFFECT])
def test_the_validator_checks_the_ability(ability, tmp_path):
    case = dict(CASES.get(ability, {}))
    case["own"] = case.get("own", []) + ["Commander Abilities 1"] * (ability in COMMANDS)
    (map_file := tmp_path / "map.toml").write_text(
        f'terrain = """{case.get("map", TERRAIN)}"""\nroads = {["A1 L1"] * ("map" not in case)}'
    )
    settings = {name: value for name, value in case.items() if name.startswith(("a_", "b_"))} | {"map": str(map_file)}
    with_ability, without = (RecordedBattles(make_forces(each, case), **settings) for each in ([ability], []))
    for trial in range(MAX_TRIALS):
        log = with_ability.play(trial)[1]
        if is_rejected(with_ability.make_validator(trial, without.forces), log) or is_rejected(
            with_ability.make_validator(trial), without.play(trial)[1]
        ):
            with_ability.make_validator(trial).validate_log(log)
            without.make_validator(trial).validate_log(without.play(trial)[1])
            return
    pytest.fail(f"{ability} made no difference to the validator in {MAX_TRIALS} battles")
