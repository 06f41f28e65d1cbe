"""An independent implementation of the attack rules, for icepool and for validating event logs."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

import icepool

from tests.support.aam.modifier_oracle import ATTACKER_MODIFIERS, HOLDER_CONDITIONS, TARGET_MODIFIERS

BANDS = ("short", "medium", "long")
SPECIAL_ATTACKS = ("Bombs", "Headshot", "Rocket Salvo")
SECOND_ATTACKS = ("Double Shot", "Additional Hull-Mounted Cannon", "All Guns Blazing", "Extra Hull-Mounted Cannon")
SECOND_ATTACKS += ("Extra Machine Guns", "Firepower", "Multiturreted", "Rapid Fire", "Strafe")
INDEPENDENT_GUNS = (
    "Additional Hull-Mounted Cannon",
    "Extra Hull-Mounted Cannon",
    "Extra Machine Guns",
    "Multiturreted",
)


@cache
def read_amounts(abilities):
    """Return each ability's number, or 1 if it takes none."""
    return {
        name: int(number or 1) for name, number in (re.fullmatch(r"(.*?) ?(\d*)", text).groups() for text in abilities)
    }


@dataclass(eq=False)
class Piece:
    unit: object
    side: int = 0
    state: set = field(default_factory=set)  # of `disrupted` and `damaged`
    terrain: frozenset = frozenset()
    has_moved: bool = False
    has_attacked: bool = False
    has_attacked_this_turn: bool = False
    targets: set = field(default_factory=set)  # of this turn
    found_units: list = field(default_factory=list)  # for Improvisation

    def __post_init__(self):
        self.amounts, self.kind = read_amounts(self.unit.abilities), self.unit.kind
        self.is_artillery = self.kind == "soldier" and self.unit.subtype == "Artillery"
        self.is_commander = "Commander Abilities" in self.amounts
        self.is_fanatic = self.has_any("Fanatic", "Hero")

    def get_amount(self, ability):
        return self.amounts.get(ability, 0)

    def has_any(self, *abilities):
        return not self.amounts.keys().isdisjoint(abilities)

    def get_first(self, abilities):
        return next((ability for ability in abilities if ability in self.amounts), None)

    @property
    def is_penalized(self):
        return "damaged" in self.state or ("disrupted" in self.state and not self.has_any("Veteran Crew"))

    @property
    def has_cover(self):
        covering = {"forest", "town", "hill", "pillbox"} | ({"marsh"} if self.kind == "soldier" else set())
        return self.kind != "aircraft" and bool(self.terrain & covering)


class EmptyWorld:
    """The surroundings of an attack that involves no third unit."""

    def list_holders(self, piece, ability, radius):
        return []

    def has_adjacent_commander(self, piece):
        return False

    has_recent_kill = has_antiair_friend = has_adjacent_commander

    def has_enemy_soldier_within(self, piece, radius):
        return False


