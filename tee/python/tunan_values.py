"""Values as text, and as trees whose nodes have handles until the application runs on."""

import _thread
import ctypes
import functools
import itertools
import operator
import reprlib
import sys
import threading
from types import FrameType, ModuleType
from typing import Any, Callable, Iterable, List, Optional, Sized, Tuple

Setter = Optional[Callable[[object], None]]
Child = Tuple[str, object, Setter]

CALL_SECONDS = 5
LONGEST = 2000


class Printer(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 3
        self.maxstring = self.maxother = self.maxlong = 200
        self.maxlist = self.maxtuple = self.maxdict = self.maxset = self.maxdeque = 50
        self.maxfrozenset = self.maxarray = 50

    def repr_instance(self, x: Any, level: int) -> str:
        """An object with no repr of its own shows its attributes, and not its address."""
        kind: Any = type(x)
        if kind.__repr__ is not object.__repr__ or level <= 0 or not hasattr(x, "__dict__"):
            return super().repr_instance(x, level)
        fields = ("%s=%s" % (name, self.repr1(value, level - 1))
                  for name, value in itertools.islice(vars(x).items(), self.maxdict))
        return "%s(%s)" % (type(x).__name__, ", ".join(fields))


def printable(text: str) -> str:
    """With no NUL and no lone surrogate."""
    return text.replace("\0", "\\x00").encode(errors="backslashreplace").decode()


def show(value: object) -> str:
    """An object that is half made may raise anything, and must not hide its neighbours."""
    try:
        text = Printer().repr(value)
    except Exception as fault:
        text = "<%s, which raised %s>" % (type(value).__name__, type(fault).__name__)
    return printable(text if len(text) <= LONGEST else text[:LONGEST] + "...")


def set_local(frame: FrameType, name: str, value: object) -> None:
    frame.f_locals[name] = value
    if sys.version_info < (3, 13):
        ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))


def in_time(work: Callable[[], object]) -> object:
    """It runs on a thread that `threading` does not know, so breakpoints do not stop it."""
    results: List[object] = []
    faults: List[BaseException] = []
    ended = threading.Event()

    def end_if_cancelled(*_: object) -> Any:
        if ended.is_set():
            raise SystemExit
        return end_if_cancelled

    def run() -> None:
        sys.settrace(end_if_cancelled)
        try:
            results.append(work())
        except BaseException as fault:
            faults.append(fault)
        sys.settrace(None)
        ended.set()

    _thread.start_new_thread(run, ())
    if not ended.wait(CALL_SECONDS):
        ended.set()
        raise LookupError("the call had not returned after %d s, and was cancelled" % CALL_SECONDS)
    if faults:
        raise faults[0]
    return results[0]


def evaluate(frame: FrameType, text: str) -> object:
    """Takes a statement too, which gives the value that it assigned to a local, if any."""
    before = dict(frame.f_locals)
    # A comprehension sees only globals, so the locals go in as such.
    names = {**frame.f_globals, **before}
    try:
        code = compile(text.strip(), "<expression>", "eval")
    except SyntaxError:
        code = compile(text.strip(), "<statement>", "exec")
    assigned: Any = {}
    result = in_time(lambda: eval(code, names, assigned))
    for name, value in assigned.items():
        if name in frame.f_globals and name not in before:
            frame.f_globals[name] = value
        else:
            set_local(frame, name, value)
        result = value
    return result


def members(value: Any) -> Tuple[int, Iterable[Child]]:
    """How many children it has, and those."""
    partial = functools.partial
    parts: Sized = value
    if isinstance(value, dict):
        children: Iterable[Child] = ((show(key), item, partial(operator.setitem, value, key))
                                     for key, item in value.items())
    elif isinstance(value, (list, tuple, set, frozenset)):
        children = ((str(index), item,
                     partial(value.__setitem__, index) if isinstance(value, list) else None)
                    for index, item in enumerate(value))
    else:
        slots = [name for name in getattr(type(value), "__slots__", ()) if hasattr(value, name)]
        parts = names = list(getattr(value, "__dict__", ())) + slots
        children = ((name, getattr(value, name), partial(setattr, value, name)) for name in names)
    return len(parts), children


class Values:
    def __init__(self) -> None:
        self.nodes: List[Child] = []

    def describe(self, child: Child) -> object:
        name, value, _ = child
        self.nodes.append(child)
        try:
            count = members(value)[0]
        except Exception:
            count = 0
        return {"name": printable(name), "value": show(value), "type": type(value).__name__,
                "handle": str(len(self.nodes) - 1), "children": count,
                "indexed": issubclass(type(value), (list, tuple, set, frozenset))}

    def locals(self, frame: FrameType) -> List[object]:
        """At a module's level, what it imports and defines would bury its variables."""
        whole = frame.f_code.co_name != "<module>"
        found = dict(frame.f_locals)
        declared = {name: found[name] for name in frame.f_code.co_varnames if name in found}
        return [self.describe((name, value, functools.partial(set_local, frame, name)))
                for name, value in {**declared, **found}.items()
                if whole or not (name.startswith("__") or callable(value)
                                 or isinstance(value, ModuleType))]

    def children(self, handle: int, first: int, count: int) -> List[object]:
        children = members(self.nodes[handle][1])[1]
        return [self.describe(child) for child in itertools.islice(children, first, first + count)]

    def assign(self, handle: int, value: object) -> object:
        name, _, setter = self.nodes[handle]
        if setter is None:
            raise LookupError("%s cannot be set" % name)
        setter(value)
        return self.describe((name, value, setter))
