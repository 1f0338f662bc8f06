#!/usr/bin/env python3
"""How much faster than -O2 real programs get, from tunan and by hand.

Each build trains on one workload, and all are then timed in turn on another. A figure is the
median, over the rounds, of the time of -O2 divided by that of the build. Builds that tunan has no
part in are cached."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import exact
from benchlib import CACHE, TUNAN, cached, interleave_finely, paired_ratio, print_table, say, shell
from programs import PROGRAMS, Program


@dataclass(frozen=True)
class Subject:
    program: Program
    cc: str
    reuse: bool
    budget: str = "0"

    @property
    def name(self) -> str:
        return f"fdo/{self.program.name}-{self.compiler}"

    @property
    def compiler(self) -> str:
        """Its name, and after a path also its version."""
        if "/" not in self.cc:
            return self.cc
        return f"{Path(self.cc).name}-{shell(f'{self.cc} -dumpversion').strip()}"

    def fill(self, folder: Path) -> None:
        source = cached(f"{self.name}/configured", lambda new: self.program.copy_to(new, self.cc))
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(source, folder, symlinks=True)

    def build(self, folder: Path, flags: str) -> None:
        self.fill(folder)
        shell(self.program.build_command(self.cc, flags), folder)

    def project(self, label: str) -> Path:
        return cached(f"{self.name}/{label}", self.fill)

    def cached_build(self, label: str, make: Callable[[Path], object]) -> Path:
        return cached(f"{self.name}/{label}", make) / self.program.binary


def with_flags(subject: Subject, flags: str) -> Path:
    label = re.sub(r"\W+", "_", flags)[-200:]
    return subject.cached_build(label, lambda folder: subject.build(folder, flags))


def control(subject: Subject) -> Path:
    """AutoFDO's flags with an almost empty profile: the gain that is not the profile's."""
    profile = cached(f"{subject.name}/control", lambda folder: None) / "profile"
    made = json.loads(shell(f"'{TUNAN}' profile convert --control --json -o '{profile}'"
                            f" --toolchain {shlex.quote(subject.cc)}"))
    return with_flags(subject, " ".join(["-O2", *made["flags"]]))


def hand_pgo(subject: Subject, extra: str = "") -> Path:
    """As the compilers' manuals describe it. GCC finds its counts by the object's path, so
    both stages are built in one place."""
    is_clang = "clang" in Path(subject.cc).name
    place = CACHE / subject.name / "by-hand"

    def train(counts: Path) -> None:
        subject.build(place, f"-O2 -fprofile-generate={counts}")
        shell(subject.program.train, place)
        if is_clang:
            merger = shell(f"{subject.cc} -print-prog-name=llvm-profdata").strip()
            shell(f"{merger} merge -o default.profdata *.profraw", counts)

    def use(folder: Path) -> None:
        linker = "-fuse-ld=lld" if is_clang and extra else ""
        subject.build(place, f"-O2 -fprofile-use={counts} {extra} {linker}")
        shutil.copytree(place, folder, symlinks=True, dirs_exist_ok=True)

    counts = cached(f"{subject.name}/counts", train)
    return subject.cached_build(f"pgo{extra}", use)


def fdo(subject: Subject, project: Path, *options: str) -> str:
    program = subject.program
    environment = {**os.environ, "TUNAN_HOME": str(CACHE / "home")}
    command = [str(TUNAN), "fdo", "--build", program.build_command(subject.cc),
               "--train", program.train, "--retrain", *options]
    subprocess.run([TUNAN, "fdo", "--reset"], cwd=project, env=environment, check=True,
                   stdout=subprocess.DEVNULL)
    say(f"$ {shlex.join(command)}")
    return subprocess.run(command, cwd=project, env=environment, check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def default_run(subject: Subject) -> Path:
    result = CACHE / subject.name / "default"
    if not (subject.reuse and result.exists()):
        project = subject.project("project")
        say(fdo(subject, project, "--bench", subject.program.measure, "--budget", subject.budget))
        if not (project / "tunan-fdo").exists():
            subject.build(project, "-O2")
        shutil.copy(project / subject.program.binary, result)
    return result


def one_candidate(subject: Subject, label: str, *options: str) -> Path:
    """Copied out by `--check`, so that it is timed even if it is slower than the baseline."""
    result = CACHE / subject.name / label
    if not (subject.reuse and result.exists()):
        report = json.loads(fdo(
            subject, subject.project("sampled"), *options, "--json",
            "--bench", f"head -c1 {subject.program.binary} >/dev/null; echo 1", "--metric", "(1)",
            "--check", shlex.join(["cp", subject.program.binary, str(result)])))
        if [each["rejected"] for each in report["candidates"]] != [None]:
            result.unlink()
            raise SystemExit(f"{subject.name}: no {label}: {report['candidates'] + report['skipped']}")
    return result


def sampled(subject: Subject, label: str, method: str, sampler: str) -> Path:
    return one_candidate(subject, label, "--try", method, "--sampler", sampler)


def from_exact_counts(subject: Subject, method: str) -> Path:
    """The most that a better sampler could give."""

    def record(folder: Path) -> None:
        # The build that tunan samples, which it makes again to match the recording with.
        program, project = subject.program, subject.project("sampled")
        binary = shlex.quote(program.binary)
        copy = (f"if [ ! -e {folder}/sampled ] && grep -aq .debug_info {binary};"
                f" then cp {binary} {folder}/sampled; fi")
        fdo(subject, project, "--try", "autofdo", "--prepare", copy, "--budget", "0.001")
        (project / program.binary).parent.mkdir(exist_ok=True)
        shutil.copy(folder / "sampled", project / program.binary)
        exact.record(program, project, folder / "exact.rec")

    recording = cached(f"{subject.name}/callgrind", record) / "exact.rec"
    return one_candidate(subject, f"exact-{method}", "--try", method, "--profile", str(recording))


COLUMNS: dict[str, Callable[[Subject], Path]] = {
    "O3": lambda subject: with_flags(subject, "-O3"),
    "empty": control,
    "ip": lambda subject: sampled(subject, "ip", "autofdo", "ip"),
    "software": lambda subject: sampled(subject, "software", "autofdo", "software"),
    "exact": lambda subject: from_exact_counts(subject, "autofdo"),
    "gcda": lambda subject: sampled(subject, "gcda", "gcda", "software"),
    "exact-gcda": lambda subject: from_exact_counts(subject, "gcda"),
    "pgo": hand_pgo,
    "pgo+lto": lambda subject: hand_pgo(subject, "-flto"),
    "tunan": default_run,
}


def time_builds(subject: Subject, builds: dict[str, Path], rounds: int) -> dict[str, list[float]]:
    """Each must first print what -O2 does. Their folders' names are of one length."""
    stages, outputs = {}, {}
    for number, (name, build) in enumerate(builds.items()):
        stages[name] = cached(f"{subject.name}/timing-{number}", lambda folder: None)
        binary = stages[name] / subject.program.binary
        binary.parent.mkdir(parents=True, exist_ok=True)
        binary.unlink(missing_ok=True)
        shutil.copy(build, binary)
        outputs[name] = shell(subject.program.measure, stages[name])
        if outputs[name] != outputs["O2"]:
            raise SystemExit(f"{subject.name}: {name} prints something else than -O2")
    return interleave_finely({name: (subject.program.measure, stage)
                              for name, stage in stages.items()}, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    parser.add_argument("--compilers", nargs="+", default=["gcc", "clang-19"])
    parser.add_argument("--columns", nargs="+", choices=COLUMNS,
                        default=["O3", "empty", "ip", "software", "pgo", "pgo+lto", "tunan"],
                        help="by default, all but those from exact counts or through .gcda files")
    parser.add_argument("--reuse", action="store_true",
                        help="time again what tunan built last time")
    parser.add_argument("--budget", default="0", help="seconds for the tunan column; 0 for its default")
    parser.add_argument("--rounds", type=int, default=11, help="0 to build alone")
    arguments = parser.parse_args()

    rows: list[list[object]] = []
    for cc in arguments.compilers:
        figures: dict[str, list[float]] = {column: [] for column in arguments.columns}
        for name in arguments.programs:
            subject = Subject(PROGRAMS[name], cc, arguments.reuse, arguments.budget)
            say(f"Building {name} with {cc}")
            builds = {"O2": with_flags(subject, "-O2")}
            builds.update({column: COLUMNS[column](subject) for column in arguments.columns})
            if arguments.rounds == 0:
                continue
            times = time_builds(subject, builds, arguments.rounds)
            ratios = [paired_ratio(times["O2"], times[column]) for column in arguments.columns]
            rows.append([name, subject.compiler, *ratios])
            say(" | ".join(str(cell) for cell in rows[-1]))
            for column, ratio in zip(arguments.columns, ratios):
                figures[column].append(ratio.value)
        if len(arguments.programs) > 1 and arguments.rounds > 0:
            rows.append(["geometric mean", subject.compiler,
                         *(f"{statistics.geometric_mean(each):.3f}" for each in figures.values())])
    print_table(["Program", "Compiler", *arguments.columns], rows)


if __name__ == "__main__":
    main()
