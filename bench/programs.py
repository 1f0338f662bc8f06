"""Real programs from Debian, each built by its own build system, with three workloads: one to train
on, one to choose a winner by, and one to measure it on, which has no other use."""

from __future__ import annotations

import inspect
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import inputs
from benchlib import TOP, cached, digest, jars, shell, upstream_source

WORKLOADS = TOP / "bench/workloads"


class Kind(Enum):
    INTERPRETER = "Interpreters and databases"
    CXX = "C++ applications"
    SOLVER = "Fortran and OpenMP solvers"
    SERVER = "Servers"
    LIBRARY = "Shared libraries"
    JAVA = "Java"


@dataclass(frozen=True)
class Program:
    """Commands are shell lines, run in a copy of the source. In them, {cc}, {cxx}, {fc}, {nm} and
    {flags} are the tools and their flags, {workloads} is bench/workloads and {inputs} is the folder
    that `data` fills. In `run`, {role} is train, choose or measure, and {variant} is that role's entry
    in `variants`."""

    name: str
    kind: Kind
    package: str
    binary: str
    """The file that holds the hot code."""
    run: str
    variants: tuple[str, str, str] = ("", "", "")
    data: Callable[[Path], None] | None = None
    configure: str = "true"
    make: str = "true"
    threaded: bool = False
    set_aside: bool = False
    """Has no part in tunan's design, so that its figures show what other programs can expect."""
    suite: str | None = None
    """Debian's, for another release than this machine's."""

    @property
    def is_java(self) -> bool:
        return self.kind is Kind.JAVA

    @property
    def takes_turns(self) -> bool:
        """Whether it can be timed in turns on one core."""
        return not self.threaded and self.kind not in (Kind.SERVER, Kind.JAVA)

    def builds_with(self, cc: str) -> bool:
        return "{fc}" not in self.make or "clang" not in Path(cc).name

    def copy_to(self, folder: Path, cc: str = "gcc") -> None:
        """Fills an empty folder with the source, configured for `cc` and ready to build."""
        source = jars(self.package) if self.is_java else upstream_source(self.package, self.suite)
        shell(f"cp -a {shlex.quote(str(source))}/. .", folder)
        shell(self._fill(self.configure, **_compilers(cc)), folder)

    def build_command(self, cc: str, flags: str = "-O2") -> str:
        return self.make.format(flags=flags, **_compilers(cc))

    @property
    def training(self) -> str:
        """The training command, without this machine's paths."""
        return self._template("train")

    @property
    def train(self) -> str:
        return self._fill(self.training)

    @property
    def choose(self) -> str:
        return self._fill(self._template("choose"))

    @property
    def measure(self) -> str:
        return self._fill(self._template("measure"))

    @property
    def stamp(self) -> str:
        """Changes with the commands, the scripts that they name, and the maker of the data."""
        commands = " ".join([self.configure, self.make, *map(self._template, inputs.ROLES)])
        scripts = [(WORKLOADS / name).read_bytes()
                   for name in re.findall(r"\{workloads}/([\w.]+)", commands)]
        return digest(commands, scripts, self.data and inspect.getsource(self.data))

    def _template(self, role: str) -> str:
        variant = self.variants[inputs.ROLES.index(role)]
        return self.run.replace("{variant}", variant).replace("{role}", role)

    def _fill(self, command: str, **names: str) -> str:
        if self.data and "{inputs}" in command:
            stamp = digest(inspect.getsource(self.data))
            names["inputs"] = shlex.quote(str(cached(f"data/{self.data.__name__}", self.data, stamp)))
        return command.format(workloads=shlex.quote(str(WORKLOADS)), **names)


def _compilers(cc: str) -> dict[str, str]:
    """libtool lists a library's exports with nm, and only LLVM's reads what Clang writes for LTO."""
    nm = f"$({cc} -print-prog-name=llvm-nm)" if "clang" in Path(cc).name else "nm"
    return {"cc": cc, "nm": nm, "cxx": re.sub(r"(clang|g)(?:cc)?(-[\d.]+)?$", r"\1++\2", cc),
            "fc": re.sub(r"gcc(-[\d.]+)?$", r"gfortran\1", cc)}


_TEXT = " {inputs}/{role}.txt {inputs}/{role}.c"

