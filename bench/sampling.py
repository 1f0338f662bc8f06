#!/usr/bin/env python3
"""How close the samplers come to exact counts, and what they cost the program.

    bench/sampling.py [--only overlap|overhead] [--rounds N] [PROGRAM...]

The first run builds the programs and runs each under callgrind, which takes many minutes.
"""

from __future__ import annotations

import argparse
import shlex
import statistics
import tempfile
import zlib
from functools import partial
from pathlib import Path

import overlap
from benchlib import TUNAN, cached, interleave, paired_ratio, print_table, say, seconds_of, shell
from programs import SAMPLED, WORKLOADS, Program

RECORDINGS = 3


def built(program: Program) -> Path:
    def build(folder: Path) -> None:
        say(f"building {program.name}")
        program.copy_to(folder)
        shell(program.build_command("gcc"), folder)

    return cached(f"sampling/{program.name}", build)


def exact_counts(program: Program) -> overlap.Counts:
    def count(folder: Path) -> None:
        say(f"running {program.name} under callgrind")
        shell(overlap.under_callgrind(program.train, folder), source)

    source = built(program)
    scripts = [path.read_bytes() for path in sorted(WORKLOADS.iterdir()) if path.name in program.train]
    workload = zlib.crc32(b"".join([program.training.encode(), *scripts]))
    outputs = cached(f"sampling/{program.name}-{workload:08x}", count).iterdir()
    return overlap.read_callgrind(outputs, Path(program.binary))


def recorder(options: str, output: Path) -> str:
    return f"TUNAN_HOME={output.parent} {TUNAN} profile record -o {output} {options} --"


def record(program: Program, sampler: str, output: Path) -> None:
    prefix = recorder(f"--sampler {sampler}", output)
    shell(f"{prefix} sh -c {shlex.quote(program.train)}", built(program))


def overlap_row(program: Program, output: Path) -> list[object]:
    binary, exact = built(program) / program.binary, exact_counts(program)
    code = overlap.disassemble(binary)
    blocks = overlap.find_blocks(code, exact)
    exact_blocks = overlap.block_weights(blocks, exact)
    exact_edges = overlap.edge_weights(code, exact)
    by_block, by_edge, samples = [], [], []
    for _ in range(RECORDINGS):
        record(program, "software", output)
        counts, ips = overlap.read_recording(output, binary, code)
        by_block.append(overlap.overlap(exact_blocks, overlap.block_weights(blocks, counts)))
        by_edge.append(overlap.overlap(exact_edges, overlap.edge_weights(code, counts)))
        samples.append(sum(ips.values()))
    record(program, "ip", output)
    _, ips = overlap.read_recording(output, binary, code)
    plain = overlap.overlap(exact_blocks, overlap.block_weights_from_ips(blocks, ips))
    return [program.name, statistics.median(samples), f"{statistics.median(by_block):.3f}",
            f"{statistics.median(by_edge):.3f}", f"{min(by_block + by_edge):.3f}", f"{plain:.3f}"]


def time_inside(prefix: str, program: Program, clock: Path, loads: list[float]) -> float:
    """The program's own time by the wall clock, without tunan's start and its writing at the end.
    That over its processor time goes in `loads`: it shows the stops, whatever the machine's speed."""
    timed = f"TIMEFORMAT='%3R %3U %3S'; {{ time {{ {program.train}; }} 2>/dev/null; }} 2>{clock}"
    seconds_of(f"{prefix} bash -c {shlex.quote(timed)} 2>/dev/null", built(program))
    wall, user, system = map(float, clock.read_text().split())
    loads.append(wall / (user + system))
    return wall


def overhead_rows(programs: list[Program], rounds: int, output: Path) -> list[list[object]]:
    prefixes = {"alone": "", "training": recorder("--sampler software --setting training", output)}
    times: dict[str, list[float]] = {name: [] for name in prefixes}
    loads: dict[str, list[float]] = {name: [] for name in prefixes}

    for program in programs:
        jobs = {name: partial(time_inside, prefix, program, output.with_name("clock"), loads[name])
                for name, prefix in prefixes.items()}
        for name, figures in interleave(jobs, rounds).items():
            times[name] += figures
    return [["training", *(paired_ratio(each["training"], each["alone"]) for each in (times, loads))]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help=", ".join(SAMPLED))
    parser.add_argument("--only", choices=["overlap", "overhead"])
    parser.add_argument("--rounds", type=int, default=9, help="of the overhead's timing")
    arguments = parser.parse_args()
    programs = [SAMPLED[name] for name in arguments.programs or SAMPLED]
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "tunan.rec"
        if arguments.only != "overhead":
            print_table(["Program", "Samples", "Blocks", "Edges", "Worst", "Blocks, `ip`"],
                        [overlap_row(program, output) for program in programs])
        if arguments.only != "overlap":
            print_table(["Setting", "Wall time", "Wall time for each second of processor time"],
                        overhead_rows(programs, arguments.rounds, output))


if __name__ == "__main__":
    main()
