#!/usr/bin/env python3
"""How near samples that are fitted to GCC's flow graphs come to an instrumented run.

The overlap is the share of weight that the two sets of counts have in common, as gcov reads them.
Needs `make tests/gcda-tool`."""

from __future__ import annotations

import argparse
import json
import shlex
import shutil
from collections import Counter
from pathlib import Path

from benchlib import TUNAN, cached, print_table, say, shell
from programs import SAMPLED
from subject import Subject

TOOL = TUNAN.parent.parent / "tests/gcda-tool"


def build(subject: Subject, folder: Path, name: str, flags: str) -> None:
    """GCC finds its counts by the object's path, so every build is made in one place."""
    subject.build(folder / "tree", f"-O2 {flags}")
    shutil.copy(folder / "tree" / subject.program.binary, folder / name)


def prepare(subject: Subject, folder: Path) -> None:
    tree, counts = folder / "tree", folder / "counts"
    train = shlex.quote("; ".join([subject.program.train] * 3))

    build(subject, folder, "O2", "-g")
    shell(f"'{TUNAN}' profile record --sampler software -o ../samples -- sh -c {train}", tree)

    build(subject, folder, "counting", f"-g -fprofile-generate={counts} -ftest-coverage")
    shutil.rmtree(counts, ignore_errors=True)
    shell(subject.program.train, tree)
    counts.rename(folder / "real")
    (folder / "notes").mkdir()
    for notes in tree.rglob("*.gcno"):
        shutil.copy(notes, folder / "notes")
    shell(f"'{TOOL}' fit '{counts}' ../samples ../O2 '{tree / subject.program.binary}'", tree)


def read_counts(folder: Path, name: str) -> tuple[Counter[str], Counter[str]]:
    """The counts of lines, and of the ways out of branches."""
    lines: Counter[str] = Counter()
    branches: Counter[str] = Counter()
    for path in (folder / name).rglob("*.gcda"):
        unit = path.name.split("#")[-1]
        shutil.copy(path, folder / "notes" / unit)
        report = json.loads(shell(f"gcov --json-format --stdout -b '{unit}'", folder / "notes"))
        for file in report["files"]:
            for line in file["lines"]:
                place = f"{unit} {file['file']} {line.get('function_name')} {line['line_number']}"
                lines[place] += line["count"]
                for index, branch in enumerate(line["branches"]):
                    branches[f"{place} {index}"] += branch["count"]
    return lines, branches


def overlap(left: Counter[str], right: Counter[str]) -> float:
    left_total, right_total = sum(left.values()), sum(right.values())
    return sum(min(count / left_total, right[key] / right_total) for key, count in left.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", nargs="+", choices=SAMPLED, default=list(SAMPLED))
    arguments = parser.parse_args()

    rows = []
    for name in arguments.programs:
        subject = Subject(SAMPLED[name], "gcc")
        folder = cached(f"gcda/{name}", lambda folder: prepare(subject, folder))
        pairs = zip(read_counts(folder, "real"), read_counts(folder, "counts"))
        row = [name, *(f"{overlap(real, fitted):.2f}" for real, fitted in pairs)]
        say(" | ".join(row))
        rows.append(row)
    print_table(["Program", "Line overlap", "Branch overlap"], rows)


if __name__ == "__main__":
    main()
