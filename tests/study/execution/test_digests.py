import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import simcc
from simcc.engine.compilation.code_digest import CodeGraph
from simcc.games import find_model, load_built_in_games
from simcc.study.execution.digests import compute_array_digest, compute_rule_digests

MODEL_NAMES = [name for game in load_built_in_games().values() for name in game.models]
SCRIPT = """
import json, sys
from simcc.study.execution.digests import compute_rule_digests
print(json.dumps({name: compute_rule_digests(name) for name in sys.argv[1:]}))
"""


def compute_digests_in_subprocess(package_parent, *model_names):
    command = [sys.executable, "-B", "-c", SCRIPT, *model_names]
    return json.loads(subprocess.check_output(command, cwd=package_parent))


@pytest.mark.slow
def test_a_new_process_agrees_with_one_that_has_run_models():
    simcc.odds("afv.targeting", distance=5, trials=10)
    simcc.odds("atkm.firefight", a="2x medium tank", b="smg", trials=1)  # partial names are looked up and memoized
    names = [*MODEL_NAMES, "a_plugin_model"]
    expected = {name: compute_rule_digests(name) for name in names}
    assert compute_digests_in_subprocess(Path(simcc.__file__).parents[1], *reversed(names)) == expected


@pytest.mark.slow
def test_only_edits_to_reachable_code_change_the_digests(tmp_path):
    shutil.copytree(Path(simcc.__file__).parent, tmp_path / "simcc", ignore=shutil.ignore_patterns("__pycache__"))
    names = "afv.targeting", "krieg.strength"
    original = {name: compute_rule_digests(name) for name in names}
    for path in [*tmp_path.rglob("*.py"), *tmp_path.rglob("*.toml")]:
        path.write_text("# A comment.\n" + re.sub(r'(?<=:\n    """)', "Edited. ", path.read_text("utf-8")), "utf-8")
    assert compute_digests_in_subprocess(tmp_path, *names) == original

    rules = tmp_path / "simcc/games/afv/rules.py"
    rules.write_text(rules.read_text("utf-8").replace("distance + hindrance + 1", "distance + hindrance"), "utf-8")
    edited = compute_digests_in_subprocess(tmp_path, *names)
    assert edited["afv.targeting"]["game"] != original["afv.targeting"]["game"]
    assert edited["krieg.strength"] == original["krieg.strength"]


def test_no_digest_traverses_a_library():
    """A library's caches change as it runs, so each library that a model reaches must be in `LIBRARIES`."""
    graph = CodeGraph([find_model(name) for name in MODEL_NAMES], opaque_modules=["simcc.games"])
    assert {definition.__module__.partition(".")[0] for definition in graph.definitions} == {"simcc"}


def test_an_array_digest_covers_values_but_not_padding():
    dtype = np.dtype([("flag", np.int8), ("count", np.int64)], align=True)
    clean, dirty = np.zeros(2, dtype), np.full(2 * dtype.itemsize, 255, np.uint8).view(dtype)
    assert compute_array_digest(clean) != compute_array_digest(dirty)
    dirty["flag"] = dirty["count"] = 0
    assert compute_array_digest(clean) == compute_array_digest(dirty)
