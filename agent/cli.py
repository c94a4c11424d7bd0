"""Not part of the agent. The `glassloop` scripts of earlier installs import `main` from here."""

from glassloop.cli import main

__all__ = ["main"]
