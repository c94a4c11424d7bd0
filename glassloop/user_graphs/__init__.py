"""A user's graphs. Only `worker` runs a user's code, and it does so in a child process."""

import argparse


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("your own graph and tools").add_argument
    add("--graph", metavar="X", help="FILE.py:NAME, a langgraph.json or its folder, or an Agent Server's URL")
    add("--graph-name", metavar="NAME", help="which of several graphs to start with (default: the first)")
    add("--context", metavar="JSON", help="the graph's context")
    add(
        "--python",
        metavar="PATH",
        help="what runs the graph (default: the project's environment, else Glassloop's own)",
    )
    add("--mcp", metavar="FILE", help="a JSON file of mcpServers, whose tools are added")
