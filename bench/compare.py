#!/usr/bin/env python3
"""How often `tunan compare` and hyperfine report a slowdown, on a machine that is made noisy.

Both sides are copies of one build, and the second then spins for a known share of its time. hyperfine
gets at least as long as tunan took. It has no gate, so its times get Welch's test at the same 95%."""

from __future__ import annotations

import argparse
import json
import math
import multiprocessing
import os
import random
import statistics
import subprocess
import time
from pathlib import Path

import by_hand
from benchlib import TUNAN, cached, print_table, say, shell
from by_tunan import ENVIRONMENT
from programs import PROGRAMS
from subject import Subject, copy_tree
from timing import SPIN, run_round


def make_noise() -> None:
    """Copies memory in bursts of random lengths, as a neighbour's builds and tests would."""
    block = bytearray(32 << 20)
    while True:
        end = time.monotonic() + random.expovariate(1 / 0.7)
        while time.monotonic() < end:
            bytes(block)
        time.sleep(random.expovariate(1 / 0.7))


def by_tunan(project: Path, sides: list[str], budget: float) -> tuple[bool, float]:
    """Whether the gate fails, and the estimate."""
    done = subprocess.run([TUNAN, "compare", "--json", "--fail-below", "1", "--budget", str(budget), "--", *sides],
                          cwd=project, env=ENVIRONMENT, capture_output=True)
    result = json.loads(done.stdout)
    return result["failed"], result["speedup"]


def by_hyperfine(project: Path, sides: list[str], runs: int) -> tuple[bool, float]:
    subprocess.run(["hyperfine", "--runs", str(runs), "--export-json", "../hyperfine.json", *sides],
                   cwd=project, check=True, capture_output=True)
    first, second = json.loads((project / "../hyperfine.json").read_text())["results"]
    error = math.hypot(first["stddev"], second["stddev"]) / math.sqrt(runs)
    student = 1.96 + 2.4 / (2 * runs - 2)
    return second["mean"] - first["mean"] > student * error, first["mean"] / second["mean"]


def judge(project: Path, sides: list[str], usual: float, arguments: argparse.Namespace) -> list[str]:
    """A cell for each tool."""
    verdicts: list[list[tuple[bool, float]]] = [[], []]
    for _ in range(arguments.runs):
        began = time.perf_counter()
        verdicts[0].append(by_tunan(project, sides, arguments.budget))
        seconds = time.perf_counter() - began
        verdicts[1].append(by_hyperfine(project, sides, max(3, round(seconds / 2 / usual))))
        say(f"{seconds:.0f} s: {verdicts[0][-1]}, {verdicts[1][-1]}")
    return [f"{sum(failed for failed, _ in each)} of {len(each)}; speed-up"
            f" {statistics.mean(ratio for _, ratio in each):.3f} ± {statistics.stdev(ratio for _, ratio in each):.3f}"
            for each in verdicts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", choices=PROGRAMS, default="lua")
    parser.add_argument("--slowdowns", nargs="+", type=float, default=[0, 0.02])
    parser.add_argument("--runs", type=int, default=20, help="for each figure")
    parser.add_argument("--budget", type=float, default=60)
    arguments = parser.parse_args()

    subject = Subject(PROGRAMS[arguments.program], "gcc")
    tree, workload = by_hand.baseline(subject).tree, subject.program.choose
    project = cached("compare-project", lambda folder: None)
    (project / "spin.c").write_text(SPIN)
    shell("gcc -O2 -o spin spin.c", project)
    for side in "first", "second":
        copy_tree(tree, project / side)
    # Noise only lengthens a run, so the true slowdown is at most the one that is named.
    usual = min(run_round("one-core", workload, [tree])[0] for _ in range(9))
    for _ in os.sched_getaffinity(0):
        multiprocessing.Process(target=make_noise, daemon=True).start()
    rows = [[f"{slowdown:.0%}",
             *judge(project, [f"./spin 2000; cd first && {workload}",
                              f"./spin {2000 + round(slowdown * usual * 1e6)}; cd second && {workload}"],
                    usual, arguments)]
            for slowdown in arguments.slowdowns]
    print_table(["True slowdown", "Reported by tunan compare", "Reported by hyperfine"], rows)


if __name__ == "__main__":
    main()
