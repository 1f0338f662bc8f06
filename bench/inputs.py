"""Data for the workloads. Each public function fills a folder with an input for each role, from
real files in Debian's source packages or from a seeded generator."""

from __future__ import annotations

import random
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchlib import shell, upstream_source

ROLES = ("train", "choose", "measure")


def _join(target: Path, size: int, *sources: str) -> None:
    """Appends whole lines, up to `size` bytes, from sources such as lua5.4/src/*.c."""
    paths = [path for source in sources for package, pattern in [source.split("/", 1)]
             for path in sorted(upstream_source(package).glob(pattern))]
    data = b"".join(path.read_bytes() for path in paths)[:size]
    with target.open("ab") as file:
        file.write(data[:data.rindex(b"\n") + 1])


def _words() -> list[str]:
    return sorted(set(re.findall(r"\b[a-z]{3,12}\b", shell("cat src/*.c", upstream_source("sqlite3")))))


def _skewed(draw: random.Random, count: int) -> int:
    """Low numbers are the popular ones."""
    return int(count * draw.random() ** 3)


def text(folder: Path) -> None:
    sqlite, duktape = (shlex.quote(str(upstream_source(name))) for name in ("sqlite3", "duktape"))
    shell(f"cat {sqlite}/src/*.c | head -c 6000000 >train.txt", folder)
    shell(f"cat {sqlite}/src/[a-e]*.c >train.c", folder)
    shell(f"cat {sqlite}/test/*.test | head -c 4000000 >choose.txt", folder)
    shell(f"cat {duktape}/src/duktape.c >>choose.txt", folder)
    shell(f"cat {duktape}/src-input/duk_[a-h]*.c >choose.c", folder)
    _join(folder / "measure.txt", 7_500_000, "glpk/doc/*.tex", "glpk/examples/*.mod", "glpk/src/**/*.c",
          "redis/tests/**/*.tcl", "lua5.4/src/*.c")
    _join(folder / "measure.c", 2_000_000, "redis/src/*.c")


def code(folder: Path) -> None:
    _join(folder / "train.cc", 7_000_000, "ninja-build/src/*.cc", "astyle/src/*.cpp", "sqlite3/src/*.c")
    _join(folder / "choose.cc", 7_000_000, "redis/src/*.c", "duktape/src-input/*.c")
    _join(folder / "measure.cc", 6_500_000, "re2c/src/**/*.cc", "glpk/src/**/*.c", "libxml2/*.c")


def java_sources(folder: Path) -> None:
    for role, name in zip(ROLES, ("cli", "csv", "codec")):
        shutil.copytree(upstream_source(f"libcommons-{name}-java") / "src/main/java", folder / role,
                        ignore=shutil.ignore_patterns("language", "net"))


def _manifest(top: str, libraries: int, files: int, headers: int) -> str:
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


def manifests(folder: Path) -> None:
    """Large projects, for ninja to read."""
    (folder / "train.ninja").write_text(_manifest("core", libraries=900, files=100, headers=6))
    (folder / "choose.ninja").write_text(_manifest("browser/ui", libraries=1800, files=30, headers=14))
    archives = " ".join(f"lib/drivers/net/part{library}.a" for library in range(280))
    (folder / "measure.ninja").write_text(_manifest("drivers/net", libraries=280, files=260, headers=9)
                                          + f"build all: phony {archives}\n")


def lexers(folder: Path) -> None:
    """Many keywords, some in either case, above the usual tokens."""
    words = _words()
    for role, count, letters in zip(ROLES, (4600, 4400, 4000), ("a-zA-Z_", "a-z$", r"a-z\u00c0-\u024f")):
        draw = random.Random(role)
        rules = [draw.choice(['"{}"', "'{}'", '"{}" [ \\t]+ [0-9]+']).format(word)
                 for word in draw.sample(words, count)]
        rules += [f"[{letters}] [{letters}0-9]*", '[0-9]+ ("." [0-9]*)? ([eE] [+-]? [0-9]+)?',
                  r'["] ([^"\\] | [\\] .)* ["]', "*"]
        body = "".join(f"{rule} {{ return {token}; }}\n" for token, rule in enumerate(rules))
        (folder / f"{role}.re").write_text(f"/*!re2c\n{body}*/\n")


def _packing(draw: random.Random, rows: int, columns: int, sense: str) -> Iterator[str]:
    """With >= for its sense, a covering problem."""
    yield "maximize" if sense == "<=" else "minimize"
    yield from (f"+ {draw.uniform(1, 10):.4f} x{column}" for column in range(columns))
    yield "subject to"
    terms = [[f"{draw.uniform(0.1, 3):.4f} x{column}" for column in range(row, columns, rows)]
             for row in range(rows)]
    for column in range(columns):
        for row in draw.sample([row for row in range(rows) if row != column % rows], 4):
            terms[row].append(f"{draw.uniform(0.1, 3):.4f} x{column}")
    yield from (f"{' + '.join(row)} {sense} {draw.uniform(5, 20):.4f}" for row in terms)


def _shipping(draw: random.Random, goods: int, places: int) -> Iterator[str]:
    """Several goods go from plants to shops, along routes whose capacity they share."""
    routes = [(plant, shop) for plant in range(places) for shop in range(places)]
    yield "minimize"
    yield from (f"+ {draw.uniform(1, 30):.4f} x{good}_{plant}_{shop}"
                for good in range(goods) for plant, shop in routes)
    yield "subject to"
    for good in range(goods):
        for place in range(places):
            sent = " + ".join(f"x{good}_{place}_{shop}" for shop in range(places))
            taken = " + ".join(f"x{good}_{plant}_{place}" for plant in range(places))
            yield f"{sent} <= {draw.uniform(50, 90):.4f}\n{taken} >= {draw.uniform(30, 70):.4f}"
    for plant, shop in routes:
        load = " + ".join(f"x{good}_{plant}_{shop}" for good in range(goods))
        yield f"{load} <= {draw.uniform(50, 110) * goods / places:.4f}"


