"""Turns a message's files into LangChain's content blocks. A file's bytes, not its name, say what it is."""

import base64
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from glassloop.config.errors import UsageError
from glassloop.config.keys import hide_keys
from glassloop.config.limits import Limits
from glassloop.log.find_attachments import Block, File, text_file_block
from glassloop.log.to_json import valid_text
from glassloop.models import images

NOT_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif", ".pdf")
CONTROL_CODES = re.compile(r"[\x01-\x07\x0e-\x1a\x1c-\x1f]")  # but for those that logs have
NOT_UNICODE = re.compile(r"\x00|\x1b\$[@B()]")  # binary, or a switch of ISO 2022's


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
        if data.rfind(b" obj") > data.rfind(b"%%EOF"):
            raise _cut_off(name)
        return File("application/pdf", base64.b64encode(data).decode(), name).block()
    try:
        if image := _as_image(name, data):
            return image.block()
    except (images.TooManyPixels, MemoryError) as error:
        most = f"{images.MOST_PIXELS / 1e6:g} megapixels"
        raise UsageError(f"{name} has too many pixels. Scale it down to under {most}.") from error
    except images.DAMAGED as error:
        raise _cut_off(name) from error
    if name.lower().endswith(NOT_TEXT):
        raise UsageError(f"{name} is damaged, or is not the kind of file that its name says. Save it again.")
    if (text := _as_text(data)) is None:
        cure = "Save text as UTF-8, a photo as JPEG, and a document as PDF."
        raise UsageError(f"{name} is not an image, a PDF or UTF-8 text, so it cannot be attached. {cure}")
    return text_file_block(name, hide_keys(text.replace("\r\n", "\n")))


def _cut_off(name: str) -> UsageError:
    return UsageError(f"{name} is cut off or damaged. Download or save it again.")


def _as_text(data: bytes) -> str | None:
    """None unless it is Unicode. Another encoding could only be guessed, and a wrong guess would garble the text."""
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        return None
    is_guessed = encoding.endswith(("-le", "-be"))  # it has no byte order mark, and any two bytes make a character
    if is_guessed and len(text.encode("latin-1", "ignore")) < len(text) * 0.8:
        return None
    return None if NOT_UNICODE.search(text) or CONTROL_CODES.subn("", text)[1] > len(text) / 4 else text


def _as_image(name: str, data: bytes) -> File | None:
    """A large image is scaled down here, once, so that its full size never reaches the store, a request or the page."""
    try:
        image = images.opened(data)
    except images.TooManyPixels:
        raise
    except images.DAMAGED:
        return None
    with image:
        frames, (width, height) = getattr(image, "n_frames", 1), image.size
        if images.USUAL.allow(image, len(data)):
            images.decode(image, needed=(1, 1))
            return File(images.mime_type_of(image), base64.b64encode(data).decode(), name)
        file, notes = images.encoded_for(images.USUAL, image, name), []
        if frames > 1 and image.format != "MPO":  # whose other frames are previews
            parts = "pages" if image.format == "TIFF" else "frames"
            notes.append(f"{name} has {frames} {parts}, and only the first is attached.")
        if width * height > images.MOST_PIXELS_KEPT:
            kept = f"{images.MOST_PIXELS_KEPT / 1e6:g} megapixels"
            notes.append(f"{name} was scaled down from {width} x {height} pixels to {kept}.")
        return replace(file, note=" ".join(notes))
