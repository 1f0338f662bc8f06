"""Records what one of NVIDIA's tools says on a real GPU, or says it again where there is none.

    standin.py record|replay FOLDER TOOL ARGUMENT...

TOOL is the real one's path when recording. A run with --interpreter=mi, and one of
compute-sanitizer on a program, is kept as FOLDER/$TRANSCRIPT.txt, with the rank added for a job's.
Any other is kept under the tool's name and arguments.

In a transcript, `> ` marks a command and `< ` a line of output, and `= ` gives the exit status. MI
tokens are `#`, and the folders of the run are placeholders. Left out are the records about
libraries, which tunan ignores, and the memory map's lines for the host's own memory.
"""

import os
import re
import subprocess
import sys
import threading
from pathlib import Path

DULL = re.compile(
    r'\(gdb\)|=library-|=cmd-param|~"(Reading symbols|\(No debugging|\[Thread|\[New )'
    r'|~" *0x.* ([r-][w-][x-][ps]) (?<!---p )(?! */dev/nvidia-uvm)'
)
MOVES = re.compile(r"\*(stopped|running)|=thread-group-")


def placeholders() -> list[tuple[str, str]]:
    return [(os.environ["SCRATCH"], "@SCRATCH@"), (os.environ["SOURCE"], "@SOURCE@")]


def generalize(line: str) -> str:
    for folder, placeholder in placeholders():
        line = line.replace(folder, placeholder)
    line = re.sub(r"GPU-[0-9a-f-]{36}", "GPU-00000000-0000-0000-0000-000000000000", line)
    line = re.sub(r"/dev/pts/\d+", "/dev/pts/0", line)
    return re.sub(r"/tunan/debug/[0-9a-f]{8}/", "/tunan/debug/00000000/", line)


def say(line: str) -> None:
    for folder, placeholder in placeholders():
        line = line.replace(placeholder, folder)
    print(line, flush=True)


def split_token(line: str) -> tuple[str, str]:
    rest = line.lstrip("0123456789")
    return line[: len(line) - len(rest)], rest.rstrip()


def record_run(command: list[str], path: Path) -> int:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    lines = [f"< {generalize(line)}" for line in done.stdout.splitlines()]
    path.write_text("\n".join([*lines, f"= {done.returncode}", ""]))
    sys.stdout.write(done.stdout)
    return done.returncode


def replay_run(path: Path) -> int:
    *lines, status = path.read_text().splitlines()
    for line in lines:
        say(line[2:])
    return int(status[2:])


def record_session(command: list[str], path: Path) -> int:
    """Passes on one command at a time, so that each is followed by its own reply."""
    log = path.open("w", buffering=1)
    pipe = subprocess.PIPE
    gdb = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1, close_fds=False)
    answered = threading.Semaphore()
    writing = threading.Lock()

    def keep(line: str) -> None:
        with writing:
            log.write(generalize(line) + "\n")

    def pass_commands() -> None:
        assert gdb.stdin is not None
        for line in sys.stdin:
            answered.acquire()
            keep(f"> {split_token(line)[1]}")
            gdb.stdin.write(line)
        gdb.stdin.close()

    threading.Thread(target=pass_commands, daemon=True).start()
    for line in gdb.stdout or []:
        token, rest = split_token(line)
        if not DULL.match(rest):
            keep(f"< {'#' if token else ''}{rest}")
        print(line, end="", flush=True)
        if token and rest.startswith("^"):
            answered.release()
    os._exit(gdb.wait())


class Exchange:
    def __init__(self, command: str) -> None:
        self.command = command
        self.output: list[str] = []
        self.given = False

    def moves(self) -> bool:
        if self.command.startswith("-cuda-focus-switch"):
            return True
        return any(MOVES.match(line) for line in self.output)


def find(exchanges: list[Exchange], start: int, command: str) -> int | None:
    """Questions may come in any order and number, but only at the stop and focus where they were
    recorded, whose exchanges begin at START. Each gets the first answer not yet given, or else the
    last."""
    last = start - 1 if exchanges[start - 1].command == command else None
    for index in range(start, len(exchanges)):
        if exchanges[index].command == command:
            if not exchanges[index].given:
                return index
            last = index
        if exchanges[index].moves():
            break
    return last


def replay_session(path: Path) -> int:
    exchanges = [Exchange("")]
    for line in path.read_text().splitlines():
        if line.startswith(">"):
            exchanges.append(Exchange(line[2:]))
        else:
            exchanges[-1].output.append(line[2:])
    for line in exchanges[0].output:
        say(line)
    position = 1
    for line in sys.stdin:
        token, command = split_token(generalize(line))
        if command == "-gdb-exit":
            break
        index = find(exchanges, position, command)
        if index is None:
            with open(Path(os.environ["SCRATCH"], "unrecorded"), "a") as unrecorded:
                print(f"{path.name}: {command}", file=unrecorded)
            say(f'{token}^error,msg="this was not recorded"')
            continue
        for answer in exchanges[index].output:
            if not exchanges[index].given or answer[0] in "#~&":
                say(token + answer[1:] if answer[0] == "#" else answer)
        exchanges[index].given = True
        if exchanges[index].moves():
            position = index + 1
    return 0


def main() -> int:
    mode, folder, *command = sys.argv[1:]
    is_session = "--interpreter=mi" in command
    name = re.sub(r"\W+", "-", " ".join([os.path.basename(command[0]), *command[1:2]]))[:20]
    if is_session or "--prefix" in command:
        rank = os.environ.get("OMPI_COMM_WORLD_RANK")
        name = os.environ["TRANSCRIPT"] + (f"-{rank}" if rank else "")
        name += "-racecheck" if "racecheck" in command else ""
    path = Path(folder, f"{name}.txt")
    if mode == "record":
        return (record_session if is_session else record_run)(command, path)
    return (replay_session if is_session else replay_run)(path)


sys.exit(main())
