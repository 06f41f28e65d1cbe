"""Battles against exact chains and closed forms."""

import pandas as pd
import pytest

import simcc
from simcc.dice import Die
from simcc.engine.model import Job
from simcc.plugins.army.job_model import play_job
from simcc.plugins.army.state import Event
from simcc.study.sweep import parse_grid
from tests.support.army.oracle import compute_binomial, solve_battle

RESULTS = ["a_wins", "b_wins", "draw"]
STATS = {"Foot": (1, 4, 1), "Guard": (2, 5, 1), "Ogre": (3, 3, 3)}  # attacks, armour, health


def list_figures(**counts):
    return [(name, STATS[name][2]) for name, count in counts.items() for _ in range(count)]


def compute_damage(attacker, target):
    return compute_binomial(STATS[attacker][0], (7 - STATS[target][1]) / 6)


@pytest.fixture
def play(write_sheet):
    """Return a function that plays a game in which an attack deals `damage` on a d6 roll of `hit` or more."""

    def play_battle(sheet, a, b, trials=1, morale=None, **settings):
        @simcc.game(morale=morale)
        def duel(attacker, roll=Die(6)):
            return attacker.damage * (roll >= attacker.hit)

        return simcc.odds(duel, a=a, b=b, units=write_sheet(sheet), trials=trials, jobs=1, **settings).iloc[0]

    return play_battle


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ({}, {}),
        ({"fire": "alternate", "first": "a"}, {"first": "a"}),
        ({"fire": "alternate", "first": "b"}, {"first": "b"}),
        ({"spill": True}, {"spill": True}),
        ({"frontage": 2}, {"frontage": 2}),
    ],
)
def test_stack_battle_agrees_with_its_markov_chain(legions, legion_sheet, assert_agrees, settings, options):
    a, b = list_figures(Foot=4, Ogre=1), list_figures(Foot=1, Guard=2, Ogre=1)
    exact = solve_battle(a, b, compute_damage, strike_order=["Ogre", "Guard", "Foot"], **options)
    forces = {"a": "Ogre + 4x Foot", "b": "2x Guard + Foot + Ogre"}
    sampled = simcc.odds(legions, units=legion_sheet, losses="sheet", trials=200_000, jobs=1, **forces, **settings)
    assert_agrees(sampled, pd.DataFrame([exact], columns=RESULTS), RESULTS)


def test_sides_swap_the_first_turn_by_default(legions, legion_sheet, assert_agrees):
    a, b = list_figures(Foot=6), list_figures(Guard=4)
    exact = [solve_battle(a, b, compute_damage, strike_order=[*STATS], first=side) for side in "ab"]
    sampled = simcc.odds(legions, units=legion_sheet, a="6x Foot", b="4x Guard", fire="alternate", trials=100_000)
    assert_agrees(sampled, pd.DataFrame(exact, columns=RESULTS).mean().to_frame().T, RESULTS)


def test_cheapest_units_fall_first_whatever_the_sheets_order(legions, legion_sheet, assert_agrees):
    a, b = list_figures(Ogre=1, Foot=3), list_figures(Guard=4)
    exact = solve_battle(a, b, compute_damage, strike_order=["Ogre", "Guard", "Foot"])
    settings = {"a": "3x Foot + Ogre", "b": "4x Guard", "losses": "cheapest", "Ogre.cost": 1}
    sampled = simcc.odds(legions, settings, units=legion_sheet, trials=100_000)
    assert_agrees(sampled, pd.DataFrame([exact], columns=RESULTS), RESULTS)


GUNS = """
    name,hit,damage,health,move,range,figures,cost
    Gun,1,1,1,0,12,1,5
    Runner,1,1,1,5,0,1,5
    Wall,1,0,1,0,0,1,5
    Cannon,1,3,1,0,12,1,5
    Squad,1,0,1,0,0,4,5
"""


def test_guns_fire_while_the_enemy_closes(play):
    # The runners are at 15, 10, 5 and then in contact, where the gun falls.
    result = play(GUNS, "Gun", "9x Runner", distance=20)
    assert (result.b_wins, result.length, result.b_losses) == (1, 4, 3)


def test_attackers_aim_at_the_threat_and_never_at_a_fallen_figure(play):
    result = play(GUNS, "2x Gun", "3x Wall + Gun", distance=0, fire="alternate", first="a")
    assert (result.a_wins, result.a_losses, result.shots, result.length) == (1, 0, 4, 2)


