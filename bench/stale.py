#!/usr/bin/env python3
"""How much of a fresh profile's gain a recording of the previous release gives.

The previous release is that of this machine's distribution, and today's is that of a later suite of
Debian. Both are recorded on the training input, and the builds are timed on the measuring input."""

from __future__ import annotations

import argparse
import json
import statistics
from dataclasses import replace

import by_hand
from benchlib import paired_ratio, print_table, shell
from by_tunan import Optimiser
from programs import PROGRAMS
from subject import Subject


def measure(name: str, cc: str, arguments: argparse.Namespace) -> tuple[list[object], float, float]:
    """A row of the table, and the two gains."""
    old = Subject(PROGRAMS[name], cc)
    new = Subject(replace(old.program, name=f"{name}-{arguments.suite}", suite=arguments.suite), cc)
    tunan = Optimiser(new, None, arguments.reuse)
    methods = "autofdo,tune" if new.is_clang else "gcda,tune"
    builds = {"O2": by_hand.baseline(new), "fresh": tunan.from_release("fresh", methods, new),
              "stale": tunan.from_release("stale", methods, old)}
    if len({shell(new.program.measure, build.tree) for build in builds.values()}) > 1:
        raise SystemExit(f"{new.name}: the builds print different results")
    times = new.time(builds, new.program.measure, arguments.rounds)
    fresh, stale = paired_ratio(times["O2"], times["fresh"]), paired_ratio(times["O2"], times["stale"])
    carried = json.loads(builds["stale"].tree.with_name("result.json").read_text())["carried_over"]
    return [name, cc, f"{carried:.0%}", fresh, stale], fresh.value - 1, stale.value - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=["lua", "mawk", "sqlite"])
    parser.add_argument("--compilers", nargs="+", default=["gcc", "clang-19"])
    parser.add_argument("--suite", default="trixie")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--reuse", action="store_true", help="keep what any tunan built")
    arguments = parser.parse_args()

    rows: list[list[object]] = []
    for cc in arguments.compilers:
        measured = [measure(name, cc, arguments) for name in arguments.programs]
        rows += [[*row, f"{stale / fresh:.0%}"] for row, fresh, stale in measured]
        rows.append(["Mean", cc, "", "", "",
                     f"{statistics.mean(stale / fresh for _, fresh, stale in measured):.0%}"])
    print_table(["Program", "Compiler", "Samples carried over", "Fresh", "Stale", "Gain kept"], rows)


if __name__ == "__main__":
    main()
