"""Two ranks that wait for each other, unless rank 1 is told to crash or to abort."""
import ctypes
import sys
import threading

from mpi4py import MPI

world = MPI.COMM_WORLD


def exchange(peer):
    if world.rank == 1 and sys.argv[1] == "crash":
        ctypes.string_at(0)  # CRASH
    if world.rank == 1 and sys.argv[1] == "abort":
        world.Abort(3)  # ABORT
    return world.recv(source=peer, tag=7)  # RECEIVE


def key(peer):
    return exchange(peer)


def étape():
    print("hanging", flush=True)
    sorted([1 - world.rank], key=key)  # SORT


if sys.argv[1] == "thread":
    threading.Thread(target=étape).start()
    threading.Event().wait()  # IDLE
étape()  # TOP
