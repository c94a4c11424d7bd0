"""Log in to an MCP server that uses OAuth, and save its tokens."""

import argparse
from pathlib import Path

from glassloop.config.errors import UsageError
from glassloop.config.settings import load_settings, option
from glassloop.mcp_tools import load_libraries

from .terminal import print_result, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("server", help="its name in the file")
    parser.add_argument("--mcp", metavar="FILE", help="the JSON file of mcpServers")
    parser.add_argument("--forget", action="store_true", help="delete its saved tokens instead")


def run(flags: argparse.Namespace) -> int:
    load_settings(flags)  # reads .env, whose variables the file may use
    if not (file := option(flags, "mcp")):
        raise UsageError("Name the file of servers with --mcp.")
    load_libraries()
    from glassloop.mcp_tools.config_file import entry_of, servers_in
    from glassloop.mcp_tools.log_in import forget, log_in

    servers, name = servers_in(Path(file).expanduser()), flags.server
    if name not in servers:
        raise UsageError(f"{file} has no server {name!r} that is switched on. It has: {', '.join(servers) or 'none'}.")
    entry = entry_of(servers[name])
    if flags.forget:
        forget(name, entry)
        print_result(f"No tokens are saved for {name}.")
    else:
        tools = log_in(name, entry, lambda url: say(f"Log in to {name} in your browser. If none opens, go to:\n{url}"))
        print_result(f"Logged in to {name}. Its tools: {tools}. Restart Glassloop if it is running without them.")
    return 0
