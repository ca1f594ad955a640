import io
import logging
from datetime import date, datetime, time

import pyarrow as pa
import pytest
import xlsxwriter

from iae_fast import prepare
from iae_fast.errors import InputError
from iae_fast.read.lists import read_user_list
from iae_fast.storage import tables
from iae_fast.storage.tables import write_tables

HEADER = ["cascade", "user", "time"]


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yy hh:mm", "strings_to_formulas": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            if name == "Hidden":
                sheet.hide()
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def test_titles_dates_and_numeric_ids(load):
    rows = [
        ["Shares in March"],
        [],
        HEADER,
        [901, "007", datetime(1970, 1, 2, 0, 0, 5)],
        [],
        [901, 7, date(1970, 1, 2)],
    ]
    assert load(workbook(Data=rows)) == [("901", "7", 0, 86400), ("901", "007", 1, 86405)]


def test_a_date_beside_a_time_of_day(load):
    rows = [[*HEADER, "date"], ["m", "a", time(0, 1), date(1970, 1, 2)], ["m", "b", time(0, 0), date(1970, 1, 3)]]
    assert load(workbook(Data=rows)) == [("m", "a", 0, 86460), ("m", "b", 1, 172800)]


def test_every_sheet_of_data_is_read_and_the_others_are_named(load, caplog):
    sheets = {"Notes": [["Read me"]], "May": [HEADER, ["m", "a", 1]], "June": [HEADER, ["m", "b", 2]], "Empty": []}
    with caplog.at_level(logging.INFO):
        assert [row[1] for row in load(workbook(**sheets, Hidden=[HEADER, ["m", "c", 3]]))] == ["a", "b"]
    assert "without a known header: 'Notes', 'Hidden'." in caplog.text


def test_a_long_number_serves_as_a_time_but_not_as_an_id(load, refusal):
    assert load(workbook(Data=[HEADER, ["m", "a", 1.7e15], ["m", "b", 1.7e15 + 1000]]))[1][3] == 1.7e15 + 1000
    assert "line 3: the id" in refusal(workbook(Data=[HEADER, ["m", "a", 1], ["m", 1234567890123456789, 2]]))


def test_a_stray_cell_far_away_is_refused(refusal):
    assert "spans more than the limit" in refusal(workbook(Data={0: HEADER, 1_000_000: [None] * 16_000 + ["x"]}))


def test_a_cascade_whose_cells_are_merged(load):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([HEADER, ["", "a", 1], ["", "b", 2]]):
            sheet.write_row(number, 0, row)
        sheet.merge_range("A2:A3", "m")
    assert load(file.getvalue()) == [("m", "a", 0, 1), ("m", "b", 1, 2)]


def test_a_list_of_users(save):
    assert read_user_list(save(workbook(Users=[["user"], ["007"], [7]]))).to_pylist() == ["007", "7"]


@pytest.mark.parametrize("times", [[1.5, 2], [datetime(2024, 3, 1), datetime(2024, 3, 2, 1, 2, 3)], ["1850-01-01"] * 2])
def test_what_is_written_reads_back_and_stays_text(tmp_path, times):
    ids = ["=1+1", "'=2", "007", "12345678901234567890", "<r><t>x</t></r>", "https://example.org", "李", "a_x0041_"]
    table = prepare({"cascade": ["m"] * len(ids), "user": ids, "time": times * 4})
    write_tables([table], tmp_path / "out.xlsx")
    assert prepare(tmp_path / "out.xlsx").equals(table)


def test_what_a_workbook_cannot_hold_is_refused_and_nothing_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 2)
    for users, cause in ((["a", "b", "c"], "at most 2 rows"), (["x" * 40_000], "32,767 characters")):
        with pytest.raises(InputError, match=cause):
            write_tables([pa.table({"user": users})], tmp_path / "out.xlsx")
    assert list(tmp_path.iterdir()) == []
