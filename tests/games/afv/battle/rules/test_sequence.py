"""Recorded battles, checked by the independent log validator."""

from collections import Counter
from itertools import groupby
from operator import itemgetter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import simcc
from simcc.games.afv.battle.state.card_fields import get_dice_sum
from simcc.games.afv.battle.state.event_log import Event
from simcc.games.afv.battle.state.player import TACTICS
from simcc.games.afv.cards import Action, FateEvent
from simcc.games.afv.units import load_roster
from tests.support.afv.log_validator import TEST_SCENARIOS, LogValidator, validate_battles

forces = st.lists(st.sampled_from([unit.name for unit in load_roster()]), min_size=1, max_size=7).map(" + ".join)


@pytest.mark.slow
@settings(max_examples=30)
@given(
    a=forces,
    b=forces,
    scenario=st.sampled_from(["meeting", "attack", "random", "random"]),
    map=st.sampled_from(["steppe", "farmland", "bocage", "village", "hills", "marsh"]),
    a_tactics=st.sampled_from([name for name in TACTICS if name != "expert"]),
    b_deck=st.sampled_from(["German", "French", "Russian"]),
    arcs=st.sampled_from(["wedge", "straight"]),
    seed=st.integers(0, 1_000),
)
def test_battles_between_any_two_forces_are_legal(**sampled):
    assert all(validator.event_counts[Event.END] == 1 for validator in validate_battles(3, **sampled))


@pytest.mark.slow
def test_every_rule_is_exercised_and_obeyed():
    seen = Counter()
    for scenario in (TEST_SCENARIOS / "landing.toml", TEST_SCENARIOS / "breakout.toml", "crossroads"):
        for tactics in ("balanced", "random"):
            for validator in validate_battles(24, scenario=str(scenario), a_tactics=tactics):
                seen += validator.event_counts
    for validator in validate_battles(8, a="3x M4 Rhino", b="2x Panzer IV", map="bocage"):
        seen += validator.event_counts
    tank_hunters = "Leader 9-2 + 12x Russian Rifle Squad + 12x Type 99 Mine"
    for validator in validate_battles(
        40,
        a="6x Churchill",
        b=tank_hunters,
        a_tactics="random",
        b_tactics="aggressive",
        map=str(TEST_SCENARIOS / "beach.toml"),
    ):
        seen += validator.event_counts
    special_cases = ["towing", "telephone", "secret mines", "weapon taken up", "fire from upstairs", "ambush by a tank"]
    special_cases += ["stack", "command bonus", "overstacking"]
    for decks in (("German", "Russian"), ("American", "Italian")):
        values = {"scenario": "random", "size": "company", "postures": "attack", "a_deck": decks[0], "b_deck": decks[1]}
        for validator in validate_battles(60, a="Panzer IV", b="M4 Sherman", a_tactics="random", **values):
            seen += validator.event_counts
    for validator in validate_battles(8, a="Leader 9-2 + 4x British 25-Pounder", b="3x Puma", a_tactics="random"):
        seen += validator.event_counts
    close_combat = {"a": "6x M4 Sherman", "b": "8x Panzerschreck", "a_tactics": "aggressive"}
    for validator in validate_battles(48, scenario=str(TEST_SCENARIOS / "landing.toml"), **close_combat):
        seen += validator.event_counts
    for validator in validate_battles(4, scenario="crossroads", a_tactics="expert", a_weight_search_rollouts=4):
        seen += validator.event_counts
    cards = [*(action.name for action in Action if action), *(f"event {event.name}" for event in FateEvent if event)]
    assert [rule for rule in (*Event, *special_cases, *cards) if not seen[rule]] == []


