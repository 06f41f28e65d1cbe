"""Building a PLAN for each cell of a sweep, and the tables that the plans refer to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.board import Board
from simcc.engine.errors import UserError
from simcc.engine.model import PreparedInputs
from simcc.engine.parameter_grid import ParameterGrid, Variant
from simcc.games.aam.battle.inputs import build_battle_tables
from simcc.games.aam.battle.map_tables import build_map_tables, load_maps
from simcc.games.aam.battle.parameters import fill_rule_settings
from simcc.games.aam.battle.state.player_memory import BATTLE_WEIGHTS
from simcc.games.aam.campaign.file_schemas import Campaign, Operation
from simcc.games.aam.campaign.inputs.changes import parse_changes
from simcc.games.aam.campaign.inputs.offers import OfferTableBuilder
from simcc.games.aam.campaign.parameters import (
    BANK_LIMIT,
    CAMPAIGN_WEIGHTS,
    CORE_POINTS,
    REPLACEMENT_POINTS,
    ROLES,
    RULE_PARAMETERS,
    SUPPLY,
    TABLE_PARAMETERS,
    THRESHOLDS,
)
from simcc.games.aam.campaign.player_memory import BY_CHANCE, NO_CARD, POLICY_FIELDS
from simcc.games.aam.campaign.rules.defender_options import Battlefields, list_battlefields, select_options
from simcc.games.aam.campaign.state import OFFER, PLAN
from simcc.games.aam.cards import CARD, build_card
from simcc.games.aam.house_rules import HOUSE_RULES, list_house_rule_notes
from simcc.games.aam.units import list_unmodelled_notes

TERRAIN_WEIGHTS = [weight.name for weight in CAMPAIGN_WEIGHTS.weights if weight.name.startswith("terrain_")]


@lru_cache(maxsize=256)
def get_battlefields(
    boards: tuple[Board, ...], options: frozenset[str], max_shift: int, terrain_weights: tuple[float, ...]
) -> Battlefields:
    """Return `list_battlefields`, cached so that a search's many runs share the changed boards and their tables."""
    weights = SimpleNamespace(**dict(zip(TERRAIN_WEIGHTS, terrain_weights, strict=True)))
    return list_battlefields(boards, options, max_shift, weights)


def fill_terms(
    rows: NDArray[Any], operation: Operation, is_first: bool, get_setting: Callable[[str, Any], Any]
) -> None:
    """Fill the length, ranks, points and required wins. `get_setting` takes a parameter's name and the file's value."""
    file, grant = operation.file, CORE_POINTS if is_first else REPLACEMENT_POINTS
    rows["attacker"], rows["days"] = operation.attacker, get_setting("length", file.days)
    rows["bank_limit"] = get_setting("bank_limit", BANK_LIMIT.default if file.bank_limit is None else file.bank_limit)
    for player, faction in enumerate(operation.factions):
        role, majority = ROLES[player ^ operation.attacker], rows["days"] // 2 + 1
        core_points = get_setting(grant.name, grant.default if faction.core_points is None else faction.core_points)
        rows["core_points"][:, player] = get_setting(f"{role}_core_points", core_points)
        rows["ranks"][:, player] = get_setting(f"{role}_rank", faction.rank)
        rows["bonus_points"][:, player] = faction.bonus_points
        rows["wins_needed"][:, player] = get_setting(f"{role}_needs", faction.wins_needed or majority)
        for row in rows[rows["wins_needed"][:, player] > rows["days"]][:1]:
            raise UserError(
                f"{operation.title}: the {role} needs {row.wins_needed[player]} wins, but it lasts {row.days} days."
            )


