"""The changes other than ranks that can balance an operation: their values, their size and their description."""

from collections.abc import Iterator

from simcc.games.aam.analysis.supply.runner import RANK_KEYS, Proposal, SupplyRunner, Terms
from simcc.games.aam.campaign.parameters import BANK_LIMIT, CORE_POINTS, MAX_POINTS, MAX_RANK, OPTIONS, ROLES

BANK_STEP = 5

type Path = list[dict[str, int]]  # ever larger changes of one rule in one direction


def iterate_paths(runner: SupplyRunner, index: int, terms: Terms, favoured: int) -> Iterator[tuple[str, Path]]:
    """Yield each rule with the changes from `terms` that may help the role with the index `favoured`."""
    side, other = ROLES[favoured], ROLES[1 - favoured]
    needs, other_needs = terms[f"{side}_needs"], terms[f"{other}_needs"]
    shifts = range(1, min(needs - 1, terms["length"] - other_needs) + 1)
    yield "wins_needed", [{f"{side}_needs": needs - shift, f"{other}_needs": other_needs + shift} for shift in shifts]
    count = terms["defender_options"]
    counts = range(count + 1, len(OPTIONS) + 1) if favoured else range(count - 1, -1, -1)
    yield "defender_options", [{"defender_options": count} for count in counts]
    # Both sides share the bank limit, so either direction may help.
    limit = terms["bank_limit"]
    max_limit = min(limit + 2 * max(limit, BANK_LIMIT.default), MAX_POINTS)
    for limits in (range(limit + BANK_STEP, max_limit + 1, BANK_STEP), range(limit - BANK_STEP, -1, -BANK_STEP)):
        yield "bank_limit", [{"bank_limit": limit} for limit in limits]
    for role, end, step in ((side, runner["roster_cap"], 1), (other, 0, -1)):
        name, faction = f"{role}_core_points", getattr(runner.campaign.operations[index].file, role)
        if index or not faction.core:
            yield "core_points", [{name: points} for points in range(terms[name] + step, end + step, step)]


def measure_change(given: Terms, terms: Terms) -> float:
    """Return the size of a change, as the sum of each rule's change relative to its scale. Ranks count for nothing."""
    scales = {f"{role}_needs": 2 * given["length"] for role in ROLES}  # both sides' wins change together
    scales |= {f"{role}_core_points": max(given[f"{role}_core_points"], CORE_POINTS.default) for role in ROLES}
    scales |= {"defender_options": len(OPTIONS), "bank_limit": max(given["bank_limit"], BANK_LIMIT.default)}
    return sum(abs(terms[name] - given[name]) / scale for name, scale in scales.items())


def measure_rank_change(given: Terms, terms: Terms) -> float:
    return sum(abs(terms[name] - given[name]) for name in RANK_KEYS) / MAX_RANK


def list_other_changes(runner: SupplyRunner, proposal: Proposal, index: int) -> list[str]:
    """Describe each rule other than supply in which an operation differs from the given terms."""
    given, terms, names = runner.given.operations[index], proposal.operations[index], runner.get_role_names(index)
    changed, clauses = {name for name in terms if terms[name] != given[name]}, []
    if changed & {"attacker_needs", "defender_needs"}:
        needs, other_needs = terms["attacker_needs"], terms["defender_needs"]
        clauses.append(f"{needs} win{'s' * (needs != 1)} needed by {names[0]} and {other_needs} by {names[1]}")
    if "defender_options" in changed:
        clauses.append(f"{terms['defender_options']} defender option{'s' * (terms['defender_options'] != 1)}")
    if "bank_limit" in changed:
        clauses.append(f"a bank limit of {terms['bank_limit']}")
    for role, name in zip(ROLES, names, strict=True):
        if (key := f"{role}_core_points") in changed:
            clauses.append(
                f"replacements up to {terms[key]} points for {name}"
                if index
                else f"{terms[key]} core points for {name}"
            )
    return clauses


def describe_changes(runner: SupplyRunner, proposal: Proposal, index: int) -> str:
    """Describe the ranks and the other rules that `proposal` changes in an operation. It is empty if none changes."""
    terms, (attacker, defender) = proposal.operations[index], runner.get_role_names(index)
    clauses = list_other_changes(runner, proposal, index)
    if measure_rank_change(runner.given.operations[index], terms):
        clauses.insert(0, f"rank {terms['attacker_rank']} for {attacker} and {terms['defender_rank']} for {defender}")
    return ", with ".join(clauses)


def describe_proposal(runner: SupplyRunner, proposal: Proposal) -> str:
    clauses = ["ranks of {}, {} and {} points".format(*proposal.table)] * (proposal.table != runner.given.table)
    for index in range(len(proposal.operations)):
        if text := describe_changes(runner, proposal, index):
            clauses.append(f"in {runner.name_operation(index)}, {text}" if runner.is_campaign else text)
    return ("; " if runner.is_campaign else ", with ").join(clauses) or "the terms as given"
