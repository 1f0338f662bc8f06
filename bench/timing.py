#!/usr/bin/env python3
"""How well each way of timing tells two builds apart.

`noise` runs the -O2 build, a copy of it and a faster build under tunan's own runner, in each way.
`power` has `tunan fdo` judge a candidate whose true gain is known."""

from __future__ import annotations

import argparse
import json
import math
import os
import random
import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path

import by_hand
from benchlib import CACHE, TUNAN, cached, paired_ratio, print_table, say, shell
from by_tunan import ENVIRONMENT
from programs import PROGRAMS
from subject import Subject, copy_tree

RUNNER = TUNAN.parent.parent / "libexec/tunan/tunan-run"
WAYS = ["whole", "turns", "one-core"]

# Uses so many microseconds of processor time.
SPIN = """#include <stdlib.h>
#include <time.h>
int main(int argc, char **argv) { while (clock() < atol(argv[1])) continue; }
"""


def run_round(way: str, workload: str, trees: Sequence[Path]) -> list[float]:
    reports = [CACHE / f"report-{index}" for index in range(len(trees))]
    core = str(random.choice(list(os.sched_getaffinity(0))))
    running: list[subprocess.Popen[bytes]] = []
    for turn, index in enumerate(random.sample(range(len(trees)), len(trees))):
        options: dict[str, list[str]] = {"whole": [], "one-core": ["--core", core],
                                         "turns": ["--turn", str(turn), "--turns", str(len(trees))]}
        running.append(subprocess.Popen(
            [str(RUNNER), "--report", str(reports[index]), *options[way], "--", "/bin/sh", "-c", workload],
            cwd=trees[index], stdout=subprocess.DEVNULL))
        if way == "whole":
            running[-1].wait()
    for process in running:
        process.wait()
    key = "cpu-nanoseconds" if way == "one-core" else "nanoseconds"
    return [int(dict(line.split() for line in report.read_text().splitlines() if line)[key]) / 1e9
            for report in reports]


def noise_rows(subject: Subject, rounds: int) -> list[list[object]]:
    baseline = by_hand.baseline(subject).tree
    twin = CACHE / subject.name / "twin"
    copy_tree(baseline, twin)
    trees = [baseline, twin, by_hand.pgo(subject).tree]
    times: dict[str, list[list[float]]] = {way: [] for way in WAYS}
    for _ in range(rounds):
        for way in WAYS:
            times[way].append(run_round(way, subject.program.choose, trees))
    return [[subject.program.name, way,
             f"{statistics.stdev(math.log(one / other) for one, other, _ in each):.1%}",
             paired_ratio([one for one, _, _ in each], [fast for _, _, fast in each])]
            for way, each in times.items()]


def is_proved(subject: Subject, gain: float, timing: str, seconds: float) -> bool:
    """The candidate and the baseline run one build of the program, but the baseline then spins."""
    tree, workload = by_hand.baseline(subject).tree, subject.program.choose
    usual = statistics.median(run_round("one-core", workload, [tree])[0] for _ in range(3))
    project = cached("timing-project", lambda folder: None)
    (project / "spin.c").write_text(SPIN)
    shell(f"rm -rf tunan-fdo program && cp -a '{tree}' program", project)
    spin = f"grep -aq -e -flto spin && ./spin 2000 || ./spin {2000 + round(gain * usual * 1e6)}"
    done = subprocess.run(
        [TUNAN, "fdo", "--json", "--try", "lto", "--timing", timing, "--budget", str(seconds),
         "--build", "gcc -O2 -g -o spin spin.c", "--train", "./spin 100000",
         "--bench", f"{spin}; cd program && {workload}"],
        cwd=project, env=ENVIRONMENT, check=True, capture_output=True)
    result = json.loads(done.stdout)
    say(f"{subject.program.name}, {gain:.0%}, {result['timing']}: {result['candidates']}")
    return bool(result["kept"] == "lto")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["noise", "power"])
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=["astyle", "glpk"])
    parser.add_argument("--rounds", type=int, default=25, help="for noise")
    parser.add_argument("--runs", type=int, default=10, help="for each figure of power")
    parser.add_argument("--seconds", type=float, default=30, help="the budget of each whole run")
    parser.add_argument("--timings", nargs="+", default=["auto", "whole"])
    parser.add_argument("--gains", nargs="+", type=float, default=[0.01, 0])
    arguments = parser.parse_args()

    subjects = [Subject(PROGRAMS[name], "gcc") for name in arguments.programs]
    if arguments.table == "noise":
        print_table(["Program", "Way", "Deviation of a round", "Hand PGO's speed-up"],
                    [row for subject in subjects for row in noise_rows(subject, arguments.rounds)])
        return
    print_table(["Program", "Timing", "True gain", "Kept"], [
        [subject.program.name, timing, f"{gain:.0%}",
         f"{sum(is_proved(subject, gain, timing, arguments.seconds) for _ in range(arguments.runs))}"
         f" of {arguments.runs}"]
        for subject in subjects for timing in arguments.timings for gain in arguments.gains])


if __name__ == "__main__":
    main()
