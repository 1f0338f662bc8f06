"""What gdb sources. The rest are modules, so that a user's own Python cannot clash with them."""

import os
import sys

sys.path.append(os.path.dirname(__file__))
_writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
import tunan_calls
import tunan_objects
import tunan_printers

sys.dont_write_bytecode = _writes_none