@pytest.mark.parametrize(
    ("fate_event", "effect"),
    [
        (FateEvent.INTERDICTION, Event.SUPPRESS),
        (FateEvent.MALFUNCTION, Event.JAM),
        (FateEvent.WALKING_WOUNDED, Event.REVIVE),
    ],
)
def test_the_validator_rejects_a_log_that_skips_a_compulsory_event(fate_event, effect):
    expected_events = [Event.FATE_EVENT, *[Event.RANDOM_HEX] * (fate_event != FateEvent.INTERDICTION), effect]
    validator, start = next(
        (validator, index)
        for validator in validate_battles(200, scenario="crossroads")
        for index, entry in enumerate(validator.log)
        if entry[3] == fate_event
        and [each[0] for each in validator.log[index:][: len(expected_events)]] == expected_events
    )
    skipping = LogValidator(validator.battle, validator.board, validator.inputs)
    end = next(index for index in range(start, len(validator.log)) if validator.log[index][0] == Event.TRIGGER_END)
    del skipping.log[start + len(expected_events) - 1 : end]
    with pytest.raises(AssertionError, match="FATE_EVENT"):
        skipping.validate_log({"scenario": "crossroads"}, 0)


def test_the_course_of_the_game_follows_the_vp_lead_in_its_log():
    settings = {"a": "3x Panzer IV", "b": "3x M4 Sherman", "a_vp": 1}
    change_counts, decided_turns = [], []
    for validator in validate_battles(24, **settings):
        leaders = [(entry[3] - 1, int(entry[5] < 0)) for entry in validator.log if entry[0] == Event.TURN and entry[5]]
        runs = [next(run) for _, run in groupby([*leaders, (validator.turn, validator.log[-1][1])], key=itemgetter(1))]
        change_counts.append(len(runs) - 1)
        decided_turns.append(runs[-1][0])
    table = simcc.odds("afv.battle", settings, trials=24)
    assert max(change_counts) > 1
    assert [table.lead_changes[0], table.decided_turn[0]] == pytest.approx(np.mean([change_counts, decided_turns], 1))


def test_a_gun_just_unloaded_holds_its_fire():
    battles = validate_battles(40, a="3x M3 Half-track + 3x M1 57mm", b="Puma", map="steppe", b_tactics="aggressive")
    assert sum(validator.event_counts["towing"] for validator in battles) > 40


@pytest.mark.slow
def test_a_spotted_gun_fires_at_infantry_at_once_or_not_at_all():
    battles = validate_battles(40, b="2x PaK 40 + 2x Puma", scenario="random", postures="attack", a_role="first")
    assert sum(validator.event_counts[Event.SPOT] for validator in battles) > 40


@pytest.mark.parametrize("stat", [1, 99])
def test_stats_at_their_limits(stat):
    changes = {
        f"Tiger I.{name}": stat for name in ("morale", "firepower", "range", "movement", "cover", "mg_firepower")
    }
    changes["Tiger I.cover"] = min(stat, 98)  # 99 would block sight outright
    for validator in validate_battles(4, a="3x Tiger I", b="2x Tiger I + 2x Firefly", scenario="random", **changes):
        assert validator.event_counts[Event.TURN]


@pytest.mark.slow
def test_cards_are_drawn_without_replacement():
    """Between two reshuffles no card is seen twice, and the first roll of a battle is as fair as the deck."""
    first_cards = []
    for validator in validate_battles(120, a="3x Tiger I", b="3x Firefly", map="steppe"):
        deck, sampled = Counter(validator.inputs.tables["decks"][0].cards[:72]), Counter()
        for event, side, _, *details in validator.log:
            if event == Event.TIME and side == 0:
                break
            index = {Event.DRAW_CARD: 0, Event.AIM: 2, Event.ATTACK: 1, Event.DEFEND: 1, Event.RALLY: 0}.get(event)
            if side == 0 and index is not None:
                sampled[details[index]] += 1
        assert sampled <= deck
        first_cards += [card for event, _, _, card, *_ in validator.log if event == Event.DRAW_CARD][:10]
    totals = np.bincount([get_dice_sum(card) for card in first_cards], minlength=13)[2:]
    assert stats.chisquare(totals, totals.sum() * (6 - abs(np.arange(2, 13) - 7)) / 36).pvalue > 0.001
