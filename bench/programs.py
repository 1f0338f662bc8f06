"""Real programs, from the upstream tarballs in Debian's source packages, each built by its own
Makefile, with one workload to train on and a different one to measure."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from benchlib import TOP, cached, shell, upstream_source

WORKLOADS = TOP / "bench/workloads"


@dataclass(frozen=True)
class Program:
    """Commands are shell lines, run in a copy of the source. In them, {cc}, {cxx} and {flags}
    are the compilers and their flags, {workloads} is bench/workloads and {inputs} holds data."""

    name: str
    package: str
    binary: str
    make: str
    training: str
    measurement: str
    configure: str = "true"

    def copy_to(self, folder: Path, cc: str = "gcc") -> None:
        """Fills an empty folder with the source, configured for `cc` and ready to build."""
        shell(f"cp -a {shlex.quote(str(upstream_source(self.package)))}/. .", folder)
        shell(self.configure.format(cc=cc), folder)

    def build_command(self, cc: str, flags: str = "-O2") -> str:
        cxx = re.sub(r"(clang|g)(?:cc)?(-[\d.]+)?$", r"\1++\2", cc)
        return self.make.format(cc=cc, cxx=cxx, flags=flags)

    @property
    def train(self) -> str:
        return self._with_paths(self.training)

    @property
    def measure(self) -> str:
        return self._with_paths(self.measurement)

    @staticmethod
    def _with_paths(command: str) -> str:
        inputs = cached("inputs", _make_inputs) if "{inputs}" in command else ""
        return command.format(workloads=shlex.quote(str(WORKLOADS)), inputs=shlex.quote(str(inputs)))


def _manifest(top: str, libraries: int, files: int, headers: int) -> str:
    """A large project, for ninja to read."""
    lines = ["rule compile", "  command = c++ $flags -MF $out.d -c $in -o $out",
             "rule archive", "  command = ar rc $out $in"]
    for library in range(libraries):
        objects = [f"obj/{top}/part{library}/unit_{unit}.o" for unit in range(files)]
        for unit, name in enumerate(objects):
            needs = " ".join(f"gen/{top}/part{(library * 7 + unit * k) % libraries}/api{k}.h"
                             for k in range(headers))
            lines += [f"build {name}: compile ../{top}/./part{library}/unit_{unit}.cc | {needs}",
                      f"  flags = -O2 -DPART={library} -I../{top}/part{library}"]
        lines.append(f"build lib/{top}/part{library}.a: archive {' '.join(objects)}")
    return "\n".join(lines) + "\n"


def _make_inputs(folder: Path) -> None:
    """Text is real: other programs' sources."""
    sqlite, duktape = upstream_source("sqlite3"), upstream_source("duktape")
    shell(f"cat '{sqlite}'/src/*.c | head -c 6000000 >train.txt", folder)
    shell(f"cat '{sqlite}'/test/*.test | head -c 4000000 >measure.txt", folder)
    shell(f"cat '{duktape}'/src/duktape.c >>measure.txt", folder)
    shell(f"cat '{sqlite}'/src/[a-e]*.c >train.c", folder)
    shell(f"cat '{duktape}'/src-input/duk_[a-h]*.c >measure.c", folder)
    (folder / "train.ninja").write_text(_manifest("core", libraries=400, files=100, headers=6))
    (folder / "measure.ninja").write_text(_manifest("browser/ui", libraries=900, files=30, headers=14))


PROGRAMS = {program.name: program for program in [
    Program(
        "sqlite", "sqlite3", "sqlite3",
        configure="./configure CC={cc} --disable-shared --disable-tcl --disable-readline"
                  " && make sqlite3.c shell.c",
        make="make sqlite3 CC={cc} CFLAGS='{flags}'",
        training="./sqlite3 <{workloads}/train.sql",
        measurement="./sqlite3 <{workloads}/measure.sql"),
    Program(
        "lua", "lua5.4", "src/lua",
        make="make -j2 -C src lua CC={cc} CFLAGS='{flags} -DLUA_COMPAT_5_3 -DLUA_USE_LINUX'"
             " MYLDFLAGS='{flags}' SYSLIBS='-Wl,-E -ldl'",
        training="src/lua {workloads}/train.lua",
        measurement="src/lua {workloads}/measure.lua"),
    Program(
        "bzip2", "bzip2", "bzip2",
        make="make -j2 bzip2 CC={cc} CFLAGS='{flags} -D_FILE_OFFSET_BITS=64'",
        training="./bzip2 <{inputs}/train.txt >packed && ./bzip2 -d <packed | cksum",
        measurement="./bzip2 <{inputs}/measure.txt >packed && ./bzip2 -d <packed | cksum"),
    Program(
        "duktape", "duktape", "duk",
        make="make -f Makefile.cmdline duk CC={cc} CCOPTS='{flags} -std=c99 -Isrc"
             " -Iexamples/cmdline -DDUK_CMDLINE_PRINTALERT_SUPPORT -Iextras/print-alert'",
        training="./duk {workloads}/train.js",
        measurement="./duk {workloads}/measure.js"),
    Program(
        "mawk", "mawk", "mawk",
        configure="./configure CC={cc}",
        make="make -j2 mawk CC={cc} CFLAGS='{flags}'",
        training="./mawk -f {workloads}/train.awk {inputs}/train.txt {inputs}/train.c",
        measurement="./mawk -f {workloads}/measure.awk {inputs}/measure.txt {inputs}/measure.c"),
    Program(
        "ninja", "ninja-build", "out/ninja",
        make="cmake -B out -DBUILD_TESTING=OFF -DCMAKE_CXX_COMPILER={cxx}"
             " -DCMAKE_CXX_FLAGS='{flags} -DNDEBUG' && cmake --build out -j2 --target ninja",
        training="out/ninja -f {inputs}/train.ninja -t commands | cksum",
        measurement="out/ninja -C {inputs} -f measure.ninja -t compdb compile | cksum"),
]}
