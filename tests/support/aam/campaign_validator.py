"""Replays a campaign's event log with independent accounts, and fails where the log breaks a rule."""

import math
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

from simcc.games.aam.abilities import Ability
from simcc.games.aam.battle.state.event_log import Event
from simcc.games.aam.battle.state.game import DRAW, Ending, Fate
from simcc.games.aam.campaign.state import CampaignEvent
from simcc.games.aam.rules import Effect

ABILITY_TABLES = {
    "soldier": "Covering Fire, Endurance, Lead the Way, Steely Resolve, Vast Experience, Crack Shot",
    "vehicle": "Battlefield Awareness, Awareness, Overrun, Seasoned Crew, Veteran Crew, Crack Shot",
    "aircraft": "Agility, Steady Firing, Ace",
    "commander": "Pinpointer, Improved Accuracy, Tenacity, Prepared Defense, Commander Abilities, Exert Will",
}


@dataclass(eq=False)
class Group:
    """A unit or a platoon, as it was bought."""

    cost: int
    size: int = 1


@dataclass
class Member:
    unit: object
    group: Group
    spoil: bool = False
    salvaged: bool = False
    battles: int = 0
    earned: list = field(default_factory=list)


@dataclass
class Account:
    roster: dict = field(default_factory=dict)  # by member id
    pool: int = 0
    grant: int | None = None
    obstacles: int = 0
    score: int = 0
    flows: Counter = field(default_factory=Counter)

    def sum_points(self):
        groups = Counter(member.group for member in self.roster.values())
        return sum(
            math.ceil(Fraction(group.cost * survivor_count, group.size)) for group, survivor_count in groups.items()
        )


