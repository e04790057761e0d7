#!/usr/bin/python3 -S
"""The user's program: job NAME idle|stubborn|grow|segv|spin|exit CODE. It leaves its pid in /run/lab/NAME.pid."""

import os
import signal
import sys
import time

name, mode = sys.argv[1:3]
name += os.environ.get("OMPI_COMM_WORLD_RANK", "")
if mode == "stubborn":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
with open(f"/run/lab/{name}.pid", "w") as f:
    print(os.getpid(), file=f)
time.sleep(3)
if mode == "exit":
    sys.exit(int(sys.argv[3]))
if mode == "segv":
    __import__("ctypes").string_at(0)
while mode == "spin":
    pass
hoard = []
while mode == "grow":
    hoard.append(b"x" * (4 << 20))
time.sleep(9999)
