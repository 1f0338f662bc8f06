#!/usr/bin/env bash
# Usage: serve.sh REQUESTS SERVER [ARGUMENT...]
# Starts a server that listens on server.sock, sends it a file of requests without waiting for the
# replies, prints a checksum of those, and stops it. The last request must end the connection.
set -euo pipefail
requests=$1
shift

rm -f server.sock
"$@" >/dev/null &
server=$!
trap 'kill "$server" 2>/dev/null || true' EXIT

socat -b 65536 -t 600 - UNIX-CONNECT:server.sock,shut-none,retry=10000,interval=0.002 <"$requests" |
    LC_ALL=C grep -av '^Date: ' | cksum

trap - EXIT
kill -TERM "$server"
wait "$server"
