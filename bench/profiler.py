#!/usr/bin/env python3
"""What call stacks cost, and how right they are, beside perf and EZTrace.

    bench/profiler.py [--rounds N] [--copies N] [overhead|job|shares|stacks|ranks...]
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import struct
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import overlap
from benchlib import TOP, TUNAN, interleave, paired_ratio, print_table, seconds_of, shell
from programs import PROGRAMS, WORKLOADS, Program
from sampling import built

Stacks = list[tuple[str, int]]

SUBJECTS = [PROGRAMS[name] for name in ("sqlite", "astyle", "lapack")]
PERF = "perf record -q -e cpu-clock -F 250 --call-graph dwarf -o perf.data --"
MPIRUN = "mpirun.openmpi --allow-run-as-root --oversubscribe --mca btl self,vader --mca pml ob1"
THREAD, WEIGHTS, TIMELINE = 8, 9, 10


def record(options: str) -> str:
    return f"{TUNAN} profile record {options} --"


def record_job(count: int) -> str:
    return record(f"--mpi '{MPIRUN} -n {count}'")


def tunan_stacks(folder: Path) -> Stacks:
    stacks = json.loads(shell(f"{TUNAN} profile show tunan.rec --folded --json", folder))["stacks"]
    return [(entry["stack"], entry["samples"]) for entry in stacks]


def perf_stacks(folder: Path) -> Stacks:
    samples = shell("perf script -F ip,sym --no-inline", folder).strip().split("\n\n")
    return [(";".join(reversed(re.findall(r"(?m)^\s*\w+ (.*)", sample))), 1) for sample in samples]


def percentage(stacks: Stacks, pattern: str) -> float:
    return 100 * sum(n for stack, n in stacks if re.search(pattern, stack)) / sum(n for _, n in stacks)


def in_folder(program: Program, command: str) -> str:
    return shlex.quote(f"cd {built(program)} && {command}")


def time_inside(prefix: str, program: Program, folder: Path) -> float:
    """The program's own time by the wall clock, without the profiler's start and its writing."""
    timed = f"TIMEFORMAT=%3R; {{ time {{ {program.measure}; }} 2>/dev/null; }} 2>{folder}/clock"
    seconds_of(f"{prefix} bash -c {in_folder(program, timed)} 2>/dev/null", folder)
    return float((folder / "clock").read_text())


def overhead(arguments: argparse.Namespace, folder: Path) -> None:
    """The profiler shares the program's one core, as it does on a node with no idle one."""
    prefixes = {"alone": "", "`--setting profile`": record("--setting profile"),
                "`--setting production`": record("--setting production"), "perf": PERF}
    times: dict[str, list[float]] = {name: [] for name in prefixes}

    for program in SUBJECTS:
        jobs = {name: partial(time_inside, f"taskset -c 0 {prefix}", program, folder)
                for name, prefix in prefixes.items()}
        for name, figures in interleave(jobs, arguments.rounds).items():
            times[name] += figures
    print_table(["Profiler", "Wall time"],
                [[name, paired_ratio(times[name], times["alone"])] for name in list(times)[1:]])


def melt(steps: int) -> str:
    return f"lmp -log none -var steps {steps} -in {WORKLOADS}/melt.lmp"


def loop_seconds(launcher: str, folder: Path) -> float:
    return float(re.findall(r"Loop time of (\S+)", shell(f"rm -rf ./*; {launcher} {melt(300)}", folder))[0])


def job(arguments: argparse.Namespace, folder: Path) -> None:
    cores = len(os.sched_getaffinity(0))
    mpirun = f"{MPIRUN} -n {cores}"
    launchers = {"alone": mpirun, "`--mpi`": record_job(cores), "perf": f"{PERF} {mpirun}",
                 "EZTrace": f"{mpirun} eztrace -t openmpi"}
    times = interleave({name: partial(loop_seconds, launcher, folder)
                        for name, launcher in launchers.items()}, arguments.rounds)
    print_table(["Profiler", "Wall time of LAMMPS"],
                [[name, paired_ratio(times[name], times["alone"])] for name in list(times)[1:]])


