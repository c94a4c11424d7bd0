"""Runs a command, and ends it and all that it started once standard input closes.

The system closes that pipe however Glassloop ends, even by kill -9. The command cannot be trusted to notice: it may
be stuck, or be a launcher such as npx. This script imports nothing of ours.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

GRACE = 0.5  # seconds to leave by itself, and as long again when asked to


def exiting_with_parent(*command: str) -> list[str]:
    return [sys.executable, "-I", "-S", __file__, *command]


def end(child: "subprocess.Popen[bytes]", how: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True)
        else:
            os.killpg(child.pid, how)


def write(child: "subprocess.Popen[bytes]", waiting: SimpleQueue[bytes]) -> None:
    assert child.stdin
    with suppress(OSError), child.stdin as pipe:
        while data := waiting.get():
            pipe.write(data)
            pipe.flush()


def relay(child: "subprocess.Popen[bytes]", kill: int) -> None:
    waiting: SimpleQueue[bytes] = SimpleQueue()
    # On another thread, since a command that has stopped reading must not keep us from seeing the end.
    threading.Thread(target=write, args=[child, waiting], daemon=True).start()
    while data := os.read(0, 65536):
        waiting.put(data)
    waiting.put(b"")
    for how in (signal.SIGTERM, kill):
        threading.Event().wait(GRACE)
        end(child, how)


def main() -> None:
    kill = getattr(signal, "SIGKILL", signal.SIGTERM)
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, start_new_session=True)
    threading.Thread(target=relay, args=[child, kill], daemon=True).start()
    status = child.wait()
    end(child, kill)
    os._exit(status if status >= 0 else 128 - status)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"{sys.argv[1]} cannot be run: {error.strerror}")
