"""The recommendation: the search's choices are played again on fresh dice, and then by other players."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from simcc.engine.battle.weights import NOVICE
from simcc.engine.stats.estimates import Interval
from simcc.games.aam.analysis.supply.constraints import Constraints
from simcc.games.aam.analysis.supply.effects import Analysis, format_probability
from simcc.games.aam.analysis.supply.rule_changes import (
    describe_proposal,
    list_other_changes,
    measure_change,
    measure_rank_change,
)
from simcc.games.aam.analysis.supply.runner import CONFIRMATION_FACTOR, POINT_KEYS, RANK_KEYS, Proposal, SupplyRunner
from simcc.games.aam.analysis.supply.search import AS_GIVEN, COMBINED, RANKS_RULE, SupplySearch
from simcc.games.aam.analysis.supply.table_search import TABLE_RULE, find_table
from simcc.study.prices.study_result import format_list

MAX_LISTED_OPERATIONS = 3
FIXED_POLICIES = {"buying": "mixed", "banking": "spend", "retiring": "upgrade", "retreat": 0.5}
PLAYERS: dict[str, dict[str, Any]] = {  # the parameters of both sides
    "balanced players": {"tactics": "balanced"},
    "novice players": {"tactics": NOVICE},
    "novice players with fixed policies": {"tactics": NOVICE, **FIXED_POLICIES},
}


def label_choice(rule: str) -> str:
    return f"change {'' if rule == COMBINED else 'the '}{rule.replace('_', ' ')}"


@dataclass
class Advisor:
    runner: SupplyRunner
    constraints: Constraints

    @cached_property
    def search(self) -> SupplySearch:
        return SupplySearch(self.runner, self.constraints)

    @cached_property
    def choices(self) -> dict[str, Proposal]:
        """The proposals by label, in order of preference."""
        given = self.runner.given
        choices = {AS_GIVEN: given, label_choice(RANKS_RULE): (ranked := self.search.settle_ranks(given))}
        if self.constraints.can_change_table:
            choices[label_choice(TABLE_RULE)] = find_table(self.search, ranked)
        return choices | {label_choice(rule): proposal for proposal, rule in self.search.settle_operations().items()}

    @cached_property
    def chances(self) -> dict[str, list[Interval]]:
        """Each choice's chance in each operation, on trials that the search did not use."""
        runner = self.runner.derive_runner(CONFIRMATION_FACTOR * self.runner.trial_count, seed_stream=1)
        return {label: runner.estimate_chances(proposal) for label, proposal in self.choices.items()}

    @cached_property
    def recommended(self) -> str:
        """The label of the first choice that is on target in every operation, or else of the nearest."""

        def measure_miss(label: str) -> float:
            errors = [self.constraints.measure_error(index, chance) for index, chance in enumerate(self.chances[label])]
            return sum(max(error - self.constraints.tolerance, 0) for error in errors)

        return min(self.choices, key=measure_miss)

    def is_on_target(self, chances: list[Interval]) -> bool:
        return all(self.constraints.is_on_target(index, chance) for index, chance in enumerate(chances))

    def is_clearly_off_target(self, chances: list[Interval]) -> bool:
        return any(self.constraints.is_clearly_off_target(index, chance) for index, chance in enumerate(chances))

    def describe_chances(self, chances: list[Interval], misses_only: bool = False) -> str:
        """A long campaign lists only the operations that miss their targets, and only the first few."""
        misses_only, runner = misses_only or len(chances) > MAX_LISTED_OPERATIONS, self.runner
        clauses = [
            f"{runner.get_role_names(index)[0]} wins {format_probability(chance)}"
            + f" of {runner.name_operation(index)}" * runner.is_campaign
            for index, chance in enumerate(chances)
            if not (misses_only and self.constraints.is_on_target(index, chance))
        ]
        if len(chances) <= MAX_LISTED_OPERATIONS:
            return format_list(clauses)
        summary = f"{len(chances) - len(clauses)} of the {len(chances)} operations are on target"
        return summary + f"; among the rest, {format_list(clauses[:MAX_LISTED_OPERATIONS])}" * bool(clauses)

    def describe_choice(self, label: str) -> str:
        changes, chances = describe_proposal(self.runner, self.choices[label]), self.chances[label]
        return f"{changes}. On fresh dice, {self.describe_chances(chances)}"

    def iterate_verdicts(self) -> Iterator[str]:
        targets, label, ranks_label = self.constraints.targets, self.recommended, label_choice(RANKS_RULE)
        percentages = [f"{100 * target:g}%" for target in (targets if len(set(targets)) > 1 else targets[:1])]
        goal = f"{'the targets' if percentages[1:] else 'a target'} of {format_list(percentages, len(targets))}"
        if not self.is_on_target(self.chances[label]):
            is_excluded = self.is_clearly_off_target(self.chances[label])
            finding = "No allowed change was found that meets" if is_excluded else "No change was confirmed to meet"
            yield f"{finding} {goal}. The nearest: {self.describe_choice(label)}."
        elif label == AS_GIVEN:
            results = self.describe_chances(self.chances[label])
            yield f"Leave the supply as it is: {results} on fresh dice, against {goal}."
        else:
            yield f"For {goal}, use{':' * self.runner.is_campaign} {self.describe_choice(label)}."
        for other, chances in self.chances.items():
            is_distinct = self.choices[other] not in (self.choices[label], self.runner.given)
            if is_distinct and self.is_on_target(chances) and label != AS_GIVEN:
                yield f"Or use{':' * self.runner.is_campaign} {self.describe_choice(other)}."
        if label != AS_GIVEN:
            yield f"As given, {self.describe_chances(self.chances[AS_GIVEN])}."
        if label != AS_GIVEN and not self.is_on_target(self.chances[ranks_label]):
            yield self.describe_rank_limit(self.choices[ranks_label], self.chances[ranks_label])
        if (chances := self.chances.get(label_choice(TABLE_RULE), [])) and not self.is_on_target(chances):
            table = "/".join(map(str, self.choices[label_choice(TABLE_RULE)].table))
            misses = self.describe_chances(chances, misses_only=True)
            is_given = self.choices[label_choice(TABLE_RULE)].table == self.runner.given.table
            evidence = "no other is clearly nearer" if is_given else f"with the best, {table}, {misses}"
            yield f"No table of points was found that is enough: {evidence}."

    def describe_rank_limit(self, ranked: Proposal, chances: list[Interval]) -> str:
        if all(set(RANK_KEYS) <= held for held in self.constraints.held):
            return "The ranks are held."
        subject = "Ranks that keep the historical order" if self.constraints.keeps_order else "Ranks alone"
        finding = (
            "cannot reach the target" if self.is_clearly_off_target(chances) else "were not confirmed to be enough"
        )
        if ranked == self.runner.given:
            return f"{subject} {finding}: no other allowed pair is clearly nearer."
        return f"{subject} {finding}: at best, {self.describe_chances(chances, misses_only=True)}."

    def tabulate_terms(self, proposal: Proposal, index: int, chance: Interval) -> dict[str, Any]:
        return {
            **self.runner.tabulate_operation(index),
            **{name: proposal.operations[index][name] for name in RANK_KEYS},
            **dict(zip(POINT_KEYS, proposal.table, strict=True)),
            **chance.to_columns("attacker_wins"),
            "target": self.constraints.targets[index],
            "on_target": self.constraints.is_on_target(index, chance),
            "other_changes": ", ".join(list_other_changes(self.runner, proposal, index)),
        }

    def analyze_advice(self) -> Analysis:
        rows = [
            {
                "choice": label,
                **self.tabulate_terms(proposal, index, chance),
                "recommended": label == self.recommended,
                "settings": " ".join(
                    f"{name}={value}" for name, value in self.runner.convert_to_settings(proposal).items()
                ),
                "trials": CONFIRMATION_FACTOR * self.runner.trial_count,
            }
            for label, proposal in self.choices.items()
            for index, chance in enumerate(self.chances[label])
        ]
        return pd.DataFrame(rows), list(self.iterate_verdicts())

    def analyze_search_path(self) -> Analysis:
        """Tabulate every candidate of the search. `size` is the relative change of the rule that it was varying."""
        rows, given = [], self.choices[AS_GIVEN]
        for (index, proposal), (rule, chance, trial_count) in self.search.evaluations.items():
            size = (measure_rank_change if rule == RANKS_RULE else measure_change)(
                given.operations[index], proposal.operations[index]
            )
            if rule == TABLE_RULE:
                size = sum(abs(new - old) for new, old in zip(proposal.table, given.table, strict=True)) / max(
                    sum(given.table), 1
                )
            terms = self.tabulate_terms(proposal, index, chance)
            rows.append({"rule": rule.replace("_", " "), "size": size, **terms, "trials": trial_count})
        return pd.DataFrame(rows), []

    def analyze_robustness(self) -> Analysis:
        """Play the recommendation, and the given terms, with each of PLAYERS on a seed that chose nothing."""
        runner = self.runner.derive_runner(self.runner.trial_count, seed_stream=2)
        confirmation = runner.derive_runner(CONFIRMATION_FACTOR * runner.trial_count)
        rows, holding, failures = [], [], []
        for players, policies in PLAYERS.items():
            overrides = {f"{side}_{name}": value for side in runner.model.sides for name, value in policies.items()}
            chances = confirmation.estimate_chances(self.choices[self.recommended], **overrides)
            given_chances = (
                chances if self.recommended == AS_GIVEN else runner.estimate_chances(runner.given, **overrides)
            )
            rows += [
                {"players": players, **self.runner.tabulate_operation(index), **chance.to_columns("attacker_wins")}
                | {"target": self.constraints.targets[index], "on_target": self.constraints.is_on_target(index, chance)}
                | given_chances[index].to_columns("as_given")
                for index, chance in enumerate(chances)
            ]
            if self.is_on_target(chances):
                holding.append(f"The advice holds on a further seed with {players}: {self.describe_chances(chances)}.")
            else:
                finding = "does not hold" if self.is_clearly_off_target(chances) else "is not confirmed"
                failures.append(
                    f"The advice {finding} with {players}: {self.describe_chances(chances, misses_only=True)}."
                )
        return pd.DataFrame(rows), holding + failures
