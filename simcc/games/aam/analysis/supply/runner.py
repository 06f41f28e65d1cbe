"""Plays an operation or a campaign under different settings, with common random numbers, and caches the trials."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from simcc.engine.model import PreparedInputs
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.stats.estimates import Interval, estimate_proportion
from simcc.games.aam.campaign.file_schemas import Campaign
from simcc.games.aam.campaign.inputs.changes import format_changes, parse_changes
from simcc.games.aam.campaign.model import CampaignModel
from simcc.games.aam.campaign.parameters import ALLIANCES, ROLES, SUPPLY
from simcc.study.execution.sampling import MAX_SEED, Sampler
from simcc.study.sweep import RosterSource, build_grid

RANK_KEYS, POINT_KEYS = ("attacker_rank", "defender_rank"), tuple(rank.name for rank in SUPPLY)
CONFIRMATION_FACTOR = 2  # multiplies the trials of the figures that are reported for a choice
SEED_STREAM_COUNT = 4

type Terms = frozendict[str, int]  # of one operation, by the name of the parameter of `aam.operation`


@dataclass(frozen=True)
class Proposal:
    """Each operation's terms, and the points of the three ranks."""

    operations: tuple[Terms, ...]
    table: tuple[int, ...]

    def with_terms(self, index: int, terms: Mapping[str, int]) -> Proposal:
        operations = list(self.operations)
        operations[index] = frozendict({**operations[index], **terms})
        return replace(self, operations=tuple(operations))


