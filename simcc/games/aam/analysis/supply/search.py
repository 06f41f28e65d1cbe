"""Searches for the ranks, and then the smallest other change, that bring each operation nearest to its target.

Rosters carry over, so the operations are settled in order, each after the changes to the earlier ones.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from simcc.engine.stats.estimates import Interval
from simcc.engine.stats.root_finding import find_root
from simcc.games.aam.analysis.supply.constraints import Constraints
from simcc.games.aam.analysis.supply.rule_changes import Path, iterate_paths, measure_change
from simcc.games.aam.analysis.supply.runner import Proposal, SupplyRunner

AS_GIVEN, RANKS_RULE, COMBINED = "as given", "ranks", "several rules"
TRIAL_DIVISORS = (16, 4, 1)  # a candidate gets more of the trials only while it may be on target
MIN_SCREENING_TRIALS = 50
SETTLED_SHARE = 2 / 3  # of the tolerance: the search goes on beyond it, since the fresh trials will differ
MAX_COMBINED_RULES = 3  # a rule may be varied again after another, which corrects a coarse step


class Evaluation(NamedTuple):
    rule: str  # the one that the search was varying
    chance: Interval
    trial_count: int


@dataclass
class SupplySearch:
    """`evaluations` has every candidate that was played, by its operation's index."""

    runner: SupplyRunner
    constraints: Constraints
    evaluations: dict[tuple[int, Proposal], Evaluation] = field(default_factory=dict)

    def estimate_chance(self, proposal: Proposal, index: int, rule: str = AS_GIVEN, is_final: bool = False) -> Interval:
        """Estimate the attacker's chance. Unless `is_final`, stop early if it is clearly off target."""
        full_count, known = self.runner.trial_count, self.evaluations.get((index, proposal))
        for divisor in TRIAL_DIVISORS[-1:] if is_final else TRIAL_DIVISORS:
            count = min(max(full_count // divisor, MIN_SCREENING_TRIALS, known.trial_count if known else 0), full_count)
            chance = self.runner.derive_runner(count).estimate_chance(proposal, index)
            if self.constraints.is_clearly_off_target(index, chance):
                break
        self.evaluations[index, proposal] = Evaluation(known.rule if known else rule, chance, count)
        return chance

    def measure_error(self, proposal: Proposal, index: int, rule: str = AS_GIVEN, is_final: bool = False) -> float:
        return self.constraints.measure_error(index, self.estimate_chance(proposal, index, rule, is_final))

    def is_settled(self, proposal: Proposal, index: int) -> bool:
        return self.measure_error(proposal, index) <= SETTLED_SHARE * self.constraints.tolerance

    def select_ranks(self, proposal: Proposal, index: int) -> Proposal:
        """Return the allowed ranks that are on target and nearest the given ones, or else the best clear gain."""
        pairs = self.constraints.list_rank_pairs(index, self.runner.given.operations[index])
        errors: dict[Proposal, float] = {}
        for candidate in (proposal.with_terms(index, pair) for pair in pairs):
            errors[candidate] = self.measure_error(candidate, index, RANKS_RULE if errors else AS_GIVEN, is_final=True)
            if self.is_settled(candidate, index):
                return candidate
        given, nearest, tolerance = next(iter(errors)), min(errors, key=errors.__getitem__), self.constraints.tolerance
        return (
            nearest
            if errors[nearest] <= tolerance < errors[given] or errors[nearest] < errors[given] - tolerance
            else given
        )

    def search_path(self, start: Proposal, index: int, rule: str, path: Path) -> Proposal:
        """Return the change on `path` nearest to where the chance crosses the target, or its end if it never does."""
        proposals, target = (
            [start, *(start.with_terms(index, terms) for terms in path)],
            self.constraints.targets[index],
        )
        root = find_root(
            lambda step: self.estimate_chance(proposals[step], index, rule).value, range(len(proposals)), target
        )
        if math.isnan(root.value):
            return proposals[-1]
        steps = {max(math.floor(root.value), 1), max(math.ceil(root.value), 1)}
        return min((proposals[step] for step in sorted(steps)), key=lambda each: self.measure_error(each, index))

    def measure_size(self, proposal: Proposal, index: int) -> float:
        return measure_change(self.runner.given.operations[index], proposal.operations[index])

    def sort_by_size(self, proposals: Iterable[Proposal], index: int) -> list[Proposal]:
        """Put those on target first, by increasing size of change, and then the others by increasing error."""

        def get_key(proposal: Proposal) -> tuple[bool, float]:
            error = self.measure_error(proposal, index)
            return (True, error) if error > self.constraints.tolerance else (False, self.measure_size(proposal, index))

        return sorted(proposals, key=get_key)

    def vary_each_rule(self, start: Proposal, index: int, excluded: set[str], label: str = "") -> dict[Proposal, str]:
        """Return the best change of each rule that is not held or `excluded`, with that rule, the best first."""
        favoured = int(self.estimate_chance(start, index).value > self.constraints.targets[index])
        rules = {
            self.search_path(start, index, label or rule, path): rule
            for rule, path in iterate_paths(self.runner, index, start.operations[index], favoured)
            if path and rule not in excluded | self.constraints.held[index]
        }
        best_by_rule = {rules[proposal]: proposal for proposal in reversed(self.sort_by_size(rules, index))}
        return {proposal: rules[proposal] for proposal in self.sort_by_size(best_by_rule.values(), index)}

    def find_other_changes(self, start: Proposal, index: int, used_rules: tuple[str, ...] = ()) -> dict[Proposal, str]:
        """Return each rule's smallest change that is on target, and any smaller combination, the smallest first.

        If none is on target, return the nearest alone, or nothing if no change is a clear gain over `start`.
        """
        tolerance, start_error = self.constraints.tolerance, self.measure_error(start, index, is_final=True)
        changes = self.vary_each_rule(start, index, set(used_rules[-1:]), COMBINED if used_rules else "")
        hits = [each for each in changes if self.measure_error(each, index) <= tolerance]
        # A change that is barely on target may miss on fresh dice, so it is combined with another too.
        sizes = (self.measure_size(each, index) for each in hits if self.is_settled(each, index))
        max_size = min(sizes, default=math.inf)
        errors = {
            each: self.measure_error(each, index, is_final=True)
            for each in changes
            if self.measure_error(each, index) < start_error - tolerance and self.measure_size(each, index) < max_size
        }
        gains = {each: start_error - error for each, error in errors.items() if error < start_error - tolerance}
        if gains and len(used_rules) + 1 < MAX_COMBINED_RULES:
            step = min(gains, key=lambda each: self.measure_size(each, index) / gains[each])
            combined = list(self.find_other_changes(step, index, (*used_rules, changes[step])))[:1]
            changes |= {each: COMBINED for each in combined if self.measure_size(each, index) < max_size}
        ranked = self.sort_by_size(
            [each for each in changes if each in hits or each in gains or changes[each] == COMBINED], index
        )
        hits = [each for each in ranked if self.measure_error(each, index) <= tolerance]
        return {each: changes[each] for each in hits or ranked[:1]}

    def settle_ranks(self, start: Proposal) -> Proposal:
        for index in range(len(start.operations)):
            start = self.select_ranks(start, index)
        return start

    def settle_operations(self) -> dict[Proposal, str]:
        """Return proposals that add the smallest other change wherever ranks miss the target, each with its rule.

        A single operation has one for each rule that is enough. A campaign has one in all.
        """
        proposal, changes = self.runner.given, {}
        for index in range(len(proposal.operations)):
            proposal = self.select_ranks(proposal, index)
            if not self.is_settled(proposal, index) and (found := self.find_other_changes(proposal, index)):
                proposal, changes = next(iter(found)), found
        return {proposal: COMBINED} if changes and len(proposal.operations) > 1 else changes
