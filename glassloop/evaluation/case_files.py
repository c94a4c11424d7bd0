"""A file of cases as rows: CSV as spreadsheets save it, or JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from glassloop.config.errors import UsageError
from glassloop.log.to_json import DEEPEST, deeper_than, to_json

COLUMNS = ("input", "expected", "tools", "inputs", "outputs")
NO_TOOLS = "none"  # in the tools column
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows, which leaves room for a title and notes above it
LARGEST_MB = 50
FORMULA = re.compile(r"'*\s*[=+@-]")  # how a cell starts that a spreadsheet would compute

Row = dict[str, Any]  # by the column's name, in lower case


@dataclass(frozen=True)
class Header:
    separator: str
    row: int  # counted from 1, as a spreadsheet does
    names: list[str]


def read_rows(path: Path) -> Iterator[tuple[str, Row]]:
    """Each row that is not empty, with its place in the file, such as "row 3"."""
    text = _text_of(path)
    return _json_rows(path, text) if _is_json(path, text) else _csv_rows(path, text)


def append_row(path: Path, row: dict[str, str]) -> bool:
    """Adds a row in the file's own format and order of columns, unless it is there. A file that is missing is made."""
    text = _text_of(path) if path.exists() else ""
    if text.strip() and any(all(old.get(name, "") == row[name] for name in row) for _, old in read_rows(path)):
        return False
    newline = "\r\n" if "\r\n" in text else "\n"
    added = io.StringIO(newline="")
    if text and not text.endswith(("\n", "\r")):
        added.write(newline)
    if _is_json(path, text):
        added.write(to_json({name: cell for name, cell in row.items() if cell}) + newline)
    else:
        header = _header_of(path, text) if text.strip() else Header(",", 0, list(row))
        if missing := [name for name, cell in row.items() if cell and name not in header.names]:
            raise UsageError(f"{path} has no column {missing[0]!r}. Add that column, or leave its field empty.")
        writer = csv.writer(added, delimiter=header.separator, lineterminator=newline)
        if not header.row:
            added.write("" if text else "\ufeff")  # Without this mark, Excel misreads UTF-8.
            writer.writerow(header.names)
        writer.writerow(as_text_cell(row.get(name, "")) for name in header.names)
    try:
        with path.open("a", encoding="utf-8", newline="") as file:
            file.write(added.getvalue())
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}. Check its folder, or close it.") from error
    return True


def as_text_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the text as a formula. `read_rows` takes it off again."""
    return f"'{text}" if FORMULA.match(text) else text


def _text_of(path: Path) -> str:
    not_text = f"{path} is not UTF-8 text. In a spreadsheet, save it as CSV UTF-8."
    try:
        if path.stat().st_size > LARGEST_MB * 1e6:
            raise UsageError(f"{path} is over the limit of {LARGEST_MB} MB. Split it into several files.")
        text = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}. Check the path and its permissions.") from error
    except UnicodeDecodeError as error:
        raise UsageError(not_text) from error
    if "\0" in text:
        raise UsageError(not_text)
    return text


def _is_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson", ".json") or text.lstrip().startswith("{")


def _json_rows(path: Path, text: str) -> Iterator[tuple[str, Row]]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not line.strip():
            continue
        cure = 'Write one whole object on each line, like {"input": "...", "expected": "..."}.'
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "it is too large or too deep"
            raise UsageError(f"{path}, line {number} is not JSON ({cause}). {cure}") from error
        if not isinstance(fields, dict) or deeper_than(DEEPEST, fields):
            raise UsageError(f"{path}, line {number} is not a case. {cure}")
        yield f"line {number}", dict(zip(_names(list(fields), f"{path}, line {number}"), fields.values(), strict=True))


def _csv_rows(path: Path, text: str) -> Iterator[tuple[str, Row]]:
    header = _header_of(path, text)
    number, width = header.row, max(place for place, name in enumerate(header.names, 1) if name)
    lines = io.StringIO(text, newline="")
    list(islice(_cells(lines, header.separator, strict=False), header.row))  # A title may have any quotes in it.
    try:
        for number, cells in enumerate(_cells(lines, header.separator, strict=True), header.row + 1):
            if not any(cells) or [cell.lower() for cell in cells] in (header.names, ["```"]):  # or a Markdown fence
                continue
            if any(cells[width:]):
                raise UsageError(
                    f"{path}, row {number} has more cells than the header. "
                    f"Put double quotes around any text that holds {header.separator!r}."
                )
            cells = [cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell for cell in cells]
            row = dict.fromkeys(header.names, "") | dict(zip(header.names, cells, strict=False))
            yield f"row {number}", {name: cell for name, cell in row.items() if name}
    except csv.Error as error:
        raise UsageError(
            f"{path}, row {number + 1} cannot be read ({error}). "
            'Close each double quote that opens a cell, and write one inside it as "".'
        ) from error


def _cells(lines: Iterator[str], separator: str, strict: bool) -> Iterator[list[str]]:
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    return ([cell.replace("\r\n", "\n").strip() for cell in row] for row in rows)


def _header_of(path: Path, text: str) -> Header:
    """Of the first rows that name an input, under any separator, the one that names most of our columns."""
    found = []
    for separator in SEPARATORS:
        rows = _cells(io.StringIO(text, newline=""), separator, strict=False)
        with suppress(csv.Error):  # With the wrong separator, a cell may run on past the size limit.
            for number, cells in enumerate(islice(rows, HEADER_WITHIN), 1):
                names = {cell.lower() for cell in cells}
                if names & {"input", "inputs"}:
                    found.append((len(names.intersection(COLUMNS)), separator, number, cells))
    if not found:
        raise UsageError(
            f"{path} has no header with a column named input. "
            "Start it with the row input,expected, or inputs,outputs for LangSmith's form."
        )
    _, separator, number, cells = max(found, key=lambda candidate: candidate[0])
    return Header(separator, number, _names(cells, f"{path}, row {number}"))


def _names(typed: list[str], where: str) -> list[str]:
    names = [name.strip().lower() for name in typed]
    if twice := [name for name in COLUMNS if names.count(name) > 1]:
        raise UsageError(f"{where} names {twice[0]!r} twice. Remove or rename one.")
    return names
