"""Latency of the first result, of a rejected input, of Ctrl-C and of the report."""

import signal
import subprocess
import sys
import time

from benchmarks.baselines import measure_baseline_rate, print_result
from benchmarks.commands import SIMCC, time_command, use_empty_cache

ONE_CELL = ("odds", "afv.shot", "firepower=12", "morale=10", "distance=8")
BATTLE = ("odds", "afv.battle", "a=2x Tiger I + Panzer IV", "b=4x M4 Sherman")
OVER_LIMIT_COMMANDS = (
    ("odds", "afv.shot", "firepower=1:99", "morale=1:99", "distance=0:999", "hindrance=0:99"),
    (*ONE_CELL, "--trials", "1e13"),
    (*ONE_CELL, "hindrance=1000"),
    ("odds", "aam.attack", "dice=1000", "defense=5"),
    ("odds", "afv.battle", "a=9999x Tiger I", "b=Panther"),
)
LONG_COMMANDS = (
    (*BATTLE, "--trials", "1e9", "--jobs", "1"),
    (*ONE_CELL, "--trials", "1e12"),
    ("price",),
    ("pointbuy",),
    ("supply", "--precision", "0.001"),
    ("report",),
)


def time_interrupt(arguments, after):
    with subprocess.Popen(
        [*SIMCC, *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        time.sleep(after)
        process.send_signal(signal.SIGINT)
        start_time = time.perf_counter()
    return time.perf_counter() - start_time


def main():
    with use_empty_cache():
        imports = time_command("-c", "import numba, pandas", program=(sys.executable,), repeats=7)
        first = time_command(*ONE_CELL, repeats=7)  # it compiles nothing, so every run is a first one
        print_result(
            "one exact cell, first time", f"{first:.2f} s, {first / imports:.2f}× `import numba, pandas`", "1.5×"
        )
        print_result("`simcc --help`", f"{time_command('--help', repeats=3):.2f} s", "no Numba, no pandas")
        rejection_seconds = max(time_command(*arguments, status=2) for arguments in OVER_LIMIT_COMMANDS)
        print_result(
            f"slowest of {len(OVER_LIMIT_COMMANDS)} rejections at a limit", f"{rejection_seconds:.1f} s", "2 s"
        )

        stops = [time_interrupt(LONG_COMMANDS[0], after) for after in (3, 12)]  # while compiling
        cold, warm = time_command("report"), time_command("report")
        print_result(
            "`simcc report`, warm", f"{warm * measure_baseline_rate():.2g} baseline shots ({warm:.0f} s)", "8e+09"
        )
        compiling = cold - warm
        print_result(
            "compiling for it", f"{compiling * measure_baseline_rate():.2g} baseline shots ({compiling:.0f} s)", "8e+09"
        )
        stops += [time_interrupt(arguments, 3) for arguments in LONG_COMMANDS]
        print_result(f"slowest of {len(stops)} stops by Ctrl-C", f"{max(stops):.2f} s", "1 s")


if __name__ == "__main__":
    main()
