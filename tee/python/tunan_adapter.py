"""Usage: tunan_adapter.py MAIN [ARGUMENT...], in the application's folder.

Python's adapter, whose protocol tee/run/backend.h describes. The application and its debugger
are a child process. This one passes on what they write, and so can tell how they ended, even by a
signal. It runs on Python 3.6 and later. Its modules are loaded with the application's, hence their
prefix.
"""

import json
import os
import select
import signal
import sys
from typing import Dict, List

import tunan_debugger


def send(**event: object) -> None:
    sys.stdout.write(json.dumps(event) + "\n")


class Relay:
    def __init__(self, streams: Dict[int, int], control: int) -> None:
        self.streams = streams  # a pipe's descriptor -> the number of the stream in it
        self.control = control
        self.unfinished = b""

    def pass_output(self) -> None:
        """One read empties a pipe, so all that was printed before this call is passed on."""
        for pipe in select.select(list(self.streams), [], [], 0)[0]:
            data = os.read(pipe, 1 << 20)
            if data:
                send(event="output", stream=self.streams[pipe], text=data.decode("latin-1"))
            else:
                del self.streams[pipe]

    def pass_messages(self) -> bool:
        """Returns whether there were any."""
        ready = select.select([self.control], [], [], 0)[0]
        data = os.read(self.control, 1 << 20) if ready else b""
        lines, newline, self.unfinished = (self.unfinished + data).rpartition(b"\n")
        self.pass_output()
        sys.stdout.write((lines + newline).decode())
        return bool(data)

    def serve(self, child: int, wake: int) -> int:
        """The child's own children may keep its pipes open, so only its death is the end."""
        while True:
            ended, status = os.waitpid(child, os.WNOHANG)
            while self.pass_messages():
                pass
            if ended:
                return status
            if wake in select.select([wake, self.control, *self.streams], [], [])[0]:
                os.read(wake, 64)


def become_application(command: List[str], output: int, errors: int, control: int) -> None:
    requests = os.dup(0)
    for source, stream in (os.open(os.devnull, os.O_RDONLY), 0), (output, 1), (errors, 2):
        os.dup2(source, stream)
        os.close(source)
    tunan_debugger.Debugger(requests, control).run(command)


def main() -> None:
    output, errors, control = os.pipe(), os.pipe(), os.pipe()
    child = os.fork()
    for reading, writing in output, errors, control:
        if child == 0:
            os.close(reading)
        elif writing != control[1]:
            os.close(writing)
    if child == 0:
        become_application(sys.argv[1:], output[1], errors[1], control[1])
        return
    wake, waker = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(waker)
    signal.signal(signal.SIGCHLD, lambda number, frame: None)
    sys.stdout.write("\n")
    status = Relay({output[0]: 1, errors[0]: 2}, control[0]).serve(child, wake)
    if os.WIFSIGNALED(status):
        number = os.WTERMSIG(status)
        names = {known.value: known.name for known in signal.Signals}
        send(event="exited", status=128 + number, signal=names.get(number, "a signal"))
    else:
        send(event="exited", status=os.WEXITSTATUS(status))


if __name__ == "__main__":
    main()
