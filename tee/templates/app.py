"""Prints a fingerprint of each argument. What it prints is the application's log."""

import hashlib
import sys


def fingerprint(secret: str) -> str:
    digest = hashlib.sha256(secret.encode()).hexdigest()
    return digest[:8]


def main() -> None:
    secrets = sys.argv[1:] or ["hello"]
    for secret in secrets:
        print("fingerprint", fingerprint(secret))


if __name__ == "__main__":
    main()
