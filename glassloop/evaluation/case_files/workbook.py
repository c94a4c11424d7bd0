"""Cases in an Excel workbook. Each visible sheet that has a column named input is read."""

import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.worksheet.worksheet import Worksheet

from glassloop.config.errors import UsageError

from .columns import HEADER_WITHIN, LARGEST_MB, NO_HEADER, Row, column_names, header_score, is_ours, row_of

MOST_CELLS = 2_000_000  # in a sheet, the empty ones between its corners included
PLAIN_FORMATS = ("General", "@", "0")

warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions that it would not save again


def workbook_rows(path: Path) -> Iterator[tuple[str, Row]]:
    values, formulas = _open(path, data_only=True), _open(path, data_only=False)
    visible = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
    headers = {sheet: number for sheet in visible if (number := _header_row(path, sheet))}
    if not headers:
        raise UsageError(f"{path} {NO_HEADER}")
    for sheet, header in headers.items():
        on_sheet = f"sheet {sheet.title}, " if len(headers) > 1 else ""
        names = column_names([_text(cell.value) for cell in sheet[header]], f"{path}, {on_sheet}row {header}")
        first_of = _merged_downwards(sheet)
        for number, cells in enumerate(sheet.iter_rows(min_row=header + 1), header + 1):
            filled = [first_of.get((number, column), cell) for column, cell in enumerate(cells, 1)]
            for name, cell in zip(names, filled, strict=True):
                if is_ours(name) and (problem := _problem(cell, formulas[sheet.title][cell.coordinate])):
                    raise UsageError(f"{path}, {on_sheet}cell {cell.coordinate} {problem}")
            if row := row_of(names, [_text(cell.value) for cell in filled]):
                yield f"{on_sheet}row {number}", row


def _open(path: Path, data_only: bool) -> Workbook:
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= LARGEST_MB * 1e6:
            with path.open("rb") as file:
                return load_workbook(file, data_only=data_only, keep_links=False)
    except Exception as error:  # a damaged file can raise nearly anything
        raise UsageError(f"{path} cannot be read as a workbook. Save it again as .xlsx, with no password.") from error
    raise UsageError(f"{path} is over the limit of {LARGEST_MB} MB when it is unpacked. Split it into several files.")


def _header_row(path: Path, sheet: Worksheet) -> int:
    """Its number, or 0 if the sheet has none."""
    rows = sheet.iter_rows(max_row=min(sheet.max_row, HEADER_WITHIN), values_only=True)
    scores = [header_score([_text(value) for value in row]) for row in rows]
    if not any(scores):
        return 0
    if sheet.max_row * sheet.max_column > MOST_CELLS:
        raise UsageError(f"{path}, sheet {sheet.title} spans over {MOST_CELLS:,} cells. Copy its cases to a new sheet.")
    return scores.index(max(scores)) + 1


def _merged_downwards(sheet: Worksheet) -> dict[tuple[int, int], Any]:
    """A cell that is merged over several rows, such as a thread's name, counts in each. By row and column."""
    merges = sheet.merged_cells.ranges
    return {place: sheet.cell(merged.min_row, merged.min_col) for merged in merges for place in merged.left}


def _problem(cell: Any, as_typed: Any) -> str:
    """Why the cell's value may not be what the spreadsheet shows."""
    if cell.data_type == "e":
        return f"shows the error {cell.value}. Correct it."
    if cell.value is None:
        never_computed = as_typed.data_type == "f" and cell.data_type != "str"  # a formula that gave "" is a "str"
        return "has a formula with no result. Open the file in a spreadsheet, and save it." if never_computed else ""
    is_iso_date = cell.is_date and cell.number_format.replace("\\", "").lower() == "yyyy-mm-dd"
    if isinstance(cell.value, str | bool) or is_iso_date or cell.number_format in PLAIN_FORMATS:
        return ""
    return (
        f"holds {_text(cell.value)} and shows it in the format {cell.number_format}, so its text is not certain. "
        "Format the cell as text, and type it again."
    )


def _text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()  # as the spreadsheet shows it, and saves it in CSV
        case float():
            return f"{value:.15g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value).replace("_x000D_", "").replace("\r\n", "\n").strip()
