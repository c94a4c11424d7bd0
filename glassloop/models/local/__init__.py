"""The built-in model: llama.cpp behind an OpenAI-compatible loopback server. `find`, `prepare`, `serve`, `warm`."""

from .catalog import CHOICES, DEFAULT, Choice, LocalModel, LocalModelError, Progress, find, upgrade_for
from .download import download_size, prepare, source_of
from .prompt_prefix import prompt_for, warm
from .repetition import LOOPED, until_it_loops
from .server import Endpoint, serve

__all__ = [
    "CHOICES",
    "DEFAULT",
    "LOOPED",
    "Choice",
    "Endpoint",
    "LocalModel",
    "LocalModelError",
    "Progress",
    "download_size",
    "find",
    "prepare",
    "prompt_for",
    "serve",
    "source_of",
    "until_it_loops",
    "upgrade_for",
    "warm",
]