@dataclass
class InputBuilder:
    """`file_parameter` names the file that `load_file` reads. `sides` are the players' parameter prefixes."""

    cells: ParameterGrid
    file_parameter: str
    load_file: Callable[[str], Campaign]
    sides: tuple[str, str]
    offer_table: OfferTableBuilder = field(default_factory=OfferTableBuilder)
    battlefields: Battlefields = field(default_factory=list)
    campaigns: dict[str, Campaign] = field(default_factory=dict)
    battlefield_spans: dict[Any, tuple[int, int]] = field(default_factory=dict)  # start and count, by their inputs

    def build_inputs(self) -> PreparedInputs:
        cells, plans = self.cells, np.zeros(len(self.cells), PLAN)
        has_battles = not cells.is_specified("win_chance")
        self.fill_parameters(plans)
        self.fill_policies(plans)
        variant_names = [self.file_parameter, *(each.name for each in TABLE_PARAMETERS), "changes"]
        variant_names += [f"{side}_preferred_unit" for side in self.sides]
        variants, variant_indices = cells.group_variants(*(name for name in variant_names if name in cells.parameters))
        for variant_index, variant in enumerate(variants):
            if (name := variant[self.file_parameter]) not in self.campaigns:
                self.campaigns[name] = self.load_file(name)
            campaign, is_selected = self.campaigns[name], variant_indices == variant_index
            plans["operation_count"][is_selected], plans["goal"][is_selected] = len(campaign.operations), campaign.goal
            if has_battles:
                self.offer_table.add_roster(variant.build_roster())
            changes = parse_changes(variant.values.get("changes"), len(campaign.operations))
            for index, operation in enumerate(campaign.operations):
                rows = plans["operations"][is_selected, index]
                get_setting = partial(self.get_setting, changes[index], is_selected)
                fill_terms(rows, operation, index == 0, get_setting)
                if has_battles:
                    self.fill_offers(rows, operation, variant, plans[is_selected] if index == 0 else None)
                    option_count = int(np.max(get_setting("defender_options", operation.file.defender_options)))
                    defender_weights = plans["policies"]["weights"][is_selected, 1 - operation.attacker]
                    self.fill_battlefields(rows, operation, variant, option_count, defender_weights)
                plans["operations"][is_selected, index] = rows
            for player in range(2 * has_battles):
                card_index = self.find_preferred_card(variant, plans[is_selected][0], player)
                plans["policies"]["preferred_card"][is_selected, player] = card_index
        operations = [operation for campaign in self.campaigns.values() for operation in campaign.operations]
        notes = [operation.file.note for operation in operations if operation.file.note]
        return self.assemble_battle_inputs(plans, notes) if has_battles else self.assemble_exact_inputs(plans, notes)

    def fill_parameters(self, plans: NDArray[Any]) -> None:
        get_values = self.cells.get_numeric_values
        if self.cells.is_specified("win_chance"):
            plans["win_chance"] = get_values("win_chance")
        fill_rule_settings(plans["rules"], get_values)
        plans["rules"]["capture_range"] = get_values("capture_range")
        for parameter in RULE_PARAMETERS:
            plans[parameter.name] = get_values(parameter.name)
        for name, parameters in (("supply", SUPPLY), ("thresholds", THRESHOLDS)):
            for index, parameter in enumerate(parameters):
                plans[name][:, index] = get_values(parameter.name)
        if (np.diff(plans["thresholds"]) < 0).any():
            raise UserError("first_ability_xp, second_ability_xp and third_ability_xp must not decrease.")

    def fill_policies(self, plans: NDArray[Any]) -> None:
        cells, presets = self.cells, list(CAMPAIGN_WEIGHTS.presets.values())
        for player, side in enumerate(self.sides):
            policies = plans["policies"][:, player]
            for name in POLICY_FIELDS:
                policies[name] = cells.get_numeric_values(f"{side}_{name}")
            has_retreat = cells.is_specified(f"{side}_retreat")
            policies["retreat"] = cells.get_numeric_values(f"{side}_retreat") if has_retreat else BY_CHANCE
            preset_indices = cells.get_numeric_values(f"{side}_buying").astype(int)
            for name in presets[0]:
                if cells.is_specified(override := f"{side}_weight_{name}"):
                    policies["weights"][name] = cells.get_numeric_values(override)
                else:
                    policies["weights"][name] = np.array([preset[name] for preset in presets])[preset_indices]

    def get_setting(self, changes: dict[str, int], is_selected: NDArray[np.bool_], name: str, default: Any) -> Any:
        """Return the first that is given of `changes[name]`, the parameter in the selected cells, and `default`."""
        if name in changes or not self.cells.is_specified(name):
            return changes.get(name, default)
        return np.broadcast_to(self.cells.get_numeric_values(name), len(is_selected))[is_selected]

    def find_preferred_card(self, variant: Variant, plan: Any, player: int) -> int:
        """Return the card index of a player's preferred unit, which some operation must offer it, or NO_CARD."""
        table, parameter_name = self.offer_table, f"{self.sides[player]}_preferred_unit"
        if (unit_name := variant[parameter_name]) is None:
            return NO_CARD
        unit = table.roster.find(unit_name)
        if any(unit in table.list_offered_units(each, player) for each in plan.operations[: plan.operation_count]):
            return table.card_indices[unit]
        raise UserError(f"{parameter_name}={unit_name}: that side may not buy this unit. Name one of its own.")

    def fill_offers(self, rows: NDArray[Any], operation: Operation, variant: Variant, plans: Any) -> None:
        """Fill each player's span of offers. `plans` is None unless this is their first operation."""
        is_modelled_only = (
            operation.file.modelled_only if variant["modelled_only"] is None else variant["modelled_only"]
        )
        for player in range(2):
            first_offer, offer_count, core = self.offer_table.add_faction(
                operation, player, variant["platoons"], is_modelled_only
            )
            rows["first_offer"][:, player], rows["offer_count"][:, player] = first_offer, offer_count
            rows["core_size"][:, player] = len(core)
            if core and plans is None:
                self.offer_table.notes.append(f"{operation.path.name}: its core is not used, since rosters carry over.")
            elif core:
                cost, max_units = sum(unit.cost for unit in core), plans["slots"].min()
                max_points = min(rows["core_points"][:, player].min(), plans["roster_cap"].min())
                if cost > max_points or len(core) > max_units:
                    raise UserError(
                        f"{operation.path.name}, {operation.names[player]}: the core has {len(core)} units and costs "
                        f"{cost} points, but the limits are {max_units} units and {max_points} points."
                    )

    def fill_battlefields(
        self, rows: NDArray[Any], operation: Operation, variant: Variant, option_count: int, weights: NDArray[Any]
    ) -> None:
        """Fill each row's span of battlefields. `weights` holds the defender's weights, by row."""
        options, max_shift = select_options(variant["option_order"], option_count), variant["objective_shift"]
        map_names = [variant["map"]] if variant["map"] else operation.maps
        boards = tuple(board for name in map_names for board in load_maps(name))
        map_options = options - {"obstacles"}
        for row, terrain_weights in zip(rows, weights[TERRAIN_WEIGHTS].tolist(), strict=True):
            if (key := (boards, map_options, max_shift, terrain_weights)) not in self.battlefield_spans:
                battlefields = get_battlefields(*key)
                self.battlefield_spans[key] = len(self.battlefields), len(battlefields)
                self.battlefields += battlefields
            row.first_battlefield, row.battlefield_count = self.battlefield_spans[key]
        rows["has_free_obstacles"] = "obstacles" in options

    def assemble_battle_inputs(self, plans: NDArray[Any], notes: list[str]) -> PreparedInputs:
        offer_table, units = self.offer_table, self.offer_table.offered_units
        map_tables = build_map_tables([board for board, _ in self.battlefields])
        map_tables.check_capacity(int(plans["slots"].max()), any(unit.kind == "vehicle" for unit in units))
        map_tables.battlefields["defender_edge"] = [edge for _, edge in self.battlefields]
        weights, plans["weights_index"] = BATTLE_WEIGHTS.tabulate_records(self.cells, self.sides)
        cards = np.frombuffer(bytearray(b"".join(build_card(unit).tobytes() for unit in offer_table.units)), CARD)
        rule_sets, plans["rules_index"] = HOUSE_RULES.load_cell_tables(self.cells)
        notes += list_house_rule_notes(rule_sets)
        tables = build_battle_tables(cards, map_tables, weights, rule_sets) | {
            "offers": np.array(offer_table.offers, OFFER),
            "offer_cards": np.array(offer_table.offer_cards, np.int32),
            "sort_ranks": np.array(offer_table.sort_ranks, np.int32),
        }
        notes += [*offer_table.roster_end_notes, *offer_table.notes]
        notes += [*offer_table.roster.list_notes(units), *list_unmodelled_notes(units)]
        notes += [*self.cells.list_unused_parameter_notes(units), *map_tables.list_notes()]
        return PreparedInputs(plans, tables, tuple(dict.fromkeys(notes)))

    def assemble_exact_inputs(self, plans: NDArray[Any], notes: list[str]) -> PreparedInputs:
        used_names = {self.file_parameter, "win_chance", "changes", "length", "attacker_needs", "defender_needs"}
        if unused_names := [name for name in self.cells.axes if name not in used_names]:
            notes.append(f"With win_chance no battle is played, so these have no effect: {', '.join(unused_names)}.")
        return PreparedInputs(plans, notes=tuple(notes), exact=True)