@dataclass
class Attack:
    """`weapon` is the ability that gives the attack, or None for the normal one."""

    piece: Piece
    target: Piece
    distance: int
    world: object = field(default_factory=EmptyWorld)
    weapon: str | None = None
    is_defensive: bool = False
    is_splash: bool = False
    is_ahead: bool = True
    is_behind: bool = False
    is_rear: bool = False

    def __post_init__(self):
        piece, target = self.piece, self.target
        self.reach = piece.get_amount("Limited Range") or piece.get_amount("Enhanced Range") or 8
        short, medium = (2, 5) if target.kind == "aircraft" and piece.has_any("Agility") else (1, 4)
        self.max_range = max(self.reach, piece.get_amount("Extended Range") * (target.kind == "vehicle"))
        medium = max(medium, min(6, self.max_range)) if self.is_commanded(piece, "Improved Accuracy") else medium
        self.band = BANDS[(self.distance > short) + (self.distance > medium)]
        self.totals = Counter()
        for subject, modifiers in ((piece, ATTACKER_MODIFIERS), (target, TARGET_MODIFIERS)):
            for name, (radius, stat, get_amount) in modifiers.items():
                condition = HOLDER_CONDITIONS.get(name, lambda *_: True)
                if (
                    name in subject.amounts
                    if radius is None
                    else any(condition(self, holder) for holder in self.world.list_holders(subject, name, radius))
                ):
                    self.totals[stat] += get_amount(self)

    def is_commanded(self, piece, ability):
        return piece.kind == "soldier" and any(each.is_commander for each in self.world.list_holders(piece, ability, 1))

    def has_enemy_soldier_within(self, radius):
        is_target_near = (
            self.target.kind == "soldier" and self.distance <= radius and isinstance(self.world, EmptyWorld)
        )
        return is_target_near or self.world.has_enemy_soldier_within(self.piece, radius)

    def count_card_dice(self):
        piece, kind, band = self.piece, self.target.kind, self.band
        band = "short" if self.distance <= 1 + self.totals["short"] else band
        column = f"{'vehicle' if kind == 'vehicle' else 'soldier'}_{band}"
        dice = getattr(piece.unit, column) * (self.distance <= self.max_range or band != self.band)
        if kind == "aircraft" and (
            piece.has_any("Bombardment") or (piece.is_artillery and not piece.has_any("Antiair"))
        ):
            return 0
        dice += 2 * bool(dice and kind == "soldier" and piece.has_any("Steady Firing"))
        if kind != "aircraft" and self.distance <= 8:
            dice = max([dice, *(getattr(unit, column) for unit in piece.found_units)])
        if self.is_rear and self.target.has_any("Open Back") and (self.distance <= self.reach or band != self.band):
            dice = max(dice, getattr(piece.unit, f"soldier_{band}"))
        return max(dice, self.assault_dice)

    @property
    def assault_dice(self):
        ability = {"vehicle": "Close Assault", "soldier": "Hand to Hand"}.get(self.target.kind)
        return self.piece.get_amount(ability) * (self.distance == 0)

    def count_weapon_dice(self):
        kind, distance, dice = self.target.kind, self.distance, self.count_card_dice()
        band, is_hull_shot = (distance > 1) + (distance > 4), self.is_ahead and distance <= 8
        return {
            "Additional Hull-Mounted Cannon": (12, 10, 8)[band] * (is_hull_shot and kind == "vehicle"),
            "Extra Hull-Mounted Cannon": (8, 7, 5)[band] * (is_hull_shot and kind != "aircraft"),
            **dict.fromkeys(("All Guns Blazing", "Extra Machine Guns", "Strafe"), dice * (kind == "soldier")),
            "Firepower": dice * (distance == 0),
            "Banzai Charge": dice * (distance == 0 and kind != "aircraft"),
            "Bombs": {"soldier": 12, "vehicle": 8}.get(kind, 0) * (distance == 0),
            "Headshot": 6 * (kind == "vehicle" and dice > 0),
            "Rocket Salvo": {"soldier": 10, "vehicle": 5}.get(kind, 0) * (dice > 0 or self.is_splash),
        }.get(self.weapon, dice)

    @property
    def uses_card_dice(self):
        return self.weapon not in SPECIAL_ATTACKS and "Cannon" not in (self.weapon or "")

    @property
    def is_flame(self):
        return (
            self.piece.has_any("Flamethrower")
            and self.uses_card_dice
            and self.distance <= 1
            and self.target.kind != "aircraft"
        )

    @property
    def dice(self):
        piece, base_dice = self.piece, self.count_weapon_dice()
        is_fixed = piece.has_any("Fixed Howitzer") or (piece.has_any("No Turret") and self.target.kind == "vehicle")
        is_barred = self.totals["ban"] or (piece.kind == "vehicle" and is_fixed and not self.is_ahead)
        if not base_dice or (is_barred and not self.is_splash):
            return 0
        return base_dice + self.totals["dice"] + (self.distance == 0 and self.is_commanded(piece, "Tenacity"))

    @property
    def hit_on(self):
        piece = self.piece
        bonus = (
            self.totals["die"] - piece.get_amount("Inaccurate") + bool(self.target.state and piece.has_any("Ruthless"))
        )
        if self.target.kind != "aircraft":
            bonus += piece.get_amount("Crack Shot") + (self.weapon == "Banzai Charge")
        elif not (piece.has_any("Antiair", "Ace") or self.world.has_antiair_friend(piece)):
            bonus -= 1
        return sorted([2, 4 + piece.is_penalized - bonus, 6])[1]

    @property
    def defense(self):
        target = self.target
        printed = target.unit.rear_defense if self.is_rear else target.unit.defense
        bonus = self.totals["defense"] + (target.is_artillery and self.is_commanded(target, "Prepared Defense"))
        return 3 if self.weapon == "Headshot" else max(printed - bool(target.state), 1) + bonus

    @property
    def cover_roll(self):
        """The minimum passing roll, or None if there is no roll."""
        piece, target, totals = self.piece, self.target, self.totals
        is_assault = self.uses_card_dice and 0 < self.assault_dice == self.count_card_dice()
        if (
            is_assault
            or self.is_flame
            or piece.has_any("Bombardment")
            or self.weapon == "Headshot"
            or totals["no cover"]
        ):
            return None
        if target.kind == "aircraft" or not target.has_cover:
            return 6 if totals["cover on 6"] and target.kind != "aircraft" else None
        minimum = {"soldier": 4, "vehicle": 5}[target.kind] + (self.distance == 0) - ("pillbox" in target.terrain)
        minimum += piece.get_amount("Seasoned Crew") + self.is_commanded(piece, "Pinpointer") - totals["cover"]
        return 1 if totals["sure cover"] else max(minimum, 2) if minimum <= 6 else None

    def count_successes(self, success_count, six_count):
        weight = max(self.piece.get_amount("Shrapnel") * (self.target.kind == "soldier"), 1)
        return weight * (success_count + six_count * self.piece.get_amount("Vast Experience"))

    def count_hits(self, successes):
        target, defense = self.target, self.defense
        if self.weapon == "Headshot":
            return int(successes >= 3)
        margins = target.get_amount("Superior Armor"), target.get_amount("Steely Resolve"), 1
        margin = max(*margins, target.get_amount("Superior Frontal Armor") * (not self.is_rear))
        free_success = self.piece.has_any("Sirens") and target.kind == "soldier"
        return (
            3
            if successes >= 2 * defense
            else 2
            if successes >= defense + margin
            else int(successes + free_success >= defense)
        )


