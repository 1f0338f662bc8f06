"""A program under one compiler, and the cache of its builds."""

from __future__ import annotations

import json
import shlex
import shutil
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from benchlib import cached, digest, interleave, interleave_finely, say, seconds_of, shell
from programs import Program

Environment = dict[str, str]


@dataclass(frozen=True)
class Build:
    """A built copy of the project, with the variables that it runs under."""

    tree: Path
    environment: Environment
    seconds: float = 0
    """How long it took to make."""

    def command(self, workload: str) -> str:
        exports = (f"export {name}={shlex.quote(value)}; " for name, value in self.environment.items())
        return "".join(exports) + workload


@dataclass(frozen=True)
class Subject:
    program: Program
    cc: str

    @property
    def name(self) -> str:
        return f"speedups/{self.program.name}-{self.compiler}"

    @cached_property
    def compiler(self) -> str:
        """Its name, and after a path also its version."""
        if self.program.is_java:
            return "java"
        if "/" not in self.cc:
            return self.cc
        return f"{Path(self.cc).name}-{shell(f'{self.cc} -dumpversion').strip()}"

    @property
    def is_clang(self) -> bool:
        return "clang" in Path(self.cc).name

    def cached(self, label: str, make: Callable[[Path], object], stamp: str | None = "") -> Path:
        """Made again when the program's definition or the stamp changes, unless that is None."""
        return cached(f"{self.name}/{label}", make,
                      None if stamp is None else digest(self.program.stamp, stamp))

    def configured(self) -> Path:
        return self.cached("configured", lambda folder: self.program.copy_to(folder, self.cc))

    def fill(self, tree: Path) -> None:
        copy_tree(self.configured(), tree)

    def build(self, tree: Path, flags: str) -> float:
        """Builds afresh, and returns the seconds that the build command took."""
        self.fill(tree)
        began = time.perf_counter()
        shell(self.program.build_command(self.cc, flags), tree)
        return time.perf_counter() - began

    def cell(self, label: str, make: Callable[[Path], Build], stamp: str | None = "") -> Build:
        """A cached build. `make` is given the path of the tree, and may leave records beside it."""

        def save(folder: Path) -> None:
            say(f"{self.name}: making {label}")
            build = make(folder / "tree")
            record = {"environment": build.environment, "seconds": build.seconds}
            (folder / "build.json").write_text(json.dumps(record))

        folder = self.cached(label, save, stamp)
        return Build(folder / "tree", **json.loads((folder / "build.json").read_text()))

    def time(self, builds: Mapping[str, Build], workload: str, rounds: int) -> dict[str, list[float]]:
        quiet = f"exec 2>/dev/null; {workload}"
        jobs = {name: (build.command(quiet), build.tree) for name, build in builds.items()}
        if self.program.takes_turns:
            return interleave_finely(jobs, rounds)
        return interleave({name: partial(seconds_of, *job) for name, job in jobs.items()}, rounds)


def copy_tree(source: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target, symlinks=True)
