"""The built-in model: llama.cpp behind an OpenAI-compatible loopback server. `find`, `prepare`, `serve`, `warm`."""

from .catalog import LocalModel, LocalModelError, Progress, find
from .download import download_size, prepare
from .prefix import warm
from .server import Endpoint, serve

__all__ = ["Endpoint", "LocalModel", "LocalModelError", "Progress", "download_size", "find", "prepare", "serve", "warm"]
