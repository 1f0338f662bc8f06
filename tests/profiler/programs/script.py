import threading
import time
import zlib


def spin(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        total = 0
        for number in range(20000):
            total += number * number  # HOT


def 休息():
    time.sleep(0.7)  # SLEEP


def pack(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        zlib.compress(bytes(range(256)) * 2000)


thread = threading.Thread(target=休息)
thread.start()
spin(0.5)
pack(0.3)
thread.join()
