"""Usage: editor.py SOURCE CALL_LINE. Debugs a ledger through `tunan dap`, as an editor would."""

import json
import subprocess
import sys
from typing import Any, Dict, List


class Editor:
    def __init__(self) -> None:
        self.adapter = subprocess.Popen(["tunan", "dap"], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE)
        self.events: List[Any] = []
        self.output = ""
        self.sent = 0

    def read(self) -> Any:
        assert self.adapter.stdout
        length = int(self.adapter.stdout.readline().split(b":")[1])
        message = json.loads(self.adapter.stdout.read(length + 2))
        print(message, file=sys.stderr)
        if message.get("event") == "output":
            self.output += message["body"]["output"]
        elif message["type"] == "event":
            self.events.append(message)
        return message

    def ask(self, command: str, succeeds: bool = True, **arguments: object) -> Any:
        assert self.adapter.stdin
        self.sent += 1
        body = json.dumps({"seq": self.sent, "type": "request", "command": command,
                           "arguments": arguments}).encode()
        self.adapter.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.adapter.stdin.flush()
        while True:
            message = self.read()
            if message.get("request_seq") == self.sent:
                assert message["success"] == succeeds, message
                return message.get("body" if succeeds else "message")

    def wait(self, name: str) -> Any:
        while not any(event["event"] == name for event in self.events):
            self.read()
        event = next(event for event in self.events if event["event"] == name)
        self.events.remove(event)
        return event.get("body")

    def top_frame(self, reason: str) -> Any:
        stop = self.wait("stopped")
        assert stop["reason"] == reason
        self.thread = stop["threadId"]
        return self.ask("stackTrace", threadId=self.thread)["stackFrames"][0]

    def members(self, parent: Any, **page: Any) -> Dict[str, Any]:
        answer = self.ask("variables", variablesReference=parent["variablesReference"], **page)
        return {variable["name"]: variable for variable in answer["variables"]}


def main(path: str, line: int) -> None:
    editor = Editor()
    editor.ask("initialize", adapterID="tunan")
    editor.ask("launch", tee=True, outside=True)
    editor.wait("initialized")
    placed = editor.ask("setBreakpoints", source={"path": path},
                        breakpoints=[{"line": line}, {"line": 9999}])["breakpoints"]
    assert [entry["verified"] for entry in placed] == [True, False]
    editor.ask("configurationDone")

    frame = editor.top_frame("breakpoint")
    assert (frame["source"]["path"], frame["line"]) == (path, line)
    scopes = editor.ask("scopes", frameId=frame["id"])["scopes"]
    assert [scope["name"] for scope in scopes] == ["Locals"]
    account = editor.members(editor.members(scopes[0])["account"])
    assert account["owner"]["value"][1:-1] == "Zoë"
    assert account["entries"]["indexedVariables"] == 3
    page = editor.members(account["entries"], start=1, count=1)
    assert [(name, entry["value"]) for name, entry in page.items()] == [("1", "20")]
    editor.ask("setVariable", variablesReference=account["entries"]["variablesReference"],
               name="0", value="account.entries[2] * 2")
    editor.ask("evaluate", False, expression="nothing", frameId=frame["id"])
    for change in "account.entries[0] = 1", "add(account.entries)":
        editor.ask("evaluate", False, expression=change, frameId=frame["id"], context="watch")
    editor.ask("evaluate", expression="account.entries[0] == 1", frameId=frame["id"],
               context="watch")
    if path.endswith(".py"):
        assert "was cancelled" in editor.ask("evaluate", False, frameId=frame["id"],
                                             expression="__import__('time').sleep(999999)")

    editor.ask("next", threadId=editor.thread)
    frame = editor.top_frame("step")
    scope = editor.ask("scopes", frameId=frame["id"])["scopes"][0]
    assert editor.members(scope)["total"]["value"] == "110"
    editor.ask("setVariable", variablesReference=scope["variablesReference"], name="total",
               value="5")
    editor.ask("continue", threadId=editor.thread)
    assert editor.wait("exited")["exitCode"] == 0
    assert "total 5\n" in editor.output
    editor.ask("disconnect")
    assert editor.adapter.wait() == 0


main(sys.argv[1], int(sys.argv[2]))
