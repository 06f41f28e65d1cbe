import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import simcc
from simcc.engine.model import Job
from simcc.games.aam.abilities import Ability, has_ability
from simcc.games.aam.battle.state import BATTLE_STATE
from simcc.games.aam.battle.state.event_log import Event
from simcc.games.aam.battle.state.player_memory import BATTLE_WEIGHTS
from simcc.games.aam.campaign.file_schemas import OPERATION_DIRECTORY
from simcc.games.aam.campaign.model import CAMPAIGN, OPERATION
from simcc.games.aam.campaign.parameters import CAMPAIGN_WEIGHTS
from simcc.games.aam.campaign.state import CAMPAIGN_STATE, CampaignEvent
from simcc.games.aam.units import load_roster
from simcc.study.execution.sampling import Sampler
from simcc.study.sweep import parse_grid
from tests.support.aam.campaign_validator import ABILITY_TABLES, CampaignLogValidator
from tests.support.aam.force_fixtures import make_cells, make_unit

SHARE_WEIGHTS = (
    "armour_share",
    "infantry_share",
    "support_share",
    "points_per_slot",
    "soldiers_per_commander",
    "upgrade_factor",
)
MIXED = {"attacker_buying": "mixed", "defender_buying": "mixed"}
WINS = ["attacker_wins", "defender_wins", "draw"]


def record_campaign(model, trial, **settings):
    """Return the input builder, the campaign's final state, and each day's battle state."""
    builder = model.make_input_builder(parse_grid(model, settings))
    inputs, states, battles = builder.build_inputs(), np.zeros(1, CAMPAIGN_STATE), np.zeros(30, BATTLE_STATE)
    states["log"]["is_recording"] = battles["log"]["is_recording"] = True
    model.play_with_state(Job(model.name, inputs, 1, trial, trial + 1), states, battles)
    return builder, states[0], battles


def play_trials(count, **settings):
    return Sampler().play(OPERATION, OPERATION.prepare(parse_grid(OPERATION, {"accounts": True} | settings)), 0, count)


def draw_settings(rng):
    choices = {
        "core_points": [0, 40, 75, 150],
        "slots": [1, 6, 10, 15, 30],
        "roster_cap": [20, 90, 110, 300],
        "bank_limit": [0, 25, 100],
        "replacement_points": [30, 75, 120],
        "poor_points": [0, 15, 60],
        "excellent_points": [35, 90],
        "retire_percent": [0, 50, 100],
        "streak": [1, 2, 3],
        "first_day_allotments": [0, 1, 2],
        "salvage_roll": [2, 6],
        "kill_xp": [0, 1],
        "battle_xp": [1, 5],
        "capture_range": [2, 9],
        "defender_options": [0, 2],
        "turn_limit": [2, 30, 30],
    }
    choices |= dict.fromkeys(
        ["supply_lines", "streak_restarts", "damage_lasts", "spoils", "salvage", "experience"], (0, 1)
    )
    for side in ("axis", "allies"):
        choices |= {f"{side}_buying": ["worth", "worth", "mixed", "armour", "random"]}
        choices |= {f"{side}_banking": ["spend", "save"], f"{side}_retiring": ["upgrade", "never"]}
        choices |= {f"{side}_retreat": [0, 0.5, 1], f"{side}_withdrawal": [0, 1, 5], f"{side}_obstacles": [0, 0, 3]}
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.6}


@pytest.mark.slow
def test_points_are_conserved_and_no_limit_is_exceeded(tmp_path):
    winter = (OPERATION_DIRECTORY / "counterattack.toml").read_text()
    (tmp_path / "no_rifles.toml").write_text(winter.replace("rank =", 'banned = ["Mauser", "Mosin"]\nrank ='))
    (purge := tmp_path / "purge.toml").write_text('operations = ["barbarossa", "no_rifles.toml"]')
    event_counts, defaults = Counter(), {parameter.name: parameter.default for parameter in CAMPAIGN.parameters}
    for trial in range(200):
        settings = draw_settings(random.Random(trial)) if trial % 4 else {}
        builder, campaign, battles = record_campaign(
            CAMPAIGN, trial, campaign="east" if trial % 3 else purge, **settings
        )
        validator = CampaignLogValidator(builder, defaults | settings, battles)
        validator.validate_log(campaign.log.rows[: campaign.log.row_count].tolist())
        for account, flow in (("supplied", "supplied"), ("lost_to_bank", "over_bank"), ("spoils", "spoils")):
            assert campaign.game.result[account].tolist() == [
                player_account.flows[flow] for player_account in validator.accounts
            ]
        event_counts += validator.event_counts
    rare_events = {
        "platoon",
        "retired platoon",
        "over bank",
        "destroyed",
        "captured",
        "salvaged",
        "taken over",
        *ABILITY_TABLES,
    }
    rare_events.add("salvage repaired")
    assert set(event_counts) == {entry.name.lower() for entry in CampaignEvent} | rare_events