def get_fire_roll(piece):
    return 3 if piece.has_any("Highly Flammable") else 5 if piece.has_any("Fire Hazard") else None


def resolve_hits(hits, target, has_armor):
    hits -= hits >= 2 and has_armor and target.kind == "vehicle"
    if hits >= 3 or (hits == 2 and (target.kind != "vehicle" or "damaged" in target.state)):
        return "destroyed"
    return ("no_effect", "disrupted", "damaged")[hits]


def apply_casualty_abilities(effect, target, get_die):
    """Return the effect after Endurance, fire and determination. `get_die` is called at most once."""
    if effect == "destroyed" and target.has_any("Endurance"):
        effect = "disrupted" if get_die() >= 5 else effect
    elif effect == "damaged" and get_fire_roll(target):
        effect = "destroyed" if get_die() >= get_fire_roll(target) else effect
    if target.is_fanatic:
        return "no_effect" if effect == "disrupted" else effect
    return "destroyed" if effect != "no_effect" and target.has_any("Lack of Determination") else effect


def roll_attack(attack, earlier_hits, may_reroll):
    """Return a die of (total hits, whether the re-roll is left). A total of 99 means destroyed at once."""
    piece, hit_on, dice, cover_roll = attack.piece, attack.hit_on, attack.dice, attack.cover_roll
    has_ammo = piece.has_any("Plentiful Ammo") and piece.kind != "aircraft"
    is_guard, counts_sixes = (
        piece.has_any("Guard Crew") and not has_ammo,
        piece.has_any("Vast Experience", "Flamethrower"),
    )
    face = icepool.d6.reroll([1], depth=1) if has_ammo else icepool.d6
    score = face.map(
        lambda face: icepool.Vector([int(face >= hit_on), int(face == 6 and counts_sixes), int(face == 1 and is_guard)])
    )
    pool = (dice @ score).map(lambda roll: icepool.Vector([roll[0], roll[1], min(roll[2], 1)]), star=False)
    pool = pool.map(lambda roll: score + roll if roll[2] else roll, star=False)
    pool = pool.map(lambda roll: icepool.Vector([roll[0], roll[1], 0]), star=False)

    def score_roll(roll, is_reroll_left):
        if attack.is_flame and roll[1] >= 3 and not attack.is_defensive:
            return 99, False
        hits = attack.count_hits(attack.count_successes(roll[0], roll[1]))
        covered_hits = 0 if attack.is_defensive else int(hits > 0 and not earlier_hits)
        totals = (icepool.d6 >= (cover_roll or 7)).if_else(earlier_hits + covered_hits, earlier_hits + hits)
        return totals.map(lambda total: (min(total, 1) if attack.is_defensive else total, is_reroll_left))

    def reroll_miss(roll):
        if not may_reroll or roll[0] == dice:
            return score_roll(roll, may_reroll)
        return icepool.d6.map(lambda face: score_roll((roll[0] + (face >= hit_on), roll[1] + (face == 6)), False))

    result = pool.map(reroll_miss, star=False)
    is_flammable = attack.target.has_any("Flammable") and not attack.is_defensive
    return (icepool.d6 >= 5).if_else((99, False), result) if is_flammable else result


