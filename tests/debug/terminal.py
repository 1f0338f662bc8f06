"""Runs a command on a real pseudo-terminal, and plays a user at it.

    terminal.py STEP... -- COMMAND...

A step is `see:TEXT`, which waits for that to appear after what was last seen, `type:LINE`,
`keys:TEXT` (with backslash escapes, and no Enter) or `run:SHELL`, where $PID is the command's.
It prints all that appeared, and exits with the command's status, or 99 if a step failed.
"""

import os
import pty
import re
import select
import signal
import subprocess
import sys
import time

TIMEOUT = 180


class Terminal:
    def __init__(self, command):
        self.pid, self.master = pty.fork()
        if self.pid == 0:
            os.environ.update(TERM="xterm", COLUMNS="200", LINES="1000")
            for number in signal.SIGINT, signal.SIGPIPE:
                signal.signal(number, signal.SIG_DFL)
            os.execvp(command[0], command)
        self.raw = b""
        self.seen = 0

    def text(self):
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r", "", self.raw.decode(errors="replace"))

    def read(self, deadline):
        if not select.select([self.master], [], [], max(0, deadline - time.monotonic()))[0]:
            raise TimeoutError
        try:
            more = os.read(self.master, 65536)
        except OSError:
            more = b""
        self.raw += more
        return bool(more)

    def see(self, wanted):
        deadline = time.monotonic() + TIMEOUT
        while (found := self.text().find(wanted, self.seen)) < 0:
            if not self.read(deadline):
                raise EOFError
        self.seen = found + len(wanted)

    def type(self, line):
        os.write(self.master, line.encode() + b"\r")

    def keys(self, text):
        os.write(self.master, text.encode().decode("unicode_escape").encode("latin-1"))

    def run(self, line):
        subprocess.run(["bash", "-c", line], check=True, env={**os.environ, "PID": str(self.pid)})

    def finish(self):
        deadline = time.monotonic() + TIMEOUT
        while self.read(deadline):
            pass
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return status if status >= 0 else 128 - status


def main():
    split = sys.argv.index("--")
    terminal = Terminal(sys.argv[split + 1 :])
    step = "start"
    try:
        for step in sys.argv[1:split]:
            action, argument = step.split(":", 1)
            getattr(terminal, action)(argument)
        step = "the end"
        return terminal.finish()
    except (TimeoutError, EOFError, subprocess.CalledProcessError) as error:
        print(f"terminal.py: {type(error).__name__} at {step}", file=sys.stderr)
        os.kill(terminal.pid, signal.SIGKILL)
        return 99
    finally:
        print(terminal.text())


sys.exit(main())
