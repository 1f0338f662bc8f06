#!/usr/bin/env python3
"""How much faster than -O2, or than the JDK's defaults, real programs get from tunan and its peers.

Builds train on one workload, are chosen on a second and timed on a third. A figure is the median,
over the rounds, of the time of -O2 divided by that of the build. Builds and times are cached, so
an interrupted run goes on where it stopped. What another tunan built is made again."""

from __future__ import annotations

import argparse
import json
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

import by_hand
from benchlib import CACHE, digest, say, shell
from by_tunan import Optimiser
from programs import PROGRAMS, SAMPLED, Program
from results import Result, print_results
from search import random_search
from subject import Build, Subject

FOR_ALL = ["search", "tunan", "tunan-all"]
FOR_NATIVE = ["O3", "pgo", "pgo+lto"]
FOR_SAMPLED = ["empty", "ip", "software", "exact", "gcda", "exact-gcda"]
COLUMNS = FOR_NATIVE + FOR_SAMPLED + FOR_ALL


def applies(column: str, program: Program) -> bool:
    return program.name in SAMPLED if column in FOR_SAMPLED else column in FOR_ALL or not program.is_java


def makers(subject: Subject, arguments: argparse.Namespace) -> dict[str, Callable[[], Build]]:
    tunan = Optimiser(subject, arguments.budget, arguments.reuse)
    return {
        "O2": lambda: by_hand.baseline(subject),
        "O3": lambda: by_hand.with_flags(subject, "O3", "-O3"),
        "pgo": lambda: by_hand.pgo(subject),
        "pgo+lto": lambda: by_hand.pgo(subject, lto=True),
        "empty": tunan.control,
        "ip": lambda: tunan.sampled("ip", "autofdo", "ip"),
        "software": lambda: tunan.sampled("software", "autofdo", "software"),
        "gcda": lambda: tunan.sampled("gcda", "gcda", "software"),
        "exact": lambda: tunan.from_exact_counts("exact", "autofdo"),
        "exact-gcda": lambda: tunan.from_exact_counts("exact-gcda", "gcda"),
        "search": lambda: random_search(subject,
                                        arguments.search_seconds or tunan.whole_run("tunan").seconds),
        "tunan": lambda: tunan.whole_run("tunan"),
        "tunan-all": lambda: tunan.whole_run("tunan-all", "--allow", "all"),
    }


def checked_builds(subject: Subject, arguments: argparse.Namespace, result: Result) -> dict[str, Build]:
    """Those that print what -O2 does. The others are noted in `result`."""
    make, workload = makers(subject, arguments), subject.program.measure
    builds = {"O2": make["O2"]()}
    # A pipe into cksum would hide a crash.
    for command in subject.program.train, subject.program.choose:
        shell(f"bash -o pipefail -c {shlex.quote(command)}", builds["O2"].tree)
    expected = shell(f"bash -o pipefail -c {shlex.quote(workload)}", builds["O2"].tree)
    for column in (column for column in arguments.columns if applies(column, subject.program)):
        try:
            build = make[column]()
            if shell(build.command(workload), build.tree) == expected:
                builds[column] = build
            else:
                result.faults[column] = "wrong"
        except SystemExit as failure:
            say(str(failure))
            result.faults[column] = "failed"
    return builds


def cached_times(subject: Subject, builds: Mapping[str, Build], rounds: int) -> dict[str, list[float]]:
    def measure(folder: Path) -> None:
        say(f"{subject.name}: timing")
        (folder / "times.json").write_text(json.dumps(subject.time(builds, subject.program.measure, rounds)))

    made = sorted((column, build.tree.with_name("build.json").stat().st_mtime)
                  for column, build in builds.items())
    folder = subject.cached("times", measure, digest(made, rounds))
    return dict(json.loads((folder / "times.json").read_text()))


def benchmark(subject: Subject, arguments: argparse.Namespace) -> Result:
    result = Result(subject.program)
    builds = checked_builds(subject, arguments, result)
    result.costs = {column: build.seconds for column, build in builds.items()}
    if arguments.rounds > 0:
        result.times = cached_times(subject, builds, arguments.rounds)
    for column in arguments.columns:
        if figure := result.ratio(column, "O2") or result.faults.get(column):
            say(f"{subject.name}: {column} {figure}")
    return result


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS,
                        default=[name for name, program in PROGRAMS.items() if not program.set_aside],
                        help="by default, those that are not set aside")
    parser.add_argument("--set-aside", action="store_true", help="add the programs that are set aside")
    parser.add_argument("--compilers", nargs="+", default=["gcc", "clang-19"])
    parser.add_argument("--columns", nargs="+", choices=COLUMNS, default=["pgo", "pgo+lto", *FOR_ALL])
    parser.add_argument("--budget", help="for tunan's whole runs")
    parser.add_argument("--search-seconds", type=float, help="by default, as long as the tunan column took")
    parser.add_argument("--rounds", type=int, default=11, help="0 to build alone")
    parser.add_argument("--reuse", action="store_true", help="keep what any tunan built, at any budget")
    parser.add_argument("--redo", nargs="+", choices=[*COLUMNS, "times"], default=[],
                        help="forget these first")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    programs = [program for name, program in PROGRAMS.items()
                if name in arguments.programs or (arguments.set_aside and program.set_aside)]
    subjects = {cc: [Subject(program, cc) for program in programs if program.builds_with(cc)]
                for cc in arguments.compilers}
    for subject in (subject for each in subjects.values() for subject in each):
        for label in arguments.redo:
            shutil.rmtree(CACHE / subject.name / label, ignore_errors=True)

    faults = False
    for cc, each in subjects.items():
        results = [benchmark(subject, arguments) for subject in each]
        print_results(cc, results, arguments.columns)
        faults |= any(result.faults for result in results)
    sys.exit(int(faults))


if __name__ == "__main__":
    main()
