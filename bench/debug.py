#!/usr/bin/env python3
"""Many ranks to a breakpoint and a stack: `tunan debug --mpi` against one gdb for each rank.

The clock runs from the start of the command until every rank's stack has been printed. Memory is
read at that moment, while all are stopped, from the debuggers' processes and not the ranks'.

Then an array of 10 million doubles, against gdb's Python with NumPy; and 10,000 simulated ranks.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchlib import TOP, TUNAN, print_table, say, shell

TOOLS = {"gdb", "gdbserver", "tunan", "tunan-node", "tunan-rank"}


@dataclass(frozen=True)
class Figures:
    seconds: float
    resident: float
    proportional: float


def marked_processes(folder: Path) -> list[Path]:
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"TUNAN_HOME={folder}".encode() in (process / "environ").read_bytes().split(b"\0"):
                found.append(process)
        except OSError:
            continue
    return found


def tools_mebibytes(folder: Path, field: str) -> float:
    return sum(int(line.split()[1])
               for process in marked_processes(folder)
               if (process / "comm").read_text().strip() in TOOLS
               for line in (process / "smaps_rollup").read_text().splitlines()
               if line.startswith(field)) / 1024


def environment_for(folder: Path) -> dict[str, str]:
    return {**os.environ, "TUNAN_HOME": str(folder), "DEBUGINFOD_URLS": "",
            "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_mpi_yield_when_idle": "1"}


def measure(command: Sequence[str], typed: str, sign: str, times: int, folder: Path) -> Figures:
    """Runs the command until `sign` has been in `times` lines of its output."""
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment_for(folder), text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
        assert job.stdin is not None and job.stdout is not None
        try:
            job.stdin.write(typed)
            job.stdin.flush()
            while times > 0:
                line = job.stdout.readline()
                if not line:
                    raise SystemExit(f"{command[0]} ended before the ranks had stopped")
                times -= line.count(sign)
            return Figures(time.perf_counter() - began, tools_mebibytes(folder, "Rss:"),
                           tools_mebibytes(folder, "Pss:"))
        finally:
            job.terminate()
            job.communicate()
            while marked_processes(folder):
                time.sleep(0.1)


def compare(library: str, ranks: int, rounds: int, folder: Path) -> list[list[object]]:
    shell(f"mpicc.{library} -g '{TOP}/bench/debug/ranks.c' -o ranks", folder)
    launcher = [f"mpirun.{library}", "-n", str(ranks)]
    # The launcher may splice one rank's line into another's, but can't split a single character.
    peer = [*launcher, "gdb", "-nx", "-q", "-batch", "-ex", "break exchange", "-ex", "run",
            "-ex", "backtrace", "-ex", r"echo \a\n", "-ex", "shell exec sleep 3600", "./ranks"]
    ours = [str(TUNAN), "debug", "--forget", "--mpi", " ".join(launcher), "--", "./ranks"]
    pairs = []
    for _ in range(rounds):
        pairs.append((measure(peer, "", "\a", ranks, folder),
                      measure(ours, "break exchange\ncontinue\nwait\nbacktrace\n",
                              f"[0-{ranks - 1}] exchange at", 1, folder)))
        say(f"{library}: {pairs[-1]}")
    rows: list[list[object]] = []
    for field, title in (("seconds", "seconds"), ("resident", "MiB, RSS"), ("proportional", "MiB, PSS")):
        theirs, mine = (statistics.median(getattr(pair[side], field) for pair in pairs) for side in (0, 1))
        rows.append([library, title, f"{theirs:.1f}", f"{mine:.1f}", f"{mine / theirs:.2f}"])
    return rows


def time_answer(command: Sequence[str], prelude: str, question: str, sign: str, folder: Path) -> float:
    """The seconds from `question` to a line with `sign`, once the debugger has done `prelude`."""
    with subprocess.Popen(command, cwd=folder, env=environment_for(folder), text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        assert run.stdin is not None and run.stdout is not None
        for typed, awaited in (f"{prelude}\nprint 111 * 111", "12321"), (question, sign):
            began = time.perf_counter()
            run.stdin.write(typed + "\n")
            run.stdin.flush()
            if not any(awaited in line for line in run.stdout):
                raise SystemExit(f"{command[0]} did not answer `{question}`")
        seconds = time.perf_counter() - began
        run.communicate("quit\n")
    return seconds


def read_arrays(rounds: int, folder: Path) -> list[list[object]]:
    shell(f"cc -g '{TOP}/bench/debug/array.c' -o array", folder)
    gdb, ours = ["gdb", "-nx", "-q", "./array"], [str(TUNAN), "debug", "--forget"]
    job = [*ours, "--mpi", "mpirun.openmpi -n 2", "--", "./array"]
    start = "break first_of\ncontinue\nwait"
    by_hand = ("python a = numpy.frombuffer(gdb.selected_inferior().read_memory("
               "gdb.parse_and_eval('values'), 80000000)); print(numpy.nanmin(a), numpy.nanmax(a), "
               "numpy.nanmean(a), numpy.isinf(a).sum(), numpy.isnan(a).argmax())")
    peer = gdb, "python import numpy\nbreak first_of\nrun", by_hand
    stats = "stats *values@10000000"
    cases = {"stats, one process": ([*ours, "--prompt", "--", "./array"], start, stats),
             "stats, one rank": (job, start + "\nfocus 1", stats),
             "compare, two ranks": (job, start, "compare *values@10000000")}
    rows: list[list[object]] = []
    for title, case in cases.items():
        pairs = [[time_answer(*side, "9999993", folder) for side in (peer, case)] for _ in range(rounds)]
        theirs, mine = (statistics.median(pair[side] for pair in pairs) for side in (0, 1))
        rows.append([title, f"{theirs:.2f}", f"{mine:.2f}", f"{mine / theirs:.2f}"])
    return rows


def simulate(ranks: int, rounds: int, folder: Path) -> list[float]:
    library = TUNAN.parents[1] / "libtunan.a"
    shell(f"cc -O2 -D_GNU_SOURCE -I. bench/debug/simulate.c '{library}' -pthread -ldl -lm "
          f"$(pkg-config --cflags --libs glib-2.0 jansson libdw sqlite3) -o '{folder}/simulate'", TOP)
    runs = [shell(f"./simulate {ranks}", folder).split() for _ in range(rounds)]
    return [statistics.median(map(float, figures)) for figures in zip(*runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--mpi", nargs="*", default=["openmpi"], choices=["openmpi", "mpich"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_table(["MPI", "", "A gdb for each rank", "tunan", "Ratio"],
                    [row for library in options.mpi
                     for row in compare(library, options.ranks, options.rounds, folder)])
        print_table(["10 million doubles, seconds", "gdb and NumPy, one process", "tunan", "Ratio"],
                    read_arrays(options.rounds, folder))
        print_table(["Stacks of 10,000 simulated ranks, seconds", "Front end's processor time", "Its MiB"],
                    [list(simulate(10000, options.rounds, folder))])


if __name__ == "__main__":
    main()
