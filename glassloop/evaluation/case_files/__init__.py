"""Reads a file of cases as rows, and adds rows to one."""

import codecs
from collections.abc import Iterator, Sequence
from pathlib import Path

from glassloop.config.errors import UsageError
from glassloop.log.to_json import as_text, to_json

from .columns import LARGEST_MB, Row
from .csv_file import csv_rows, with_rows
from .json_file import is_array, json_rows

WORKBOOKS = (".xlsx", ".xlsm")
JSON_FILES = (".jsonl", ".ndjson", ".json")


def read_rows(path: Path) -> Iterator[tuple[str, Row]]:
    """Each row that is not empty, with its place in the file, such as "row 3"."""
    data = _bytes_of(path)
    if path.suffix.lower() in WORKBOOKS:
        from .workbook import workbook_rows  # slow to import

        return workbook_rows(path)
    text = _text_of(path, data)
    return json_rows(path, text) if _is_json(path, text) else csv_rows(path, text)


def append_rows(path: Path, rows: Sequence[dict[str, str]]) -> int:
    """Adds the rows that the file lacks, in its own format, and gives their number. A file that is missing is made."""
    data = _bytes_of(path) if path.exists() else b""
    text = _text_of(path, data)
    if _is_json(path, text) and is_array(text):
        raise UsageError(f"{path} is one JSON array, and rows are added only to CSV or JSON Lines. Name another file.")
    old = [row for _, row in read_rows(path)] if text.strip() else []
    if not (new := _not_among(old, rows)):
        return 0
    newline = "\r\n" if "\r\n" in text else "\n"
    if text and not text.endswith(("\n", "\r")):
        text += newline
    if _is_json(path, text):
        text += "".join(to_json({name: cell for name, cell in row.items() if cell}) + newline for row in new)
    else:
        text = with_rows(path, text, new, newline)
    needs_a_mark = data.startswith(codecs.BOM_UTF8) or not (data or _is_json(path, text))  # or Excel misreads UTF-8
    try:
        with path.open("r+b" if data else "wb") as file:  # it only grows, so it is never emptied on the way
            file.write(text.encode("utf-8-sig" if needs_a_mark else "utf-8"))
            file.truncate()
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}. Check its folder, or close it.") from error
    return len(new)


def _not_among(old: Sequence[Row], rows: Sequence[dict[str, str]]) -> list[dict[str, str]]:
    names = sorted({name for row in rows for name in row})
    present = {tuple(as_text(row.get(name, "")) for name in names) for row in old}
    return [row for row in rows if tuple(row.get(name, "") for name in names) not in present]


def _bytes_of(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_MB * 1e6:
            raise UsageError(f"{path} is over the limit of {LARGEST_MB} MB. Split it into several files.")
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}. Check the path and its permissions.") from error


def _text_of(path: Path, data: bytes) -> str:
    not_text = f"{path} is not UTF-8 text. In a spreadsheet, save it as CSV UTF-8, or as .xlsx."
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(not_text) from error
    if "\0" in text:
        raise UsageError(not_text)
    return text


def _is_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in JSON_FILES or text.lstrip().startswith("{")
