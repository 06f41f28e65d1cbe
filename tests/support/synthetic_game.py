"""A game whose units have known values: force a wins with probability logistic(β · log(Sa / Sb))."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from simcc.engine.battle.armies import ARMIES, decode_armies
from simcc.engine.battle.kill_vp import KILL_VP_PER_POINT, compute_kill_vp
from simcc.engine.battle.model import BATTLE_OUTCOMES, NO_UNIT, BattleModel
from simcc.engine.battle.starting_vp import UNSPENT_VP, compute_starting_vp
from simcc.engine.model import PreparedInputs
from simcc.engine.nations import NATIONS
from simcc.engine.parameters import Choice, Integer, Number, Text
from simcc.engine.rng import compute_splitmix
from simcc.engine.roster import BaseUnit, Roster
from simcc.games import add_model

ROLE_ADVANTAGE = 0.1  # in logits, for each side in turn
VP_LOGIT = 0.1
LOSS_RATE = 0.5  # the share of a force's kill VP that its enemy scores
ROW = np.dtype([("logit", float), ("first", np.int64), ("shots", np.int64)])


class SyntheticUnit(BaseUnit):
    armour: int = 1
    gun: int = 1
    speed: int = 1  # worth nothing
    is_armed: bool = True
    prey: str = ""  # the unit that it counters
    burden: int = 0  # points that it takes from its side
    starting_vp: int | None = None
    kill_vp: int | None = None  # 0 by default


def compute_true_value(unit, terrain="open"):
    return (unit.armour if terrain == "open" else 10) * unit.gun / 20 - unit.burden


def compute_troop_logits(armies):
    """Italian troops are stronger than all others, and Russian ones improve each year."""
    nations, years = decode_armies(armies)
    return 1.0 * (nations == NATIONS.index("Italian")) + 0.4 * (years - 1942) * (nations == NATIONS.index("Russian"))


@dataclass(frozen=True, kw_only=True)
class SyntheticBattle(BattleModel):
    def matchups(self, roster, a, b, first_trials, settings):
        values = np.array([compute_true_value(unit, settings["terrain"]) for unit in roster.units] + [0.0])
        assert NO_UNIT == -1
        a_strength, b_strength = (np.maximum(settings["base"] + values[force].sum(axis=1), 1e-3) for force in (a, b))
        kill_vp = np.array([*(self.get_kill_vp(unit, settings) for unit in roster), 0])
        lead = settings["a_vp"] + compute_starting_vp(roster, a, b, settings)
        lead = lead + LOSS_RATE * (kill_vp[b].sum(axis=1) - kill_vp[a].sum(axis=1))
        logit = settings["beta"] * np.log(a_strength / b_strength) + VP_LOGIT * lead
        if self.has_national_troops(settings) and ARMIES in settings:
            logit += np.subtract(*compute_troop_logits(settings[ARMIES]).T)
        for hunter, unit in enumerate(roster.units):
            if unit.prey:
                prey = roster.find_index(unit.prey)
                for sign, own, other in ((1, a, b), (-1, b, a)):
                    logit += sign * 1.5 * ((own == hunter).any(axis=1) & (other == prey).any(axis=1))
        rows = np.zeros(len(a), ROW)
        rows["logit"], rows["first"], rows["shots"] = logit, first_trials + settings["dice"] * 2**52, settings["shots"]
        return PreparedInputs(rows, notes=("Played by a formula.",))

    def play(self, job):
        trials = job.setup.rows["first"][:, None] + np.arange(job.start, job.stop)
        with np.errstate(over="ignore"):
            uniform = compute_splitmix(compute_splitmix(np.uint64(job.seed), 1), trials.astype(np.uint64)) / 2.0**64
        probability = special.expit(job.setup.rows["logit"][:, None] + ROLE_ADVANTAGE * (1 - 2 * (trials % 2)))
        shots = np.broadcast_to(job.setup.rows["shots"][:, None], uniform.shape)
        draw = np.abs(uniform - probability) < 0.1 * probability * (1 - probability)
        return np.stack([(uniform < probability) & ~draw, (uniform >= probability) & ~draw, draw, shots], axis=-1)

    def prepare(self, cells):
        variants, indices = cells.group_variants(*cells.parameters)
        rows = []
        for variant in variants:
            roster = variant.build_roster()
            a, b = ([roster.find_index(unit.name) for unit in roster.parse_force(variant[side])] for side in "ab")
            rows.append(self.matchups(roster, np.array([a]), np.array([b]), 0, variant.values).rows)
        return PreparedInputs(np.concatenate(rows)[indices], notes=("Played by a formula.",))

    def has_national_troops(self, settings):
        return settings["troops"] == "own"

    def get_pricing_exclusion(self, unit, settings):
        return None if unit.gun else "it has no gun"

    def get_kill_vp(self, unit, settings):
        return compute_kill_vp(unit, settings, 0)

    def can_attack(self, unit):
        return unit.is_armed

    def get_kind_label(self, kind):
        return kind.upper()

    def has_base_force(self, settings):
        return settings["base"] > 0


GAME = SyntheticBattle(
    name="synthetic.battle",
    doc="Known values.",
    example="",
    parameters=(
        Text("a", ""),
        Text("b", ""),
        Number("beta", "", 4.0, high=20),
        Number("base", "", 0.0, high=100),
        Integer("shots", "", 7),
        Integer("dice", "Selects other random numbers.", 0),
        Choice("troops", "", "same", ("same", "own")),
        Integer("a_vp", "", 0, low=-99),
        UNSPENT_VP,
        KILL_VP_PER_POINT,
        Choice("terrain", "In fog, armour counts for nothing.", "open", ("open", "fog"), ruling=True),
    ),
    outcomes=BATTLE_OUTCOMES,
    trials_per_job=20_000,
    budgets=(10, 20, 30),
    default_budget=20,
    reference_unit="Medium",
    reference_plural="Mediums",
    priced_stats=("armour", "gun", "speed"),
    max_purchases=40,
    formula_stats=(("armour", range(3, 17)), ("gun", range(3, 17))),
    vp_parameter="a_vp",
)
add_model(GAME)

STATS = {  # armour, gun and cost. The values total 40, as the costs do.
    "Scout": (5, 6, 2),  # worth 1.5
    "Light": (6, 10, 3),  # 3
    "Bunker": (14, 5, 7),  # 3.5
    "Hunter": (6, 15, 3),  # 4.5
    "Medium": (10, 10, 5),  # 5
    "Cruiser": (11, 10, 7),  # 5.5
    "Assault": (14, 10, 7),  # 7
    "Heavy": (20, 10, 6),  # 10
}


def build_roster(*extra, **changes):
    """Return the units of `STATS`, with `changes` applied by unit name, followed by the `extra` units."""
    fields = ({"name": name, "armour": armour, "gun": gun, "cost": cost} for name, (armour, gun, cost) in STATS.items())
    return Roster([*(SyntheticUnit(**stats | changes.get(stats["name"], {})) for stats in fields), *extra])


def compute_true_prices(roster):
    """True values by name, on the scale of the costs."""
    scale = sum(unit.cost for unit in roster) / sum(map(compute_true_value, roster))
    return {unit.name: scale * compute_true_value(unit) for unit in roster}


def build_national_roster():
    """Return two equal nations, and one whose units cannot be worth 20 points within the limit on copies."""
    stats = {"Light": (6, 10), "Medium": (10, 10), "Heavy": (16, 10)}
    units = [
        SyntheticUnit(name=f"{nation} {name}", nation=nation, year=1942, armour=armour, gun=gun, cost=armour // 2)
        for nation in ("German", "Russian")
        for name, (armour, gun) in stats.items()
    ]
    weak_units = [
        SyntheticUnit(name=f"Tankette {gun}", nation="Italian", year=1942, armour=2, gun=gun, cost=2) for gun in (2, 4)
    ]
    return Roster([*units, *weak_units])