@dataclass
class SupplyRunner:
    """`settings` are validated parameters of `model`, which plays `campaign`."""

    model: CampaignModel
    campaign: Campaign
    settings: Mapping[str, Any]
    roster: RosterSource
    sampler: Sampler
    trial_count: int
    progress_label: str = ""
    cache: dict[Any, pd.DataFrame] = field(default_factory=dict)  # shared with the runners derived from this one
    last_inputs: dict[Any, PreparedInputs] = field(default_factory=dict)  # one entry, for trials that are added later

    def __getitem__(self, name: str) -> Any:
        return self.settings.get(name, next(each.default for each in self.model.parameters if each.name == name))

    @property
    def is_campaign(self) -> bool:
        return self.model.is_scored_by_points

    @property
    def side_names(self) -> list[str]:
        """The players' display names."""
        return [side.title() for side in ALLIANCES] if self.is_campaign else self.campaign.operations[0].names

    @cached_property
    def given(self) -> Proposal:
        """The terms that the files and `settings` give."""
        operations, plan = [], self.prepare_inputs().rows[0]
        for operation, row, changes in zip(self.campaign.operations, plan.operations, self.get_changes(), strict=False):
            option_count = changes.get("defender_options", self["defender_options"])
            terms = {"defender_options": operation.file.defender_options if option_count is None else option_count}
            terms |= {"bank_limit": int(row.bank_limit), "length": int(row.days)}
            for name, column in (("rank", "ranks"), ("needs", "wins_needed"), ("core_points", "core_points")):
                terms |= {f"{ROLES[player ^ row.attacker]}_{name}": int(row[column][player]) for player in range(2)}
            operations.append(frozendict(terms))
        return Proposal(tuple(operations), tuple(plan.supply.tolist()))

    def get_changes(self) -> list[dict[str, int]]:
        return parse_changes(self.settings.get("changes"), len(self.campaign.operations))

    def get_role_names(self, index: int) -> list[str]:
        """Return the names of the attacker and the defender of an operation."""
        operation = self.campaign.operations[index]
        return [operation.names[operation.attacker], operation.names[1 - operation.attacker]]

    def label_operation(self, index: int) -> str:
        return f"{index + 1}. {self.campaign.operations[index].title}"

    def name_operation(self, index: int) -> str:
        """Return an operation's title for a sentence, with its number if another has the same title."""
        titles = [operation.title for operation in self.campaign.operations]
        return titles[index] + f" (number {index + 1})" * (titles.count(titles[index]) > 1)

    def tabulate_operation(self, index: int) -> dict[str, str]:
        """Return the leading column of a table's row: a single operation needs none."""
        return {"operation": self.label_operation(index)} if self.is_campaign else {}

    def convert_to_settings(self, proposal: Proposal) -> dict[str, Any]:
        """Return the parameters that turn the given terms into `proposal`."""
        changes = [
            {name: value for name, value in sorted(terms.items()) if value != given_terms[name]}
            for terms, given_terms in zip(proposal.operations, self.given.operations, strict=True)
        ]
        settings: dict[str, Any] = {} if self.is_campaign else changes[0]
        if self.is_campaign and any(changes):
            pairs = zip(self.get_changes(), changes, strict=True)
            settings["changes"] = format_changes([given | changed for given, changed in pairs])
        has_new_table = proposal.table != self.given.table
        return settings | (dict(zip(POINT_KEYS, proposal.table, strict=True)) if has_new_table else {})

    def build_cells(self, **overrides: Any) -> ParameterGrid:
        values = {name: [value] for name, value in {**self.settings, **overrides}.items() if value is not None}
        return build_grid(self.model, values, self.roster)

    def prepare_inputs(self, **overrides: Any) -> PreparedInputs:
        return self.model.prepare(self.build_cells(**overrides))

    def play_trials(self, operation_count: int | None = None, /, **overrides: Any) -> pd.DataFrame:
        """Return a row for each trial and a column for each outcome, from the first `operation_count` operations.

        A campaign is played on past its `goal`, so that every trial has each operation. An override of None is unset.
        """
        overrides |= {"accounts": True} if self.is_campaign else {}
        operation_count = operation_count or len(self.campaign.operations)
        inputs_key = operation_count, frozenset({**self.settings, **overrides}.items())
        key = self.sampler.seed, inputs_key
        if (done_count := len(self.cache.get(key, ()))) < self.trial_count:
            if inputs_key not in self.last_inputs:
                self.last_inputs.clear()
                inputs = self.last_inputs[inputs_key] = self.prepare_inputs(**overrides)
                inputs.rows["operation_count"], inputs.rows["goal"] = operation_count, 0
            inputs, sampler = self.last_inputs[inputs_key], replace(self.sampler, progress=self._report_progress)
            columns = [outcome.name for outcome in (*self.model.outcomes, *inputs.extra_outcomes)]
            trials = pd.DataFrame(sampler.play(self.model, inputs, done_count, self.trial_count)[0], columns=columns)
            self.cache[key] = pd.concat([self.cache.get(key), trials], ignore_index=True)
        return self.cache[key].head(self.trial_count)

    def get_role_wins(self, trials: pd.DataFrame, index: int, role: str = ROLES[0]) -> pd.Series:
        """Return whether the side that has `role` in an operation wins it, by trial."""
        side = self.model.sides[self.campaign.operations[index].attacker ^ ROLES.index(role)]
        return trials[f"operation_{index + 1}_{side}_wins" if self.is_campaign else f"{side}_wins"]

    def estimate_chance(self, proposal: Proposal, index: int) -> Interval:
        """Estimate the attacker's chance in one operation, without playing the later ones."""
        shortened = replace(proposal, operations=proposal.operations[: index + 1] + self.given.operations[index + 1 :])
        trials = self.play_trials(index + 1, **self.convert_to_settings(shortened))
        return estimate_proportion(self.get_role_wins(trials, index))

    def estimate_chances(self, proposal: Proposal, **overrides: Any) -> list[Interval]:
        """Estimate the attacker's chance in each operation."""
        trials = self.play_trials(**self.convert_to_settings(proposal), **overrides)
        return [estimate_proportion(self.get_role_wins(trials, index)) for index in range(len(proposal.operations))]

    def derive_runner(self, trial_count: int, seed_stream: int = 0) -> SupplyRunner:
        """Return a runner that shares the cache. The trials of each `seed_stream` are independent of the others'."""
        seed = (int(self.sampler.seed) + seed_stream * (MAX_SEED // SEED_STREAM_COUNT)) % MAX_SEED
        runner = replace(self, sampler=replace(self.sampler, seed=seed), trial_count=trial_count)
        runner.given = self.given
        return runner

    def _report_progress(self, done: int, total: int, /, stage: str = "") -> None:
        if self.sampler.progress:
            self.sampler.progress(done, total, f"{self.progress_label}, run {len(self.cache) + 1}")
