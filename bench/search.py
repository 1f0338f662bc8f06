"""A peer for tunan: a random search of the compiler's or the JVM's flags, for a given time."""

from __future__ import annotations

import contextlib
import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import by_hand
from benchlib import paired_ratio, say, seconds_of, shell
from flags import space_of
from subject import Build, Subject, copy_tree


def _output(command: str, folder: Path, limit: float) -> str | None:
    """None if it fails, or takes more than `limit` seconds."""
    with subprocess.Popen(command, shell=True, cwd=folder, text=True, errors="replace",
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          start_new_session=True) as job:
        try:
            output = job.communicate(timeout=limit)[0]
            return output if job.returncode == 0 else None
        except subprocess.TimeoutExpired:
            return None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(job.pid, signal.SIGKILL)


class Search:
    """Keeps the best build so far in `tree`."""

    def __init__(self, subject: Subject, tree: Path) -> None:
        baseline = by_hand.baseline(subject)
        copy_tree(baseline.tree, tree)
        self.subject, self.workload = subject, subject.program.choose
        self.best = Build(tree, {})
        self.expected = shell(self.workload, tree)
        self.run_limit = 5 * seconds_of(self.workload, tree)
        self.build_limit = 10 + 5 * baseline.seconds

    def attempt(self, flags: str) -> str:
        build = self._build(flags)
        if build is None:
            return "failed to build"
        if _output(build.command(self.workload), build.tree, self.run_limit) != self.expected:
            return "wrong or far slower"
        if self._gain(build, rounds=1) < 0.98 or self._gain(build, rounds=3) <= 1:
            return "no faster"
        copy_tree(build.tree, self.best.tree)
        self.best = Build(self.best.tree, build.environment)
        return "best so far"

    def _build(self, flags: str) -> Build | None:
        subject, tree = self.subject, self.best.tree.with_name("next")
        subject.fill(tree)
        if subject.program.is_java:
            return Build(tree, {"JAVA_TOOL_OPTIONS": flags})
        built = _output(subject.program.build_command(subject.cc, flags), tree, self.build_limit)
        return None if built is None else Build(tree, {})

    def _gain(self, build: Build, rounds: int) -> float:
        try:
            times = self.subject.time({"best": self.best, "next": build}, self.workload, rounds)
        except (SystemExit, subprocess.CalledProcessError):
            return 0
        return paired_ratio(times["best"], times["next"]).value


def random_search(subject: Subject, seconds: float) -> Build:
    """The attempt in progress when the time is up is finished, and counts."""

    def make(tree: Path) -> Build:
        search, space, chance = Search(subject, tree), space_of(subject), random.Random(subject.name)
        began, attempts = time.perf_counter(), []
        while time.perf_counter() - began < seconds:
            flags = space.draw(chance)
            attempts.append({"flags": flags, "outcome": search.attempt(flags)})
            say(f"  attempt {len(attempts)}: {attempts[-1]['outcome']}")
        tree.with_name("result.json").write_text(json.dumps(attempts, indent=1))
        return Build(tree, search.best.environment, time.perf_counter() - began)

    return subject.cell("search", make, f"{seconds:.0f}")
