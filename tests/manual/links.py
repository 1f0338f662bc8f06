"""Usage: links.py links|commands FOLDER

Prints what is wrong in the Markdown files below FOLDER: links that lead nowhere, or command lines
that the tunan on PATH would not take. Exits 1 if there is any, or if there was nothing to check.
"""
import functools
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

FENCED = re.compile(r"(?ms)^ *```[^\n]*\n(.*?)^ *```$")
INDENTED = re.compile(r"(?m)(?<=\n\n)(?: {4}.*\n)+")
SPAN = re.compile(r"`([^`]+)`")


def pages(top):
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name[0] not in "._" and name != "node_modules"
                      and not Path(folder, name, ".git").exists()]
        yield from (Path(folder, name) for name in sorted(files) if name.endswith(".md"))


def prose(page):
    return INDENTED.sub("", FENCED.sub("", page.read_text()))


def anchors(page):
    """As GitHub makes them."""
    found = set()
    for title in re.findall(r"(?m)^#+ (.*)", prose(page)):
        title = re.sub(r"\]\([^)]*\)", "", title)
        first = anchor = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
        count = 0
        while anchor in found:
            count += 1
            anchor = f"{first}-{count}"
        found.add(anchor)
    return found


def check_links(page):
    for link in re.findall(r"\]\((?![a-z]+:)([^)\s]*)\)", SPAN.sub("", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            yield link, "there is no such file"
        elif anchor and anchor not in anchors(target):
            yield link, "there is no such heading"
        else:
            yield link, None


@functools.cache
def help_of(*command):
    return subprocess.run(["tunan", *command, "--help"], text=True, stdout=subprocess.PIPE,
                          check=True).stdout


def commands():
    return [name.split() for name in re.findall(r"(?m)^  ([a-z]+(?: [a-z]+)?) ", help_of())]


def options_of(command):
    """Each option, and whether it takes a value."""
    rows = re.findall(r"(?m)^  (?:(-.), )?(--[a-z0-9-]+)(=?)", help_of(*command))
    return {name: bool(value) for short, long, value in rows for name in (short, long)}


def command_lines(page):
    """The words after each `tunan` that starts a command. Two spaces begin a remark."""
    blocks = FENCED.findall(page.read_text()) + INDENTED.findall(FENCED.sub("", page.read_text()))
    lines = re.sub(r" *\\\n *", " ", "\n".join(blocks)).splitlines()
    lines += [" ".join(span.split()) for span in SPAN.findall(prose(page))]
    for line in lines:
        for start in re.finditer(r"(?:^ *(?:\$ )?|[|&;] |\$\()(?:\S*bin/)?tunan (?=[a-z])", line):
            text = line[start.end():].split("  ")[0].removesuffix(')"')
            words = shlex.shlex(text, posix=True, punctuation_chars=True)
            words.whitespace_split = True
            yield list(words)


def fault_of(words):
    command = next((name for name in commands() if words[:len(name)] == name), None)
    if command is None:
        is_group = len(words) == 1 and any(name[0] == words[0] for name in commands())
        return None if is_group else "there is no such command"

    options = options_of(command)
    rest = iter(words[len(command):])
    for word in rest:
        if word in ("--", "|", "||", "&&", ";"):
            break
        if option := re.match(r"--[^=]+|-[A-Za-z]", word.lstrip("[").rstrip("]")):
            if option[0] not in options:
                return f"there is no {option[0]}"
            if options[option[0]] and word == option[0] != "-j":
                next(rest, None)
    return None


def check_commands(page):
    return ((shlex.join(["tunan", *words]), fault_of(words)) for words in command_lines(page))


check = {"links": check_links, "commands": check_commands}[sys.argv[1]]
results = [(page, *result) for page in pages(sys.argv[2]) for result in check(page)]
faults = [f"{page}: {what}: {fault}" for page, what, fault in results if fault]
print(*faults, f"{len(results)} checked", sep="\n")
sys.exit(bool(faults) or not results)
