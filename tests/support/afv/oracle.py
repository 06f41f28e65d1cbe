"""An independent implementation of the CC:AFV rolls, in icepool and fractions. It imports nothing from simcc."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
from icepool import d6

FACES = list(product(range(1, 7), repeat=2))
TOTALS = {total: (2 @ d6).probability(total) for total in range(2, 13)}
DEFENSES = Counter((white + red, white == red) for white, red in FACES)


@cache
def compute_hit_probability(distance, hindrance=0):
    return (d6 * d6 - hindrance).probability(">", distance)


def compute_bog_probability(bog, checks):
    return 1 - (2 @ d6).probability(">", bog) ** checks


def compute_spotting_probability(distance, hindrance):
    return (2 @ d6 + distance + hindrance <= 2 @ d6 + 6).probability(True)


def classify_defense(attack, defense, doubles, broken=False, civilian=False):
    if civilian:
        return "wrecked" if defense <= attack else "no_effect"
    if defense <= Fraction(attack, 2):
        return "wrecked"
    if defense < attack:
        return "wrecked" if broken else "gun_broken" if doubles else "broken"
    return "immobilized" if defense == attack else "no_effect"


@cache
def compute_defense_probabilities(strength, morale, broken=False, civilian=False):
    """Return the probability of each outcome. `strength` and `morale` include every modifier."""
    probabilities = dict.fromkeys(["no_effect", "immobilized", "broken", "wrecked", "gun_broken"], Fraction(0))
    for (roll, probability), ((total, doubles), count) in product(TOTALS.items(), DEFENSES.items()):
        probabilities[classify_defense(strength + roll, morale + total, doubles, broken, civilian)] += (
            probability * count / 36
        )
    return probabilities | {"broken": probabilities["broken"] + probabilities["gun_broken"]}


def list_recovery_outcomes(broken, morale):
    """Return ((broken, suppressed), probability) pairs for a Recover order."""
    if not broken:
        return [((False, False), 1)]
    return [((roll >= morale, roll == morale), probability) for roll, probability in TOTALS.items()]


def compute_kill_probability(
    firepower, morale, distance, shots, rally=0, cover=0, broken_morale=None, ties_suppress=False
):
    alive = {(False, False, cover): Fraction(1)}
    morales = (morale, broken_morale or morale)
    for _ in range(shots):
        next_states = Counter({state: mass * (1 - compute_hit_probability(distance)) for state, mass in alive.items()})
        for ((broken, suppressed, current_cover), mass), (roll, probability), ((total, doubles), count) in product(
            alive.items(), TOTALS.items(), DEFENSES.items()
        ):
            result = classify_defense(
                firepower + roll, morales[broken] - suppressed + current_cover + total, doubles, broken
            )
            if result != "wrecked":
                is_suppressed = suppressed or (ties_suppress and result == "immobilized")
                state = (broken or "broken" in result, is_suppressed, 0 if firepower + roll == 20 else current_cover)
                next_states[state] += mass * compute_hit_probability(distance) * probability * count / 36
        alive = Counter({state: mass * (1 - rally) for state, mass in next_states.items()})
        for (broken, _, current_cover), mass in next_states.items():
            for state, probability in list_recovery_outcomes(broken, morales[1] + current_cover):
                alive[(*state, current_cover)] += mass * rally * probability
    return 1 - sum(alive.values())


def solve_duel(firepowers, morales, distance, rally, repair, start=(False, False, "ready")):
    """Return the win probabilities of tanks a and b when a fires first from `start`, by a linear solve."""
    tanks = list(product([False, True], [False, True], ["ready", "broken", "lost"]))  # broken, suppressed, gun
    states = {state: index for index, state in enumerate(product([0, 1], tanks, tanks))}  # side, own tank, enemy
    transitions, wins = np.zeros((len(states), len(states))), np.zeros((len(states), 2))
    for (side, (was_broken, was_suppressed, was_gun), enemy), row in states.items():
        if was_gun == enemy[2] == "lost":
            continue
        crews = [((was_broken, was_suppressed), 1 - rally)]
        crews += [
            (crew, rally * probability) for crew, probability in list_recovery_outcomes(was_broken, morales[side])
        ]
        guns = [(was_gun, 1)]
        if was_gun == "broken":
            guns = [("ready", 0.3 * repair), ("lost", 0.2 * repair), ("broken", 1 - 0.5 * repair)]
        starts = Counter()
        for (crew, crew_chance), (gun, gun_chance) in product(crews, guns):
            starts[(*crew, gun)] += float(crew_chance * gun_chance)
        for (broken, is_suppressed, gun), mass in starts.items():
            hit_probability = float(compute_hit_probability(distance)) if gun == "ready" and not broken else 0
            transitions[row, states[1 - side, enemy, (broken, is_suppressed, gun)]] += mass * (1 - hit_probability)
            for (roll, probability), ((total, doubles), count) in product(
                TOTALS.items(), DEFENSES.items() if hit_probability else ()
            ):
                weight = mass * hit_probability * float(probability) * count / 36
                result = classify_defense(
                    firepowers[side] - is_suppressed + roll, morales[1 - side] - enemy[1] + total, doubles, enemy[0]
                )
                if result == "wrecked":
                    wins[row, side] += weight
                    continue
                enemy_gun = "broken" if result == "gun_broken" and enemy[2] == "ready" else enemy[2]
                enemy_state = (enemy[0] or "broken" in result, enemy[1], enemy_gun)
                transitions[
                    row, states[1 - side, enemy_state, (broken, is_suppressed, "broken" if roll == 2 else gun)]
                ] += weight
    fresh = (False, False, "ready")
    return np.linalg.solve(np.eye(len(states)) - transitions, wins)[states[0, start, fresh]]
