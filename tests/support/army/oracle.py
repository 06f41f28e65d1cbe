"""The exact Markov chain of a stack battle, figure by figure, with no use of simcc.

An army is a tuple of figures in order of loss. A figure is its unit's name and its remaining health.
"""

from collections import Counter
from functools import cache
from math import comb


def compute_binomial(count, probability):
    return {k: comb(count, k) * probability**k * (1 - probability) ** (count - k) for k in range(count + 1)}


def solve_battle(a, b, damage, *, strike_order, first=None, spill=False, frontage=None):
    """Return the probabilities that a wins, that b wins and of a draw.

    `damage(attacker, target)` maps each damage to its probability. Figures strike in the `strike_order` of their names.
    `first` is the side that strikes first in each round, or None for simultaneous fire.
    """

    def apply_damage(army, amount):
        (name, health), *others = army
        if amount < health:
            return ((name, health - amount), *others)
        if spill and amount > health and others and others[0][0] == name:
            return apply_damage(others, amount - health)
        return tuple(others)

    @cache
    def compute_volley(attackers, army):
        states = {army: 1.0}
        for attacker in sorted((name for name, _ in attackers), key=strike_order.index)[:frontage]:
            next_states = Counter()
            for state, probability in states.items():
                for amount, chance in (damage(attacker, state[0][0]) if state else {0: 1}).items():
                    next_states[apply_damage(state, amount) if state else state] += probability * chance
            states = next_states
        return states

    def iterate_round(a, b):
        if first == "b":
            for new_a, p in compute_volley(b, a).items():
                yield from (((new_a, new_b), p * q) for new_b, q in compute_volley(new_a, b).items())
        else:
            for new_b, p in compute_volley(a, b).items():
                strikers = new_b if first == "a" else b
                yield from (((new_a, new_b), p * q) for new_a, q in compute_volley(strikers, a).items())

    @cache
    def solve(a, b):
        if not a or not b:
            return bool(a), bool(b), not a and not b
        changes = [(state, probability) for state, probability in iterate_round(a, b) if state != (a, b)]
        total = sum(probability for _, probability in changes)
        return tuple(sum(solve(*state)[index] * p for state, p in changes) / total for index in range(3))

    return solve(tuple(a), tuple(b))
