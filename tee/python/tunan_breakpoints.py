"""Breakpoints in the application's own sources."""

import ast
import dis
import os
from types import CodeType, FrameType
from typing import Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

# A file, a line, and for the start of a function its name: there the line is its code's first.
Spot = Tuple[str, int, str]


class Breakpoint(NamedTuple):
    spots: Set[Spot]
    condition: Optional[CodeType]


def lines_with_code(code: CodeType) -> Set[int]:
    lines = {line for _, line in dis.findlinestarts(code) if line}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            lines |= lines_with_code(constant)
    return lines


def functions(node: ast.AST, prefix: str) -> Iterator[Tuple[str, int, int]]:
    """The dotted name, the first line and the first statement's line of each function."""
    for child in ast.iter_child_nodes(node):
        name = prefix
        if isinstance(child, (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
            name += "." + child.name
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first = min([child.lineno] + [decorator.lineno for decorator in child.decorator_list])
            documented = ast.get_docstring(child) is not None and len(child.body) > 1
            yield name, first, child.body[documented].lineno
        yield from functions(child, name)


def parse(path: str) -> ast.Module:
    with open(path, "rb") as source:
        return ast.parse(source.read(), path)


class Breakpoints:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        # Replaced whole, since running threads read it.
        self.all: Dict[int, Breakpoint] = {}

    def sources(self) -> List[str]:
        return sorted(os.path.join(parent, name) for parent, _, names in os.walk(self.folder)
                      for name in names if name.endswith(".py"))

    def find_line(self, file: str, line: int) -> Dict[Spot, int]:
        path = os.path.join(self.folder, file)
        later = [at for at in lines_with_code(compile(parse(path), path, "exec")) if at >= line]
        if not later:
            raise LookupError("%s has no code at line %d or after it" % (file, line))
        return {(path, min(later), ""): min(later)}

    def find_function(self, name: str) -> Dict[Spot, int]:
        found = {}
        for path in self.sources():
            module = "." + os.path.relpath(path, self.folder)[:-len(".py")].replace("/", ".")
            for dotted, first, body in functions(parse(path), module):
                if dotted.endswith("." + name):
                    found[path, first, dotted.rpartition(".")[2]] = body
        if not found:
            raise LookupError("the application has no function of that name")
        return found

    def add(self, number: int, file: str, line: int, function: str, condition: str) -> object:
        spots = self.find_line(file, line) if file else self.find_function(function)
        test = compile(condition, "<condition>", "eval") if condition else None
        self.all = {**self.all, number: Breakpoint(set(spots), test)}
        spot = min(spots)
        return {"file": os.path.relpath(spot[0], self.folder), "line": spots[spot]}

    def delete(self, number: int) -> None:
        self.all = {kept: entry for kept, entry in self.all.items() if kept != number}

    def hit(self, frame: FrameType, path: str, entered: bool) -> Optional[Dict[str, object]]:
        """The members of the stop, if the frame is at one. A condition that fails stops it."""
        code = frame.f_code
        line = (path, frame.f_lineno, "")
        start = (path, code.co_firstlineno, code.co_name)
        for number, (spots, condition) in self.all.items():
            if line not in spots and not (entered and start in spots):
                continue
            try:
                if condition is None or eval(condition, {**frame.f_globals, **frame.f_locals}):
                    return {"breakpoint": number}
            except Exception as fault:
                return {"breakpoint": number, "detail": "its condition failed: %r" % fault}
        return None
