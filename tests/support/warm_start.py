"""Starts the `glassloop` command and graph workers as forks of a process that has already imported their libraries.

Importing LangChain takes longer than most tests do. After `install`, `subprocess.Popen` runs `warm_client.py` in place
of such a program, and the client asks a server for a fork. The fork is a real process of its own, with the caller's
streams, folder and environment. A test that is about start-up itself takes the `cold_start` mark.
"""

import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]
CLIENT = str(Path(__file__).with_name("warm_client.py"))
COMMAND = str(Path(sys.executable).with_name("glassloop"))
WORKER = str(ROOT / "glassloop/user_graphs/worker/boot.py")
LIBRARIES = ["langgraph.graph", "langchain.agents", "langchain_openai"]
PRELOADED = {
    COMMAND: [*LIBRARIES, "streamlit", "uvicorn", "glassloop.cli", "glassloop.runtime.builtin_engine"],
    WORKER: [*LIBRARIES, "glassloop.user_graphs.worker.serve"],
}
SERVERS = "WARM_START_SERVERS"  # the variable that names the folder of their sockets
READ_AT_START_UP = ("PYTHONPATH", "PYTHONIOENCODING", "PYTHONUTF8", "PYTHONHASHSEED", "LANG", "LC_ALL", "LC_CTYPE")

_start_up = {name: os.environ.get(name) for name in READ_AT_START_UP}


def _warmed(command, env):
    """The command with the client in place of Python, or None if it has to start afresh."""
    if not isinstance(command, list | tuple) or SERVERS not in env:
        return None
    if any(env.get(name) != value for name, value in _start_up.items()):
        return None
    command = list(map(os.fspath, command))
    client = [sys.executable, "-I", "-S", CLIENT]
    if command[0] == COMMAND and command[1:2] != ["watch"]:  # a watched program must be the command's own child
        return [*client, *command]
    if command[-2:] == [sys.executable, WORKER]:
        return [*command[:-2], *client, WORKER]
    return None


def install():
    plain_init, plain_kill = subprocess.Popen.__init__, subprocess.Popen.kill

    def init(process, args, *more, **options):
        plain_init(process, _warmed(args, options.get("env") or os.environ) or args, *more, **options)

    def kill(process):
        """The client kills its fork and waits for it, so that a lock or a port is free once `wait` returns."""
        if process.args[3:4] == [CLIENT]:
            process.send_signal(signal.SIGUSR2)
        else:
            plain_kill(process)

    subprocess.Popen.__init__, subprocess.Popen.kill = init, kill


def start_servers(folder):
    """Each loads its libraries when it is first needed, and ends when its standard input closes."""
    os.environ[SERVERS] = str(folder)
    servers = []
    for program in PRELOADED:
        with socket.create_server(str(folder / Path(program).name), family=socket.AF_UNIX) as listener:
            command = [sys.executable, "-P", __file__, program, str(listener.fileno())]
            servers.append(subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]))
    return servers


def _serve(program, listener):
    """Returns only in a fork, with the connection to its client."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        gc.disable()
        for name in PRELOADED[program]:
            importlib.import_module(name)
        gc.freeze()
        gc.enable()
        client, _ = listener.accept()
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            return client
        client.close()
    sys.exit()


def _attend(client, pid):
    """Tells the client which process it stands for and how that ended. If the client is killed, so is the process."""

    def follow_the_client():
        with suppress(OSError):
            client.recv(1)
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)

    follower = threading.Thread(target=follow_the_client)
    follower.start()
    with suppress(OSError):
        client.sendall(b"%d\n" % pid)
        client.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    follower.join()
    os._exit(0)


def _become(request, streams):
    os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = sys.__stdin__ = open(0, closefd=False, errors=sys.stdin.errors)  # noqa: SIM115
    sys.stdout = sys.__stdout__ = open(1, "w", closefd=False, errors=sys.stdout.errors)  # noqa: SIM115
    sys.stderr = sys.__stderr__ = open(2, "w", 1, closefd=False, errors=sys.stderr.errors)  # noqa: SIM115
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    time.tzset()
    tempfile.tempdir = None
    sys.argv = request["command"]
    install()
    runpy.run_path(sys.argv[0], run_name="__main__")


def main():
    client = _serve(sys.argv[1], socket.socket(fileno=int(sys.argv[2])))
    _, streams, _, _ = socket.recv_fds(client, 1, 3)
    with client.makefile() as lines:
        request = json.loads(lines.readline())
    if pid := os.fork():
        for stream in streams:
            os.close(stream)
        _attend(client, pid)
    client.close()
    _become(request, streams)


if __name__ == "__main__":
    main()
