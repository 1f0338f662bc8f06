"""Calls C, which calls back, and then crashes in a thread of its own."""
import ctypes
import sys
import threading


def inner():
    ctypes.string_at(0)


def outer():
    ctypes.CDLL(sys.argv[1]).call_back(ctypes.CFUNCTYPE(None)(lambda: inner()))


threading.Thread(target=outer).start()
threading.Event().wait()
