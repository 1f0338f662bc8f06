"""Runs the application under bdb, the tracer of pdb, and answers requests on a thread of its own.

Only the application's own code is traced. When one thread stops, each other waits at its next
line there.
"""

import _thread
import bdb
import functools
import itertools
import json
import os
import sys
import threading
import traceback
from types import FrameType, ModuleType
from typing import Any, Dict, List, Optional
from urllib.parse import unquote

import tunan_values
from tunan_breakpoints import Breakpoints

# How long an interrupt waits for the threads that are running to reach their next line.
SETTLE_SECONDS = 0.1


def is_tracer(frame: FrameType) -> bool:
    return frame.f_code is bdb.Bdb.trace_dispatch.__code__


class Tracer(bdb.Bdb):
    """One thread's."""

    def __init__(self, debugger: "Debugger", number: int) -> None:
        super().__init__()
        self.reset()
        self.debugger = debugger
        self.number = number
        self.thread = threading.current_thread()
        self.stepping = False
        self.entered: Optional[FrameType] = None  # a function that has yet to run its first line
        self.finishing: Optional[FrameType] = None
        self.returned: Optional[str] = None
        self.waiting_in: Optional[FrameType] = None

    def stop_here(self, frame: FrameType) -> bool:
        return self.stepping and self.break_anywhere(frame) and super().stop_here(frame)

    def break_anywhere(self, frame: FrameType) -> bool:
        return self.debugger.own_path(frame.f_code.co_filename) is not None

    def dispatch_call(self, frame: FrameType, arg: None) -> Any:
        # A generator that goes on is called too, but further down.
        if frame.f_lineno == frame.f_code.co_firstlineno:
            self.entered = frame
        return super().dispatch_call(frame, arg)

    def dispatch_return(self, frame: FrameType, arg: Any) -> Any:
        if self.stepping and frame is self.finishing:
            self.returned = "returned " + tunan_values.show(arg)
            self.finishing = None
            self.set_step()
        return super().dispatch_return(frame, arg)

    def dispatch_line(self, frame: FrameType) -> Any:
        debugger = self.debugger
        path = debugger.own_path(frame.f_code.co_filename)
        if path is None:
            return self.trace_dispatch
        entered, self.entered = self.entered is frame, None
        if not debugger.begun:
            debugger.begun = True
            debugger.stop(self, frame, reason="entry")
            stepped = False
        else:
            debugger.wait_while_stopped(self, frame)
            stepped = self.stop_here(frame)
        hit = debugger.breakpoints.hit(frame, path, entered)
        if hit is not None:
            debugger.stop(self, frame, reason="breakpoint", **hit)
        elif stepped:
            debugger.stop(self, frame, reason="step", detail=self.returned)
        return self.trace_dispatch

    def aim(self, how: str, frame: FrameType) -> None:
        self.stepping = True
        self.finishing = frame if how == "finish" else None
        self.returned = None
        if how == "step":
            self.set_step()
        elif how == "next":
            self.set_next(frame)
        else:
            self.set_return(frame)


