"""The builds that tunan makes: whole runs, and single candidates from samples."""

from __future__ import annotations

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import by_hand
import exact
from benchlib import CACHE, TUNAN, digest, say
from subject import Build, Environment, Subject, copy_tree

ENVIRONMENT = {**os.environ, "TUNAN_HOME": str(CACHE / "home")}


@cache
def _version() -> str:
    return hashlib.sha256(TUNAN.read_bytes()).hexdigest()


def _tunan(project: Path, *arguments: str) -> str:
    done = subprocess.run([TUNAN, *arguments], cwd=project, env=ENVIRONMENT, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    if done.returncode != 0:
        raise SystemExit(f"failed in {project}: tunan {shlex.join(arguments)}\n{done.stdout[-2000:]}")
    return done.stdout


def _run_side(project: Path) -> Environment:
    pairs = (entry.split("=", 1) for entry in _tunan(project, "run", "--", "env", "-0").split("\0")[:-1])
    return {name: value for name, value in pairs
            if ENVIRONMENT.get(name) != value and name not in ("PWD", "OLDPWD", "SHLVL", "_")}


@dataclass(frozen=True)
class Optimiser:
    subject: Subject
    budget: str | None
    reuse: bool
    """Whether a build that another tunan made, or one with another budget, will do."""

    def whole_run(self, label: str, *options: str) -> Build:
        subject = self.subject
        budget = ["--budget", self.budget] if self.budget else []

        def make(tree: Path) -> Build:
            subject.fill(tree)
            began = time.perf_counter()
            result = self._fdo(tree, "--bench", subject.program.choose, *budget, *options)
            seconds = time.perf_counter() - began
            tree.with_name("result.json").write_text(result)
            if json.loads(result)["kept"] == "baseline":
                copy_tree(by_hand.baseline(subject).tree, tree)
                return Build(tree, {}, seconds)
            # tunan keeps only the recipe if an input, such as a system header, changed during its run.
            if not (tree / subject.program.binary).exists():
                _tunan(tree, "build")
            return Build(tree, _run_side(tree), seconds)

        return self._cell(label, make, budget)

    def control(self) -> Build:
        """AutoFDO's flags with an almost empty profile: the gain that is not the profile's."""

        def make(tree: Path) -> Build:
            made = _tunan(tree.parent, "profile", "convert", "--control", "--json",
                          "-o", str(tree.with_name("profile")), "--toolchain", self.subject.cc)
            self.subject.build(tree, " ".join(["-O2", *json.loads(made)["flags"]]))
            return Build(tree, {})

        return self._cell("empty", make)

    def sampled(self, label: str, method: str, sampler: str) -> Build:
        return self._cell(label, lambda tree: self._candidate(tree, "--try", method, "--sampler", sampler))

    def from_exact_counts(self, label: str, method: str) -> Build:
        """The most that a better sampler could give."""

        def make(tree: Path) -> Build:
            recording = self.subject.cached("callgrind", self._record_exactly) / "exact.rec"
            return self._candidate(tree, "--try", method, "--profile", str(recording))

        return self._cell(label, make)

    def from_release(self, label: str, methods: str, release: Subject) -> Build:
        """With a recording of that release, built as the manual advises for production."""

        def record(folder: Path) -> None:
            release.build(folder / "tree", "-O2 -g" + " -fdebug-info-for-profiling" * release.is_clang)
            _tunan(folder / "tree", "profile", "record", "-o", "../training.rec", "--", "sh", "-c",
                   f"for _ in 1 2 3 4 5; do ({release.program.train}) >/dev/null; done")

        def make(tree: Path) -> Build:
            folder = release.cached("release", record)
            return self._candidate(tree, "--try", methods, "--profile", str(folder / "training.rec"),
                                   "--binary", str(folder / "tree" / release.program.binary))

        return self._cell(label, make)

    def _cell(self, label: str, make: Callable[[Path], Build], *settings: object) -> Build:
        return self.subject.cell(label, make, None if self.reuse else digest(_version(), settings))

    def _fdo(self, project: Path, *options: str) -> str:
        program = self.subject.program
        build = [] if program.is_java else ["--build", program.build_command(self.subject.cc)]
        arguments = ["fdo", *build, "--train", program.train, "--retrain", "--json", *options]
        say(f"$ tunan {shlex.join(arguments)}")
        return _tunan(project, *arguments)

    def _sampled_project(self) -> Path:
        project = CACHE / self.subject.name / "sampled"
        self.subject.fill(project)
        return project

    def _candidate(self, tree: Path, *options: str) -> Build:
        """Copied out by `--check`, so that it is timed even if it is slower than the baseline. Of
        several, it is the last."""
        binary = self.subject.program.binary
        copy_tree(by_hand.baseline(self.subject).tree, tree)
        result = self._fdo(self._sampled_project(), *options,
                           "--bench", f"head -c1 {binary} >/dev/null; echo 1", "--metric", "(1)",
                           "--check", shlex.join(["cp", binary, str(tree / binary)]))
        tree.with_name("result.json").write_text(result)
        report = json.loads(result)
        if {each["rejected"] for each in report["candidates"]} != {None}:
            raise SystemExit(f"{tree.parent}: not built: {report['candidates'] + report['skipped']}")
        return Build(tree, {})

    def _record_exactly(self, folder: Path) -> None:
        """Of the build that tunan samples, which it makes again to match the recording with."""
        program, project = self.subject.program, self._sampled_project()
        copy = (f"if [ ! -e {folder}/sampled ] && grep -aq .debug_info {program.binary};"
                f" then cp {program.binary} {folder}/sampled; fi")
        self._fdo(project, "--try", "autofdo", "--prepare", copy, "--budget", "0.001")
        copy_tree(by_hand.baseline(self.subject).tree, project)
        shutil.copy(folder / "sampled", project / program.binary)
        exact.record(program, project, folder / "exact.rec")
