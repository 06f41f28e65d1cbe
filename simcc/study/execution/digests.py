"""Digests of rules and of jobs. Saved results are looked up by these alone."""

import csv
import hashlib
import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import repack_fields
from numpy.typing import NDArray

import simcc.games
from simcc.engine.compilation.code_digest import CodeGraph
from simcc.engine.io.file_io import read_text
from simcc.engine.model import Job
from simcc.games import find_model, get_game, list_model_names, load_built_in_games
from simcc.study.execution.runner import Work
lazy from simcc.plugins.army.job_model import JobModel
lazy from simcc.plugins.model import UserModel

GAMES_DIRECTORY = Path(simcc.games.__file__).parent
DATA_PARSERS: dict[str, Callable[[str], Any]] = {
    ".toml": tomllib.loads,
    ".csv": lambda text: [*csv.reader(text.splitlines())],
}

Tables = Mapping[str, NDArray[Any]]


def compute_logic_digest(root: Any) -> str:
    """Return a digest of the imported code and the values that `root` reaches, without comments or docstrings."""
    # The model registry is opaque: which other models are loaded does not affect a result.
    return CodeGraph(root, opaque_modules=[simcc.games.__name__]).digest


def compute_rule_digests(model_name: str) -> dict[str, str]:
    """Return digests of the `engine` code under a model, and of its `game`: all its code and its package's data.

    A user's model or game has no `game` entry. It carries its own digest, since a worker cannot look it up.
    """
    model = find_model(model_name) if model_name in list_model_names() else None
    if model is None or model.digest:
        return {"engine": compute_logic_digest((UserModel, JobModel))}
    engine_classes = [cls for cls in type(model).__mro__ if cls.__module__.startswith("simcc.engine.")]
    game_data = [_parse_data_files(directory) for directory in _list_game_directories(model_name)]
    return {"engine": compute_logic_digest(engine_classes), "game": compute_logic_digest((model, game_data))}


def _list_game_directories(model_name: str) -> list[Path]:
    """Return the directories of the package that defines a game's model. A single-module game has none."""
    if (game := get_game(model_name.partition(".")[0])) is None or model_name not in game.models:
        return []
    if game.name in load_built_in_games():
        return [GAMES_DIRECTORY / game.name]
    package = import_module(game.models[model_name].partition(":")[0].partition(".")[0])
    return [Path(directory) for directory in getattr(package, "__path__", ())]


@cache
def _parse_data_files(directory: Path) -> str:
    paths = sorted((path for path in directory.rglob("*") if path.suffix in DATA_PARSERS), key=Path.as_posix)
    return repr([(path.name, DATA_PARSERS[path.suffix](read_text(path))) for path in paths])


def compute_array_digest(array: NDArray[Any]) -> bytes:
    packed = np.ascontiguousarray(repack_fields(array, recurse=True))  # the padding of a record is uninitialised
    digest = hashlib.sha256(repr(packed.shape).encode() + _describe_dtype(packed.dtype))
    digest.update(packed.reshape(-1).view(np.uint8).data)
    return digest.digest()


@cache
def _describe_dtype(dtype: np.dtype[Any]) -> bytes:
    return str(dtype.descr).encode()


class TableDigests:
    """Caches the last digest of each table, since consecutive jobs share tables that may be megabytes."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[NDArray[Any], bytes]] = {}

    def __call__(self, tables: Tables) -> dict[str, bytes]:
        for name, table in tables.items():
            if name not in self._entries or self._entries[name][0] is not table:
                self._entries[name] = table, compute_array_digest(table)
        return {name: self._entries[name][1] for name in sorted(tables)}


def compute_job_key(work: Work, job: Job, rules: Mapping[str, str], tables: Mapping[str, bytes]) -> bytes:
    model = job.model, job.user_model and job.user_model.digest, bool(job.setup.exact)
    identity = (work.__name__, model, job.seed, job.start, job.stop, len(job.setup.extra_outcomes), rules, tables)
    return hashlib.sha256(repr(identity).encode() + compute_array_digest(job.setup.rows)).digest()
