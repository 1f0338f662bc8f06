"""Reaches objects that no expression names, for debug/gdb/variables.c."""

from typing import Any

import gdb  # type: ignore


class Shadowed(gdb.Function):  # type: ignore
    """$_shadowed("NAME", N) is the variable that N inner ones of its name hide."""

    def __init__(self) -> None:
        super().__init__("_shadowed")

    def invoke(self, name: Any, hiders: Any) -> Any:
        frame = gdb.selected_frame()
        block = frame.block()
        symbols = []
        while block is not None:
            symbols += [symbol for symbol in block if symbol.print_name == name.string()]
            block = None if block.function else block.superblock
        return symbols[int(hiders)].value(frame)


def hold(value: Any) -> Any:
    """As a variable object's visualizer, it points $_held at the object."""
    is_reference = value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
    gdb.set_convenience_variable("_held", (value.referenced_value() if is_reference else value).address)
    return gdb.default_visualizer(value)


Shadowed()
