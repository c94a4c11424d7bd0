"""The server's options. `glassloop serve` takes them, and so does `streamlit run app.py --`."""

import argparse
from collections.abc import Sequence

from glassloop import hosting, user_graphs
from glassloop.config import settings

FIRST_PORT = 8501


def add_options(parser: argparse.ArgumentParser) -> None:
    """Those that only the server has."""
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, help=f"default: the first free one from {FIRST_PORT}")
    parser.add_argument("--no-browser", action="store_true")
    hosting.add_options(parser)


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("glassloop serve", allow_abbrev=False, conflict_handler="resolve")
    settings.add_options(parser)
    user_graphs.add_options(parser)
    add_options(parser)
    return parser.parse_args(arguments)
