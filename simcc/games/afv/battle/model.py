"""`afv.battle`: two forces fight a whole game."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.conditions import format_conditions, format_pricing_hint, list_tactics
from simcc.engine.battle.model import NO_UNIT, BattleModel, Forces
from simcc.engine.battle.weights import EXPERT_TRIALS, has_search
from simcc.engine.board import Terrain
from simcc.engine.dtypes import allocate_aligned
from simcc.engine.errors import UserError
from simcc.engine.io.file_io import list_built_in_names
from simcc.engine.model import Job, PreparedInputs, Replay
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.roster import Roster
from simcc.games.afv.battle.inputs.input_builder import (
    RANDOM_SETTINGS,
    SCENARIO_SETTINGS,
    InputBuilder,
    load_named_boards,
    load_selected_scenario,
)
from simcc.games.afv.battle.inputs.pairings import FROM_PURCHASES
from simcc.games.afv.battle.inputs.parameters import HOUSE_RULES, OUTCOMES, PARAMETERS
from simcc.games.afv.battle.inputs.scenarios import RANDOM_SCENARIO, SIDES, Scenario
from simcc.games.afv.battle.inputs.setup_errors import make_capacity_error
from simcc.games.afv.battle.inputs.vp_rules import KILL_VP_SETTINGS, add_starting_vp, fill_kill_vp, get_unit_kill_vp
from simcc.games.afv.battle.kernel import play_on_map
from simcc.games.afv.battle.map_tables.builder import MAPS, get_map_tables
from simcc.games.afv.battle.map_tables.records import SetupArea
from simcc.games.afv.battle.map_tables.rule_tables import BUILT_IN_RULES, decode_rules
from simcc.games.afv.battle.players.tables import load_player_tables
from simcc.games.afv.battle.replay_formatter import ReplayFormatter
from simcc.games.afv.battle.state.battle import BATTLE_STATE, CATALOG_OFFSET
from simcc.games.afv.battle.state.input_records import MAX_PURCHASES, TRIAL_CYCLE, UNSPECIFIED, get_map_index
from simcc.games.afv.battle.state.player import WEIGHTS
from simcc.games.afv.units import CARRIED_KINDS, Unit

TYPICAL_UNIT_COUNT = 8  # the battle size for which `trials_per_job` is calibrated
TYPICAL_TROOP_COUNTS = (18, 36, 54)  # of both sides of a generated scenario, by size
BROKEN_MORALE_OFFSETS = (-2, -4)


def get_force_text(scenario: Scenario, side: str, given_text: str | None) -> str:
    additions: str = getattr(scenario.files[0], side).additions
    if given_text is None and not (additions or scenario.has_troops_for(side)):
        raise UserError(f"Give {side}=…: a force such as '2x Tiger I + Panzer IV'.")
    return additions if given_text is None else given_text


def get_rule_bytes(inputs: PreparedInputs, cell: int) -> bytes:
    index = inputs.rows["rules_index"][cell]
    return BUILT_IN_RULES if index == UNSPECIFIED else inputs.tables["house_rules"][index].tobytes()


def format_scenario(scenario: Scenario, settings: Mapping[str, Any]) -> str:
    if scenario.name == RANDOM_SCENARIO:
        return f"Scenario {scenario.name} ({settings['size']} a side)"
    return f"Scenario {scenario.name}" + " (no other troops)" * (not scenario.has_troops)


@dataclass(frozen=True, kw_only=True)
class AfvBattleModel(BattleModel):
    def prepare(self, cells: ParameterGrid) -> PreparedInputs:
        inputs = self.prepare_with_builder(cells)[0]
        return replace(inputs, notes=(*inputs.notes, format_pricing_hint(self, cells)))

    def prepare_with_builder(self, cells: ParameterGrid) -> tuple[PreparedInputs, InputBuilder]:
        builder = InputBuilder(cells.roster(), len(cells))
        forces: dict[str, list[int]] = {}
        named: list[set[int]] = [set(), set()]
        maps_by_scenario: dict[str, list[str]] = {}
        variants, group = replace(
            cells, axes={name: axis for name, axis in cells.axes.items() if name in cells.parameters}
        ).group_variants(*SCENARIO_SETTINGS, *SIDES)
        members = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
        for variant, rows in zip(variants, members, strict=True):
            scenario = builder.set_scenario(rows, variant.values)
            first_map, map_count = builder.rows[["first_map", "map_count"]][rows[0]].item()
            maps = maps_by_scenario.setdefault(format_scenario(scenario, variant.values), [])
            maps += (board.name for board in builder.boards[first_map : first_map + map_count])
            for force, side in enumerate(SIDES):
                if (text := get_force_text(scenario, side, variant[side])) not in forces:
                    forces[text] = builder.unit_table.parse_force(text)
                named[force].update(forces[text])
                if variant["additions"]:
                    builder.set_force(rows, force, np.array(forces[text]))
                elif not scenario.has_troops_for(side):
                    raise UserError(f"The scenario {scenario.name} has no troops for {side} without its additions.")
            builder.set_pairings(rows, variant.values)
        builder.set_numeric_values(
            cells.get_numeric_values, cells.get_numeric_values("kill_vp") if cells.is_specified("kill_vp") else None
        )
        builder.set_weights(*WEIGHTS.tabulate_records(cells, SIDES))
        builder.set_house_rules(*HOUSE_RULES.load_cell_tables(cells))
        builder.notes[:0] = (format_conditions(*entry, list_tactics(cells)) for entry in maps_by_scenario.items())
        changed, roster_indices = cells.group_variants(*KILL_VP_SETTINGS)
        rosters = [fill_kill_vp(each.build_roster(), each.values) for each in changed]
        add_starting_vp(builder, rosters, roster_indices, cells.get_numeric_values("unspent_vp"))
        inputs = builder.build_inputs(rosters, roster_indices, [*map(sorted, named)])
        unused_notes = cells.list_unused_parameter_notes(
            builder.unit_table.get_roster_units(np.unique(inputs.tables["units"]["unit_id"]).tolist())
        )
        if not builder.draws_troops:
            unused_notes += [
                f"{name} has no effect without scenario=random." for name in RANDOM_SETTINGS if cells.is_specified(name)
            ]
        return replace(inputs, notes=(*inputs.notes, *unused_notes)), builder

    def matchups(
        self, roster: Roster[Unit], a: Forces, b: Forces, first_trials: NDArray[np.int64], settings: Mapping[str, Any]
    ) -> PreparedInputs:
        builder, all_cells = InputBuilder(roster, len(a)), slice(None)
        a_role = "both" if settings["a_role"] == "scenario" else settings["a_role"]
        scenario = builder.set_scenario(all_cells, {**settings, "a_role": a_role})
        builder.rows["first_trial"] = first_trials
        for force, positions in enumerate((a, b)):
            builder.set_force(all_cells, force, np.append(builder.unit_table.ids_by_roster_index, NO_UNIT)[positions])
        builder.set_pairings(all_cells, settings)
        parameters = {parameter.name: parameter for parameter in self.parameters}
        builder.set_numeric_values(lambda name: parameters[name].to_number(settings[name]), settings["kill_vp"])
        builder.set_weights(WEIGHTS.build_records(settings, SIDES)[None], 0)
        builder.set_house_rules([HOUSE_RULES.load_tables(settings[HOUSE_RULES.name])], 0)
        maps, tactics = [board.name for board in builder.boards], [settings[f"{side}_tactics"] for side in SIDES]
        builder.notes.insert(0, format_conditions(format_scenario(scenario, settings), maps, tactics))
        add_starting_vp(builder, [roster], np.zeros(len(a), np.intp), settings["unspent_vp"])
        return builder.build_inputs([fill_kill_vp(roster, settings)], 0)

    def get_default_trials(self, inputs: PreparedInputs) -> int:
        return EXPERT_TRIALS if has_search(inputs.tables["weights"]) else self.default_trials

    def get_trials_per_job(self, inputs: PreparedInputs) -> int:
        if has_search(inputs.tables["weights"]):
            return TRIAL_CYCLE
        plans = inputs.tables["plans"]
        generated_troops = plans["is_generated"] * np.take(TYPICAL_TROOP_COUNTS, plans["generator"]["formation_size"])
        grouped_troops = plans["roles"]["groups"]["stop"].max(axis=2).sum(axis=1)
        troops = ((plans["roles"]["troops"] != NO_UNIT).sum(axis=(1, 2)) + generated_troops + grouped_troops).max()
        unit_count = troops + (inputs.rows["forces"][:1_000] != NO_UNIT).sum(axis=(1, 2)).max(initial=0)
        return max(
            TRIAL_CYCLE,
            int(self.trials_per_job / max(1, unit_count / TYPICAL_UNIT_COUNT) ** 1.5) // TRIAL_CYCLE * TRIAL_CYCLE,
        )

    def play(self, job: Job) -> NDArray[np.int32]:
        return self.play_in_state(allocate_aligned((1,), BATTLE_STATE), job)

    def play_in_state(self, states: NDArray[Any], job: Job) -> NDArray[np.int32]:
        """As `play`, leaving the final state of the last battle in `states[0]`."""
        rows, tables = np.ascontiguousarray(job.setup.rows), job.setup.tables
        players, setup_failure = [*states["players"][0]], states["game"]["setup_failure"]
        states.view(np.uint8)[CATALOG_OFFSET:][: len(tables["catalog"])] = tables["catalog"]
        out = np.zeros((len(rows), job.stop - job.start, len(self.outcomes) + len(job.setup.extra_outcomes)), np.int32)
        inputs = rows, tables["plans"], tables["decks"], tables["units"], tables["weights"], tables["columns"]
        trials = rows["first_trial"][:, None] + np.arange(job.start, job.stop)[: TRIAL_CYCLE * len(tables["maps"])]
        groups, first_cells = np.unique(rows["table_group"], return_index=True)
        rule_sets = [get_rule_bytes(job.setup, cell) for cell in first_cells]
        for map_index in np.unique(get_map_index(rows.view(np.recarray)[:, None], trials)).tolist():
            map_bytes = tables["maps"][map_index].tobytes()
            for group, weights, rule_bytes in zip(
                groups.tolist(), tables["weights"][rows["weights_index"][first_cells]], rule_sets, strict=True
            ):
                map_tables = get_map_tables(map_bytes, rule_bytes)
                rankings = tuple(
                    load_player_tables(players[side], map_bytes, weights[side], rule_bytes) for side in range(2)
                )
                play_on_map(states, map_tables, rankings, map_index, group, *inputs, job.seed, job.start, out)
            if setup_failure[0]:
                raise make_capacity_error(map_tables[0], SetupArea(setup_failure[0] - 1))
        return out

    def replay(self, cells: ParameterGrid, seed: int, trial: int) -> Replay:
        (inputs, builder), states = self.prepare_with_builder(cells), np.zeros(1, BATTLE_STATE)
        states["log"]["is_recording"] = True
        self.play_in_state(states, Job(self.name, inputs, seed, trial, trial + 1))
        board = builder.boards[get_map_index(inputs.rows[0], trial)]
        rules = decode_rules(get_rule_bytes(inputs, 0))[0]
        replay = ReplayFormatter(board, builder.unit_table.names, rules).format_replay(states[0])
        return replace(replay, notes=inputs.notes + replay.notes)

    def has_base_force(self, settings: Mapping[str, Any]) -> bool:
        return load_selected_scenario(settings).has_troops

    def has_national_troops(self, settings: Mapping[str, Any]) -> bool:
        follows_purchases = settings["a_nation"] == settings["b_nation"] == FROM_PURCHASES
        return follows_purchases and load_selected_scenario(settings).is_generated

    def get_kill_vp(self, unit: Unit, settings: Mapping[str, Any]) -> int | None:
        return get_unit_kill_vp(unit, settings)

    def get_kind_label(self, kind: str) -> str:
        return "AFV" if kind == "afv" else kind.replace("_", " ")

    def can_attack(self, unit: Unit) -> bool:
        return bool(unit.firepower or unit.mg_firepower)

    def get_pricing_exclusion(self, unit: Unit, settings: Mapping[str, Any]) -> str | None:
        if unit.kind == "civilian":
            return "a civilian vehicle comes with Partisans, and is not bought"
        if unit.kind in CARRIED_KINDS and not self.has_base_force(settings):
            return "it needs infantry to carry it"
        if unit.carrier and not unit.firepower and not self.has_base_force(settings):
            return "it has no infantry to carry"
        if unit.water_only:
            boards = load_named_boards(load_selected_scenario(settings).select_map(settings["map"]))
            if not any((board.terrain == Terrain.WATER).any() for board in boards):
                return "it needs a map with water"
        return None

    def list_variations(self, settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        scenario, changes = load_selected_scenario(settings), super().list_variations(settings)
        others: dict[str, Any] = {
            "broken_morale_offset": BROKEN_MORALE_OFFSETS,
            "map": () if scenario.files[0].map else list_built_in_names(MAPS),
        }
        if scenario.name in ("meeting", "attack"):
            others["scenario"] = ("meeting", "attack")
        if scenario.name == RANDOM_SCENARIO:
            others["postures"] = ("recon", "attack")
        for name, values in others.items():
            changes |= {f"{name}={value}": {name: value} for value in values if value != settings[name]}
        styles = [style for style in WEIGHTS.styles if style != settings["a_tactics"]]
        return changes | {f"tactics={style}": {"a_tactics": style, "b_tactics": style} for style in styles}


BATTLE = AfvBattleModel(
    name="afv.battle",
    doc="Who wins a game of Combat Commander with these vehicles and guns?",
    example='a="2x Tiger I + Panzer IV" b="4x M4 Sherman"',
    parameters=PARAMETERS,
    outcomes=OUTCOMES,
    trials_per_job=2_048,
    budgets=(10, 20, 30),
    default_budget=20,
    reference_unit="M4 Sherman",
    reference_plural="Shermans",
    priced_stats=("morale", "firepower", "range", "movement"),
    formula_stats=(("morale", range(3, 17)), ("firepower", range(3, 17))),
    pricing_settings=(("scenario", RANDOM_SCENARIO), ("troops", "same")),
    skill_settings=(("scenario", ("meeting", "attack", RANDOM_SCENARIO)),),
    player_weights=WEIGHTS,
    max_purchases=MAX_PURCHASES,
    vp_parameter="a_vp",
)
