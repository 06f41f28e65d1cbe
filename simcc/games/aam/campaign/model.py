"""`aam.operation` and `aam.campaign`: a series of battles between two persistent rosters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcc.engine.battle.weights import EXPERT_TRIALS, has_search
from simcc.engine.errors import UserError
from simcc.engine.model import Distribution, Job, Model, Outcome, OutcomeKind, PreparedInputs, Replay
from simcc.engine.parameter_grid import ParameterGrid
from simcc.engine.parameters import Flag, Text
from simcc.engine.rng import STREAM_WORDS
from simcc.games.aam.battle.parameters import get_battles_per_job
from simcc.games.aam.battle.state import BATTLE_STATE
from simcc.games.aam.campaign.distributions import solve_distribution
from simcc.games.aam.campaign.file_schemas import Campaign, load_campaign, load_operation
from simcc.games.aam.campaign.fixed_probability import sample_campaigns, solve_campaign, solve_operation
from simcc.games.aam.campaign.inputs.builder import InputBuilder
from simcc.games.aam.campaign.kernel import play_campaigns
from simcc.games.aam.campaign.parameters import (
    ALLIANCES,
    CAMPAIGN_WEIGHTS,
    MAX_DAYS,
    OPERATION_SETTINGS,
    ROLES,
    make_shared_parameters,
)
from simcc.games.aam.campaign.replay_formatter import CampaignFormatter
from simcc.games.aam.campaign.rules.queries.formulas import determine_campaign_winner
from simcc.games.aam.campaign.state import ACCOUNTS, CAMPAIGN_STATE, TRIAL_RESULT, CampaignTables

FIXED_PROBABILITY_DAYS_PER_JOB = 250_000


def has_expert(inputs: PreparedInputs) -> bool:
    return not inputs.exact and has_search(inputs.tables["weights"])


@dataclass(frozen=True, kw_only=True)
class CampaignModel(Model):
    """The outcomes start with each player's win, a draw and the days. `file_parameter` names the input file."""

    file_parameter: str
    load_file: Callable[[str], Campaign]
    is_scored_by_points: bool  # whether campaign points determine the winner, and are outcomes

    def make_input_builder(self, cells: ParameterGrid) -> InputBuilder:
        return InputBuilder(cells, self.file_parameter, self.load_file, self.sides)

    def prepare(self, cells: ParameterGrid) -> PreparedInputs:
        inputs = self.make_input_builder(cells).build_inputs()
        if not np.any(cells.get_numeric_values("accounts")):
            return inputs
        if inputs.exact:
            raise UserError("With win_chance no roster is kept, so there are no accounts.")
        if self.is_scored_by_points:
            return replace(inputs, extra_outcomes=make_operation_outcomes(int(inputs.rows["operation_count"].max())))
        return replace(inputs, extra_outcomes=make_account_outcomes(int(inputs.rows["operations"]["days"].max())))

    def list_roster_end_notes(self, cells: ParameterGrid) -> list[str]:
        """Return those notes of `prepare` that say that the available units end before an operation's year."""
        builder = self.make_input_builder(cells)
        builder.build_inputs()
        return list(dict.fromkeys(builder.offer_table.roster_end_notes))

    def get_default_trials(self, inputs: PreparedInputs) -> int:
        return EXPERT_TRIALS // 4 if has_expert(inputs) else self.default_trials

    def get_trials_per_job(self, inputs: PreparedInputs) -> int:
        if has_expert(inputs):
            return 1
        days = int(inputs.rows["operations"]["days"].sum(axis=1).max())
        battles_per_job = get_battles_per_job(int(inputs.rows["slots"].max()))
        return max((FIXED_PROBABILITY_DAYS_PER_JOB if inputs.exact else battles_per_job) // days, 1)

    def play_with_state(self, job: Job, states: NDArray[Any], battles: NDArray[Any]) -> NDArray[Any]:
        plans = np.ascontiguousarray(job.setup.rows)
        results = np.zeros((len(plans), job.stop - job.start), TRIAL_RESULT)
        if job.setup.exact:
            sample_campaigns(plans, job.seed, job.start, np.zeros(STREAM_WORDS, np.uint32), results)
        else:
            play_campaigns(states, battles, plans, CampaignTables(**job.setup.tables), job.seed, job.start, results)
        return results

    def play(self, job: Job) -> NDArray[np.int32]:
        results = self.play_with_state(job, np.zeros(1, CAMPAIGN_STATE), np.zeros(1, BATTLE_STATE))
        scores = np.moveaxis(results["score"], -1, 0)
        winner = np.vectorize(determine_campaign_winner)(*scores) if self.is_scored_by_points else results["winner"]
        columns = [
            *(winner == result for result in range(3)),
            results["days"],
            *(scores if self.is_scored_by_points else ()),
        ]
        if job.setup.extra_outcomes:
            list_columns = list_operation_columns if self.is_scored_by_points else list_account_columns
            columns += list_columns(results)[: len(job.setup.extra_outcomes)]
        return np.stack(columns, axis=-1, dtype=np.int32)

    def solve(self, inputs: PreparedInputs, threads: int = 1) -> NDArray[np.float64]:
        plans, means = inputs.rows, np.zeros((len(inputs.rows), len(self.outcomes)))
        victory_conditions = np.column_stack(
            [
                plans["operations"][name].reshape(len(plans), -1)
                for name in ("days", "attacker", "wins_needed", "bonus_points")
            ]
            + [plans["goal"]]
        )
        _, first_cells, group_indices = np.unique(victory_conditions, return_index=True, return_inverse=True, axis=0)
        for group_index, first_cell in enumerate(first_cells):
            is_selected = group_indices == group_index
            plan, win_chance = plans[first_cell], plans["win_chance"][is_selected]
            if self.is_scored_by_points:
                means[is_selected] = solve_campaign(plan, win_chance)
            else:
                means[is_selected] = solve_operation(plan.operations[0], win_chance)
        return means

    def solve_distributions(self, setup: PreparedInputs, outcome: int, given: int | None) -> list[Distribution | None]:
        return [
            solve_distribution(plan, self.is_scored_by_points, outcome, given) for plan in setup.rows.view(np.recarray)
        ]

    def replay(self, cells: ParameterGrid, seed: int, trial: int) -> Replay | None:
        builder = self.make_input_builder(cells)
        inputs = builder.build_inputs()
        if inputs.exact:
            return None
        states, battles = np.zeros(1, CAMPAIGN_STATE), np.zeros(inputs.rows["operations"]["days"].sum(), BATTLE_STATE)
        states["log"]["is_recording"] = battles["log"]["is_recording"] = True
        self.play_with_state(Job(self.name, inputs, seed, trial, trial + 1), states, battles)
        replay = CampaignFormatter(builder, battles, self.is_scored_by_points).format_replay(states[0])
        battle_replays = tuple(replace(battle, notes=inputs.notes + battle.notes) for battle in replay.battles)
        return replace(replay, notes=inputs.notes, battles=battle_replays)


def make_operation_outcomes(operation_count: int) -> tuple[Outcome, ...]:
    return tuple(
        Outcome(f"operation_{number}_{result}", f"Operation {number} is played, with this result.", OutcomeKind.FLAG)
        for number in range(1, operation_count + 1)
        for result in (*(f"{side}_wins" for side in ALLIANCES), "draw")
    )


def list_operation_columns(results: NDArray[Any]) -> list[NDArray[Any]]:
    """Return a column for each outcome of `make_operation_outcomes`, in the same order."""
    return list(np.moveaxis(results["operation_wins"].reshape(*results.shape, -1), -1, 0))


def make_account_outcomes(days: int) -> tuple[Outcome, ...]:
    outcomes = [Outcome(f"{side}_wins_day_1", f"The {side} wins the first day.", OutcomeKind.FLAG) for side in ROLES]
    for side in ROLES:
        outcomes += [
            Outcome(f"{side}_wins_first_battle", f"The {side} wins the first day that is fought.", OutcomeKind.FLAG),
            Outcome(f"{side}_early_wins", "The days that it wins before that one.", OutcomeKind.NUMBER),
        ]
    outcomes += [Outcome(f"{side}_{name}", doc, OutcomeKind.NUMBER) for side in ROLES for name, doc in ACCOUNTS.items()]
    for day in range(1, days + 1):
        doc = f"The points in its roster on day {day}, or 0 if that is not played."
        outcomes += [Outcome(f"{side}_strength_{day}", doc, OutcomeKind.NUMBER) for side in ROLES]
    return tuple(outcomes)


def list_account_columns(results: NDArray[Any]) -> list[NDArray[Any]]:
    """Return a column for each outcome of `make_account_outcomes`, in the same order."""
    return [
        *(results["first_day_winner"] == player for player in range(2)),
        *(results[name][..., player] for player in range(2) for name in ("first_battle_wins", "early_wins")),
        *(results[name][..., player] for player in range(2) for name in ACCOUNTS),
        *(results["strength"][..., player, day] for day in range(MAX_DAYS) for player in range(2)),
    ]


DAYS = Outcome("days", "Days played.", OutcomeKind.NUMBER)

OPERATION = CampaignModel(
    name="aam.operation",
    doc="Who wins an operation of the Close Combat campaign for Axis & Allies Miniatures?",
    example="attacker_rank=0:2 defender_rank=0",
    parameters=(
        Text("operation", "An operation's name or file.", "barbarossa"),
        *OPERATION_SETTINGS,
        Flag("accounts", "Add outcomes for the first day, the use of supply, and each day's rosters."),
        *(parameter for parameter in make_shared_parameters(ROLES) if parameter.name != "replacement_points"),
    ),
    outcomes=(
        *(Outcome(f"{side}_wins", f"The {side} wins the operation.") for side in ROLES),
        Outcome("draw", "The days run out before either has won."),
        DAYS,
    ),
    default_trials=2_500,
    file_parameter="operation",
    load_file=load_operation,
    sides=ROLES,
    player_weights=CAMPAIGN_WEIGHTS,
    is_scored_by_points=False,
)

CAMPAIGN = CampaignModel(
    name="aam.campaign",
    doc="Who wins a campaign of linked operations?",
    example="campaign=east experience=true,false",
    parameters=(
        Text("campaign", "A campaign's name or file.", "east"),
        Text("changes", "Settings of single operations, by number: 1.attacker_rank=1+2.bank_limit=10."),
        Flag("accounts", "Add outcomes for who wins each operation."),
        *make_shared_parameters(ALLIANCES),
    ),
    outcomes=(
        *(Outcome(f"{side}_wins", f"The {side.title()} end with more campaign points.") for side in ALLIANCES),
        Outcome("draw", "The campaign points are level."),
        DAYS,
        *(
            Outcome(f"{side}_points", f"The {side.title()} side's campaign points.", OutcomeKind.NUMBER)
            for side in ALLIANCES
        ),
    ),
    default_trials=2_500,
    file_parameter="campaign",
    load_file=load_campaign,
    sides=ALLIANCES,
    player_weights=CAMPAIGN_WEIGHTS,
    is_scored_by_points=True,
)
