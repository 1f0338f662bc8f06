#!/usr/bin/env bash
KILLS=100 exec bash "$(dirname "$0")/kills.sh" "$@"
