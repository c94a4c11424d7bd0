"""Turns a message's files into LangChain's content blocks. A file's bytes, not its name, say what it is."""

import base64
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path

from glassloop.config.errors import UsageError
from glassloop.config.keys import hide_keys
from glassloop.config.limits import Limits
from glassloop.log.files import Block, File, text_file_block
from glassloop.log.to_json import valid_text

SENT_AS_THEY_ARE = {
    "PNG": "image/png",
    "JPEG": "image/jpeg",
    "MPO": "image/jpeg",
    "GIF": "image/gif",
    "WEBP": "image/webp",
}
IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")  # the last three are sent as PNG
NOT_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif", ".pdf")


def from_paths(paths: Sequence[str | Path], limits: Limits) -> tuple[Block, ...]:
    files = [Path(path).expanduser() for path in paths]
    if missing := next((file for file in files if not file.is_file()), None):
        raise UsageError(f"{missing} is not a file, so it cannot be attached. Check the path.")
    try:
        _check_amount([file.stat().st_size for file in files], limits)
        return from_uploads([(file.name, file.read_bytes()) for file in files], limits)
    except OSError as error:
        raise UsageError(f"{error.filename} cannot be read: {error.strerror}. Check its permissions.") from error


def from_uploads(files: Sequence[tuple[str, bytes]], limits: Limits) -> tuple[Block, ...]:
    """Takes each file's name and bytes."""
    _check_amount([len(data) for _, data in files], limits)
    return tuple(_block_of(hide_keys(re.sub(r'["\x00-\x1f]', "_", valid_text(name))), data) for name, data in files)


def _check_amount(sizes: list[int], limits: Limits) -> None:
    if len(sizes) > (most := limits.max_attachments):
        cure = "Send fewer, or raise --max-attachments."
        raise UsageError(f"A message can have {most} files, and this has {len(sizes)}. {cure}")
    if sum(sizes) > (most := limits.max_attachment_mb) * 1_000_000:
        cure = "Send smaller ones, or raise --max-attachment-mb."
        raise UsageError(f"A message can have {most} MB of files, and this has {sum(sizes) / 1e6:.1f} MB. {cure}")


def _block_of(name: str, data: bytes) -> Block:
    if not data:
        raise UsageError(f"{name} is empty, so there is nothing to attach.")
    if data[:1024].lstrip().startswith(b"%PDF-"):
        return File("application/pdf", base64.b64encode(data).decode(), name).block()
    if image := _as_image(name, data):
        return image.block()
    if name.lower().endswith(NOT_TEXT):
        raise UsageError(f"{name} is damaged, or is not the kind of file that its name says. Save it again.")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        cure = "Save text as UTF-8, a photo as JPEG, and a document as PDF."
        raise UsageError(f"{name} is not an image, a PDF or UTF-8 text, so it cannot be attached. {cure}")
    return text_file_block(name, hide_keys(text.replace("\r\n", "\n")))


def _as_image(name: str, data: bytes) -> File | None:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(data), formats=IMAGE_FORMATS) as image:
            if not (mime_type := SENT_AS_THEY_ARE.get(str(image.format))):
                image.convert("RGBA").save(converted := io.BytesIO(), "PNG")
                mime_type, data = "image/png", converted.getvalue()
    except Image.DecompressionBombError as error:
        raise UsageError(f"{name} has too many pixels. Scale it down.") from error
    except (OSError, ValueError):
        return None
    return File(mime_type, base64.b64encode(data).decode(), name)
