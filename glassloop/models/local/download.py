"""Fetch a model's files into the Hugging Face cache, and convert them if need be."""

import errno
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .catalog import LocalModel, LocalModelError, Progress, cache_folder, hub_folder, hub_path

Report = Callable[[Progress], None]
REFUSALS = (401, 403, 404)


@dataclass(frozen=True)
class Download:
    name: str
    url: str
    size: int
    blob: Path
    """The file's place in the cache, which is named after its hash."""

    @property
    def partial(self) -> Path:
        return self.blob.with_suffix(".partial")

    @property
    def received(self) -> int:
        return size_of(self.blob) or size_of(self.partial)


def download_size(model: LocalModel) -> int:
    """Bytes in the model's whole download. Asks the hub only for a GGUF that is not here yet."""
    with explained(model):
        return model.size or size_of(model.path) or sum(download.size for download in missing(model))


def source_of(model: LocalModel) -> LocalModel:
    """What `prepare` would download: the model itself or, if the hub refuses that, its fallback. Asks the hub."""
    with explained(model):
        try:
            if model.fallback and not model.ready:
                missing(model)
        except Exception as error:
            if model.fallback and status_of(error) in REFUSALS:
                return model.fallback
            raise
    return model


def prepare(model: LocalModel, report: Report) -> None:
    """Make the model ready, carrying on from where an earlier try stopped."""
    from filelock import FileLock, Timeout

    if model.ready:
        return
    if model.repo is None:
        raise LocalModelError(f"There is no file {model.path}. Put it back, or choose another model.")
    if (source := source_of(model)) is not model:
        size = f"{download_size(source) / 1e9:.1f} GB"
        report(Progress(f"The ready file was refused, so the publisher's weights ({size}) will be converted", 0, 0))
        prepare(source, report)
        return
    with explained(model):
        cache_folder().mkdir(parents=True, exist_ok=True)
        lock = FileLock(cache_folder() / f"{hub_folder(model).name}.lock")
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.5)
            except Timeout:  # Another process is at work on this model.
                report(Progress("Waiting", 0, 1))
        try:
            if not model.ready:
                build(model, model.repo, report)
        finally:
            lock.release()


def build(model: LocalModel, repo: str, report: Report) -> None:
    from huggingface_hub import hf_hub_download

    draft = model.path.with_suffix(".partial")
    draft.unlink(missing_ok=True)
    downloads = missing(model)
    check_space(model, sum(download.size - download.received for download in downloads))
    total = sum(download.size for download in downloads)
    for download in downloads:
        for _ in fetch(download):
            report(Progress("Downloading", sum(each.received for each in downloads), total))
        hf_hub_download(repo, download.name, revision=model.revision)  # Finds the blob there, and only links it.
    if model.conversion:
        from .convert import convert

        try:
            convert(hub_path(model, "config.json").parent, draft, model.conversion, report)
            publish(draft, model.path)
        finally:
            draft.unlink(missing_ok=True)


def missing(model: LocalModel) -> list[Download]:
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

    constants.HF_HUB_DISABLE_TELEMETRY = True  # Or its requests describe this machine.
    names = ("config.json", "tokenizer.json", *model.conversion.weights) if model.conversion else (model.file,)
    if model.repo is None or all(hub_path(model, name).is_file() for name in names):
        return []
    downloads = []
    for name in names:
        url = hf_hub_url(model.repo, name, revision=model.revision)
        metadata = get_hf_file_metadata(url)
        if not (metadata.size and metadata.etag and metadata.etag.isalnum()):
            raise ConnectionError(f"the reply gave no size or hash for {name}")
        downloads.append(Download(name, url, metadata.size, hub_folder(model) / "blobs" / metadata.etag))
    return downloads


def fetch(download: Download) -> Iterator[None]:
    """Download one blob, yielding as it grows. `hf_hub_download` alone would start again after an interruption."""
    from huggingface_hub import constants, get_session
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    if download.blob.exists():
        return
    download.blob.parent.mkdir(parents=True, exist_ok=True)
    yield
    if download.received < download.size:
        headers = {**build_hf_headers(), "Range": f"bytes={download.received}-", "Accept-Encoding": "identity"}
        timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
        with get_session().stream("GET", download.url, headers=headers, timeout=timeout) as reply:
            reply.raise_for_status()
            with download.partial.open("ab" if reply.status_code == 206 else "wb") as file:  # 200 ignores the range.
                for chunk in reply.iter_bytes(2**22):
                    file.write(chunk)
                    file.flush()
                    yield
    if download.received < download.size:
        raise ConnectionError("the connection closed early")
    if not intact(download):
        download.partial.unlink()
        raise LocalModelError(f"{download.name} was damaged on its way here. Try again to download it afresh.")
    publish(download.partial, download.blob)


def intact(download: Download) -> bool:
    """The hub names a large file by its SHA-256, and a small one by its Git hash."""
    digest = hashlib.sha256() if len(download.blob.name) == 64 else hashlib.sha1(b"blob %d\0" % download.size)
    with download.partial.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == download.blob.name


def publish(draft: Path, final: Path) -> None:
    with draft.open("ab") as file:
        os.fsync(file.fileno())  # Or a power cut could leave half a file under the final name.
    draft.replace(final)


def check_space(model: LocalModel, to_download: int) -> None:
    hub, cache = hub_folder(model).parent, cache_folder()
    hub.mkdir(parents=True, exist_ok=True)
    needs = {hub: to_download, cache: model.conversion.size if model.conversion else 0}
    for folder in needs:
        needed = sum(size for other, size in needs.items() if other.stat().st_dev == folder.stat().st_dev)
        if needed > (free := shutil.disk_usage(folder).free):
            raise LocalModelError(
                f"{model.title} needs {needed / 1e9:.1f} GB on the disk that holds {folder}, "
                f"which has {free / 1e9:.1f} GB free. Free some space and try again."
            )


def size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


@contextmanager
def explained(model: LocalModel) -> Iterator[None]:
    """Turns network and disk errors into messages that say what went wrong and what to do."""
    try:
        yield
    except LocalModelError:
        raise
    except Exception as error:
        raise LocalModelError(explain(model, error)) from error


def status_of(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def explain(model: LocalModel, error: Exception) -> str:
    import httpx2

    if (status := status_of(error)) in REFUSALS:
        return (
            f"Hugging Face will not serve {model.title} from {model.repo} (HTTP {status}). "
            "Check the name, set HF_TOKEN if the model is gated, or choose another model."
        )
    if isinstance(error, httpx2.HTTPError | ConnectionError):
        return (
            f"{model.title} could not be downloaded from Hugging Face: {error}. "
            "Check the connection and try again; the download carries on from where it stopped."
        )
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"The disk filled up while preparing {model.title}. Free some space and try again; the download is kept."
    if isinstance(error, OSError):
        return f"{model.title} could not be saved: {error}. Check that the disk has room and can be written to."
    return f"{model.title} could not be prepared: {error}. Delete {hub_folder(model)} and try again."
