"""Monte Carlo balance and statistics for tabletop wargame designers."""

# Lazy, so that `simcc --help` loads neither Numba nor pandas.
lazy from simcc.engine.errors import UserError
lazy from simcc.engine.house_rules.declaration import house_rule
lazy from simcc.games.aam.analysis.supply import supply
lazy from simcc.games.afv.analysis.gunnery import danger
lazy from simcc.games.atkm.analysis.calibres import calibres
lazy from simcc.games.atkm.presentation.plots import plot_calibres
lazy from simcc.games.krieg.analysis.delays import delays
lazy from simcc.games.krieg.presentation.plots import plot_delays
lazy from simcc.plugins.army.declaration import game
lazy from simcc.plugins.loader import load_plugin
lazy from simcc.plugins.model import model
lazy from simcc.show.board import plot_map, plot_replay
lazy from simcc.show.experiments import run
lazy from simcc.show.plots import plot
lazy from simcc.show.published_tables import display_table
lazy from simcc.show.report.build import report
lazy from simcc.show.viewer import save_replay
lazy from simcc.show.widgets import explore
lazy from simcc.study.balance import balance
lazy from simcc.study.battle import battle
lazy from simcc.study.compare import compare
lazy from simcc.study.experiments.results import load
lazy from simcc.study.maps import maps
lazy from simcc.study.odds import models, odds
lazy from simcc.study.players.ladder import players
lazy from simcc.study.players.tuning_study import tune
lazy from simcc.study.playtests import playtests
lazy from simcc.study.pointbuy import pointbuy
lazy from simcc.study.prices import price
lazy from simcc.study.replay import replay
lazy from simcc.study.scenario_balance import tilt
lazy from simcc.study.units import units

__all__ = [
    "UserError",
    "balance",
    "battle",
    "calibres",
    "compare",
    "danger",
    "delays",
    "display_table",
    "explore",
    "game",
    "house_rule",
    "load",
    "load_plugin",
    "maps",
    "model",
    "models",
    "odds",
    "players",
    "playtests",
    "plot",
    "plot_calibres",
    "plot_delays",
    "plot_map",
    "plot_replay",
    "pointbuy",
    "price",
    "replay",
    "report",
    "run",
    "save_replay",
    "supply",
    "tilt",
    "tune",
    "units",
]
