"""Cancels a call of the program's own code that does not return.

gdb reads no command while such a call runs, and does not announce it, so only gdb itself can.
debug/gdb/driver.h says what becomes of the line that this logs.
"""

import signal
import threading
from typing import Any, List

import gdb  # type: ignore


class CallTimeout(gdb.Parameter):  # type: ignore
    """A function of the program that an expression calls is cancelled after this many seconds."""

    set_doc = "Set how many seconds a call in an expression may take."
    show_doc = "Show how many seconds a call in an expression may take."

    def __init__(self) -> None:
        super().__init__("call-timeout", gdb.COMMAND_DATA, gdb.PARAM_UINTEGER)
        self.value = 5

    def get_set_string(self) -> str:
        return ""


timeout = CallTimeout()
calls: List["Call"] = []


class Call:
    def __init__(self) -> None:
        self.thread = gdb.selected_thread()
        self.timer = threading.Timer(timeout.value or threading.TIMEOUT_MAX, self.expire)
        self.timer.daemon = True
        # gdb's signals have to reach its own thread.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, range(1, signal.SIGSYS))
        self.timer.start()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def expire(self) -> None:
        gdb.post_event(self.cancel)

    def cancel(self) -> None:
        if self not in calls:
            return
        gdb.write("tunan: cancelled after {} s\n".format(timeout.value), gdb.STDLOG)
        self.thread.switch()
        gdb.execute("interrupt")


def on_call(event: Any) -> None:
    if isinstance(event, gdb.InferiorCallPreEvent):
        calls.append(Call())
    elif calls:
        calls.pop().timer.cancel()


gdb.events.inferior_call.connect(on_call)
