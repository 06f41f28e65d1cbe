"""The special abilities that are code, and how unit cards write them. Those that are data are in `modifiers`."""

import re
from enum import IntEnum, auto
from typing import Any

from simcc.engine.compilation.jit import inlined


class Ability(IntEnum):
    """The value is a bit index: in the mask `abilities` if it is under MASK_BITS, and else in `high_abilities`."""

    ACE = auto()
    AGILITY = auto()
    AIRCRAFT = auto()
    ANTIAIR = auto()
    AWARENESS = auto()
    BATTLEFIELD_AWARENESS = auto()
    BOMBARDMENT = auto()
    CLOSE_ASSAULT = auto()
    COMMAND_DEPENDENT = auto()
    COMMANDER_ABILITIES = auto()
    COVERING_FIRE = auto()
    CRACK_SHOT = auto()
    DOUBLE_SHOT = auto()
    ENDURANCE = auto()
    ENHANCED_RANGE = auto()
    EXERT_WILL = auto()
    EXPOSED_TRANSPORT = auto()
    EXTENDED_RANGE = auto()
    FIXED_HOWITZER = auto()
    HAND_TO_HAND = auto()
    HEAVY_ARMOR = auto()
    HIGH_GEAR = auto()
    IMPROVED_ACCURACY = auto()
    INACCURATE = auto()
    LEAD_THE_WAY = auto()
    LIMITED_RANGE = auto()
    NO_TURRET = auto()
    OVERRUN = auto()
    PINPOINTER = auto()
    PREPARED_DEFENSE = auto()
    RELOCATE = auto()
    RUTHLESS = auto()
    SEASONED_CREW = auto()
    SHRAPNEL = auto()
    STEADY_FIRING = auto()
    STEELY_RESOLVE = auto()
    SUPERIOR_ARMOR = auto()
    TENACITY = auto()
    TRANSPORT = auto()
    VAST_EXPERIENCE = auto()
    VETERAN_CREW = auto()
    # Granted by a commander
    BANZAI_CHARGE = auto()
    COMMAND_AWARENESS = auto()
    COMMAND_QUICK_REACTIONS = auto()
    # Disruption
    CHARGE = auto()
    COURAGE = auto()
    DETERMINED_CHARGE = auto()
    FANATIC = auto()
    GREEN = auto()
    HARD_CHARGER = auto()
    HARDENED_VETERAN = auto()
    OVERHEAT = auto()
    ROBUST = auto()
    SS_DETERMINATION = auto()
    UNRELIABLE = auto()
    # Transport
    DUG_IN = auto()
    FIGHTING_PLATFORM = auto()
    GUN_TRANSPORT = auto()
    HEAVY_TRANSPORT = auto()
    LARGE_TRANSPORT = auto()
    LIGHT_ARTILLERY = auto()
    LIGHT_TOWING = auto()
    MECHANIZED_TACTICS = auto()
    # Terrain, stacking and obstacles
    AMPHIBIOUS = auto()
    BRIDGE_DEMOLITION = auto()
    DEMOLITIONS = auto()
    EXCELLENT_SUSPENSION = auto()
    LARGE = auto()
    MOUNTAINEERING = auto()
    POOR_SUSPENSION = auto()
    THIN_WHEELS = auto()
    TRENCH_CROSSING = auto()
    WEAK_SUSPENSION = auto()
    # Deployment
    HERO = auto()
    PARATROOPER = auto()
    PARTISAN = auto()
    VANGUARD = auto()
    # Sight
    CHATTING_ON_THE_RADIO = auto()
    IMPROVED_INDIRECT_FIRE = auto()
    INDIRECT_FIRE = auto()
    SMOKE_SCREEN = auto()
    # Moves in the assault phase, and extra attacks
    ADDITIONAL_HULL_MOUNTED_CANNON = auto()
    AGGRESSION = auto()
    ALL_GUNS_BLAZING = auto()
    EXTRA_HULL_MOUNTED_CANNON = auto()
    EXTRA_MACHINE_GUNS = auto()
    FIREPOWER = auto()
    MULTITURRETED = auto()
    RAPID_FIRE = auto()
    STRAFE = auto()
    STRIKE_AND_FADE = auto()
    # Defensive fire
    ANTIAIR_SUPPORT = auto()
    LIMITED_COVERING_FIRE = auto()
    OVERLAPPING_FIRE = auto()
    SUPPRESSIVE_FIRE = auto()
    # Sudden loss
    FIRE_HAZARD = auto()
    FLAMMABLE = auto()
    HIGHLY_FLAMMABLE = auto()
    LACK_OF_DETERMINATION = auto()
    # Dice, hits and re-rolls
    BLAST = auto()
    BOMBS = auto()
    FLAMETHROWER = auto()
    GUARD_CREW = auto()
    HEADSHOT = auto()
    IMPROVISATION = auto()
    OPEN_BACK = auto()
    ORGANIZATION = auto()
    PLENTIFUL_AMMO = auto()
    ROCKET_SALVO = auto()
    SIRENS = auto()
    SUPERIOR_FRONTAL_ARMOR = auto()

    @property
    def label(self) -> str:
        title = self.name.replace("_", " ").title().replace("Hull ", "Hull-").replace("Ss ", "SS ")
        return re.sub(r"(?<= )(And|Of|On|The|To)(?= )", lambda word: word[0].lower(), title)


