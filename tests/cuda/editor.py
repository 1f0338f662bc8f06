"""Plays an editor, or the page of `tunan ui`, to `tunan dap`: runs to a line in a kernel and then to
one on the host, and prints what it is shown as one JSON document.

    editor.py editor|page SOURCE KERNEL_LINE HOST_LINE
    editor.py thrust SOURCE HOST_LINE
"""

import json
import os
import subprocess
import sys
from typing import Any

server = subprocess.Popen(["tunan", "dap"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
events: list[Any] = []


def receive() -> Any:
    assert server.stdout is not None
    length = int(server.stdout.readline().split(b":")[1])
    server.stdout.readline()
    return json.loads(server.stdout.read(length))


def ask(command: str, **arguments: Any) -> Any:
    assert server.stdin is not None
    text = json.dumps({"seq": 1, "type": "request", "command": command, "arguments": arguments})
    server.stdin.write(f"Content-Length: {len(text)}\r\n\r\n{text}".encode())
    server.stdin.flush()
    while (message := receive())["type"] != "response":
        events.append(message)
    assert message["success"], message
    return message.get("body")


def next_stop() -> Any:
    while (message := events.pop(0) if events else receive()).get("event") != "stopped":
        assert message.get("event") != "terminated"
    return message["body"]


def listing(reference: int) -> dict[str, Any]:
    variables = ask("variables", variablesReference=reference)["variables"]
    return {variable["name"]: variable for variable in variables}


def below(variable: Any, *names: str) -> dict[str, Any]:
    children = listing(variable["variablesReference"])
    return below(children[names[0]], *names[1:]) if names else children


def values(variables: dict[str, Any]) -> dict[str, str]:
    return {name: variable["value"] for name, variable in variables.items()}


def top_frame(stop: Any) -> tuple[Any, dict[str, Any]]:
    frame = ask("stackTrace", threadId=stop["threadId"])["stackFrames"][0]
    return frame, {scope["name"]: scope for scope in ask("scopes", frameId=frame["id"])["scopes"]}


def in_kernel(stop: Any) -> Any:
    frame, scopes = top_frame(stop)
    threads = {thread["id"]: thread["name"] for thread in ask("threads")["threads"]}
    return {
        "thread": threads[stop["threadId"]],
        "threads": len(threads),
        "line": frame["line"],
        "locals": values(below(scopes["Locals"])),
        "x": values(below(scopes["Locals"], "x")),
        "tile": values(below(scopes["Shared memory"], "tile")),
        "registers": list(below(scopes["Registers"])),
    }


def on_host(stop: Any) -> Any:
    frame, scopes = top_frame(stop)
    variables = below(scopes["Locals"])
    y = variables["y"]
    particle = below(variables["on_device"], "0")
    seen = {
        "threads": [thread["name"] for thread in ask("threads")["threads"]],
        "locals": values(variables),
        "y": values(below(y)),
        "particle": values(particle),
        "weights": values(below(particle["weights"])),
        "sizes": list(values(below(variables["model"], "sizes")).values()),
        "bytes": ask("readMemory", memoryReference=y["memoryReference"], count=8)["data"],
    }
    ask("setVariable", variablesReference=y["variablesReference"], name="1", value="42")
    return {**seen, "set": ask("evaluate", expression="y[1]", frameId=frame["id"])["result"]}


def play_editor(source: str, kernel_line: int, host_line: int) -> Any:
    lines = [{"line": kernel_line, "condition": "i == 133"}, {"line": host_line}]
    ask("launch", program="./app", arrayLength=3)
    ask("setBreakpoints", source={"path": source}, breakpoints=lines)
    ask("configurationDone")
    stop = next_stop()
    kernel = in_kernel(stop)
    ask("continue", threadId=stop["threadId"])
    return {"kernel": kernel, "host": on_host(next_stop())}


def look_as_page(stop: Any, length: int) -> Any:
    """Asks all that the page may, since a replay can answer nothing else."""
    ask("threads", rank=0)
    ask("tunan/kernels", threadId=stop["threadId"])
    scopes = top_frame(stop)[1]
    variables = below(scopes["Locals"])
    if "Shared memory" in scopes:
        for tile in variables["tile"], below(scopes["Shared memory"])["tile"]:
            ask("variables", variablesReference=tile["variablesReference"], count=100)
    buffers = ask("tunan/buffers", threadId=stop["threadId"], length=length)["buffers"]
    return {"i": values(variables).get("i"), "changed": [buffer["changed"] for buffer in buffers]}


def play_page(source: str, kernel_line: int, host_line: int) -> Any:
    """Keep this in step with the scenario `cuda` of tests/ui/debug.ts."""
    ask("launch", program="./smooth", cuda=True, tty=os.ttyname(os.openpty()[1]))
    ask("setBreakpoints", source={"path": source}, breakpoints=[{"line": kernel_line}])
    ask("setFunctionBreakpoints", breakpoints=[{"name": f"smooth.cu:{host_line}"}])
    ask("configurationDone")
    stop = next_stop()
    seen = [look_as_page(stop, 0)]
    for where in {"group": [1, 0, 0]}, {"item": [5, 0, 0]}:
        ask("tunan/focus", threadId=stop["threadId"], **where)
        seen.append(look_as_page(next_stop(), 0))
    ask("setBreakpoints", source={"path": source}, breakpoints=[])
    seen.append(look_as_page(stop, 160))
    for move in "next", "continue":
        ask(move, threadId=stop["threadId"])
        stop = next_stop()
        seen.append(look_as_page(stop, 160))
    ask("continue", threadId=stop["threadId"])
    while (events.pop(0) if events else receive()).get("event") != "terminated":
        pass
    return seen


def play_thrust(source: str, line: int) -> Any:
    ask("launch", program="./app", args=["thrust"])
    ask("setBreakpoints", source={"path": source}, breakpoints=[{"line": line}])
    ask("configurationDone")
    frame, scopes = top_frame(next_stop())
    variables = below(scopes["Locals"])
    return {
        "summaries": [variables["solver"]["value"], below(variables["cells"])["0"]["value"]],
        "drawn": ask("tunan/array", expression="device", frameId=frame["id"])["cells"],
        "mean": ask("tunan/statistics", expression="last", frameId=frame["id"])["mean"],
        "pivots": list(values(below(variables["solver"], "pivots")).values()),
        "cell": values(below(variables["cells"], "0")),
        "last": list(values(below(variables["last"])).values()),
    }


def main() -> None:
    role, source, *lines = sys.argv[1:]
    ask("initialize", adapterID="tunan")
    play: Any = {"editor": play_editor, "page": play_page, "thrust": play_thrust}[role]
    json.dump(play(source, *map(int, lines)), sys.stdout)
    ask("disconnect")
    server.wait()


main()
