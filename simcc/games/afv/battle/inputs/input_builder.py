"""Converting settings and forces to the arrays that a job carries."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.model import NO_UNIT
from simcc.engine.board import Board, load_boards
from simcc.engine.errors import UserError
from simcc.engine.house_rules.parameter import RuleTables
from simcc.engine.model import Outcome, OutcomeKind, PreparedInputs
from simcc.engine.roster import Roster
from simcc.games.afv.battle.inputs.catalog_builder import build_catalog_bytes
from simcc.games.afv.battle.inputs.pairings import FROM_PURCHASES, Pairing, compute_pairing_weights, find_pairings
from simcc.games.afv.battle.inputs.parameters import HOUSE_SETTINGS, OUTCOMES, RULINGS, SCENARIO_OVERRIDES
from simcc.games.afv.battle.inputs.plans import build_plans, configure_generator, register_deck
from simcc.games.afv.battle.inputs.scenarios import RANDOM_SCENARIO, SIDES, Scenario, load_scenario
from simcc.games.afv.battle.inputs.unit_table import BASE_NAMES, UnitTable, build_base_table, list_missing_stat_notes
from simcc.games.afv.battle.kernel import KILLS, NO_COLUMN, SURVIVORS
from simcc.games.afv.battle.map_tables.builder import MAPS, encode_map
from simcc.games.afv.battle.map_tables.records import ENCODED_MAP
from simcc.games.afv.battle.map_tables.rule_tables import RULE_TABLES, encode_rules
from simcc.games.afv.battle.map_tables.terrain import BOAT
from simcc.games.afv.battle.players.tables import get_table_key
from simcc.games.afv.battle.state.card_fields import pack_card
from simcc.games.afv.battle.state.catalog import BASE_UNIT_COUNT
from simcc.games.afv.battle.state.input_records import DECK, FIRST_YEAR, MATCHUP, MAX_PURCHASES, PLAN, UNSPECIFIED
from simcc.games.afv.battle.state.pieces import PIECE, PieceKind, WeaponKind
from simcc.games.afv.battle.state.player import RANDOM_TACTICS, TACTICS, WEIGHTS
from simcc.games.afv.cards import DECK_NATIONS, DISCARD_LIMITS, load_deck
from simcc.games.afv.units import Unit

MAX_MAPS = 24  # in one run
MAX_NAMED_UNITS = 40  # with their own kills and survivors
NATION_SETTINGS = ("a_nation", "b_nation")
RANDOM_SETTINGS = ("size", "troops", "postures", *NATION_SETTINGS)
# The settings that select plans, maps and decks.
SCENARIO_SETTINGS: tuple[str, ...] = ("scenario", "map", "a_deck", "b_deck", "a_role", "additions", *RANDOM_SETTINGS)
SCENARIO_SETTINGS += ("year", *(parameter.name for parameter in SCENARIO_OVERRIDES))
UNPUBLISHED_PAIRING_NOTE = (
    "The published tables never give some of these nations together in these years, so each uses its nearest year's."
)


def load_selected_scenario(settings: Mapping[str, Any]) -> Scenario:
    return load_scenario(settings["scenario"], settings["size"], settings["troops"] == "same", settings["postures"])


def load_named_boards(name: str) -> Sequence[Board]:
    return load_boards(name, MAPS) if Path(name).suffix or len(Path(name).parts) > 1 else _load_built_in_boards(name)


@cache
def _load_built_in_boards(name: str) -> Sequence[Board]:
    return load_boards(name, MAPS)


def is_machine_gun(pieces: Any) -> Any:
    return (pieces["kind"] == PieceKind.WEAPON) & (pieces["mg"]["kind"] == WeaponKind.MACHINE_GUN)


def join_records(arrays: Iterable[NDArray[Any]], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Concatenate byte for byte, which keeps the record type and its padding."""
    return np.frombuffer(bytearray().join(array.tobytes() for array in arrays), dtype)


def _get_scenario_key(settings: Mapping[str, Any]) -> tuple[Any, ...]:
    return settings["scenario"], settings["size"], settings["troops"], settings["postures"]