class Debugger:
    def __init__(self, requests: int, control: int) -> None:
        self.requests = open(requests, encoding="ascii")
        self.control = open(control, "w", encoding="ascii", buffering=1)
        self.pid = os.getpid()
        self.folder = os.getcwd()
        self.own_path = functools.lru_cache(None)(self.find_own_path)
        self.breakpoints = Breakpoints(self.folder)
        self.values = tunan_values.Values()
        self.tracers: List[Tracer] = []
        self.changed = threading.Condition()
        self.begun = self.stopped = False
        self.unwound: Dict[FrameType, int] = {}  # after an uncaught exception, with their lines

    def find_own_path(self, filename: str) -> Optional[str]:
        path = os.path.normpath(os.path.join(self.folder, filename))
        return path if path.startswith(self.folder + "/") and path.endswith(".py") else None

    def send(self, **message: object) -> None:
        with self.changed:
            self.control.write(json.dumps(message) + "\n")

    def wait_while_stopped(self, tracer: Tracer, frame: Optional[FrameType]) -> None:
        # Nobody would wake a forked copy.
        if not self.stopped or os.getpid() != self.pid:
            return
        with self.changed:
            tracer.waiting_in = frame
            self.changed.notify_all()
            self.changed.wait_for(lambda: not self.stopped)
            tracer.waiting_in = None

    def stop(self, tracer: Tracer, frame: Optional[FrameType], **event: object) -> None:
        if os.getpid() != self.pid:
            return
        with self.changed:
            self.wait_while_stopped(tracer, frame)
            self.stopped = True
            self.send(event="stopped", thread=tracer.number, **event)
            self.wait_while_stopped(tracer, frame)

    def living(self) -> List[Tracer]:
        # The main thread counts as ended while Python waits for the others.
        return [each for each in self.tracers if each.number == 1 or each.thread.is_alive()]

    def interrupt(self) -> None:
        with self.changed:
            if self.stopped:
                return
            self.stopped = True
            self.changed.wait_for(lambda: all(tracer.waiting_in for tracer in self.living()),
                                  SETTLE_SECONDS)
            self.send(event="stopped", thread=1, reason="interrupt")

    def resume(self, thread: int, level: int, how: str) -> None:
        frames = self.frames(thread)[level if how == "finish" else 0:]
        own = [frame for frame in frames if self.own_path(frame.f_code.co_filename)]
        with self.changed:
            for tracer in self.tracers:
                tracer.stepping = False
            if how != "continue" and own and not self.unwound:
                self.tracers[thread - 1].aim(how, own[0])
            self.values = tunan_values.Values()
            self.unwound = {}
            self.stopped = False
            self.changed.notify_all()

    def frames(self, thread: int) -> List[FrameType]:
        """Innermost first, with none of the debugger's."""
        if thread == 1 and self.unwound:
            return list(self.unwound)[::-1]
        tracer = self.tracers[thread - 1]
        with self.changed:
            frame = tracer.waiting_in or sys._current_frames().get(tracer.thread.ident or 0)
        frames: List[FrameType] = []
        while frame is not None and frame.f_code is not Debugger.run.__code__:
            frames = [] if is_tracer(frame) else frames + [frame]
            frame = frame.f_back
        return frames

    def describe(self, frame: FrameType) -> object:
        code = frame.f_code
        path = self.own_path(code.co_filename)
        return {"function": getattr(code, "co_qualname", code.co_name), "own": path is not None,
                "file": os.path.relpath(path, self.folder) if path else code.co_filename,
                "line": self.unwound.get(frame, frame.f_lineno)}

    def answer_at(self, request: str, thread: int, level: int, words: List[str]) -> object:
        if request == "resume":
            self.resume(thread, level, words[0])
            return None
        frames = self.frames(thread)[level:]
        if request == "stack":
            return [self.describe(frame) for frame in frames[:int(words[0])]]
        if not frames:
            raise LookupError("the thread has no such frame")
        if request == "locals":
            return self.values.locals(frames[0])
        if request == "children":
            return self.values.children(*map(int, words))
        value = tunan_values.evaluate(frames[0], words[-1])
        if request == "assign":
            return self.values.assign(int(words[0]), value)
        return self.values.describe((words[0], value, None))

    def answer(self, request: str, words: List[str]) -> object:
        if request == "break":
            return self.breakpoints.add(int(words[0]), words[1], int(words[2]), *words[3:])
        if request == "delete":
            self.breakpoints.delete(int(words[0]))
            return None
        if request == "threads":
            return [{"id": each.number, "name": each.thread.name} for each in self.living()]
        return self.answer_at(request, int(words[0]), int(words[1]), words[2:])

    def serve(self) -> None:
        for line in self.requests:
            request, *words = map(unquote, line.rstrip("\n").split("\t"))
            try:
                if request == "interrupt":
                    self.interrupt()
                    continue
                # The application must not end between a resumption and its reply.
                with self.changed:
                    self.send(reply=self.answer(request, words))
            except BaseException as fault:
                self.send(error=str(fault) if type(fault) is LookupError else explain(fault))
        os._exit(1)

    def trace_thread(self, frame: FrameType, event: str, arg: Any) -> Any:
        with self.changed:
            tracer = Tracer(self, len(self.tracers) + 1)
            self.tracers.append(tracer)
        sys.settrace(tracer.trace_dispatch)
        return tracer.trace_dispatch(frame, event, arg)

    def run(self, command: List[str]) -> None:
        """Returns, or raises SystemExit, so that Python ends as it would have."""
        path = os.path.abspath(command[0])
        module = sys.modules["__main__"] = ModuleType("__main__")
        module.__file__ = path
        sys.argv, sys.path[0] = command, os.path.dirname(path)
        with open(path, "rb") as source:
            code = compile(source.read(), path, "exec")
        _thread.start_new_thread(self.serve, ())
        threading.settrace(self.trace_thread)
        sys.settrace(self.trace_thread)
        try:
            exec(code, vars(module))
        except Exception as fault:
            sys.settrace(None)
            trace = fault.__traceback__ and fault.__traceback__.tb_next
            sys.excepthook(type(fault), fault.with_traceback(trace), trace)
            self.unwound = dict(itertools.takewhile(lambda entry: not is_tracer(entry[0]),
                                                    traceback.walk_tb(trace)))
            self.stop(self.tracers[0], None, reason="crash", detail=explain(fault))
            sys.exit(1)
        finally:
            sys.settrace(None)


def explain(fault: BaseException) -> str:
    message = str(fault)
    return tunan_values.printable(type(fault).__name__ + (": " + message if message else ""))
