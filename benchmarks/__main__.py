"""Every benchmark, each in a process of its own, as Markdown tables. Run it on an idle machine."""

import subprocess
import sys

BENCHMARK_MODULES = (
    "rolls",
    "dice_pools",
    "own_models",
    "afv_battle",
    "aam",
    "army",
    "prices",
    "balance",
    "design_loop",
    "experiments",
    "latency",
)

print("| what | measured | target |\n|---|---|---|", flush=True)
for name in BENCHMARK_MODULES:
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
print(flush=True)
subprocess.run([sys.executable, "-m", "benchmarks.interfaces"], check=True)