@pytest.mark.slow
def test_concession_captures_exactly_the_units_near_an_undisrupted_enemy():
    event_counts = Counter()
    for trial in range(60):
        settings = {"attacker_retreat": 0.8, "defender_retreat": 0.7, "defender_withdrawal": trial % 5, "length": 7}
        builder, campaign, battles = record_campaign(OPERATION, trial, defender_needs=4, **settings)
        hexes = builder.battlefields[0][0].grid
        for battle in battles[: campaign.game.result.days]:
            log, positions, disrupted = battle.log.rows[: battle.log.row_count].tolist(), {}, set()
            for event, side, number, first, second, *_ in log:
                event_counts[event] += 1
                if event in (Event.SET_UP, Event.STEP, Event.UNLOAD) and first >= 0:
                    positions[side, number] = first
                elif event == Event.EXIT:
                    assert positions.pop((side, number)) // hexes.rows == 14 * battle.game.sides[side].edge
                elif event == Event.BOARD or (event == Event.CASUALTY and first == 3):
                    positions.pop((side, number), None)
                elif event == Event.CASUALTY and second:
                    disrupted.add((side, number))
                elif event == Event.INITIATIVE:
                    disrupted = set()
            _, winner, _, ending, *_ = log[-1]
            captors = [hex for piece, hex in positions.items() if piece[0] == winner and piece not in disrupted]
            near = {
                piece
                for piece, hex in positions.items()
                if any(hexes.compute_distance(hex, other) <= 2 for other in captors)
            }
            captured = {(side, number) for event, side, number, *_ in log if event == Event.CAPTURE}
            assert captured == {piece for piece in near if piece[0] != winner and ending == 3}
    assert min(event_counts[event] for event in (Event.CAPTURE, Event.EXIT, Event.WITHDRAW)) > 0


def test_captured_units_lose_their_crews_abilities_and_salvaged_ones_start_damaged():
    found = Counter()
    for trial in range(40):
        builder, campaign, _ = record_campaign(
            OPERATION, trial, salvage_roll=1, length=1, attacker_needs=1, defender_needs=1, **MIXED
        )
        for army in campaign.game.armies:
            for member in army.members[: army.member_count]:
                unit = builder.offer_table.units[member.card_index]
                if {Ability.CRACK_SHOT, Ability.SEASONED_CREW} & set(unit.ability_amounts):
                    skilled = has_ability(member.card, Ability.CRACK_SHOT) or has_ability(
                        member.card, Ability.SEASONED_CREW
                    )
                    found[bool(member.is_spoil), skilled, bool(member.damaged) or unit.kind != "vehicle"] += 1
    assert {key for key in found if key[0]} == {(True, False, True)}
    assert {key[1] for key in found if not key[0]} == {True}


@pytest.mark.slow
def test_every_parameter_has_an_effect():
    baseline = {"slots": 9, "defender_options": 2, "battle_xp": 4, "length": 7, "defender_needs": 4, "attacker_rank": 1}
    baseline |= {"defender_rank": 1, "salvage_roll": 3, "attacker_retreat": 0.7, "defender_retreat": 0.7}
    alternatives = {
        "operation": "counterattack",
        "map": "ridge",
        "option_order": "tile",
        "objective_shift": 0,
        "slots": 12,
    }
    alternatives |= {"length": 4, "attacker_needs": 2, "defender_needs": 2, "first_day_allotments": 0, "streak": 1}
    alternatives |= {
        "second_ability_xp": 6,
        "third_ability_xp": 11,
        "option_obstacles": 1,
        "turn_limit": 3,
        "stack_limit": 2,
        "attacker_tactics": "cautious",
        "defender_tactics": "cautious",
        "attacker_preferred_unit": "Panzer IB",
        "defender_preferred_unit": "T-26B",
        "battle_xp": 1,
    }
    baseline |= MIXED  # these field every kind of unit
    alternatives |= dict.fromkeys(MIXED, "worth")
    baseline_outcomes = play_trials(300, **baseline)
    for parameter in OPERATION.parameters:
        # Other tests cover modelled_only, house_rules and the abilities that no unit of 1941 has use for.
        skipped = ("win_chance", "accounts", "high_gear", "modelled_only", "house_rules")
        if parameter.name in skipped or parameter.player_weight:
            continue
        current = baseline.get(parameter.name, parameter.default)
        if parameter.name in alternatives:
            value = alternatives[parameter.name]
        elif hasattr(parameter, "choices"):
            value = parameter.choices[1]
        else:
            value = not current if isinstance(current, bool) else current // 2 if current else 2
        assert any(
            not np.array_equal(play_trials(count, **baseline | {parameter.name: value}), baseline_outcomes[:, :count])
            for count in (10, 300)
        ), parameter.name