def compute_effect_distribution(
    unit, target_unit, distance, facing, terrain, state, attacker_state, is_defensive=False, is_special=False
):
    """Return an icepool die of effect names."""
    piece, target = Piece(unit), Piece(target_unit, 1, terrain=frozenset([terrain] * (target_unit.kind != "aircraft")))
    for each, name in ((piece, attacker_state), (target, state)):
        each.state = {name} - {"fresh"} - ({"disrupted"} if each.is_fanatic else set())
    is_rear, second = target.kind == "vehicle" and (facing != "front" or not distance), piece.get_first(SECOND_ATTACKS)
    weapons = [None] if second in (None, "Strafe", "Multiturreted") else [None, second]
    weapons = (
        [None] * (1 + (second == "Double Shot"))
        if is_defensive
        else [piece.get_first(SPECIAL_ATTACKS)]
        if is_special
        else weapons
    )
    attacks = [
        Attack(
            piece, target, distance, weapon=weapon, is_defensive=is_defensive, is_ahead=distance > 0, is_rear=is_rear
        )
        for weapon in weapons
    ]
    attacks = [attack for attack in attacks if attack.dice and (attacks[0].dice or second in INDEPENDENT_GUNS)]
    result = icepool.Die(
        [(0, piece.has_any("Lead the Way") or (piece.has_any("Hardened Veteran") and not is_defensive))]
    )
    for attack in attacks:
        result = result.map(lambda hits, may_reroll, attack=attack: roll_attack(attack, hits, may_reroll), star=True)
    has_armor = target.has_any("Heavy Armor") and "damaged" not in target.state

    def resolve_total(hits, _):
        effect = resolve_hits(hits, target, has_armor)
        return (
            "destroyed"
            if hits >= 99
            else icepool.d6.map(lambda die: apply_casualty_abilities(effect, target, lambda: die))
        )

    return result.map(resolve_total, star=True)
