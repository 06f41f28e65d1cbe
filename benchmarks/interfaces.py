"""Seconds for everything that a user can call, through each interface: python -m benchmarks.interfaces"""

import json
import shlex
from pathlib import Path

from jupyter_client.manager import start_new_kernel

import simcc
from benchmarks.baselines import measure_min_seconds
from benchmarks.commands import time_command, use_empty_cache
from simcc.cli.options import parse_assignments
from simcc.games import find_model, list_model_names
from simcc.study.sweep import parse_grid

LARGE_TRIAL_FACTOR = 10  # times a model's default trials, over all the cells of its example
COLUMNS = ("first run", "command", "Python", "notebook", "large: command", "Python", "experiment")


def print_timings(what, *seconds):
    print(f"| {what} |", *("|" if each is None else f"{float(f'{each:.2g}'):g} |" for each in seconds), flush=True)


def time_python(code, warm_up=None):
    eval(warm_up or code)
    return measure_min_seconds(lambda: eval(code), 1)


def time_notebook(notebook, code):
    """From sending a cell to receiving its plot, when warm."""

    def execute_cell():
        reply = notebook.execute_interactive(code, output_hook=lambda message: None)["content"]
        if reply["status"] != "ok":
            raise RuntimeError(reply)

    return measure_min_seconds(execute_cell, 2)


def time_experiment(model, trials, **tables):
    lines = [f'model = "{model}"', f"trials = {trials}"]
    for name, keys in tables.items():
        lines += [f"[{name}]", *(f"{json.dumps(key)} = {json.dumps(value)}" for key, value in keys.items())]
    Path("study.toml").write_text("\n".join(lines), encoding="utf-8")
    return time_command("run", "study.toml", "--overwrite")


def time_interfaces(what, notebook, small, large, experiment=None):
    """`small` and `large` each hold a command's arguments and the equivalent Python expression."""
    print_timings(
        what,
        time_command(*small[0]),
        time_command(*small[0]),
        time_python(small[1]),
        time_notebook(notebook, small[1] if experiment is None else f"simcc.plot({small[1]})"),
        time_command(*large[0]),
        time_python(large[1], small[1]),
        experiment and time_experiment(**experiment),
    )


def time_model(model, notebook):
    arguments = ("odds", model.name, *shlex.split(model.example))
    sweep = parse_assignments(list(arguments[2:]))
    cells = len(parse_grid(model, sweep))

    def make_request(trials):
        each = max(1, trials // cells)
        return (*arguments, "--trials", each), f"simcc.odds({model.name!r}, {sweep!r}, trials={each})"

    experiment = {"model": model.name, "trials": LARGE_TRIAL_FACTOR * model.default_trials // cells, "sweep": sweep}
    time_interfaces(
        f"`{model.name}`",
        notebook,
        make_request(model.default_trials // 10),
        make_request(LARGE_TRIAL_FACTOR * model.default_trials),
        experiment,
    )


def time_studies(notebook):
    def price(battles):
        return ("price", "--battles", battles), f"simcc.price(battles={battles})"

    def pointbuy(battles):
        arguments = ("pointbuy", "--points", 15, "--prices", "listed", "--battles", battles)
        return arguments, f"simcc.pointbuy(15, prices='listed', battles={battles})"

    def supply(trials):
        return ("supply", "--table", "ranks", "--trials", trials), f"simcc.supply(trials={trials})"

    def report(only):
        return ("report", "--only", only), f"simcc.report(only={only!r})"

    audit = {"model": "afv.battle", "trials": 100_000, "pointbuy": {"points": 15, "prices": "listed"}}
    time_interfaces(
        "`price`", notebook, price(20_000), price(100_000), {"model": "afv.battle", "trials": 100_000, "price": {}}
    )
    time_interfaces("`pointbuy`", notebook, pointbuy(20_000), pointbuy(100_000), audit)
    ranks = {"model": "aam.operation", "trials": 2_000, "supply": {"tables": []}}
    time_interfaces("`supply`", notebook, supply(200), supply(2_000), ranks)
    time_interfaces("`report --only`", notebook, report("ground"), report("kills,picker,plane,duels"))


def time_files(notebook):
    def load(name, rows):
        units = simcc.units().sample(rows, replace=True, random_state=1)
        units.assign(name=[f"Unit {number}" for number in range(rows)]).to_excel(name, index=False)
        return ("units", name), f"simcc.units(units={name!r})"

    def make_plot_request(top):
        arguments = ("odds", "afv.defense", f"firepower=1:{top}", f"morale=1:{top}", "--plot", "plane.png")
        call = f"simcc.odds('afv.defense', firepower='1:{top}', morale='1:{top}')"
        return arguments, f"simcc.plot({call}).figure.savefig('plane.png')"

    time_interfaces("loading xlsx", notebook, load("small.xlsx", 50), load("large.xlsx", 5_000))
    time_interfaces("plotting", notebook, make_plot_request(4), make_plot_request(99))


def main():
    print("| |", *(f"{name} |" for name in COLUMNS), "\n|---|" + "---:|" * len(COLUMNS))
    manager, notebook = start_new_kernel()
    try:
        notebook.execute_interactive("import simcc")
        for name in list_model_names():
            time_model(find_model(name), notebook)
        time_studies(notebook)
        time_files(notebook)
    finally:
        notebook.stop_channels()
        manager.shutdown_kernel()


if __name__ == "__main__":
    with use_empty_cache():
        main()
