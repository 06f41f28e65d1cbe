"""The offers of each faction, from its nations, the year, and the lists in its operation file."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from simcc.engine.errors import UserError, make_unknown_name_error
from simcc.engine.io.validation import normalize_key
from simcc.engine.name_index import contains_tokens
from simcc.engine.nations import normalize_nation
from simcc.engine.roster import Roster
from simcc.games.aam.battle.inputs import check_roster_armed
from simcc.games.aam.campaign.file_schemas import Faction, Operation
from simcc.games.aam.campaign.players.buyers import classify_card
from simcc.games.aam.campaign.state import Role
from simcc.games.aam.cards import build_card
from simcc.games.aam.units import Unit


def has_nation(unit: Unit, nation: str) -> bool:
    return normalize_key(normalize_nation(unit.nation or "")) == normalize_key(normalize_nation(nation))


def is_in_service(unit: Unit, operation: Operation) -> bool:
    return operation.file.year is None or (unit.year or 0) <= operation.file.year


def is_obsolete(unit: Unit, operation: Operation) -> bool:
    return unit.year is not None and unit.year < (operation.file.earliest_year or 0)


def get_sort_key(unit: Unit) -> tuple[int, bytes, str, int]:
    """Return a key that orders units by descending cost, and is equal for units that differ only in name."""
    return -unit.cost, build_card(unit).tobytes(), unit.nation or "", unit.year or 0


@dataclass
class OfferTableBuilder:
    """Accumulates the offer tables of `CampaignTables`. `units` is by card index, and `labels` by offer index."""

    units: list[Unit] = field(default_factory=list)
    sort_ranks: list[int] = field(default_factory=list)
    offers: list[tuple[int, int, int, int]] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    offer_cards: list[int] = field(default_factory=list)
    offered_units: set[Unit] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    roster_end_notes: list[str] = field(default_factory=list)  # from `Operation.describe_roster_end`

    def add_roster(self, roster: Roster[Unit]) -> None:
        """Add the cards of `roster`, from which later calls of `add_faction` take their units."""
        check_roster_armed(roster)
        units = sorted(roster, key=lambda unit: (get_sort_key(unit), unit.name))
        self.roster = roster
        self.card_indices = {unit: index for index, unit in enumerate(units, len(self.units))}
        for _, identical_units in groupby(units, get_sort_key):
            self.sort_ranks += [len(self.sort_ranks)] * len(list(identical_units))
        self.units += units

    def add_faction(
        self, operation: Operation, player: int, has_platoons: bool, is_modelled_only: bool
    ) -> tuple[int, int, list[Unit]]:
        """Add a faction's offers, then its fixed core. Return the first offer's index, the offer count and the core."""
        faction, first_offer = operation.factions[player], len(self.offers)
        location = f"{operation.path.name}, {operation.names[player]}"
        listed_units = self.list_allowed_units(operation, faction, location)
        allowed_units = [unit for unit in listed_units if not (is_modelled_only and unit.unmodelled_abilities)]
        if excluded_count := len(listed_units) - len(allowed_units):
            self.notes.append(
                f"{location}: modelled_only leaves out {excluded_count} of its {len(listed_units)} units, and any "
                "platoon that has one."
            )
        subject = f"The list of units available to {operation.names[player]}"
        if note := operation.describe_roster_end(self.roster) or operation.describe_roster_end(allowed_units, subject):
            self.roster_end_notes.append(note)
        for unit in allowed_units:
            self.add_offer(unit.name, [unit], unit.cost)
        for platoon in faction.platoons if has_platoons else ():
            try:
                if len(units := self.parse_force(platoon.units, listed_units)) < 2:
                    raise UserError(f'It has only one unit. To reprice that, give "{units[0].name}.cost=…".')
                if set(units) <= set(allowed_units):
                    self.add_offer(platoon.name, units, platoon.cost)
            except UserError as error:
                self.report_error(operation, f"{location}: {platoon.name} cannot be bought. {error}")
        if all(role >= Role.COMMAND for *_, role in self.offers[first_offer:]):
            cause = self.explain_empty_catalog(operation, faction, listed_units)
            cause = "modelled_only leaves out every one" if excluded_count else cause
            raise UserError(f"{location}: the roster has no fighting unit that this faction may buy: {cause}.")
        offer_count = len(self.offers) - first_offer
        try:
            core = self.parse_force(faction.core, allowed_units) if faction.core else []
        except UserError as error:
            raise UserError(f"{location}, core: {error}") from None
        for unit in core:
            self.add_offer(unit.name, [unit], unit.cost)
        return first_offer, offer_count, core

    def list_offered_units(self, operation: Any, player: int) -> list[Unit]:
        """Return the units that a player may buy singly, given an OPERATION_PLAN."""
        offers = self.offers[operation.first_offer[player] :][: operation.offer_count[player]]
        return [self.units[self.offer_cards[start]] for start, size, *_ in offers if size == 1]

    def explain_empty_catalog(self, operation: Operation, faction: Faction, allowed_units: list[Unit]) -> str:
        if allowed_units:
            return "each unit that it may buy is a commander or has no attack dice"
        units = [unit for unit in self.roster if any(has_nation(unit, nation) for nation in faction.nations)]
        if not units:
            return f"no unit has a nation in nations = {faction.nations}"
        if not any(is_in_service(unit, operation) for unit in units):
            return f"every unit of its nations is later than year = {operation.file.year}"
        if all(is_obsolete(unit, operation) or not is_in_service(unit, operation) for unit in units):
            return f"every unit of its nations in service is older than earliest_year = {operation.file.earliest_year}"
        return f"banned = {faction.banned} excludes them all"

    def list_allowed_units(self, operation: Operation, faction: Faction, location: str) -> list[Unit]:
        """Return the units that `faction` may buy, by card index, so that the roster's row order has no effect."""
        units: set[Unit] = set()
        for nation in faction.nations:
            nation_units = [unit for unit in self.roster if has_nation(unit, nation)]
            units.update(unit for unit in nation_units if not is_obsolete(unit, operation))
            if not nation_units:
                known_nations = sorted({unit.nation for unit in self.roster if unit.nation})
                self.report_error(operation, f"{location}: {make_unknown_name_error('nation', nation, known_nations)}")
        for pattern in faction.also:
            units.update(matches := self.match_units(operation, pattern, location))
            if matches and not any(is_in_service(unit, operation) for unit in matches):
                message = f"{location}: {pattern} is of {matches[0].year}, after {operation.file.year}."
                self.report_error(operation, message)
        units.difference_update(*(self.match_units(operation, pattern, location) for pattern in faction.banned))
        return sorted((unit for unit in units if is_in_service(unit, operation)), key=self.card_indices.__getitem__)

    def match_units(self, operation: Operation, pattern: str, location: str) -> list[Unit]:
        """Return every unit whose name contains `pattern`. `UK: Anti-Tank Gun` matches only that nation's."""
        nation, _, name = pattern.rpartition(":")
        matches = [
            unit
            for unit in self.roster
            if contains_tokens(unit.name, name) and (not nation or has_nation(unit, nation))
        ]
        if not matches:
            error = make_unknown_name_error("unit", pattern, (unit.name for unit in self.roster))
            self.report_error(operation, f"{location}: {error}")
        return matches

    def parse_force(self, text: str, allowed_units: list[Unit]) -> list[Unit]:
        units = self.roster.parse_force(text)
        for unit in units:
            if unit not in allowed_units:
                raise UserError(f"The faction's nations, years, bans or modelled_only do not allow {unit.name}.")
        return sorted(units, key=self.card_indices.__getitem__)

    def add_offer(self, label: str, units: list[Unit], cost: int) -> None:
        """Append an offer. A platoon has the most common role of its units."""
        roles = [classify_card(build_card(unit)) if unit.is_armed else Role.UNARMED for unit in units]
        self.offers.append((len(self.offer_cards), len(units), cost, max(sorted(roles), key=roles.count)))
        self.labels.append(label)
        self.offer_cards += [self.card_indices[unit] for unit in units]
        self.offered_units.update(units)

    def report_error(self, operation: Operation, message: str) -> None:
        """Raise for a user's operation file. For a built-in one, which must work with any roster, add a note."""
        if not operation.is_built_in:
            raise UserError(message)
        self.notes.append(f"{message.partition(' Choose from')[0]} The operation is played without it.")
