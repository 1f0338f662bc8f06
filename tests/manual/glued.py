"""Usage: glued.py PROGRAM... <MESSAGES

Prints each of the messages, which end with NUL, that is not a whole string of some program. That
happens when a macro is glued to a literal: xgettext sees only a part, so the lookup would miss.
"""
import re
import sys
from pathlib import Path

messages = set(sys.stdin.buffer.read().split(b"\0"))
programs = b"\0".join(Path(name).read_bytes() for name in sys.argv[1:])
strings = set(re.findall(rb"(?<![\t\n -~])[\t\n -~]{2,}(?=\0)", programs))


def is_whole(message):
    if message in strings:
        return True
    # A linker keeps a string that ends another only once, and a lone word ends many.
    if re.fullmatch(rb"[\w+:]+", message) or not message.isascii():
        return message + b"\0" in programs
    return any(other.endswith(message) and other in strings for other in messages)


for text in sorted(messages):
    if re.search(rb"[A-Za-z]{3}", text) and not is_whole(text):
        print(repr(text.decode()))
