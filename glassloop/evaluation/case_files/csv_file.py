"""Cases in CSV, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from glassloop.config.errors import UsageError

from .columns import HEADER_WITHIN, LARGEST_MB, NO_HEADER, Row, column_names, header_score, row_of

SEPARATORS = ",;\t|"
FORMULA = re.compile(r"'*\s*[=+@-]")  # how a cell starts that a spreadsheet would compute

csv.field_size_limit(max(csv.field_size_limit(), LARGEST_MB * 10**6))  # a cell may be as large as the file


@dataclass(frozen=True)
class CsvHeader:
    separator: str
    row: int  # counted from 1, as a spreadsheet does
    names: list[str]


def csv_rows(path: Path, text: str) -> Iterator[tuple[str, Row]]:
    header = _header_of(path, text)
    number, width = header.row, max(place for place, name in enumerate(header.names, 1) if name)
    try:
        for number, cells in enumerate(_cells(_after(header, text), header.separator, strict=True), header.row + 1):
            if any(cells[width:]):
                raise UsageError(
                    f"{path}, row {number} has more cells than the header. "
                    f"Put double quotes around any text that holds {header.separator!r}."
                )
            cells = [cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell for cell in cells]
            if cells != ["```"] and (row := row_of(header.names, cells)):  # or it is a Markdown fence
                yield f"row {number}", row
    except csv.Error as error:
        raise UsageError(
            f"{path}, row {number + 1} cannot be read ({error}). "
            'Close each double quote that opens a cell, and write one inside it as "".'
        ) from error


def with_rows(path: Path, text: str, rows: Sequence[dict[str, str]], newline: str) -> str:
    """The file's text with these rows at its end. The header gains any column that they need."""
    if not text.strip():
        text = ",".join(name for name in rows[0] if name in ("input", "expected", "tools")) + newline
    header = _header_of(path, text)
    missing = list(dict.fromkeys(name for row in rows for name in row if row[name] and name not in header.names))
    written = io.StringIO(newline="")
    writer = csv.writer(written, delimiter=header.separator, lineterminator=newline)
    end_of_header = _after(header, text).tell() if missing else 0
    if missing:
        written.write(text[:end_of_header].rstrip("\r\n") + header.separator)
        writer.writerow(missing)
    written.write(text[end_of_header:])
    for row in rows:
        writer.writerow(as_text_cell(row.get(name, "")) for name in [*header.names, *missing])
    return written.getvalue()


def as_text_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the text as a formula. `csv_rows` takes it off again."""
    return f"'{text}" if FORMULA.match(text) else text


def _cells(lines: Iterator[str], separator: str, strict: bool) -> Iterator[list[str]]:
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    return ([cell.replace("\r\n", "\n").strip() for cell in row] for row in rows)


def _after(header: CsvHeader, text: str) -> io.StringIO:
    lines = io.StringIO(text, newline="")
    list(islice(_cells(lines, header.separator, strict=False), header.row))  # A title may have any quotes in it.
    return lines


def _header_of(path: Path, text: str) -> CsvHeader:
    """Of the first rows that name an input, under any separator, the one that names most of our columns."""
    found = []
    for separator in SEPARATORS:
        rows = _cells(io.StringIO(text, newline=""), separator, strict=False)
        with suppress(csv.Error):
            for number, cells in enumerate(islice(rows, HEADER_WITHIN), 1):
                if score := header_score(cells):
                    found.append((score, separator, number, cells))
    if not found:
        raise UsageError(f"{path} {NO_HEADER}")
    _, separator, number, cells = max(found, key=lambda candidate: candidate[0])
    return CsvHeader(separator, number, column_names(cells, f"{path}, row {number}"))
