"""How an implementation or a recipe is listed, without importing it."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType


@dataclass(frozen=True)
class Entry:
    name: str  # what `--agent` takes
    file: str  # below this package; it has a `build(model, tools, system_prompt, run_tool)`
    title: str
    caption: str
    rung: str  # the section of the Learn page that it belongs to
    prompts: tuple[str, ...] = ()  # example messages that show a recipe's effect, in the order to send them
    runs_tools: bool = True  # those that it is given

    @property
    def source(self) -> str:
        return (Path(__file__).parent / self.file).read_text(encoding="utf-8")

    def load(self) -> ModuleType:
        return import_module("." + self.file.removesuffix(".py").replace("/", "."), __package__)