def test_outcomes_are_independent_of_threads_other_cells_and_roster_order():
    alone = simcc.odds("aam.operation", attacker_rank=1, trials=300, jobs=1)
    among = simcc.odds("aam.operation", operation="counterattack,barbarossa", attacker_rank="0:2", trials=300, jobs=2)
    assert among.iloc[4][[*WINS, "days"]].tolist() == alone.iloc[0][[*WINS, "days"]].tolist()
    reversed_inputs = OPERATION.prepare(make_cells(OPERATION, load_roster().units[::-1], accounts=True))
    assert (Sampler().play(OPERATION, reversed_inputs, 0, 100) == play_trials(100)).all()


def test_replay_matches_the_sampled_trial():
    for trial, outcomes in enumerate(play_trials(8)[0]):
        replay = simcc.replay("aam.operation", trial=trial)
        assert replay.lines[-1].startswith(f"  {['Germany', 'USSR'][outcomes[:3].argmax()]} wins the operation")
        assert len(replay.battles) == outcomes[3]
        winners = [line.split()[0] for line in replay.lines if ", as " in line]
        assert winners == [battle.lines[-1].split()[3] for battle in replay.battles]
        assert simcc.replay("aam.operation", trial=trial, battle=2).lines == replay.battles[1].lines


def test_replay_matches_the_snapshot():
    """After a change of rules or policies, read the new replay, and save it over this one."""
    assert f"{simcc.replay('aam.campaign', trial=1)}\n" == (Path(__file__).parent / "replay.txt").read_text("utf-8")


@pytest.mark.parametrize(
    "weight",
    [*CAMPAIGN_WEIGHTS.weights, *(each for each in BATTLE_WEIGHTS.weights if each.name == "withdrawal_attraction")],
    ids=lambda weight: weight.name,
)
def test_every_weight_has_an_effect(weight):
    settings = {"slots": 9, "defender_rank": 2, "defender_retreat": 0.8, "defender_needs": 3}
    if weight.name in SHARE_WEIGHTS:
        settings |= {"defender_buying": "mixed"}
    elif weight.name not in ("withdrawal_attraction", "strength_dependent"):
        settings = {"operation": "desert_ridge", "defender_options": 0, "battle_xp": 5, "attacker_rank": 2}
    if weight.name.startswith("terrain_"):
        settings |= {"map": "border", "defender_options": 2, "option_order": "objective+edge"}
    sweep = {f"defender_weight_{weight.name}": [weight.default, weight.low, weight.high]}
    outcomes = (play_trials(count, **settings | sweep) for count in (5, 100))
    assert any((default != low).any() or (default != high).any() for default, low, high in outcomes)


@pytest.mark.parametrize("buying", ["worth", "mixed"])
def test_identical_units_are_bought_equally_often_regardless_of_name(buying):
    units = [make_unit(name, "vehicle", nation="Germany") for name in ("Alpha", "Zulu")]
    units.append(make_unit("Foe", "vehicle", nation="USSR"))
    cells = make_cells(OPERATION, units, attacker_buying=buying, slots=2, length=1, attacker_needs=1, defender_needs=1)
    lines = [
        line for trial in range(60) for line in OPERATION.replay(cells, 1, trial).lines if "Germany fields" in line
    ]
    rosters = Counter(line.partition(": ")[2] for line in lines)
    assert min(rosters["2x Alpha"], rosters["2x Zulu"]) >= 6
    assert rosters["2x Alpha"] == pytest.approx(rosters["2x Zulu"], abs=18)
