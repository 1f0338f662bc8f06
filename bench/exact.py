"""Turns callgrind's exact counts into a recording: what a perfect sampler would have made."""

from __future__ import annotations

import shlex
import shutil
import struct
import tempfile
from collections.abc import Iterable
from pathlib import Path

import overlap
from benchlib import TUNAN, shell
from programs import Program


def _section(kind: int, binary: int, body: bytes) -> bytes:
    return struct.pack("<IIQ", kind, binary, len(body)) + body + bytes(-len(body) % 8)


def _pack(layout: str, rows: Iterable[tuple[int, ...]]) -> bytes:
    return b"".join(struct.pack(layout, *row) for row in rows)


def _count(program: Program, project: Path) -> overlap.Counts:
    """On a stripped copy, since valgrind 3.19 can't read Clang's DWARF 5."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(project, folder, symlinks=True, dirs_exist_ok=True)
        shell(shlex.join(["strip", "-g", program.binary]), folder)
        shell(overlap.under_callgrind(program.train, folder), folder)
        return overlap.read_callgrind(folder.glob("counts.*"), Path(program.binary))


def record(program: Program, project: Path, output: Path) -> None:
    """Records the training of the program that is built in `project`. A real recording supplies
    all but the ranges and branches."""
    binary = (project / program.binary).resolve()
    shell(f"TUNAN_HOME='{output.parent}' '{TUNAN}' profile record --sampler software -o '{output}'"
          f" -- sh -c {shlex.quote(program.train)}", project)
    kept = [each for each in overlap.sections(output) if each[0] in (overlap.BINARY, overlap.IPS)]
    number = overlap.number_of(binary, output)

    counts, code = _count(program, project), overlap.disassemble(binary)
    blocks = overlap.find_blocks(code, counts)
    weights = overlap.block_weights(blocks, counts)
    ranges = _pack("<QQQ", ((block[0] - code.bias, block[-1] - code.bias, int(weights[block[0]]))
                            for block in blocks if weights[block[0]] > 0))
    branches = _pack("<IIQQQ", ((number, number, start - code.bias, end - code.bias, count)
                                for (start, end), count in counts.jumps.items()
                                if start != end and start in code.mnemonics and end in code.mnemonics))

    parts = [*kept, (overlap.RANGES, number, ranges), (overlap.BRANCHES, number, branches),
             (overlap.END, 0, b"")]
    output.write_bytes(output.read_bytes()[:overlap.HEADER_SIZE]
                       + b"".join(_section(*part) for part in parts))