class InputBuilder:
    """Collects the plans, maps and decks of any number of cells, each once."""

    def __init__(self, roster: Roster[Unit], cell_count: int) -> None:
        self.unit_table, self.rows = UnitTable(roster), np.zeros(cell_count, MATCHUP)
        self.rows["forces"] = NO_UNIT
        self.plans: list[NDArray[Any]] = []
        self.boards: list[Board] = []
        self.decks: list[str] = []
        self.notes: list[str] = []
        self.weights = np.zeros((0, len(SIDES)), WEIGHTS.dtype)
        self.house_rules = np.zeros(0, RULE_TABLES)
        self._scenarios: dict[Any, Scenario] = {}
        self._plan_spans: dict[Any, tuple[int, int]] = {}
        self._map_spans: dict[str, tuple[int, int]] = {}

    @property
    def draws_troops(self) -> bool:
        return any(scenario.name == RANDOM_SCENARIO for scenario in self._scenarios.values())

    def set_scenario(self, cells: Any, settings: Mapping[str, Any]) -> Scenario:
        """Set the scenario, maps, decks and roles of `cells`."""
        key = _get_scenario_key(settings)
        if key not in self._scenarios:
            self._scenarios[key] = load_selected_scenario(settings)
        scenario, rows = self._scenarios[key], self.rows
        if not scenario.is_generated:
            rows["first_plan"][cells], rows["plan_count"][cells] = self._add_plans(settings, None)
            if scenario.name == RANDOM_SCENARIO and any(settings[name] != FROM_PURCHASES for name in NATION_SETTINGS):
                self.notes.append("a_nation and b_nation have no effect with troops=same.")
        first_map, map_count = self._add_maps(scenario.select_map(settings["map"]))
        rows["first_map"][cells], rows["map_count"][cells] = first_map, map_count
        scenario.check_objective_numbers(self.boards[first_map : first_map + map_count])
        default_role = UNSPECIFIED if scenario.files[0].swap_sides else 0
        roles = {"scenario": default_role, "both": UNSPECIFIED, "first": 0, "second": 1}
        rows["a_role"][cells] = roles[settings["a_role"]]
        for force, side in enumerate(SIDES):
            deck = settings[f"{side}_deck"]
            rows["decks"][cells, force] = UNSPECIFIED if deck is None else register_deck(self.decks, deck)
        return scenario

    def set_pairings(self, cells: Any, settings: Mapping[str, Any]) -> None:
        """If the scenario of `cells` is generated, set their plans by the nations and years of their forces."""
        if not self._scenarios[_get_scenario_key(settings)].is_generated:
            return
        found = find_pairings(self.unit_table, self.rows["forces"][cells], settings)
        pairings, indices = np.unique(found, axis=0, return_inverse=True)
        first_plans = [self._add_plans(settings, Pairing(*pairing))[0] for pairing in pairings.tolist()]
        self.rows["first_plan"][cells], self.rows["plan_count"][cells] = np.array(first_plans)[indices], 1

    def _add_plans(self, settings: Mapping[str, Any], pairing: Pairing | None) -> tuple[int, int]:
        scenario_key = _get_scenario_key(settings)
        changes = {parameter.name: settings[parameter.name] for parameter in SCENARIO_OVERRIDES}
        changes["year"] = settings["year"] and settings["year"] - FIRST_YEAR
        if (key := (scenario_key, pairing, settings["additions"], *changes.values())) not in self._plan_spans:
            plans = build_plans(self._scenarios[scenario_key], self.unit_table, settings["additions"], self.decks)
            if pairing:
                configure_generator(plans[0], pairing, settings["size"], settings["postures"], self.decks)
                if not compute_pairing_weights(pairing)[1]:
                    self.notes.append(UNPUBLISHED_PAIRING_NOTE)
            if changes["objective_vp"] is not None:
                plans["chit_states"], plans["chit_draw_counts"] = 0, 0
            for name, value in changes.items():
                if value is not None:
                    (plans["roles"]["conditions"] if name == "orders" else plans["special"])[name] = value
            self._plan_spans[key] = sum(map(len, self.plans)), len(plans)
            self.plans.append(plans)
        return self._plan_spans[key]

    def _add_maps(self, name: str) -> tuple[int, int]:
        if name not in self._map_spans:
            boards = load_named_boards(name)
            self._map_spans[name] = len(self.boards), len(boards)
            self.boards += boards
            if len(self.boards) > MAX_MAPS:
                raise UserError(f"A run has more than the limit of {MAX_MAPS} maps.")
        return self._map_spans[name]

    def set_force(self, cells: Any, force: int, unit_ids: NDArray[Any]) -> None:
        """`unit_ids` has a row for each of `cells`, or one for all, padded with NO_UNIT."""
        ordered = self.unit_table.sort_forces(unit_ids)
        if (ordered[..., MAX_PURCHASES:] != NO_UNIT).any():
            raise UserError(f"A force has more than this game's limit of {MAX_PURCHASES} units.")
        self.rows["forces"][cells, force, : min(ordered.shape[-1], MAX_PURCHASES)] = ordered[..., :MAX_PURCHASES]

    def set_numeric_values(self, get_value: Callable[[str], Any], kill_vp: Any) -> None:
        for ruling in (*RULINGS, *HOUSE_SETTINGS):
            self.rows["rulings"][ruling.name] = get_value(ruling.name)
        self.rows["rulings"]["kill_vp"] = UNSPECIFIED if kill_vp is None else kill_vp
        self.rows["a_vp"] = get_value("a_vp")
        for force, side in enumerate(SIDES):
            self.rows["is_random"][:, force] = get_value(f"{side}_tactics") == TACTICS.index(RANDOM_TACTICS)

    def set_weights(self, weights: NDArray[Any], variant_indices: Any) -> None:
        """`weights` has a record for each variant and side, and `variant_indices` gives each cell's variant."""
        groups: dict[Any, int] = {}
        group_indices = [groups.setdefault(tuple(map(get_table_key, pair)), len(groups)) for pair in weights]
        self.weights, self.rows["weights_index"] = weights, variant_indices
        self.rows["table_group"] = np.array(group_indices)[variant_indices]

    def set_house_rules(self, rule_sets: Sequence[RuleTables], set_indices: Any) -> None:
        """`set_indices` gives each cell's entry of `rule_sets`. Call it after `set_weights`."""
        has_rules = np.array([bool(rules.replaced) for rules in rule_sets])
        self.house_rules = join_records((encode_rules(rules) for rules in rule_sets if rules.replaced), RULE_TABLES)
        self.rows["rules_index"] = np.where(has_rules, has_rules.cumsum() - 1, UNSPECIFIED)[set_indices]
        self.rows["table_group"] = self.rows["table_group"] * len(rule_sets) + set_indices
        self.notes += (note for rules in rule_sets for note in rules.notes)

    def build_inputs(
        self, rosters: Sequence[Roster[Unit]], roster_indices: Any, named: Sequence[Sequence[int]] = ()
    ) -> PreparedInputs:
        """`roster_indices` gives each cell's roster. `named` lists, by side, the unit IDs with their own outcomes."""
        plans, decks = join_records(self.plans, PLAN), self._build_deck_table()
        # A sweep over stats has a unit table for each roster, so only the units in use are kept.
        id_arrays = (self.rows["forces"], *(plans["roles"][name] for name in ("troops", "partisans", "group_troops")))
        is_used = np.zeros(len(self.unit_table.names) + 1, np.bool_)
        for unit_ids in (*id_arrays, *(np.array(unit_ids, np.int64) for unit_ids in named)):
            is_used[unit_ids] = True
        is_used[:BASE_UNIT_COUNT] = True  # they keep their IDs, which index the catalog
        used = np.flatnonzero(is_used[:-1])[BASE_UNIT_COUNT:].tolist()
        renumbered = np.append(np.cumsum(is_used[:-1]) - 1, NO_UNIT)
        for unit_ids in id_arrays:
            unit_ids[...] = renumbered[unit_ids]
        table = join_records((self.unit_table.build_pieces(used, roster) for roster in rosters), PIECE)
        self.rows["first_unit"] = roster_indices * len(used)
        pieces = join_records((build_base_table(), table[: len(used)]), PIECE)
        columns, outcomes = self._build_unit_outcomes(pieces, [renumbered[list(force)] for force in named])
        self._add_unused_unit_notes(pieces, plans)
        units = self.unit_table.get_roster_units(used)
        notes = (
            *self.unit_table.roster.list_notes(units),
            *self.notes,
            *list_missing_stat_notes([*map(rosters[0].find, (unit.name for unit in units))]),
        )
        tables = {
            "plans": plans,
            "decks": decks,
            "units": table,
            "catalog": build_catalog_bytes(),
            "columns": columns,
            "maps": join_records(map(encode_map, self.boards), ENCODED_MAP),
            "weights": self.weights,
            "house_rules": self.house_rules,
        }
        return PreparedInputs(self.rows, tables, tuple(dict.fromkeys(notes)), extra_outcomes=outcomes)

    def _build_deck_table(self) -> NDArray[Any]:
        table = np.zeros(len(self.decks), DECK)
        for row, name in zip(table, self.decks, strict=True):
            deck = load_deck(name)
            self.notes += deck.notes
            if deck.nation is None:
                self.notes.append(f"{name} names no known nation, so it has the German discard limit and crews.")
            row.crew = BASE_NAMES.index(f"{deck.nation or 'German'} Weapon Team")
            row.discard_limit, row.american = DISCARD_LIMITS[deck.nation or "German"], deck.nation == "American"
            row.nation = DECK_NATIONS.index(deck.nation) if deck.nation else UNSPECIFIED
            row.card_count = len(deck.cards)
            row.cards[: len(deck.cards)] = [*map(pack_card, deck.cards)]
        return table

    def _build_unit_outcomes(
        self, table: NDArray[Any], named: Sequence[Any]
    ) -> tuple[NDArray[Any], tuple[Outcome, ...]]:
        columns = np.full((len(table), 2, 2), NO_COLUMN, np.int64)
        if sum(map(len, named)) > MAX_NAMED_UNITS:
            self.notes.append(
                f"With over {MAX_NAMED_UNITS} kinds of unit, their own kills and survivors are not shown."
            )
            return columns, ()
        outcomes: dict[str, Outcome] = {}
        for force, unit_ids in enumerate(named):
            for piece, unit_id in zip(table[unit_ids], unit_ids, strict=True):
                if is_machine_gun(piece):  # it fires with its bearer, and has no kills of its own
                    continue
                unit, side = self.unit_table.names[piece.unit_id], SIDES[force]
                stem = "_".join([side, *re.findall(r"[^\W_]+", unit.casefold())])
                while f"{stem}_kills" in outcomes:
                    stem += "_"
                requested = [(KILLS, "kills", f"Units eliminated by the fire of {side}'s {unit}, all copies together.")]
                if piece.kind != PieceKind.WEAPON or piece.main.kind == WeaponKind.CREWED_GUN:
                    requested.append((SURVIVORS, "survivors", f"Copies of {side}'s {unit} that are not eliminated."))
                for measure, suffix, doc in requested:
                    columns[unit_id, force, measure] = len(OUTCOMES) + len(outcomes)
                    outcomes[f"{stem}_{suffix}"] = Outcome(f"{stem}_{suffix}", doc, OutcomeKind.NUMBER)
        return columns, tuple(outcomes.values())

    def _is_purchased(self, unit_mask: NDArray[np.bool_]) -> bool:
        return bool(np.append(unit_mask, False)[self.rows["forces"]].any())

    def _add_unused_unit_notes(self, table: NDArray[Any], plans: NDArray[Any]) -> None:
        carried = (table["kind"] == PieceKind.WEAPON) & (table["main"]["kind"] != WeaponKind.CREWED_GUN)
        roles, is_infantry = plans["roles"], np.isin(table["kind"], (PieceKind.SQUAD, PieceKind.TEAM))
        lacks_troops = (
            (roles["troops"][..., 0] == NO_UNIT) & (roles["group_count"] == 0) & (plans["is_generated"] == 0)[:, None]
        )
        if self._is_purchased(carried) and lacks_troops.any() and not self._is_purchased(is_infantry):
            self.notes.append("A hand-carried weapon does nothing without a squad or team: try scenario=random.")
        if self._is_purchased(is_machine_gun(table)):
            self.notes.append("A squad or team carries one machine gun. Any that nobody can carry is left out.")
        if (table["mobility"] == BOAT).any():
            self.notes.append("A boat sits out any battle on a map that has no water for it.")
