"""Usage: glued.py PROGRAM... <TEMPLATE

Prints each message of a gettext template that is not a whole string of some program. That happens
when a macro is glued to a literal: xgettext sees only a part, so the lookup would miss. Run it where
the template's file names lead to the sources.
"""
import ast
import functools
import re
import sys
from pathlib import Path

LITERAL = r'"(?:[^"\\\n]|\\.)*"'
programs = b"\0".join(Path(name).read_bytes() for name in sys.argv[1:])


def text_of(literals):
    return "".join(ast.literal_eval(literal) for literal in re.findall(LITERAL, literals))


# A program doesn't show where a string begins: a number may precede it, or a longer string share it.
@functools.lru_cache(maxsize=None)
def texts_after_macros(path):
    found = re.findall(rf"(#define +)?\b[A-Z]\w+(?:\(\w+\))?\s+((?:{LITERAL}\s*)+)",
                       Path(path).read_text(encoding="utf-8"))
    return {text_of(literals) for defined, literals in found if not defined}


for entry in sys.stdin.buffer.read().decode().split("\n\n")[1:]:
    paths = re.findall(r"\S+\.[ch]\b", " ".join(re.findall(r"^#: (.*)", entry, re.M)))
    if not paths:  # it is a recipe's
        continue
    for written in re.findall(rf"^msgid(?:_plural)? ((?:{LITERAL}\n)+)", entry, re.M):
        text = text_of(written)
        if text.encode() + b"\0" not in programs or any(
                text in texts_after_macros(path) for path in paths):
            print(f"{paths[0]}: {text!r}")
