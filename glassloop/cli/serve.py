"""Open the app in a browser. This is the default."""

import argparse
import gc
import os
import socket

from glassloop import hosting
from glassloop.config.errors import UsageError
from glassloop.config.settings import load_settings
from glassloop.web.options import FIRST_PORT, add_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser)


def run(flags: argparse.Namespace) -> int:
    hosting.streamlit_options(load_settings(flags))  # refuses an address that it would be unsafe to listen on
    port = _free_port(flags.host, [flags.port] if flags.port else range(FIRST_PORT, FIRST_PORT + 100))
    gc.disable()  # until all is loaded: imports make many objects and little garbage
    from glassloop.web.launch import serve  # here, so that the other commands do not load Streamlit

    serve([*flags.arguments, "--port", str(port)])
    return 0


def _free_port(host: str, ports: list[int] | range) -> int:
    reason = ""
    for port in ports:
        try:
            with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
                # This lets a restart have its port back. On Windows it would let us take another program's.
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
                probe.bind((host, port))  # without listening, or a health check could take the probe for the app
        except (OSError, OverflowError) as error:
            reason = str(error)
        else:
            return port
    raise UsageError(f"Cannot listen on {host}, port {ports[0]}: {reason}. Choose another --port or --host.")
