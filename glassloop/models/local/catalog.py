"""Local models as data: where each comes from, and where its GGUF file lives."""

import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from glassloop.config.install import install_hint


class LocalModelError(Exception):
    """A local model cannot be found, fetched or run. The message gives the cause and the cure."""


@dataclass(frozen=True)
class Conversion:
    """How to make a GGUF file from a publisher's safetensors."""

    quantisation: str
    pre_tokenizer: str
    size: int
    """Bytes that the result takes on disk."""
    weights: tuple[str, ...] = ("model.safetensors",)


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
    thinks: bool = True
    """False turns thinking off, in a template that has that switch."""
    guesses_ahead: bool = True
    """Whether to guess the next tokens from the prompt. It pays only if the model often repeats what it has read."""
    fallback: "LocalModel | None" = None
    """The same model from another source, for when the hub refuses this one."""

    @property
    def path(self) -> Path:
        if self.repo is None:
            return Path(self.file)
        own = cache_folder() / self.file if self.conversion else hub_path(self, self.file)
        return self.fallback.path if self.fallback and self.fallback.ready and not own.is_file() else own

    @property
    def ready(self) -> bool:
        return self.path.is_file()  # Files get their final name only once they are whole.


@dataclass(frozen=True)
class Choice:
    """A model that we offer by name. docs/local-model.md says how the figures were measured."""

    spec: str
    model: LocalModel
    about: str
    memory: int
    """Bytes that it needs while it runs, roughly."""
    score: tuple[int, int] | None = None
    """The benchmark's cases that it got right, and all the cases. None if it was not measured."""

    @property
    def facts(self) -> str:
        download = "Downloaded" if self.model.ready else f"{(self.model.size or 0) / 1e9:.1f} GB download"
        score = "{} of {} tool cases right".format(*self.score) if self.score else "score not measured"
        return f"{download}, about {self.memory / 1e9:.0f} GB of memory, {score}"


@dataclass(frozen=True)
class Progress:
    """How far `prepare` has come, in bytes. The stage is a few words for the user, such as "Downloading"."""

    stage: str
    done: int
    total: int


SMOLLM3 = LocalModel(
    title="SmolLM3 3B",
    file="SmolLM3-Q4_K_M.gguf",
    repo="ggml-org/SmolLM3-3B-GGUF",
    size=1_920_000_000,
    template="smollm3.jinja",
    guesses_ahead=False,
    fallback=LocalModel(
        title="SmolLM3 3B",
        file="SmolLM3-3B-Q4_0.gguf",
        repo="HuggingFaceTB/SmolLM3-3B",
        size=6_170_000_000,
        conversion=Conversion(
            quantisation="Q4_0",
            pre_tokenizer="smaug-bpe",
            size=1_870_000_000,
            weights=("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"),
        ),
    ),
)
SMOLLM2 = LocalModel(
    title="SmolLM2 1.7B",
    file="SmolLM2-1.7B-Instruct-Q4_0.gguf",
    repo="HuggingFaceTB/SmolLM2-1.7B-Instruct",
    size=3_424_883_416,
    conversion=Conversion(quantisation="Q4_0", pre_tokenizer="smollm", size=1_020_000_000),
    template="smollm2.jinja",
)
QWEN3 = LocalModel("Qwen3 4B", "Qwen3-4B-Q4_K_M.gguf", "Qwen/Qwen3-4B-GGUF", size=2_500_000_000, thinks=False)

CHOICES = (
    Choice(
        "local:smollm3", SMOLLM3, "The default, and the best that we measured.", memory=5_000_000_000, score=(23, 28)
    ),
    Choice("local:smollm2", SMOLLM2, "The fastest. Calls a tool when none fits.", memory=4_000_000_000, score=(17, 28)),
    Choice("local:qwen3", QWEN3, "Larger and slower. We have not run it.", memory=5_000_000_000),
)
DEFAULT = CHOICES[0]


def find(spec: str) -> LocalModel:
    """The model that `local`, a choice's spec, `local:PATH.gguf` or `local:REPO/FILE.gguf` names."""
    if not find_spec("xllamacpp"):
        raise LocalModelError(
            "The built-in model needs xllamacpp, which has no ready build for this machine. Choose another model, "
            f"such as one on Ollama, or compile it. {install_hint('xllamacpp')}"
        )
    if spec == "local":  # Someone who has only the earlier default keeps it, and need not download another.
        return SMOLLM2 if SMOLLM2.ready and not DEFAULT.model.ready else DEFAULT.model
    if choice := next((choice for choice in CHOICES if choice.spec == spec.lower()), None):
        return choice.model
    name = spec.removeprefix("local:")
    if name == spec or not name.lower().endswith(".gguf"):
        named = ", ".join(choice.spec for choice in CHOICES)
        raise LocalModelError(f"{spec!r} is not a local model. Use {named}, local:PATH.gguf or local:REPO/FILE.gguf.")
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


def upgrade_for(spec: str) -> Choice | None:
    """The default, if `local` still stands for the earlier one on this machine."""
    return DEFAULT if spec == "local" and find(spec) is not DEFAULT.model else None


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
