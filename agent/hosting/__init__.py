"""One Glassloop for many people."""

import argparse


def add_options(parser: argparse.ArgumentParser) -> None:
    pass
