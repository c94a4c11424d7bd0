"""The built-in model: llama.cpp behind an OpenAI-compatible loopback server. `find`, `prepare`, `serve`, `warm`."""

from .catalog import CHOICES, DEFAULT, Choice, LocalModel, LocalModelError, Progress, find, upgrade_for
from .download import download_size, prepare, source_of
from .prefix import prompt_for, warm
from .repetition import repeats_itself
from .server import Endpoint, serve

__all__ = [
    "CHOICES",
    "DEFAULT",
    "Choice",
    "Endpoint",
    "LocalModel",
    "LocalModelError",
    "Progress",
    "download_size",
    "find",
    "prepare",
    "prompt_for",
    "repeats_itself",
    "serve",
    "source_of",
    "upgrade_for",
    "warm",
]