def linear_programs(folder: Path) -> None:
    draw = random.Random(1)
    problems = _packing(draw, 1200, 3100, "<="), _packing(draw, 1950, 4500, ">="), _shipping(draw, 9, 28)
    for role, lines in zip(ROLES, problems):
        (folder / f"{role}.lp").write_text("\n".join([*lines, "end\n"]))


def alignments(folder: Path) -> None:
    """Each sequence is a mutated copy of an earlier one."""
    shapes = ("ACGT", 85, 500), ("ACDEFGHIKLMNPQRSTVWY", 55, 200), ("ACGT", 170, 300)
    for role, (letters, count, length) in zip(ROLES, shapes):
        draw = random.Random(role)
        sequences = [draw.choices(letters, k=length)]
        while len(sequences) < count:
            sequences.append([draw.choice(letters) if draw.random() < 0.08 else letter
                              for letter in draw.choice(sequences)])
        (folder / f"{role}.fasta").write_text(
            "".join(f">s{number}\n{''.join(each)}\n" for number, each in enumerate(sequences)))


def _order(draw: random.Random, words: list[str], number: int, items: int, note: int) -> str:
    body = "".join(f'<item sku="{draw.choice(words)}" price="{draw.randrange(1, 100)}"'
                   f' count="{draw.randrange(1, 9)}"><note>{" ".join(draw.choices(words, k=note))}'
                   " &amp; more</note></item>" for _ in range(draw.randint(1, items)))
    return f'<order id="o{number}" customer="{words[_skewed(draw, 900)]}">{body}</order>'


def documents(folder: Path) -> None:
    """Orders in XML, and a shorter file of the same."""
    words = _words()
    for role, (count, items, note) in zip(ROLES, ((75000, 6, 5), (28000, 12, 14), (90000, 3, 8))):
        draw = random.Random(role)
        orders = [_order(draw, words, number, items, note) for number in range(count)]
        for name, part in (role, orders), (f"{role}-short", orders[:count // 50]):
            (folder / f"{name}.xml").write_text(f"<orders>{''.join(part)}</orders>\n")


def redis_requests(folder: Path) -> None:
    """A shop, a game and a forum. No reply depends on the order of a hash table."""
    mixes = (
        ["SET page:{key} {text}", "GET page:{key}", "GET page:{number}", "INCR views:{key}",
         "HSET cart:{key} {word} {number}", "HGET cart:{key} {word}", "RPUSH orders:{few} {text}",
         "LPOP orders:{few}", "ZINCRBY sales:{few} 1 {word}", "ZREVRANGE sales:{few} 0 4",
         "SADD seen:{key} {number}", "EXPIRE page:{key} 86400"],
        ["ZADD scores:{few} {number} player:{key}", "ZREVRANK scores:{few} player:{key}",
         "ZRANGEBYSCORE scores:{few} {number} +inf LIMIT 0 5", "HINCRBY player:{key} {word} 3",
         "SETEX session:{key} 86400 {text}", "MGET session:{key} session:{number}",
         "SADD guild:{few} {word}", "SISMEMBER guild:{few} {word}", "DEL session:{number}"],
        ["LPUSH feed:{key} {text}", "LTRIM feed:{key} 0 20", "LRANGE feed:{key} 0 5",
         "HSET post:{key} title {word} body {text}", "HMGET post:{key} title body",
         "SET token:{number} {word} NX", "GET token:{key}", "ZADD hot:{few} {number} post:{key}",
         "ZSCORE hot:{few} post:{key}", "PFADD readers:{few} {number}", "INCRBY karma:{key} {few}"])
    words = _words()
    for role, mix in zip(ROLES, mixes):
        draw = random.Random(role)
        with (folder / role).open("w") as file:
            for line in [*draw.choices(mix, k=800_000), "QUIT"]:
                parts = line.format(key=_skewed(draw, 50000), few=_skewed(draw, 40),
                                    number=draw.randrange(100000), word=draw.choice(words),
                                    text="-".join(draw.choices(words, k=5))).split()
                file.write(f"*{len(parts)}\r\n" + "".join(f"${len(part)}\r\n{part}\r\n" for part in parts))


def http_requests(folder: Path) -> None:
    """For nginx's own headers as files: whole, in part, rewritten on the way, or missing."""
    source = upstream_source("nginx") / "src"
    files = [path.relative_to(source) for path in sorted(source.rglob("*.h")) if path.stat().st_size < 6000]
    kinds = [("GET /files", ""), ("HEAD /files", ""), ("GET /files", "Range: bytes=100-400\r\n"),
             ("GET /edited", ""), ("GET /included", ""), ("GET /files/missing", ""), ("GET /pixel", "")]
    mixes = (4, 1, 1, 2, 1, 1, 1), (1, 3, 3, 1, 0, 1, 4), (2, 0, 1, 4, 3, 2, 1)
    words = _words()
    for role, weights in zip(ROLES, mixes):
        draw = random.Random(role)
        requests = [f"{start}/{draw.choice(files)}?q={draw.choice(words)} HTTP/1.1\r\nHost: localhost\r\n"
                    f"User-Agent: Mozilla/5.0 (X11; Linux) {draw.choice(words)}\r\nAccept: */*\r\n"
                    f"Cookie: theme=dark; user={draw.choice(words)}\r\n{header}\r\n"
                    for start, header in draw.choices(kinds, weights, k=85000)]
        (folder / role).write_text("".join(requests) + "GET /pixel HTTP/1.0\r\n\r\n")
