"""A user's own graphs and MCP servers."""

import argparse


def add_options(parser: argparse.ArgumentParser) -> None:
    pass
