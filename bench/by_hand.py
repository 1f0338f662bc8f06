"""The builds that a user could make with the compiler alone."""

from __future__ import annotations

from pathlib import Path

from benchlib import CACHE, shell
from subject import Build, Subject, copy_tree


def with_flags(subject: Subject, label: str, flags: str) -> Build:
    return subject.cell(label, lambda tree: Build(tree, {}, subject.build(tree, flags)), flags)


def baseline(subject: Subject) -> Build:
    return with_flags(subject, "O2", "-O2")


def pgo(subject: Subject, lto: bool = False) -> Build:
    """As the compilers' manuals describe it. GCC finds its counts by the object's path, so
    both stages are built in one place."""
    place = CACHE / subject.name / "by-hand"

    def train(counts: Path) -> None:
        atomic = "-fprofile-update=atomic" if subject.program.threaded else ""
        subject.build(place, f"-O2 -fprofile-generate={counts} {atomic}")
        shell(subject.program.train, place)
        if not any(counts.iterdir()):
            raise SystemExit(f"{subject.name}: the training wrote no counts")
        if subject.is_clang:
            merger = shell(f"{subject.cc} -print-prog-name=llvm-profdata").strip()
            shell(f"{merger} merge -o default.profdata *.profraw", counts)

    def use(tree: Path) -> Build:
        linking = "" if not lto else "-flto -fuse-ld=lld" if subject.is_clang else "-flto"
        seconds = subject.build(place, f"-O2 -fprofile-use={subject.cached('counts', train)} {linking}")
        copy_tree(place, tree)
        return Build(tree, {}, seconds)

    return subject.cell("pgo+lto" if lto else "pgo", use)