class CampaignLogValidator:
    """`rules` gives each parameter's value by name. `battles` are the recorded states, by day."""

    def __init__(self, builder, rules, battles):
        [self.campaign], self.offer_table, self.battlefields = (
            builder.campaigns.values(),
            builder.offer_table,
            builder.battlefields,
        )
        self.rules, self.battles, self.accounts, self.event_counts = (
            rules,
            iter(battles),
            [Account(), Account()],
            Counter(),
        )
        self.retiring, self.operation_index = [], -1

    def validate_log(self, rows):
        for event, player, *details in rows:
            name = CampaignEvent(event).name.lower()
            self.event_counts[name] += 1
            getattr(self, f"on_{name}")(player, *details)
            for account in self.accounts:
                assert account.pool >= 0
                assert len(account.roster) + account.obstacles <= self.rules["slots"]
                assert (
                    account.sum_points() + account.obstacles * self.rules["obstacle_cost"] <= self.rules["roster_cap"]
                )
        for account in self.accounts:
            flows = account.flows
            inflow = flows["granted"] + flows["supplied"] + flows["spoils"]
            outflow = (
                flows["lapsed"] + flows["over_bank"] + flows["obstacles"] + flows["written_off"] + flows["casualties"]
            )
            assert inflow == outflow + account.pool + account.sum_points()

    def on_operation(self, _, number, *__):
        assert number == self.operation_index + 1
        self.operation_index, self.operation, self.results = number, self.campaign.operations[number], []
        self.ranks, self.streak_start = [faction.rank for faction in self.operation.factions], 0

    def on_grant(self, player, points, is_replacement, _):
        account, target_points = (
            self.accounts[player],
            self.rules["replacement_points" if self.operation_index else "core_points"],
        )
        assert (points, is_replacement) == (max(target_points - account.sum_points(), 0), self.operation_index > 0)
        account.grant = points
        account.flows["granted"] += points

    def on_lapse(self, player, points, *_):
        account = self.accounts[player]
        assert points == account.grant >= 0
        account.grant = None
        account.flows["lapsed"] += points

    def on_day(self, defender, day, *_):
        assert (defender, day) == (1 - self.operation.attacker, len(self.results))
        assert self.determine_winner() is None
        self.forces, self.lost, self.battle = [[], []], [], next(self.battles)

    def on_supply(self, player, points, rank, pool):
        account, allotment = self.accounts[player], self.rules[("poor_points", "good_points", "excellent_points")[rank]]
        assert rank == self.ranks[player]
        assert points == allotment * (1 if self.results else self.rules["first_day_allotments"])
        account.pool += points
        account.flows["supplied"] += points
        assert pool == account.pool

    def on_obstacles(self, player, count, price, _):
        account = self.accounts[player]
        assert price == count * self.rules["obstacle_cost"]
        account.obstacles, account.pool = count, account.pool - price
        account.flows["obstacles"] += price

    def on_buy(self, player, offer, price, _):
        account, faction, label = self.accounts[player], self.operation.factions[player], self.offer_table.labels[offer]
        platoons = {platoon.name: platoon.cost for platoon in faction.platoons}
        assert price == (platoons[label] if label in platoons else self.offer_table.roster.find(label).cost)
        self.group, self.is_damaged_spoil = Group(price, 5 if label in platoons else 1), None
        self.event_counts["platoon"] += label in platoons
        if account.grant is None:
            account.pool -= price
        else:
            account.grant -= price

    def on_join(self, player, member_id, card, _):
        unit, faction = self.offer_table.units[card], self.operation.factions[player]
        if self.is_damaged_spoil is None:
            assert unit.nation in faction.nations or (faction.also and unit.nation == "UK")
            assert unit.year <= self.operation.file.year
            assert unit.name not in faction.banned
        self.accounts[player].roster[member_id] = Member(
            unit, self.group, self.is_damaged_spoil is not None, bool(self.is_damaged_spoil)
        )

    def on_retire(self, player, member_id, *_):
        self.retiring.append(member_id)

    def on_refund(self, player, points, *_):
        account, before = self.accounts[player], self.accounts[player].sum_points()
        [group] = {account.roster.pop(member_id).group for member_id in self.retiring}
        assert all(member.group is not group for member in account.roster.values())
        assert points == math.ceil(
            Fraction(group.cost * self.rules["retire_percent"], 100) * len(self.retiring) / group.size
        )
        self.event_counts["retired platoon"] += group.size > 1
        account.pool, self.retiring = account.pool + points, []
        account.flows["written_off"] += before - account.sum_points() - points

    def on_bank(self, player, kept, lost, _):
        account = self.accounts[player]
        assert (kept, kept + lost) == (min(account.pool, self.rules["bank_limit"]), account.pool)
        account.pool = kept
        account.flows["over_bank"] += lost
        self.event_counts["over bank"] += lost > 0

    def on_field(self, player, member_id, damaged, _):
        member = self.accounts[player].roster[member_id]
        if member.battles == 0:
            assert damaged == member.salvaged or (damaged and member.spoil and self.rules["damage_lasts"])
        elif member.salvaged and member.battles == 1 and self.rules["damage_lasts"]:
            assert not damaged
            self.event_counts["salvage repaired"] += 1
        else:
            assert self.rules["damage_lasts"] or not damaged
        min_experience = member.battles * self.rules["battle_xp"]
        if self.results and self.rules["experience"] and member.unit.kind != "aircraft":
            assert len(member.earned) >= sum(min_experience >= xp for xp in self.get_thresholds())
        member.battles += 1
        self.forces[player].append(member_id)

    def on_strength(self, player, points, units, _):
        account = self.accounts[player]
        assert (points, units, sorted(self.forces[player])) == (
            account.sum_points(),
            len(account.roster),
            sorted(account.roster),
        )

    def on_result(self, winner, ending, *_):
        self.results.append(winner)
        self.conceded, self.pending_losses = ending == Ending.CONCEDED, {}
        carrier_ids = {}
        for event, side, number, first, *_ in self.battle.log.rows[: self.battle.log.row_count].tolist():
            if event in (Event.BOARD, Event.UNLOAD):
                carrier_ids[side, number] = first if event == Event.BOARD else None
            if event == Event.CAPTURE or (event == Event.CASUALTY and first == Effect.DESTROYED):
                for each in (
                    number,
                    *(
                        passenger_id
                        for (passenger_side, passenger_id), carrier_id in carrier_ids.items()
                        if (passenger_side, carrier_id) == (side, number)
                    ),
                ):
                    fate = Fate.CAPTURED if event == Event.CAPTURE else Fate.DESTROYED
                    # An exposed passenger may be destroyed before its carrier is lost.
                    self.pending_losses.setdefault((side, self.forces[side][each]), fate)
        for account in self.accounts:
            account.obstacles = 0

    def on_lose(self, player, member_id, fate, _):
        account, before = self.accounts[player], self.accounts[player].sum_points()
        assert self.pending_losses.pop((player, member_id)) == fate
        assert fate == Fate.DESTROYED or (self.conceded and player != self.results[-1])
        self.lost.append((player, account.roster.pop(member_id).unit, fate))
        account.flows["casualties"] += before - account.sum_points()
        self.event_counts[Fate(fate).name.lower()] += 1

    def on_spoil(self, player, card, salvaged, kept):
        unit, account = self.offer_table.units[card], self.accounts[player]
        assert self.rules["spoils"]
        assert self.rules["salvage"] or not salvaged
        assert player == self.results[-1]
        assert unit.kind == "vehicle" or unit.subtype == "Artillery" or any(w in unit.name for w in ("MG", "Mortar"))
        self.lost.remove((1 - player, unit, Fate.DESTROYED if salvaged else Fate.CAPTURED))
        assert kept == (
            len(account.roster) < self.rules["slots"] and account.sum_points() + unit.cost <= self.rules["roster_cap"]
        )
        self.group, self.is_damaged_spoil = Group(unit.cost), bool(salvaged and unit.kind == "vehicle")
        account.flows["spoils"] += unit.cost * kept
        self.event_counts["salvaged" if salvaged else "taken over"] += 1

    def on_day_end(self, player, points, *_):
        assert (points, self.pending_losses) == (self.accounts[player].sum_points(), {})
        if player == 1 and self.rules["supply_lines"]:
            latest = self.results[self.streak_start :][-self.rules["streak"] :]
            if len(latest) == self.rules["streak"] and len(set(latest)) == 1 and DRAW not in latest:
                winner = latest[0]
                self.ranks[winner], self.ranks[1 - winner] = (
                    max(self.ranks[winner] - 1, 0),
                    min(self.ranks[1 - winner] + 1, 2),
                )
                self.streak_start = len(self.results) if self.rules["streak_restarts"] else 0

    def on_rank(self, player, rank, *_):
        assert rank == self.ranks[player]

    def get_thresholds(self):
        return [self.rules[f"{nth}_ability_xp"] for nth in ("first", "second", "third")]

    def on_earn(self, player, member_id, ability, experience):
        member, label = self.accounts[player].roster[member_id], Ability(ability).label
        table = "commander" if member.unit.is_commander else member.unit.kind
        assert self.rules["experience"]
        assert self.results
        assert label in ABILITY_TABLES[table].split(", ")
        held = member.earned + ([] if member.spoil else list(member.unit.abilities))
        assert label not in held or label == "Commander Abilities"
        assert experience >= self.get_thresholds()[len(member.earned)]
        assert self.rules["kill_xp"] or experience == member.battles * self.rules["battle_xp"]
        member.earned.append(label)
        self.event_counts[table] += 1

    def determine_winner(self):
        days = self.operation.file.days
        for player, faction in enumerate(self.operation.factions):
            if self.results.count(player) == (faction.wins_needed or days // 2 + 1):
                return player
        return DRAW if len(self.results) == days else None

    def on_victory(self, winner, *_):
        assert winner == self.determine_winner()
        for player, (account, faction) in enumerate(zip(self.accounts, self.operation.factions, strict=True)):
            account.score += self.results.count(player) + faction.bonus_points * (winner == player)

    def on_score(self, _, *scores):
        assert [account.score for account in self.accounts] == list(scores[:2])
