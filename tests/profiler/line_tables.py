"""Prints what this Python says of the lines of instructions that are drawn from its own library, as
python_lines.c reads it: the minor version, the offset, the line less the first, and the table."""
import argparse
import dis
import random
import sys
import threading

draw = random.Random(1)
minor = sys.version_info[1]
codes = [compile(open(module.__file__).read(), "", "exec") for module in (argparse, threading)]
for code in codes:
    codes += [constant for constant in code.co_consts if hasattr(constant, "co_code")]
    starts = [(offset, line) for offset, line in dis.findlinestarts(code) if line]
    table = code.co_linetable if minor >= 10 else code.co_lnotab
    for offset, line in draw.sample(starts, min(len(starts), 5)) if table else []:
        print(minor, offset, line - code.co_firstlineno, table.hex())
