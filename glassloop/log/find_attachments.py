"""Finds the images and PDFs in a message, a state or a request, in LangChain's format or in any provider's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Block = dict[str, Any]
Content = str | list[Block]

DATA_URL = re.compile(r"data:([\w.+-]+/[\w.+-]+);base64,")
BARE_IMAGE = re.compile("iVBORw0KGg|/9j/|R0lGOD|UklGR")  # how PNG, JPEG, GIF and WebP begin in base64
TEXT_FILE = re.compile(r'\n\n<file name="([^"\n]*)">\n')


@dataclass(frozen=True)
class File:
    mime_type: str
    base64: str = field(repr=False)
    name: str = ""
    note: str = ""  # what it lost when it was attached

    @property
    def is_image(self) -> bool:
        return self.mime_type.startswith("image/")

    @property
    def size(self) -> int:
        return len(self.base64) * 3 // 4

    def block(self) -> Block:
        """LangChain's standard content block."""
        block: Block = {
            "type": "image" if self.is_image else "file",
            "base64": self.base64,
            "mime_type": self.mime_type,
        }
        extras = {key: value for key, value in [("filename", self.name), ("note", self.note)] if value}
        return block | {"extras": extras} if extras else block


def content_of(question: str, attachments: Sequence[Block]) -> Content:
    return [{"type": "text", "text": question}, *attachments] if attachments else question


def text_file_block(name: str, text: str) -> Block:
    """A plain text block, since that is the only kind that every provider takes, and that every guardrail reads."""
    return {"type": "text", "text": f'\n\n<file name="{name}">\n{text}\n</file>'}


def name_of_text_file(block: Block) -> str:
    return found[1] if (found := TEXT_FILE.match(str(block.get("text", "")))) else ""


def name_of(attachment: Block) -> str:
    return file.name if (file := file_in(attachment)) else name_of_text_file(attachment)


def file_in(block: Any) -> File | None:
    """The file whose bytes this block holds. A block that only has a file's address gives none."""
    if not isinstance(block, dict):
        return None
    inner = next((block[key] for key in ("source", "image_url", "file", "inlineData") if key in block), block)
    fields = block | inner if isinstance(inner, dict) else block | {"url": inner}
    extras = fields["extras"] if isinstance(fields.get("extras"), dict) else fields
    name = str(extras.get("filename") or "")
    url = fields.get("url") or fields.get("file_data")
    if isinstance(url, str) and (found := DATA_URL.match(url)):
        return File(found[1].lower(), url[found.end() :], name)
    mime_type = fields.get("mime_type") or fields.get("mimeType") or fields.get("media_type")
    data = fields.get("base64") or fields.get("data")
    is_file = "inlineData" in block or block.get("type") in ("image", "file", "document")
    if is_file and isinstance(mime_type, str) and isinstance(data, str) and not mime_type.startswith("text/"):
        return File(mime_type.lower(), data, name, str(extras.get("note") or ""))
    return None


def files_in(content: Any) -> list[File]:
    """Those in a message's content."""
    return [file for block in content if (file := file_in(block))] if isinstance(content, list) else []


def notes_on(content: Any) -> list[str]:
    """What the files in a message's content lost when they were attached."""
    return [file.note for file in files_in(content) if file.note]


def without_files(value: Any, found: list[File]) -> Any:
    """A copy in which a few words stand for each file, at any depth. The files are added to `found`."""
    if isinstance(value, list):
        return [without_files(item, found) for item in value]
    if not isinstance(value, dict):
        return value
    if file := file_in(value):
        found.append(file)
        return f"[{describe(file)}]"
    images = value.get("images")
    if isinstance(images, list) and all(isinstance(each, str) and BARE_IMAGE.match(each) for each in images):
        value = value | {"images": [File("image/*", image).block() for image in images]}  # Ollama names no type
    return {key: without_files(item, found) for key, item in value.items()}


def describe(file: File) -> str:
    size = f"{file.size / 1e6:.1f} MB" if file.size >= 1e6 else f"{max(1, round(file.size / 1e3))} kB"
    return f"{file.name or file.mime_type}, {size}"
