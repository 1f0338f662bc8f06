"""Bounds the work of every pretty-printer.

A container that is not constructed yet holds garbage: a map whose nodes form a ring never yields
its next element, and vectors of vast vectors have billions. A value that is cut here ends in an
element called `...`, whose text begins with `<error`. A printer's own failure ends it likewise.
"""

import sys
import time
from typing import Any, Callable, Iterator, Optional, Set, Tuple

import gdb  # type: ignore

USUAL_PRINT_ELEMENTS = 200
LONGEST_STRING = 1 << 24
SCALARS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_FLT, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_BOOL)


class Exhausted(BaseException):
    """Printers catch Exception."""

    def __str__(self) -> str:
        return "too long to read, or not constructed yet"


class Allowance:
    """The clock starts only after a count, so that a slow machine cuts no ordinary value."""

    def __init__(self, count: int, seconds: float) -> None:
        share = 1 << min(Command.cuts, 6)
        self.count = count // share
        self.seconds = seconds / share**2
        self.deadline: Optional[float] = None
        self.exhausted = False

    def spend(self) -> None:
        self.count -= 1
        if self.count >= 0:
            return
        self.deadline = self.deadline or time.monotonic() + self.seconds
        if time.monotonic() > self.deadline:
            Command.cuts += not self.exhausted
            self.exhausted = True
            raise Exhausted


class Command:
    """What gdb's present command has done. Each cut leaves less for its next value, or an array
    of garbage would take as many allowances as it has elements."""

    begun = False
    cuts = 0
    in_printer = False
    listing: Set["Bounded"] = set()
    elements: Allowance
    limit: Optional[int] = None

    @classmethod
    def begin_value(cls) -> None:
        if not cls.begun:
            cls.begun = True
            gdb.post_event(cls.end)
        cls.limit = gdb.parameter("print elements") or None
        cls.elements = Allowance(5000, 0.5 if cls.has_usual_limit() else 5)

    @classmethod
    def has_usual_limit(cls) -> bool:
        return cls.limit is not None and cls.limit <= USUAL_PRINT_ELEMENTS

    @classmethod
    def end(cls) -> None:
        cls.begun = False
        cls.cuts = 0
        cls.listing.clear()


def run_bounded(function: Callable[..., Any], *arguments: Any) -> Any:
    lines = Allowance(10000, 0.25)

    def trace(*_: Any) -> Any:
        lines.spend()
        return trace

    before = sys.gettrace(), Command.in_printer
    Command.in_printer = True
    sys.settrace(trace)
    try:
        return function(*arguments)
    finally:
        sys.settrace(before[0])
        Command.in_printer = before[1]


def describe(error: BaseException) -> str:
    return "<error: {}>".format(error)


class Bounded:
    """Stands for a printer. gdb tells what a printer is by which methods it has."""

    def __init__(self, printer: Any) -> None:
        self.printer = printer

    def __getattr__(self, name: str) -> Any:
        original = getattr(self.printer, name)
        return {"to_string": self.summarise, "children": self.list}.get(name, original)

    def summarise(self) -> Any:
        try:
            text = run_bounded(self.printer.to_string)
        except (Exception, Exhausted) as error:
            return describe(error)
        # gdb allocates a lazy string whole, and dies if it cannot.
        if Command.limit is None and getattr(text, "length", 0) > LONGEST_STRING:
            return describe(Exhausted())
        return text

    def next_child(self, children: Iterator[Any]) -> Any:
        if not Command.begun:
            Command.begin_value()
        Command.listing.add(self)
        # The outermost container is bounded by what was asked for.
        if len(Command.listing) > 1 or not Command.has_usual_limit():
            Command.elements.spend()
        return run_bounded(next, children, None)

    def list(self) -> Iterator[Tuple[str, Any]]:
        count = 0
        try:
            children = iter(run_bounded(self.printer.children))
            child = self.next_child(children)
            while child is not None:
                yield child
                count += 1
                child = self.next_child(children)
        except (Exception, Exhausted) as error:
            if count % 2 == 0 and getattr(self.printer, "display_hint", str)() == "map":
                yield "...key", "..."
            yield "...", describe(error)
        finally:
            Command.listing.discard(self)


class Unreadable:
    def to_string(self) -> str:
        return describe(Exhausted())


def bound_printers(value: Any) -> Any:
    if Command.in_printer or value.type.code in SCALARS:
        return None
    if not Command.listing:
        Command.begin_value()
    try:
        printer = run_bounded(gdb.default_visualizer, value)
    except Exhausted:
        return Unreadable()
    return None if printer is None else Bounded(printer)


def go_first(event: Any) -> None:
    """gdb asks the printers of each object file in turn, and only then the others."""
    printers = event.new_objfile.progspace.objfiles()[0].pretty_printers
    if bound_printers not in printers:
        printers.insert(0, bound_printers)


gdb.events.new_objfile.connect(go_first)
