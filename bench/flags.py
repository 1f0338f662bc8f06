"""The optimisation flags and parameters of GCC, Clang and the JVM, to draw from at random. None
changes a program's results or the processor that it needs."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass

from benchlib import shell
from subject import Subject

# These change what a program means, or do something else than optimise.
GCC_EXCLUDED = re.compile(
    "math|fp-|float|signed-zeros|signaling|cx-|single-precision|exception|unwind|trapv|wrapv|short-"
    "|pack-struct|strict-|store-data-races|stack-(protector|clash|check)|harden|rtti|threadsafe"
    "|profile|branch-probabilities|var-tracking|opt-info|save-optimization|live-patching|nothrow"
    "|finite-loops|keep-gc|sanitize|[aht]w?a?san-|analyzer|openacc|lto-|ggc-|cache-|interference|debug")
CLANG_SWITCHES = ("unroll-loops vectorize slp-vectorize omit-frame-pointer jump-tables inline-functions"
                  " optimize-sibling-calls builtin").split()
LLVM_SWITCHES = ("enable-gvn-hoist enable-gvn-sink enable-loopinterchange enable-loop-distribute"
                 " enable-loop-flatten enable-unroll-and-jam enable-dfa-jump-thread hot-cold-split"
                 " enable-partial-inlining enable-ext-tsp-block-placement enable-misched"
                 " enable-post-misched enable-tail-merge extra-vectorizer-passes unroll-runtime").split()
LLVM_PARAMETERS = {"inline-threshold": 225, "inlinehint-threshold": 325, "unroll-threshold": 150,
                   "unroll-max-count": 8, "tail-dup-size": 2, "tail-dup-placement-threshold": 2,
                   "jump-threading-threshold": 6, "unswitch-threshold": 50, "min-jump-table-entries": 4,
                   "phi-node-folding-threshold": 2, "align-all-functions": 2}
JVM_CHOICES = [["", "-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseG1GC"],
               ["", "", "-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"],
               ["", "-XX:+UseTransparentHugePages"], ["", "-Xms256m", "-Xms1g"]]
JVM_INCLUDED = re.compile(r"Tier\d|Inline|TLAB|NewRatio|SurvivorRatio|Tenuring|CompileThreshold"
                          "|UseCompressed|UsePerfData|BackgroundCompilation|AlwaysPreTouch")


@dataclass(frozen=True)
class Space:
    choices: list[list[str]]
    """Every draw has one of each."""
    settings: list[list[str]]
    """For each flag or parameter, the ways to move it from its default."""

    def draw(self, chance: random.Random) -> str:
        """Most settings stay as they are: with all moved, few builds work and fewer are fast."""
        count = min(chance.choice((0, 2, 4, 8, 16, 32)), len(self.settings) // 3)
        groups = self.choices + chance.sample(self.settings, count)
        return " ".join(filter(None, (chance.choice(group) for group in groups)))


def _scaled(prefix: str, default: int, low: int = 0, high: int = 2**31 - 1) -> list[str]:
    values = {min(max(int(max(default, 1) * factor), low), high) for factor in (0.25, 0.5, 2, 4)}
    return [f"{prefix}={value}" for value in sorted(values)]


def _gcc(cc: str) -> Space:
    listing = shell(f"LC_ALL=C {cc} -O2 -Q --help=optimizers --help=params")
    listing = "\n".join(line for line in listing.splitlines() if not GCC_EXCLUDED.search(line))
    switches = re.findall(r"(?m)^  -f([\w-]+)\s+\[(en|dis)abled]", listing)
    parameters = re.findall(r"(?m)^  (--param=[\w-]+)=(?:<(\d+),(\d+)>)?\s+(\d+)$", listing)
    return Space([["-O2", "-O3"]],
                 [[f"-f{name}", f"-fno-{name}"] if state == "dis" else [f"-fno-{name}"]
                  for name, state in dict(switches).items()]
                 + [_scaled(name, int(default), int(low or 0), int(high or 2**31 - 1))
                    for name, low, high, default in dict.fromkeys(parameters)])


def _clang() -> Space:
    return Space([["-O2", "-O3"]],
                 [[f"-f{name}", f"-fno-{name}"] for name in CLANG_SWITCHES]
                 + [[f"-mllvm=-{name}={value}" for value in (0, 1)] for name in LLVM_SWITCHES]
                 + [_scaled(f"-mllvm=-{name}", default) for name, default in LLVM_PARAMETERS.items()])


def _jvm() -> Space:
    flags = re.findall(r"(?m)^ *\w+ (\w+) += (true|false|\d+) +\{(C[12] )?(?:pd |lp64_)?product}",
                       shell("java -XX:+PrintFlagsFinal -version"))
    return Space(JVM_CHOICES,
                 [_scaled(f"-XX:{name}", int(value)) if value.isdigit()
                  else [f"-XX:{'-' if value == 'true' else '+'}{name}"]
                  for name, value, of_compiler in flags if of_compiler or JVM_INCLUDED.search(name)])


def space_of(subject: Subject) -> Space:
    return _jvm() if subject.program.is_java else _clang() if subject.is_clang else _gcc(subject.cc)
