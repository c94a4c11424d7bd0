"""Stands in for a program that `warm_start.py` forks. It passes signals on, and ends as that program did."""

import json
import os
import signal
import socket
import sys

PASSED_ON = {signal.SIGINT: signal.SIGINT, signal.SIGTERM: signal.SIGTERM, signal.SIGUSR2: signal.SIGKILL}

signal.pthread_sigmask(signal.SIG_BLOCK, PASSED_ON)  # until there is a process to pass them to
server = socket.socket(socket.AF_UNIX)
server.connect(f"{os.environ['WARM_START_SERVERS']}/{sys.argv[1].rpartition('/')[2]}")
socket.send_fds(server, [b"\n"], [0, 1, 2])
request = {"command": sys.argv[1:], "folder": os.getcwd(), "environment": dict(os.environ)}  # noqa: PTH109
server.sendall(json.dumps(request).encode() + b"\n")
os.closerange(0, 3)  # the program alone holds the pipes, so that their other ends see when it closes one

replies = server.makefile()
pid = int(replies.readline())
for heard in PASSED_ON:
    signal.signal(heard, lambda number, _: os.kill(pid, PASSED_ON[number]))
signal.pthread_sigmask(signal.SIG_UNBLOCK, PASSED_ON)

status = int(replies.readline())
if status < 0:
    if -status != signal.SIGKILL:
        signal.signal(-status, signal.SIG_DFL)
    signal.raise_signal(-status)
os._exit(status)
