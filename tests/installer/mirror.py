#!/usr/bin/env python3
"""A loopback mirror, over HTTP and HTTPS, that misbehaves on demand.

    mirror.py FOLDER STATE OWNER

It serves FOLDER, writes its two ports to STATE/ports, logs each request to STATE/requests as
"SCHEME METHOD PATH RANGE", and ends if the process OWNER does. STATE holds server.pem.

A first path element of the form fault=NAME[,NUMBER] chooses a fault for the file that follows.
It is also a proxy, to itself and to nothing else: the host mirror.invalid stands for it.
"""

import os
import select
import socket
import ssl
import struct
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

FOLDER, STATE = Path(sys.argv[1]), Path(sys.argv[2])
PROXIED_HOST = "mirror.invalid"
PAGE = b"\n<!DOCTYPE html>\n<html><body>Sign in to continue</body></html>\n"
BLOCK = 16384
ports: dict[str, int] = {}
last_refusals: dict[str, float] = {}


def may_return(path: str, seconds: int) -> bool:
    """Each request that comes too early starts the wait again."""
    last, last_refusals[path] = last_refusals.get(path), time.monotonic()
    return last is not None and time.monotonic() - last >= seconds


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def record(self) -> None:
        scheme = "https" if isinstance(self.connection, ssl.SSLSocket) else "http"
        with open(STATE / "requests", "a") as log:
            print(scheme, self.command, self.path, self.headers.get("Range", "-"), file=log)

    def answer(self, status: int, body: bytes = b"", location: str = "") -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if location:
            self.send_header("Location", location)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_CONNECT(self) -> None:
        self.record()
        self.close_connection = True
        if self.path != f"{PROXIED_HOST}:443":
            return self.answer(403)
        with socket.create_connection(("127.0.0.1", ports["https"])) as server:
            self.send_response(200)
            self.end_headers()
            other = {server: self.connection, self.connection: server}
            while True:
                ready = select.select(list(other), [], [])[0][0]
                data = ready.recv(BLOCK)
                if not data:
                    return None
                other[ready].sendall(data)

    def do_GET(self) -> None:
        self.record()
        url = urlsplit(self.path)
        if url.hostname not in (None, PROXIED_HOST):
            return self.answer(403)
        path, fault, number = url.path, "", 0
        if path.startswith("/fault="):
            choice, _, rest = path[len("/fault=") :].partition("/")
            fault, _, digits = choice.partition(",")
            path, number = "/" + rest, int(digits or 0)

        file = FOLDER / unquote(path).lstrip("/")
        secure, plain = (f"{name}://127.0.0.1:{ports[name]}" for name in ("https", "http"))
        redirects = {
            "to-https": secure + path,
            "to-http": plain + path,
            "via-https": f"{secure}/fault=to-http{path}",
            "to-file": file.as_uri(),
            "loop": self.path,
        }
        if fault in redirects:
            return self.answer(302, b"moved", redirects[fault])
        if fault == "html":
            return self.answer(200, PAGE)
        if fault == "busy" and (STATE / "requests").read_text().count(self.path) <= number:
            return self.answer(503, PAGE)
        if fault.startswith("retry-") and not may_return(self.path, number):
            self.send_response(429)
            when = self.date_time_string(time.time() + number + 1) if fault == "retry-at" else number
            self.send_header("Retry-After", str(when))
            self.send_header("Content-Length", "0")
            return self.end_headers()
        if not file.is_file():
            return self.answer(404, PAGE)
        return self.send_file(file, fault, number)

    do_HEAD = do_GET

    def send_file(self, file: Path, fault: str, number: int) -> None:
        size = file.stat().st_size
        wanted = None if fault == "no-range" else self.headers.get("Range")
        start = int(wanted[len("bytes=") :].split("-")[0]) if wanted else 0
        if wanted and start >= size:
            return self.answer(416, PAGE)
        if fault == "early-range":
            start //= 2

        if fault in ("parts", "parts-of-unknown"):  # NUMBER bytes at a time
            part = file.read_bytes()[start : start + number]
            whole = size if fault == "parts" else "*"
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {start}-{start + len(part) - 1}/{whole}")
            self.send_header("Content-Length", str(len(part)))
            self.end_headers()
            self.wfile.write(part)
            return

        self.send_response(206 if wanted else 200)
        if wanted:
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.send_header("Content-Length", str(size - start))
        self.end_headers()
        if self.command != "HEAD":
            self.send_body(file, start, fault, number)

    def send_body(self, file: Path, start: int, fault: str, number: int) -> None:
        left = file.stat().st_size - start
        with open(file, "rb") as source:
            source.seek(start)
            if fault == "slow":  # NUMBER microseconds for each block
                while block := source.read(BLOCK):
                    self.wfile.write(block)
                    time.sleep(number / 1e6)
                return
            if fault in ("reset", "close", "hold") and number < left:  # after NUMBER bytes
                self.wfile.write(source.read(number))
                if fault != "hold":
                    return self.cut(fault == "reset")
                while not (STATE / "release").exists():
                    time.sleep(0.01)
            self.connection.sendfile(source, source.tell())

    def cut(self, reset: bool) -> None:
        self.close_connection = True
        if reset:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            os.close(self.connection.detach())


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Clients that are killed, or that refuse the certificate, are the point of this server.
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(request, client_address)


def main() -> None:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(STATE / "server.pem")
    for scheme in ("http", "https"):
        server = Server(("127.0.0.1", 0), Handler)
        if scheme == "https":
            server.socket = context.wrap_socket(
                server.socket, server_side=True, do_handshake_on_connect=False
            )
        ports[scheme] = server.server_address[1]
        threading.Thread(target=server.serve_forever, daemon=True).start()
    (STATE / "requests").touch()
    (STATE / "ports.new").write_text(f"{ports['http']} {ports['https']}\n")
    (STATE / "ports.new").rename(STATE / "ports")
    while Path("/proc", sys.argv[3]).exists():
        time.sleep(1)


if __name__ == "__main__":
    main()
