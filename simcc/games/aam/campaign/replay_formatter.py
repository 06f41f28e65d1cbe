"""Formatting a campaign's event log as text, with the replay of each battle."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import Any

from numpy.typing import NDArray

from simcc.engine.model import Replay
from simcc.games.aam.abilities import Ability
from simcc.games.aam.battle.map_tables import EDGES, get_objective
from simcc.games.aam.battle.replay_formatter import ENDING_TEXTS, ReplayFormatter
from simcc.games.aam.battle.state.game import DRAW, Ending, Fate
from simcc.games.aam.campaign.inputs.builder import InputBuilder
from simcc.games.aam.campaign.parameters import RANKS
from simcc.games.aam.campaign.rules.experience import INITIATIVE
from simcc.games.aam.campaign.rules.queries.formulas import determine_campaign_winner
from simcc.games.aam.campaign.state import CampaignEvent, Limit

LIMIT_TEXTS = {Limit.NONE: "", Limit.SLOTS: " (no slot is free)", Limit.CAP: " (its roster is at the point cap)"}


def format_counts(names: Iterable[str]) -> str:
    return " + ".join(name if count == 1 else f"{count}x {name}" for name, count in Counter(names).items()) or "nothing"


def format_quantity(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


class CampaignFormatter:
    """Groups consecutive rows by event and player, and passes each group to the method `format_EVENT`."""

    def __init__(self, builder: InputBuilder, battles: NDArray[Any], is_linked: bool) -> None:
        [self.campaign] = builder.campaigns.values()
        self.offer_table, self.battlefields, self.battle_states, self.is_linked = (
            builder.offer_table,
            builder.battlefields,
            battles,
            is_linked,
        )
        self.names = self.campaign.operations[0].names
        self.units: dict[tuple[int, int], str] = {}  # by player and member id
        self.forces: list[list[str]] = [[], []]
        self.battles: list[Replay] = []
        self.lines: list[str] = []
        self.scores = [0, 0]

    def format_replay(self, campaign: Any) -> Replay:
        all_rows = campaign.log.rows[: campaign.log.row_count].tolist()
        for event, player, member_id, card, _ in all_rows:
            if event == CampaignEvent.JOIN:
                self.units[player, member_id] = self.offer_table.units[card].name
        printed_rows = [row for row in all_rows if row[0] != CampaignEvent.JOIN]
        for (event, player), rows in groupby(printed_rows, lambda row: row[:2]):
            getattr(self, f"format_{CampaignEvent(event).name.lower()}")(player, [row[2:] for row in rows])
        if self.is_linked:
            winner = determine_campaign_winner(*self.scores)
            self.lines.append(
                f"{self.campaign.title} is {'drawn' if winner == DRAW else f'won by {self.names[winner]}'}"
            )
        return Replay(tuple(self.lines), battles=tuple(self.battles))

    def append_line(self, player: int, text: str) -> None:
        self.lines.append(f"    {self.names[player]} {text}")

    def format_members(self, player: int, rows: list[list[int]]) -> str:
        return format_counts(self.units[player, member_id] for member_id, *_ in rows)

    def format_operation(self, _: int, rows: list[list[int]]) -> None:
        current = self.campaign.operations[rows[0][0]]
        self.names = current.names
        self.lines.append(f"{current.title}: {self.names[current.attacker]} attacks {self.names[1 - current.attacker]}")

    def format_day(self, defender: int, rows: list[list[int]]) -> None:
        [(day, battlefield_index, _)] = rows
        board, edge = self.battlefields[battlefield_index]
        self.board, self.forces = replace(board, objectives=(get_objective(board),)), [[], []]
        battle = f" (battle {len(self.battles) + 1})" * self.is_linked
        self.lines.append(f"  Day {day + 1}{battle}: {board.title}, with {self.names[defender]} in the {EDGES[edge]}")

    def format_grant(self, player: int, rows: list[list[int]]) -> None:
        [(points, is_replacement, _)] = rows
        self.append_line(
            player,
            f"gets {format_quantity(points, 'point')} for {'replacements' if is_replacement else 'its core force'}",
        )

    def format_supply(self, player: int, rows: list[list[int]]) -> None:
        [(points, rank, pool)] = rows
        self.append_line(player, f"gets {points} supply at rank {rank} ({RANKS[rank]}), and has {pool} to spend")

    def format_buy(self, player: int, rows: list[list[int]]) -> None:
        bought = format_counts(self.offer_table.labels[offer] for offer, *_ in rows)
        self.append_line(player, f"buys {bought} for {sum(price for _, price, _ in rows)}")

    def format_obstacles(self, player: int, rows: list[list[int]]) -> None:
        self.append_line(player, f"buys {format_quantity(rows[0][0], 'obstacle')} for {rows[0][1]}")

    def format_retire(self, player: int, rows: list[list[int]]) -> None:
        self.append_line(player, f"retires {self.format_members(player, rows)}")

    def format_refund(self, _: int, rows: list[list[int]]) -> None:
        self.lines[-1] += f", worth {rows[0][1]}, for {rows[0][0]}"

    def format_lapse(self, _: int, rows: list[list[int]]) -> None:
        self.lines[-1] += f", leaving {rows[0][0]} to lapse" * (rows[0][0] > 0)

    def format_bank(self, player: int, rows: list[list[int]]) -> None:
        [(kept, lost, limit)] = rows
        if kept or lost:
            self.append_line(
                player, f"banks {kept}" + f" and loses {lost} over the limit" * (lost > 0) + LIMIT_TEXTS[Limit(limit)]
            )

    def format_field(self, player: int, rows: list[list[int]]) -> None:
        self.forces[player] = [self.units[player, member_id] + " (damaged)" * damaged for member_id, damaged, _ in rows]

    def format_strength(self, player: int, rows: list[list[int]]) -> None:
        [(points, units, _)] = rows
        self.append_line(
            player, f"fields {points} points in {format_quantity(units, 'unit')}: {format_counts(self.forces[player])}"
        )

    def format_result(self, winner: int, rows: list[list[int]]) -> None:
        [(ending, turns, _)] = rows
        forces = [[name.removesuffix(" (damaged)") for name in force] for force in self.forces]
        self.battles.append(
            ReplayFormatter(self.board, self.names, forces).format_replay(self.battle_states[len(self.battles)])
        )
        if winner == DRAW:
            self.lines.append(f"    The battle is drawn after {format_quantity(turns, 'turn')}")
        else:
            duration = f"after {format_quantity(turns, 'turn')}" if turns else "without a fight"
            self.append_line(winner, f"wins {duration}, as {ENDING_TEXTS[Ending(ending)]}")

    def format_lose(self, player: int, rows: list[list[int]]) -> None:
        for fate, verb in ((Fate.DESTROYED, "loses"), (Fate.CAPTURED, "surrenders")):
            if lost := [row for row in rows if row[1] == fate]:
                self.append_line(player, f"{verb} {self.format_members(player, lost)}")

    def format_spoil(self, player: int, rows: list[list[int]]) -> None:
        for card, salvaged, kept in rows:
            fate = "" if kept else ", but has no room for it"
            self.append_line(
                player, f"{'salvages' if salvaged else 'takes over'} {self.offer_table.units[card].name}{fate}"
            )

    def format_day_end(self, player: int, rows: list[list[int]]) -> None:
        self.append_line(player, f"ends the day with {format_quantity(rows[0][0], 'point')}")

    def format_earn(self, player: int, rows: list[list[int]]) -> None:
        for member_id, ability, experience in rows:
            gain = "+1 initiative" if ability == INITIATIVE else Ability(ability).label
            self.append_line(player, f"gives {self.units[player, member_id]} {gain}, at {experience} experience")

    def format_rank(self, player: int, rows: list[list[int]]) -> None:
        [(rank, old_rank, _)] = rows
        self.append_line(
            player, f"{'falls back on' if rank > old_rank else 'stretches'} its supply lines: rank {old_rank} → {rank}"
        )

    def format_victory(self, winner: int, rows: list[list[int]]) -> None:
        wins = sorted(rows[0][:2], reverse=True) if winner == DRAW else (rows[0][winner], rows[0][1 - winner])
        verdict = "The operation is drawn" if winner == DRAW else f"{self.names[winner]} wins the operation"
        self.lines.append(f"  {verdict}, with {format_quantity(wins[0], 'day')} won to {wins[1]}")

    def format_score(self, _: int, rows: list[list[int]]) -> None:
        self.scores = rows[0][:2]
        if self.is_linked:
            points = (f"{name} {score}" for name, score in zip(self.names, self.scores, strict=True))
            self.lines.append(f"  Campaign points: {', '.join(points)}")
