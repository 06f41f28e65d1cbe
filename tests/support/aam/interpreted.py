"""Runs the kernels' functions as plain Python, so that a test can replace a function of `players.dispatch`."""

import numpy as np

from simcc.games.aam.battle.kernel import BattleTables, play_battles
from simcc.games.aam.battle.model import BATTLE
from simcc.games.aam.battle.state import BATTLE_STATE
from simcc.games.aam.campaign.kernel import play_campaigns
from simcc.games.aam.campaign.model import OPERATION
from simcc.games.aam.campaign.state import CAMPAIGN_STATE, TRIAL_RESULT, CampaignTables
from simcc.study.sweep import parse_grid

SEED = 1


def interpret_battle(trial=0, **settings):
    """Return the outcomes of one trial of `aam.battle`."""
    return interpret_trial(BATTLE.prepare(parse_grid(BATTLE, settings)), trial)


def interpret_trial(inputs, trial):
    outcomes = np.zeros((1, 1, len(BATTLE.outcomes)), np.int32)
    with np.errstate(over="ignore"):  # the generator's arithmetic wraps
        play_battles.py_func(
            np.zeros(1, BATTLE_STATE), inputs.rows, BattleTables(**inputs.tables), SEED, trial, outcomes
        )
    return outcomes[0, 0]


def interpret_operation(**settings):
    inputs, results = OPERATION.prepare(parse_grid(OPERATION, settings)), np.zeros((1, 1), TRIAL_RESULT)
    states, battles = np.zeros(1, CAMPAIGN_STATE), np.zeros(1, BATTLE_STATE)
    with np.errstate(over="ignore"):
        play_campaigns.py_func(states, battles, inputs.rows, CampaignTables(**inputs.tables), SEED, 0, results)