MASK_BITS = 63
MAX_DICE = 40
MAX_DEFENSE = 20
MAX_RANGE = 30
MAX_SPEED = 15

# The abilities that are written with a number, and the maximum of that number.
MAX_AMOUNTS = {
    Ability.AGGRESSION: MAX_SPEED,
    Ability.CLOSE_ASSAULT: MAX_DICE,
    Ability.COMMANDER_ABILITIES: 9,
    Ability.ENHANCED_RANGE: MAX_RANGE,
    Ability.EXTENDED_RANGE: MAX_RANGE,
    Ability.HAND_TO_HAND: MAX_DICE,
    Ability.HIGH_GEAR: MAX_SPEED,
    Ability.INACCURATE: 5,
    Ability.LIMITED_RANGE: MAX_RANGE,
    Ability.RELOCATE: MAX_SPEED,
    Ability.SHRAPNEL: 5,
    Ability.STEELY_RESOLVE: MAX_DEFENSE,
    Ability.STRIKE_AND_FADE: MAX_SPEED,
    Ability.SUPERIOR_ARMOR: MAX_DEFENSE,
    Ability.SUPERIOR_FRONTAL_ARMOR: MAX_DEFENSE,
}
HERO_NATIONS = ("canadian", "german", "italian", "japanese", "soviet", "uk", "us")
ABILITIES_BY_KEY = {ability.name.replace("_", "").casefold(): ability for ability in Ability} | {
    "angriff": Ability.BANZAI_CHARGE,
    "defensivepreparation": Ability.PREPARED_DEFENSE,
    "fixedgun": Ability.NO_TURRET,
    **{f"{nation}hero": Ability.HERO for nation in HERO_NATIONS},
}


def make_ability_mask(*abilities: Ability) -> int:
    """Return a bit mask. Only its first MASK_BITS bits can be tested against the field `abilities`."""
    return sum(1 << ability for ability in set(abilities))


@inlined
def has_ability(holder: Any, ability: Ability) -> bool:
    """Return whether `ability` is set in the bit masks of `holder`, which is a card or a side."""
    mask = holder.abilities if ability.value < MASK_BITS else holder.high_abilities
    return bool(mask >> ability.value % MASK_BITS & 1)


def get_ability_key(text: str) -> str:
    """Return the letters of an ability's name, in one spelling."""
    return re.sub(r"[\W\d_]", "", text.casefold()).replace("armour", "armor").replace("defence", "defense")


def parse_amount(text: str, label: str, minimum: int, maximum: int) -> int:
    """Return the one number in `text`, which names the ability `label`."""
    numbers = re.findall(r"[-−]?\d+", text)
    if len(numbers) != 1 or numbers[0] not in map(str, range(minimum, maximum + 1)):
        raise ValueError(f"{text[:60]!r} needs a number from {minimum} to {maximum}, as in '{label} 2'")
    return int(numbers[0])


def parse_ability(text: str) -> tuple[Ability, int] | None:
    """Parse `Close Assault 6` as an ability and its amount (1 if it takes none). Return None for any other text."""
    if (ability := ABILITIES_BY_KEY.get(get_ability_key(text))) is None:
        return None
    if ability not in MAX_AMOUNTS:
        return None if re.search(r"\d", text) else (ability, 1)
    minimum = int(ability is not Ability.COMMANDER_ABILITIES)
    return ability, parse_amount(text, ability.label, minimum, MAX_AMOUNTS[ability])
