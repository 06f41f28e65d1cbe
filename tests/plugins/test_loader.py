import pickle
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import simcc
from simcc.games import add_installed_models

ROOT = Path(__file__).parents[2]
RISK = ROOT / "examples" / "risk.py"
USES_TABLES = """
    import {module}
    @simcc.model(mean="total")
    def mine(dice=2, roll=Sum(lambda dice: dice + 1)):
        return {module}.doubled(roll) + {module}.BONUS
"""
TABLES = "BONUS = {bonus}\ndef doubled(roll):\n    return 2 * roll\n"


def test_the_only_model_of_a_plugin_need_not_be_named(cli, tmp_path):
    named = cli("odds", "risk", "attackers=1:3", "--plugin", RISK, "--plot", tmp_path / "risk.png")
    assert "37.2%" in named.stdout
    assert cli("odds", "--plugin", RISK, "attackers=1:3").stdout == named.stdout
    assert (tmp_path / "risk.png").stat().st_size > 1_000
    assert "Dice that the attacker rolls." in cli("models", "risk", "--plugin", RISK).stdout


def test_plugin_output_is_kept_out_of_stdout(cli, write_plugin):
    file = write_plugin('print("hello")\n@simcc.model(mean="total")\ndef mine(roll=Die(1)):\n    return roll\n')
    assert cli("odds", "--plugin", file, "--format", "csv").stdout == "total\n1.0\n"


def test_zero_or_several_models_are_reported(cli, write_plugin):
    assert "declares no model" in cli("odds", "--plugin", write_plugin("")).stderr
    other = write_plugin('@simcc.model(mean="total")\ndef mine(roll=Die()):\n    return roll\n')
    assert "Name the model first: risk, mine" in cli("odds", "--plugin", RISK, "--plugin", other).stderr


@pytest.mark.parametrize("lines", ['model = "mine"', 'model = "mine.py"', 'model = "mine"\nplugin = "mine.py"'])
def test_an_experiment_file_never_runs_code(cli, write_plugin, tmp_path, lines):
    write_plugin(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "study.toml").write_text(lines)
    result = cli("run", tmp_path / "study.toml", "--out", tmp_path / "out")
    assert (result.exit_code, "--plugin" in result.stderr, (tmp_path / "ran").exists()) == (2, True, False)


@pytest.mark.slow
def test_saved_work_is_reused_until_the_code_or_its_tables_change(cli, write_plugin, tmp_path):
    (tmp_path / "study.toml").write_text('model = "mine"\ntrials = 1000\n[sweep]\ndice = "1:3"')

    def run_experiment(bonus, comment="", docstring=""):
        sys.modules.pop("changing", None)
        (tmp_path / "changing.py").write_text(TABLES.format(bonus=bonus).replace("):\n", f"):\n    {docstring}\n"))
        file = write_plugin(
            comment + USES_TABLES.format(module="changing").replace("):\n", f"):\n        {docstring}\n")
        )
        return cli("run", tmp_path / "study.toml", "--plugin", file, "--out", tmp_path / "out")

    assert run_experiment(1).exit_code == 0
    assert "saved already" in run_experiment(1, "    # a comment").stderr
    assert "saved already" in run_experiment(1, docstring='"""dice: The number of dice."""').stderr
    assert "--overwrite" in run_experiment(100).stderr


def test_the_digest_ignores_docstrings(write_plugin):
    text = '@simcc.model(mean="total")\ndef mine(bonus=1, roll=Die()):\n{}    return roll + bonus + 1000\n'
    [plain] = simcc.load_plugin(write_plugin(text.format("")))
    [documented] = simcc.load_plugin(write_plugin(text.format('    """A sum.\n\n    bonus: Added.\n    """\n')))
    assert documented.doc == "A sum."
    assert documented.digest == plain.digest


@pytest.mark.slow
def test_a_pickled_model_runs_without_its_source_files(write_plugin, tmp_path):
    (tables := tmp_path / "travelling.py").write_text(TABLES.format(bonus=3))
    [model] = simcc.load_plugin(file := write_plugin(USES_TABLES.format(module="travelling")))
    serialized = pickle.dumps(model)
    file.unlink(), tables.unlink()
    code = "import pickle, simcc, sys; print(simcc.odds(pickle.load(sys.stdin.buffer), trials=999).total.item())"
    process = subprocess.run([sys.executable, "-c", code], input=serialized, capture_output=True, cwd=ROOT, check=True)
    assert float(process.stdout) == simcc.odds(model, trials=999).total.item()


def test_lazy_imports_are_solved_sampled_and_sent_to_workers(write_plugin, tmp_path):
    (tmp_path / "late.py").write_text("lazy import math, json\nBONUS = 3\ndef root(x):\n    return int(math.sqrt(x))\n")
    [model] = simcc.load_plugin(
        write_plugin("""
        lazy import late
        lazy from late import root
        @simcc.model(mean="total")
        def mine(roll=Die(4)):
            return root(roll) + late.BONUS
        """)
    )
    assert simcc.odds(model).total.item() == pytest.approx(4.25)
    assert simcc.odds(pickle.loads(pickle.dumps(model)), trials=10**5).total.item() == pytest.approx(4.25, abs=0.01)


def test_a_frozendict_is_read_and_digested(write_plugin):
    def load_model(six):
        text = f"HITS = frozendict({{5: 1, 6: {six}}})\n"
        text += '@simcc.model(mean="hits")\ndef mine(roll=Die()):\n    return HITS.get(roll, 0)'
        return simcc.load_plugin(write_plugin(text))[0]

    assert simcc.odds(load_model(2), trials=10**5).hits.item() == pytest.approx(0.5, abs=0.01)
    assert load_model(2).digest == load_model(2).digest != load_model(3).digest


@pytest.mark.slow
def test_dask_workers_and_threads_give_the_same_table(write_plugin, tmp_path):
    (tmp_path / "shipped.py").write_text(TABLES.format(bonus=3))
    simcc.load_plugin(file := write_plugin(USES_TABLES.format(module="shipped")))
    file.unlink(), (tmp_path / "shipped.py").unlink()
    (study := tmp_path / "study.toml").write_text('model = "mine"\ntrials = 5000\n[sweep]\ndice = "1:3"')
    on_dask = simcc.run(study, tmp_path / "dask", cluster="local", jobs=1)
    pd.testing.assert_frame_equal(on_dask, simcc.run(study, tmp_path / "threads"))


@pytest.mark.parametrize("target", ["{}", "{}:mine", "{}:absent"])
def test_an_installed_package_registers_its_models(write_plugin, tmp_path, monkeypatch, request, target):
    write_plugin('@simcc.model(mean="total")\ndef mine(roll=Die()):\n    return roll\n', "my_game.py")
    (info := tmp_path / "my_game-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-game\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[simcc.models]\nmine = {target.format('my_game')}\n")
    monkeypatch.syspath_prepend(tmp_path)
    sys.modules.pop("my_game", None)
    add_installed_models.cache_clear()
    request.addfinalizer(add_installed_models.cache_clear)
    if "absent" in target:
        with pytest.raises(simcc.UserError, match="my-game offers a model that does not load"):
            simcc.odds("mine")
    else:
        assert simcc.odds("mine").total.item() == pytest.approx(3.5)
        assert "mine" in set(simcc.models().model)
