"""Tools from the MCP servers that `--mcp` lists. Call `load_libraries` before importing a module that connects."""

import logging
import os
import warnings

from glassloop.config.errors import UsageError
from glassloop.config.install import install_hint


def load_libraries() -> None:
    """Imports the optional packages, with their logs and their check for updates off."""
    os.environ.setdefault("FASTMCP_CHECK_FOR_UPDATES", "off")
    os.environ.setdefault("FASTMCP_LOG_ENABLED", "false")  # errors are reported in our words, with keys hidden
    for library in ("mcp", "fastmcp"):
        logging.getLogger(library).addHandler(logging.NullHandler())
    try:
        with warnings.catch_warnings(action="ignore"):  # the adapter warns that it is in beta
            import langchain.mcp  # noqa: F401
    except ImportError as error:
        raise UsageError(f"--mcp needs a package that is not installed. {install_hint('mcp')}") from error
