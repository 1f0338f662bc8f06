"""What the benchmarks share: a cache, Debian's packages and interleaved timing."""

from __future__ import annotations

import fcntl
import hashlib
import math
import os
import random
import re
import select
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("TUNAN_BENCH_CACHE", Path(tempfile.gettempdir()) / "tunan-bench"))
TUNAN = Path(os.environ.get("TUNAN", TOP / "_build/bin/tunan"))
# Long beside the time to warm the caches and predictors again, and short beside a run.
TURN_SECONDS = 0.02


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def shell(command: str, folder: Path | None = None) -> str:
    """Runs a shell command line and returns its output. A failure ends the benchmark."""
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True,
                          errors="replace", stdin=subprocess.DEVNULL)
    if done.returncode != 0:
        sys.exit(f"failed in {folder}: {command}\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return done.stdout


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def cached(name: str, make: Callable[[Path], object], stamp: str | None = None) -> Path:
    """A folder of the cache, which `make` fills in place the first time, and again if it was made
    with another stamp than the one given."""
    folder = CACHE / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.state", "a+") as state:
        fcntl.flock(state, fcntl.LOCK_EX)
        state.seek(0)
        made, wanted = state.read(), f"made {stamp}\n"
        if not made or not folder.exists() or (stamp is not None and made != wanted):
            state.truncate(0)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            state.write(wanted)
    return folder


def _index_sources(folder: Path, suite: str | None) -> None:
    """Makes a private apt state whose deb-src entries mirror the distribution's, or are for that
    suite of Debian's, with no root."""
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "parts").mkdir()
    apt = Path("/etc/apt")
    for index, path in enumerate([*apt.glob("sources.list"), *apt.glob("sources.list.d/*")]):
        text = re.sub(r"(?m)^(Types:).*", r"\1 deb-src", path.read_text())
        if re.search(r"/(debian|ubuntu)", text):
            if suite:
                first = next(entry for entry in re.split(r"\n(?=\n|deb )", text) if "/debian" in entry)
                text = re.sub(r"(?m)^(Suites:).*|^(deb \S+) \S+", rf"\1\2 {suite}", first)
            part = folder / f"parts/{index}{path.suffix}"
            part.write_text(re.sub(r"(?m)^deb ", "deb-src ", text))
    shell(f"apt-get {_apt_options(folder)} update")


def _apt_options(state: Path) -> str:
    return (f"-o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts='{state}/parts' "
            f"-o Dir::State::Lists='{state}/lists' -o Dir::Cache='{state}'")


def upstream_source(package: str, suite: str | None = None) -> Path:
    """The upstream tarball of a Debian source package, unpacked without Debian's patches."""
    tag = f"-{suite}" if suite else ""

    def fetch(folder: Path) -> None:
        options = _apt_options(cached(f"apt{tag}", lambda state: _index_sources(state, suite)))
        with tempfile.TemporaryDirectory() as download:
            shell(f"apt-get {options} source --download-only {package}", Path(download))
            tarball = next(path for path in Path(download).glob("*.orig.tar.*")
                           if path.suffix != ".asc")
            shell(f"tar --no-same-owner --strip-components=1 -xf '{tarball}'", folder)

    return cached(f"source/{package}{tag}", fetch)


def jars(package: str) -> Path:
    """The jars in one of Debian's binary packages."""

    def fetch(folder: Path) -> None:
        shell(f"apt-get download {package} && dpkg-deb -x ./*.deb .", folder)

    return cached(f"binary/{package}", fetch) / "usr/share/java"


@dataclass(frozen=True)
class Ratio:
    """The median of paired ratios, with a distribution-free 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


def paired_ratio(numerators: Sequence[float], denominators: Sequence[float]) -> Ratio:
    ratios = sorted(a / b for a, b in zip(numerators, denominators))
    count = len(ratios)
    cut = 0
    while sum(math.comb(count, k) for k in range(cut + 2)) / 2**count <= 0.025:
        cut += 1
    return Ratio(statistics.median(ratios), ratios[cut], ratios[-1 - cut])


def seconds_of(command: str, folder: Path | None = None) -> float:
    began = time.perf_counter()
    subprocess.run(command, shell=True, cwd=folder, check=True, stdin=subprocess.DEVNULL,
                   stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def interleave(jobs: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, list[float]]:
    """Runs each job once a round, in a new order each time, and collects what they return."""
    figures: dict[str, list[float]] = {name: [] for name in jobs}
    order = list(jobs)
    for _ in range(rounds):
        random.shuffle(order)
        for name in order:
            figures[name].append(jobs[name]())
    return figures


def _take_turns(jobs: Mapping[str, tuple[str, Path]]) -> dict[str, float]:
    seconds = dict.fromkeys(jobs, 0.0)
    waiting: dict[str, tuple[subprocess.Popen[bytes], int]] = {}
    try:
        for name in random.sample(list(jobs), len(jobs)):
            job = subprocess.Popen(f"kill -STOP $$; {jobs[name][0]}", shell=True, cwd=jobs[name][1],
                                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                   start_new_session=True)
            waiting[name] = job, os.pidfd_open(job.pid)
            os.waitid(os.P_PID, job.pid, os.WSTOPPED)
        while waiting:
            for name, (job, end) in list(waiting.items()):
                began = time.perf_counter()
                os.killpg(job.pid, signal.SIGCONT)
                ended = select.select([end], [], [], TURN_SECONDS)[0]
                os.killpg(job.pid, signal.SIGSTOP)
                seconds[name] += time.perf_counter() - began
                if ended:
                    os.close(waiting.pop(name)[1])
                    if job.wait() != 0:
                        sys.exit(f"failed in {jobs[name][1]}: {jobs[name][0]}")
    finally:
        for job, _ in waiting.values():
            os.killpg(job.pid, signal.SIGKILL)
    return seconds


def interleave_finely(jobs: Mapping[str, tuple[str, Path]], rounds: int) -> dict[str, list[float]]:
    """Times shell lines, each in its folder, that keep one core busy. A shared machine's speed
    changes from one second to the next, so in each round they all take turns on one core, for
    TURN_SECONDS at a time. A job's time is the sum of its turns."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    results = [_take_turns(jobs) for _ in range(rounds)]
    os.sched_setaffinity(0, cores)
    return {name: [result[name] for result in results] for name in jobs}


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, ready for the docs."""
    for row in [heading, ["---"] * len(heading), *rows]:
        print("| " + " | ".join(str(cell) for cell in row) + " |", flush=True)