def shares(_: argparse.Namespace, folder: Path) -> None:
    parts = {"compute": 40, "allocate": 20, "touch": 10, "read_zeros": 10, "nap": 20}
    shell(f"gcc -O2 -g {TOP}/tests/profiler/programs/shares.c -o shares", folder)
    shell(f"{record('--wall')} ./shares 5 && {PERF} ./shares 5", folder)
    found = [tunan_stacks(folder), perf_stacks(folder)]
    rows: list[list[object]] = [
        [f"`{name}`", share, *(f"{percentage(stacks, f';{name}'):.1f}" for stacks in found)]
        for name, share in parts.items()]

    # The first rank works for 1.6 s and then waits as long, beside the time to start and end MPI.
    shell(f"mpicc.openmpi -O2 -g {TOP}/tests/profiler/programs/uneven.c -o uneven", folder)
    shell(f"{record_job(2)} ./uneven 2", folder)
    stacks = [entry for entry in tunan_stacks(folder) if re.search(";sweep|MPI_Allreduce", entry[0])]
    rows.append(["`MPI_Allreduce`, in a job", 25, f"{percentage(stacks, 'MPI_Allreduce'):.1f}", ""])
    print_table(["Function", "By construction, %", "tunan", "perf"], rows)


def whole_stacks(_: argparse.Namespace, folder: Path) -> None:
    """A stripped program's `main` has no name, and the dynamic loader runs before `main`."""
    start = r"(^|;)(main|__libc_start_\w+|_start|_dl_start_user|start_thread)(;|$)"
    rows = []
    for program in SUBJECTS:
        command = f"bash -c {in_folder(program, ';'.join([program.measure] * 10))} >/dev/null"
        shell(f"{record('--setting profile')} {command} && {PERF} {command}", folder)
        ours, theirs = tunan_stacks(folder), perf_stacks(folder)
        rows.append([program.name, sum(n for _, n in ours), f"{percentage(ours, start):.1f}%",
                     f"{percentage(theirs, start):.1f}%"])
    print_table(["Program", "Samples", "tunan", "perf"], rows)


def copy_of_rank(recording: Path, original: int, rank: int) -> Iterator[bytes]:
    """The recording of one rank of a job, under another number."""
    yield recording.read_bytes()[:overlap.HEADER_SIZE]
    is_wanted = True
    for kind, binary, body in overlap.sections(recording):
        if kind == THREAD:
            is_wanted = struct.unpack_from("<i", body)[0] == original
            body = struct.pack("<i", rank) + body[4:]
        if is_wanted or kind not in (THREAD, WEIGHTS, TIMELINE):
            yield struct.pack("<IIQ", kind, binary, len(body)) + body + bytes(-len(body) % 8)


def ranks(arguments: argparse.Namespace, folder: Path) -> None:
    shell(f"{record_job(2)} {melt(4000)}", folder)
    (folder / "ranks").mkdir()
    for rank in range(arguments.copies):
        parts = copy_of_rank(folder / "tunan.rec", rank % 2, rank)
        (folder / f"ranks/{rank}").write_bytes(b"".join(parts))
    rows = []
    for words in ("merge ranks/* -o job.rec", "show job.rec", "show job.rec --html job.html"):
        shell(f"/usr/bin/time -o usage -f '%e %M' {TUNAN} profile {words}", folder)
        seconds, kibibytes = (folder / "usage").read_text().split()
        rows.append([f"`{words}`", seconds, int(kibibytes) // 1024])
    print_table([f"{arguments.copies} ranks", "Seconds", "Peak MiB"], rows)


PARTS: dict[str, Callable[[argparse.Namespace, Path], None]] = {
    "overhead": overhead, "job": job, "shares": shares, "stacks": whole_stacks, "ranks": ranks}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--rounds", type=int, default=50, help="for each program")
    parser.add_argument("--copies", type=int, default=10000, help="of a rank's recording")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
            os.environ["TUNAN_HOME"] = home
            PARTS[part](arguments, Path(folder))


if __name__ == "__main__":
    main()
