"""Has `tunan dap` run a command to its first stop, and prints that event with the stack."""

import json
import subprocess
import sys
from typing import Any

server = subprocess.Popen(["tunan", "dap"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def send(command: str, **arguments: Any) -> None:
    assert server.stdin is not None
    text = json.dumps({"seq": 1, "type": "request", "command": command, "arguments": arguments})
    server.stdin.write(f"Content-Length: {len(text)}\r\n\r\n{text}".encode())
    server.stdin.flush()


def await_message(name: str) -> Any:
    assert server.stdout is not None
    while True:
        length = int(server.stdout.readline().split(b":")[1])
        message = json.loads(server.stdout.read(length + 2))
        assert message.get("success", True) and message.get("event") != "terminated", message
        if name in (message.get("event"), message.get("command")):
            return message.get("body")


send("initialize", adapterID="tunan")
send("launch", program=sys.argv[1], args=sys.argv[2:])
await_message("initialized")
send("configurationDone")
stop = await_message("stopped")
send("stackTrace", threadId=stop["threadId"])
print(json.dumps({**stop, **await_message("stackTrace")}))
send("disconnect")
server.communicate()
