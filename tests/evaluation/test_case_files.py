import json
import zipfile
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from glassloop.config.errors import UsageError
from glassloop.evaluation.case_files import append_rows, read_rows

ROWS = [{"input": "Café, or tea?", "expected": "007"}, {"input": 'Say "a;b"\nthen stop', "expected": "1,5"}]
BODY = '"Café, or tea?",007\n"Say ""a;b""\nthen stop","1,5"\n'
CLEAN = "input,expected\n" + BODY


def rows_in(file, content):
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [row for _, row in read_rows(file)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        " Input , EXPECTED \n" + BODY,
        "Support questions,\nInput\n\n" + CLEAN,
        'The "good" ones\n"Final" draft\n' + CLEAN,
        "input,expected\n\n,\n" + BODY + ",\n \n",
        'sep=;\ninput;expected\nCafé, or tea?;007\n"Say ""a;b""\nthen stop";1,5',
        'input\texpected\nCafé, or tea?\t007\n"Say ""a;b""\nthen stop"\t1,5\n',
        ',expected,input,\n,007,"Café, or tea?",\n,"1,5","Say ""a;b""\nthen stop",\n',
        f"```csv\n{CLEAN}```\n",
        CLEAN + "input,expected\n",
        '\ufeff{"Input": "Café, or tea?", "expected": "007"}\r\n\r\n'
        '{"input": "Say \\"a;b\\"\\nthen stop", "Expected": "1,5"}',
    ],
)
def test_a_file_as_people_save_it_gives_the_same_rows(tmp_path, content):
    assert rows_in(tmp_path / "cases.txt", content) == ROWS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("cp1252"), "save it as CSV UTF-8"),
        ("", "no header"),
        ("question,answer\nHi,Hello\n", "no header with a column named input"),
        ("input,expected\nHi,Hello\nTea, or coffee?,Tea\n", "row 3 has more cells than the header"),
        ("input,expected,\nTea, or coffee?,Tea\n", "row 2 has more cells than the header"),
        ('input,expected\nHi,Hello\n"Tea?,Tea\nBye,Bye\n', "row 3 cannot be read"),
        ("input,Input\na,b\n", "names 'input' twice"),
        ('{"input": "Hi"}\n{"input": \n', "line 2 is not JSON"),
        ('{"input": "Hi"}\n["Hi"]\n', "line 2 is not a case"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        rows_in(tmp_path / "cases.csv", content)


def test_a_json_array_is_read_and_a_fault_in_it_is_placed(tmp_path):
    assert rows_in(tmp_path / "cases.json", json.dumps(ROWS, indent=2)) == ROWS
    with pytest.raises(UsageError, match="line 3 is not JSON"):
        rows_in(tmp_path / "cases.json", '[\n{"input": "Hi"}\n{"input": "Bye"}]')
    with pytest.raises(UsageError, match="item 2 is not a case"):
        rows_in(tmp_path / "cases.json", '[{"input": "Hi"}, "Bye"]')


def test_a_cell_may_be_long_and_a_context_keeps_its_letter_case(tmp_path):
    rows = rows_in(tmp_path / "cases.csv", f"input,Context.userId\nHi,{'x' * 150_000}\n")
    assert rows == [{"input": "Hi", "context.userId": "x" * 150_000}]


def workbook(**sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def read_workbook(book, folder):
    book.save(folder / "cases.xlsx")
    return list(read_rows(folder / "cases.xlsx"))


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    rows = [["My cases"], [], ["Input ", "expected", "__thread"], ["Sum", 7006652.0, "a"], [0.1 + 0.2, True], []]
    more, hidden = [["input", "expected"], ["When?", date(2026, 1, 2)]], [["input"], ["Old"]]
    book = workbook(Notes=[["Nothing here"]], First=rows, Second=more, Old=hidden)
    book["First"].merge_cells("C4:C5")
    book["Old"].sheet_state = "hidden"
    assert read_workbook(book, tmp_path) == [
        ("sheet First, row 4", {"input": "Sum", "expected": "7006652", "__thread": "a"}),
        ("sheet First, row 5", {"input": "0.3", "expected": "TRUE", "__thread": "a"}),
        ("sheet Second, row 2", {"input": "When?", "expected": "2026-01-02"}),
    ]


@pytest.mark.parametrize(
    ("value", "shown_as", "cause"),
    [("=1+1", "General", "formula with no result"), ("#N/A", "General", "shows the error"), (0.5, "0%", "format 0%")],
)
def test_a_cell_whose_text_is_not_certain_is_refused(tmp_path, value, shown_as, cause):
    book = workbook(Cases=[["input", "expected"], ["Hi", value]])
    book["Cases"]["B2"].number_format = shown_as
    with pytest.raises(UsageError, match=f"cell B2 .*{cause}"):
        read_workbook(book, tmp_path)


def test_a_workbook_that_is_damaged_or_huge_is_refused(tmp_path, monkeypatch):
    with pytest.raises(UsageError, match="cannot be read as a workbook"):
        rows_in(tmp_path / "cases.xlsx", CLEAN)
    book = workbook(Cases=[["input"], ["Hi"]])
    book["Cases"]["Z999999"] = "stray"
    with pytest.raises(UsageError, match="spans over"):
        read_workbook(book, tmp_path)
    monkeypatch.setattr("glassloop.evaluation.case_files.workbook.LARGEST_MB", 1)
    with zipfile.ZipFile(tmp_path / "cases.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 2_000_000)
    with pytest.raises(UsageError, match="when it is unpacked"):
        list(read_rows(tmp_path / "cases.xlsx"))


def test_a_row_is_added_in_the_files_own_form(tmp_path):
    file = tmp_path / "cases.csv"
    file.write_bytes(b"My cases\r\nExpected;Note;Input\r\nHello;old;Hi")
    append_rows(file, [{"input": "=1+1; or?", "expected": "2", "tools": ""}])
    assert file.read_bytes().endswith(b'Hello;old;Hi\r\n2;;"\'=1+1; or?"\r\n')
    append_rows(file, [{"input": "Bye", "expected": "", "tools": "add"}])
    assert file.read_bytes().startswith(b"My cases\r\nExpected;Note;Input;tools\r\nHello;old;Hi\r\n")
    assert [(row["input"], row["tools"]) for _, row in read_rows(file)] == [
        ("Hi", ""),
        ("=1+1; or?", ""),
        ("Bye", "add"),
    ]


CELL = st.text("a=+-@'\",;|\t\n é{", min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.fixed_dictionaries({"input": CELL, "expected": CELL}), min_size=1, max_size=3), st.booleans())
def test_added_rows_are_read_back_as_they_were_and_once_each(tmp_path_factory, rows, as_json):
    file = tmp_path_factory.mktemp("cases") / ("cases.jsonl" if as_json else "cases.csv")
    added = [row for row in [*rows, *rows] if append_rows(file, [row])]
    assert [row for _, row in read_rows(file)] == added == [row for n, row in enumerate(rows) if row not in rows[:n]]
