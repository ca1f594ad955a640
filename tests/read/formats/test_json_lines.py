import json

import pytest

PREPARED = [("m", "a", 0, 1), ("m", "b", 1, 2.5)]
RECORDS = [{"cascade": "m", "user": "b", "time": 2.5}, {"cascade": "m", "user": "a", "time": 1}]
TEXT = "".join(json.dumps(record) + "\n" for record in RECORDS)


@pytest.mark.parametrize(
    "text", [TEXT, f"# March\n{TEXT}// end\n", "\ufeff" + TEXT.replace("\n", "\r\n\r\n"), json.dumps(RECORDS, indent=1)]
)
def test_lines_and_lists(load, text):
    assert load(text) == PREPARED


def test_nested_fields_by_dotted_path(load):
    records = [{"of": {"key": r["cascade"]}, "user": {"id": r["user"]}, "at": {"s": r["time"]}} for r in RECORDS]
    assert load("\n".join(map(json.dumps, records)), cascade_column="of.key", time_column="at.s") == PREPARED


@pytest.mark.parametrize("ids", [[12345678901234567890, 12345678901234567891], ["007", 7, "NA"], [2**53 + 1, 2**53]])
def test_ids_keep_their_digits(load, ids):
    text = "\n".join(json.dumps({"cascade": 1, "user": user}) for user in ids)
    assert [row[1] for row in load(text)] == list(map(str, ids))


def test_a_cut_off_last_record_is_counted(summarise):
    summary = summarise(TEXT + '{"cascade": "m", "us')
    assert (summary.events, summary.cut_off_records) == (2, 1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"cascade": "m", "us', "not valid JSON"),
        ("[1, 2]", "expected a record"),
        ('{"cascade": "m", "user": ["c"], "time": 3}', "expected text or a number"),
        ('{"cascade": "m", "user": "c", "time": "soon"}', "the time 'soon'"),
        ('{"cascade": "m", "user": "c"}', "the time is missing"),
    ],
)
def test_a_malformed_record_names_its_line(refusal, line, cause):
    assert f"line 4: {cause}" in refusal(f"{TEXT}\n{line}\n{TEXT}")