PROGRAMS = {program.name: program for program in [
    Program(
        "sqlite", Kind.INTERPRETER, "sqlite3", "sqlite3",
        configure="./configure CC={cc} --disable-shared --disable-tcl --disable-readline"
                  " && make sqlite3.c shell.c",
        make="make sqlite3 CC={cc} CFLAGS='{flags}'",
        run="./sqlite3 <{workloads}/{role}.sql"),
    Program(
        "lua", Kind.INTERPRETER, "lua5.4", "src/lua",
        make="make -j2 -C src lua CC={cc} CFLAGS='{flags} -DLUA_COMPAT_5_3 -DLUA_USE_LINUX'"
             " MYLDFLAGS='{flags}' SYSLIBS='-Wl,-E -ldl'",
        run="src/lua {workloads}/{role}.lua"),
    Program(
        "duktape", Kind.INTERPRETER, "duktape", "duk",
        make="make -f Makefile.cmdline duk CC={cc} CCOPTS='{flags} -std=c99 -Isrc"
             " -Iexamples/cmdline -DDUK_CMDLINE_PRINTALERT_SUPPORT -Iextras/print-alert'",
        run="./duk -e passes={variant} {workloads}/{role}.js", variants=("9", "8", "5")),
    Program(
        "mawk", Kind.INTERPRETER, "mawk", "mawk", data=inputs.text,
        configure="./configure CC={cc}",
        make="make -j2 mawk CC={cc} CFLAGS='{flags}'",
        run="./mawk -f {workloads}/{role}.awk{variant}", variants=(_TEXT * 4, _TEXT * 2, _TEXT * 2)),
    Program(
        "jimtcl", Kind.INTERPRETER, "jimtcl", "jimsh", set_aside=True,
        configure="./configure CC={cc} CCACHE=none --disable-docs --disable-lineedit",
        make="make -j2 jimsh CFLAGS='{flags}' LDFLAGS='{flags}'",
        run="./jimsh {workloads}/{role}.tcl"),

    Program(
        "ninja", Kind.CXX, "ninja-build", "out/ninja", data=inputs.manifests,
        make="cmake -B out -DBUILD_TESTING=OFF -DCMAKE_CXX_COMPILER={cxx}"
             " -DCMAKE_CXX_FLAGS='{flags} -DNDEBUG' && cmake --build out -j2 --target ninja",
        run="out/ninja {variant} | cksum",
        variants=("-f {inputs}/train.ninja -t commands",
                  "-C {inputs} -f choose.ninja -t compdb compile",
                  "-C {inputs} -f measure.ninja -t inputs all")),
    Program(
        "astyle", Kind.CXX, "astyle", "build/gcc/bin/astyle", data=inputs.code,
        make="make -j2 -C build/gcc CXX={cxx} CFLAGS='{flags}' LDFLAGS='{flags}'",
        run="build/gcc/bin/astyle --options=none {variant} <{inputs}/{role}.cc | cksum",
        variants=("--style=allman --pad-oper --indent-switches",
                  "--style=kr --pad-header --align-pointer=name --add-braces",
                  "--style=google --indent=spaces=2 --unpad-paren --max-code-length=100")),
    Program(
        "re2c", Kind.CXX, "re2c", "re2c", data=inputs.lexers, set_aside=True,
        configure="./configure CC={cc} CXX={cxx} --disable-golang --disable-rust",
        make="make -j2 CXXFLAGS='{flags}'",
        run="./re2c -i --no-generation-date {variant} {inputs}/{role}.re | cksum",
        variants=("", "--bit-vectors", "--nested-ifs --utf8")),

    Program(
        "lapack", Kind.SOLVER, "lapack", "solve",
        configure="rm -r CBLAS LAPACKE TESTING && cp make.inc.example make.inc"
                  " && cp {workloads}/solve.f90 .",
        make="for part in BLAS/SRC SRC; do"
             " make -j2 -C $part double FC={fc} FFLAGS='{flags} -frecursive' || exit; done"
             " && {fc} {flags} -o solve solve.f90 liblapack.a librefblas.a",
        run="./solve {variant}",
        variants=("lu 1100 least-squares 700 symmetric 500 singular 350 general 320",
                  "cholesky 1400 singular 420 band 1500 general 340",
                  "least-squares 850 symmetric 620 pencil 270 lu 1000")),
    Program(
        "fasttree", Kind.SOLVER, "fasttree", "fasttree", data=inputs.alignments, threaded=True,
        set_aside=True,
        make="{cc} {flags} -fopenmp -DOPENMP -DUSE_DOUBLE -o fasttree fasttree.c -lm",
        # Its search for top hits depends on the order in which threads finish.
        run="OMP_NUM_THREADS=2 ./fasttree -quiet -slow {variant} {inputs}/{role}.fasta | cksum",
        variants=("-nt -gtr", "-wag", "-nt -gamma")),

    Program(
        "redis", Kind.SERVER, "redis", "src/redis-server", data=inputs.redis_requests,
        make="SOURCE_DATE_EPOCH=0 make -j2 -C src redis-server CC={cc} MALLOC=libc USE_SYSTEMD=no"
             " DEBUG= OPTIMIZATION='{flags}' REDIS_LDFLAGS='{flags}'",
        # It notices SIGTERM only --hz times a second.
        run="{workloads}/serve.sh {inputs}/{role}"
            " src/redis-server --port 0 --unixsocket server.sock --save '' --hz 500"),
    Program(
        "nginx", Kind.SERVER, "nginx", "objs/nginx", data=inputs.http_requests, set_aside=True,
        configure="./configure --with-cc={cc} --with-http_sub_module --without-http_rewrite_module"
                  " --without-http_gzip_module --without-http_proxy_module"
                  " --without-http_fastcgi_module --without-http_uwsgi_module"
                  " --without-http_scgi_module && cp {workloads}/nginx.conf .",
        make="make -j2 -f objs/Makefile binary CFLAGS='{flags}' LINK='{cc} {flags}'",
        run="{workloads}/serve.sh {inputs}/{role} objs/nginx -p . -c nginx.conf -e stderr"),

    Program(
        "libbz2", Kind.LIBRARY, "bzip2", "libbz2.so.1.0.8", data=inputs.text,
        make="make -j2 -f Makefile-libbz2_so CC='{cc} {flags}' CFLAGS='-fPIC -D_FILE_OFFSET_BITS=64'",
        run="export LD_LIBRARY_PATH=.; cat {inputs}/{role}.txt {inputs}/{role}.c | ./bzip2-shared >packed"
            " && ./bzip2-shared -d <packed | cksum"),
    Program(
        "glpk", Kind.LIBRARY, "glpk", "src/.libs/libglpk.so", data=inputs.linear_programs,
        configure="./configure CC={cc} NM={nm} --disable-static",
        make="make -j2 CFLAGS='{flags}'",
        run="LD_LIBRARY_PATH=src/.libs examples/.libs/glpsol {variant} --lp {inputs}/{role}.lp"
            " -o /dev/stdout | sed -n '/^Status/,/^Karush/p' | cksum",
        variants=("", "--dual", "")),
    Program(
        "libxml2", Kind.LIBRARY, "libxml2", ".libs/libxml2.so", data=inputs.documents, set_aside=True,
        configure="./configure CC={cc} NM={nm} --disable-static --disable-maintainer-mode"
                  " --without-python --without-zlib --without-lzma --without-http --without-ftp",
        make="make -j2 xmllint CFLAGS='{flags}'",
        run="LD_LIBRARY_PATH=.libs .libs/xmllint {variant} {inputs}/{role}.xml | cksum",
        variants=("--format", "--c14n", "--xpath '//item[@price > 50 and contains(note, \"e\")]'")),

    Program(
        "ecj", Kind.JAVA, "libeclipse-jdt-core-java", "eclipse-jdt-core.jar", data=inputs.java_sources,
        run="java -cp eclipse-jdt-core.jar org.eclipse.jdt.internal.compiler.batch.Main -11 -nowarn"
            " -proc:none -encoding UTF-8 -d {role} {inputs}/{role}"
            " && find {role} -name '*.class' | LC_ALL=C sort | xargs cat | cksum"),
    Program(
        "rhino", Kind.JAVA, "librhino-java", "js.jar",
        run="java -jar js.jar -e passes=2 {workloads}/{role}.js"),
    Program(
        "saxon", Kind.JAVA, "libsaxonhe-java", "Saxon-HE.jar", data=inputs.documents, set_aside=True,
        run="java -cp Saxon-HE.jar net.sf.saxon.Query -s:{inputs}/{role}-short.xml"
            " -q:{workloads}/{role}.xq | cksum"),
]}

# Those on which the samplers and the profiles made from samples are measured.
SAMPLED = {name: PROGRAMS[name] for name in ("sqlite", "lua", "libbz2", "duktape", "mawk", "ninja")}
