#!/usr/bin/env python3
"""What it costs to round as the baseline does, on two solvers that use fused multiply-adds.

Each is optimised twice by the same methods, with and without the guard. Both winners are then timed
against the baseline, and their results compared with its, on problems that had no part in that."""

from __future__ import annotations

import argparse
import json
import os
import platform
import random
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from benchlib import (CACHE, TUNAN, cached, interleave_finely, paired_ratio, print_table, say, shell,
                      upstream_source)

FLAGS = "-O2 -mfma" if platform.machine() == "x86_64" else "-O2"
PROBLEMS = 8

LP_SOLVE_MAKEFILE = f"""
CFLAGS = {FLAGS}
CPPFLAGS = -I. -Ibfp -Ibfp/bfp_LUSOL -Ibfp/bfp_LUSOL/LUSOL -Icolamd -Ishared -w \\
    -DYY_NEVER_INTERACTIVE -DPARSER_LP -DINVERSE_ACTIVE=INVERSE_LUSOL -DRoleIsExternalInvEngine
sources = $(filter-out lp_solveDLL.c,$(wildcard *.c)) colamd/colamd.c lp_solve/lp_solve.c \\
    $(addprefix shared/,commonlib.c mmio.c myblas.c) $(addprefix bfp/bfp_LUSOL/,lp_LUSOL.c LUSOL/lusol.c)
solver: $(sources:.c=.o)
\t$(CC) $(CFLAGS) -o $@ $^ -lm -ldl
"""


@dataclass(frozen=True)
class Solver:
    package: str
    configure: str
    binary: str
    solve: str
    """Prints the solution of the problem in $problem, with every digit."""

    def fill(self, folder: Path) -> None:
        def configure(new: Path) -> None:
            shell(f"cp -a {shlex.quote(str(upstream_source(self.package)))}/. .", new)
            shell(self.configure, new)

        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(cached(f"rounding/{self.package}/configured", configure), folder, symlinks=True)

    def workload(self, name: str) -> str:
        problems = cached(f"rounding/{name}", lambda folder: write_problems(folder, name))
        return f"for problem in {shlex.quote(str(problems))}/*.mps; do {self.solve}; done"


SOLVERS = {
    "GLPK": Solver("glpk", f"./configure --disable-shared CFLAGS='{FLAGS}'", "examples/glpsol",
                   "examples/glpsol --freemps $problem -w solution >/dev/null && cat solution"),
    "lp_solve": Solver("lp-solve", f"printf %s {shlex.quote(LP_SOLVE_MAKEFILE)} >Makefile"
                       " && sed -i s/%12g/%.17g/ lp_report.c", "solver", "./solver -fmps $problem -S3"),
}


def write_problems(folder: Path, seed: str) -> None:
    """Sparse packing problems, which are always feasible and bounded."""
    draw = random.Random(seed)
    for number in range(PROBLEMS):
        rows, columns = 350, 900
        lines = ["NAME packing", "ROWS", " N gain", *(f" L r{row}" for row in range(rows)), "COLUMNS"]
        for column in range(columns):
            lines.append(f" x{column} gain {-draw.uniform(1, 10):.6f}")
            lines += [f" x{column} r{row} {draw.uniform(0.1, 3):.6f}"
                      for row in sorted(draw.sample(range(rows), 7))]
        lines += ["RHS", *(f" b r{row} {draw.uniform(5, 20):.6f}" for row in range(rows)), "ENDATA"]
        (folder / f"{number}.mps").write_text("\n".join(lines) + "\n")


def optimise(solver: Solver, label: str, methods: str, *options: str) -> tuple[Path, str]:
    """Returns the project, and what was kept."""
    project = CACHE / "rounding" / solver.package / label
    solver.fill(project)
    command = [str(TUNAN), "fdo", "--json", "-j2", "--budget", "3600", "--try", methods, "--train",
               solver.workload("training"), *options]
    say(f"$ {shlex.join(command)}")
    report = json.loads(subprocess.run(command, cwd=project, check=True, text=True, stdout=subprocess.PIPE,
                                       env={**os.environ, "TUNAN_HOME": str(CACHE / "home")}).stdout)
    shell("make -j2", project)
    remark = next((each["reason"] for each in report["candidates"] if each["name"] == report["kept"]), None)
    return project, report["kept"] + (f" ({remark})" if remark else "")


def measure(name: str, methods: str, rounds: int) -> list[object]:
    solver = SOLVERS[name]
    baseline = CACHE / "rounding" / solver.package / "base"
    solver.fill(baseline)
    shell("make -j2", baseline)
    held, kept = optimise(solver, "held", methods)
    free, _ = optimise(solver, "free", methods, "--tolerance", "1e-4", "--ignore", "^[ij] ")

    unseen = solver.workload("unseen")
    times = interleave_finely({folder.name: (unseen, folder) for folder in (baseline, held, free)}, rounds)
    gains = [paired_ratio(times["base"], times[label]) for label in ("held", "free")]
    same = ["yes" if shell(unseen, folder) == shell(unseen, baseline) else "no" for folder in (held, free)]
    return [name, kept, gains[0], same[0], gains[1], same[1],
            f"{(gains[0].value - 1) / (gains[1].value - 1):.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solvers", nargs="+", choices=SOLVERS, default=list(SOLVERS))
    parser.add_argument("--methods", default="pgo,lto,tune", help="for --try")
    parser.add_argument("--rounds", type=int, default=61)
    arguments = parser.parse_args()
    heading = ["Solver", "Winner", "Guarded", "Same digits", "With `--tolerance`", "Same digits", "Gain left"]
    print_table(heading, [measure(name, arguments.methods, arguments.rounds) for name in arguments.solvers])


if __name__ == "__main__":
    main()
