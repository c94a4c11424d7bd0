"""Local models as data: where each comes from, and where its GGUF file lives."""

import re
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path


class LocalModelError(Exception):
    """A local model cannot be found, fetched or run. The message gives the cause and the cure."""


@dataclass(frozen=True)
class Conversion:
    """How to make a GGUF file from Llama-architecture safetensors."""

    quantisation: str
    pre_tokenizer: str
    size: int
    """Bytes that the result takes on disk."""


@dataclass(frozen=True)
class LocalModel:
    title: str
    file: str
    """The GGUF file: an absolute path, a name in `repo`, or the name to give to the result of `conversion`."""
    repo: str | None = None
    revision: str = "main"
    size: int | None = None
    """Bytes to download, if known."""
    conversion: Conversion | None = None
    template: str | None = None
    """A chat template in this folder, to use in place of the model's own."""
    context: int = 8192

    @property
    def path(self) -> Path:
        if self.repo is None:
            return Path(self.file)
        if self.conversion:
            return cache_folder() / self.file
        return hub_path(self, self.file)

    @property
    def ready(self) -> bool:
        return self.path.is_file()  # Files get their final name only once they are whole.


@dataclass(frozen=True)
class Progress:
    """How far `prepare` has come, in bytes. The stage is "Waiting", "Downloading" or "Converting"."""

    stage: str
    done: int
    total: int


DEFAULT = LocalModel(
    title="SmolLM2 1.7B",
    file="SmolLM2-1.7B-Instruct-Q4_0.gguf",
    repo="HuggingFaceTB/SmolLM2-1.7B-Instruct",
    size=3_424_883_416,
    conversion=Conversion(quantisation="Q4_0", pre_tokenizer="smollm", size=1_020_000_000),
    template="smollm2.jinja",
)


def find(spec: str) -> LocalModel:
    """The model that `local`, `local:PATH.gguf` or `local:REPO/FILE.gguf` names."""
    if spec == "local":
        return DEFAULT
    name = spec.removeprefix("local:")
    if name == spec or not name.lower().endswith(".gguf"):
        raise LocalModelError(f"{spec!r} is not a local model. Use local, local:PATH.gguf or local:REPO/FILE.gguf.")
    try:
        path = Path(name).expanduser().absolute()
        if path.is_file():
            with path.open("rb") as file:
                if file.read(4) != b"GGUF":
                    raise LocalModelError(f"{path} is not a GGUF file. Download it again, or name another.")
            return LocalModel(title=path.stem, file=str(path))
    except (OSError, RuntimeError) as error:
        raise LocalModelError(f"{name} cannot be read: {error}. Check its path and permissions.") from error
    on_hub = re.fullmatch(r"(\w[\w.-]*/\w[\w.-]*)((?:/\w[\w.+-]*)+)", name, re.ASCII)
    if on_hub is None or path.parent.is_dir():
        raise LocalModelError(f"There is no file {path}. Check the path, or use local:OWNER/REPO/FILE.gguf.")
    return LocalModel(title=path.stem, repo=on_hub[1], file=on_hub[2].removeprefix("/"))


def cache_folder() -> Path:
    return user_cache_path("glassloop", appauthor=False) / "models"


def hub_folder(model: LocalModel) -> Path:
    """The model's folder in the Hugging Face cache."""
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE) / f"models--{model.repo}".replace("/", "--")


def hub_path(model: LocalModel, name: str) -> Path:
    """Where the Hugging Face cache has, or would have, one of the model's files."""
    ref = hub_folder(model) / "refs" / model.revision
    commit = ref.read_text(encoding="ascii") if ref.is_file() else model.revision
    return hub_folder(model) / "snapshots" / commit / name
