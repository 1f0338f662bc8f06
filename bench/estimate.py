#!/usr/bin/env python3
"""How close plain samples come to exact block counts, before and after they are fitted to the
control-flow graph. It shares its builds and its callgrind runs with bench/sampling.py."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

import overlap
from benchlib import TUNAN, print_table, shell
from programs import SAMPLED, Program
from sampling import built, exact_counts, record


def read_estimate(bolt_profile: Path) -> overlap.Counts:
    """Each block is a run, which may be followed by one from its end into the next block."""
    counts, block_end = overlap.Counts(), None
    for line in bolt_profile.read_text().splitlines():
        if line.startswith("F"):
            first, last = (int(field, 16) for field in line.split()[1:3])
            if first == block_end:
                block_end = None
                continue
            counts.instructions.update(dict.fromkeys(range(first, last + 1), int(line.split()[3])))
            block_end = last
    return counts


def row(program: Program, folder: Path) -> list[object]:
    binary, exact = built(program) / program.binary, exact_counts(program)
    code = overlap.disassemble(binary)
    blocks = overlap.find_blocks(code, exact)
    truth = overlap.block_weights(blocks, exact)

    record(program, "ip", folder / "ip.rec")
    shell(f"{TUNAN} profile convert ip.rec -b {binary} -f bolt -o estimate", folder)
    _, ips = overlap.read_recording(folder / "ip.rec", binary, code)
    averaged = overlap.block_weights_from_ips(blocks, ips)
    fitted = overlap.block_weights(blocks, read_estimate(folder / "estimate"))
    return [program.name, sum(ips.values()),
            *(f"{overlap.overlap(truth, weights):.2f}" for weights in (averaged, fitted))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help=", ".join(SAMPLED))
    names = parser.parse_args().programs or SAMPLED
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Program", "Samples", "Averaged over each block", "Fitted to the graph"],
                    (row(SAMPLED[name], Path(scratch)) for name in names))


if __name__ == "__main__":
    main()