def test_random_losses_fall_on_each_figure_alike(play):
    result = play(GUNS, "Gun", "3x Wall + Gun", 20_000, fire="alternate", first="a", losses="random")
    assert result.a_wins == pytest.approx(1 / 4, abs=0.012)


@pytest.mark.parametrize(("spill", "losses"), [(False, 1), (True, 3)])
def test_excess_damage_is_lost_unless_it_spills(play, spill, losses):
    assert play(GUNS, "Cannon", "Squad", rounds=1, spill=spill).b_losses == losses


@pytest.mark.parametrize(("tiebreak", "outcome"), [("draw", "draw"), ("health", "a_wins")])
def test_tiebreak_decides_an_unfinished_battle(play, tiebreak, outcome):
    assert play(GUNS, "Gun", "Squad", rounds=2, tiebreak=tiebreak)[outcome] == 1


def test_stalemate_ends_at_once(play):
    result = play(GUNS, "Wall", "Wall", rounds=1_000)
    assert (result.draw, result.length) == (1, 1)


def test_only_the_unit_that_lost_a_figure_tests_morale_before_the_break_point(play):
    result = play(GUNS, "Gun", "3x Squad", 20_000, lambda lost, roll=Die(6): roll > 1 + lost, rounds=1)
    assert result.b_losses == pytest.approx(1 + 3 * 2 / 6, abs=0.04)


def test_every_unit_tests_morale_from_the_break_point(play):
    options = {"trials": 20_000, "morale": lambda roll=Die(6): roll > 3, "rounds": 1}
    assert play(GUNS, "2x Gun", "8x Wall", break_point=0.25, **options).b_losses == pytest.approx(2 + 6 / 2, abs=0.04)
    assert play(GUNS, "2x Gun", "8x Wall", break_point=0.26, **options).b_losses == 2


def test_moved_is_true_only_in_the_round_of_the_charge(write_sheet):
    @simcc.game(distance=4, rounds=3, spill=True)
    def charge(attacker, moved):
        return attacker.move and (5 if moved else 1)

    sheet = write_sheet("name,move,figures,cost\nLancer,4,1,1\nCrowd,0,20,1")
    assert simcc.odds(charge, a="Lancer", b="Crowd", units=sheet, trials=1).b_losses[0] == 7


def test_five_hundred_figures_a_side_follow_the_square_law(legions, legion_sheet):
    result = simcc.odds(legions, {"Foot.armour": 6}, a="500x Foot", b="400x Foot", units=legion_sheet, trials=200)
    # Lanchester's equations in whole rounds.
    a, b = 500, 400
    while b > 0:
        a, b = a - b / 6, b - a / 6
    assert (result.a_wins[0], 500 - result.a_losses[0]) == (1, pytest.approx(a, rel=0.03))


def test_skirmish_logs_obey_ranges_moves_and_figure_counts():
    [model] = simcc.load_plugin("examples/skirmish.py")
    armies = {"a": "4x Trooper + 3x Raider + Brute + Marksman", "b": "2x Heavy Gun + 3x Hound Pack + 2x Flamer + Scout"}
    cells = parse_grid(model, armies, "examples/skirmish.csv")
    inputs, text = model.prepare(cells), " ".join(armies.values())
    units = [unit for unit in cells.roster() if unit.name in text]
    for trial in range(60):
        results, log = play_job(Job(model.name, inputs, 1, trial, trial + 1), 10_000)
        figures, advances, start = inputs.rows["counts"][0].tolist(), [[0] * len(units) for _ in "ab"], log[0, 4]
        for event, _, side, unit, *details in log[1:].tolist():
            assert figures[side][unit] > 0
            if event == Event.MOVE:
                assert details[0] <= units[unit].move
                advances[side][unit] += details[0]
            gaps = [start - advances[side][unit] - advance for advance in advances[1 - side]]
            nearest_gap = min(gap for gap, count in zip(gaps, figures[1 - side], strict=True) if count)
            assert nearest_gap >= 0
            if event == Event.ATTACK:
                target, distance, count, _, removed = details
                assert distance == gaps[target] <= units[unit].range
                assert removed <= min(count, figures[1 - side][target])
                assert count <= figures[side][unit]
                figures[1 - side][target] -= removed
            elif event == Event.MORALE:
                figures[side][unit] -= details[2]
        assert [sum(side) > 0 for side in figures] == results[0, 0, :2].tolist()
