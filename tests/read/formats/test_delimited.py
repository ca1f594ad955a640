import pytest

TEXT = "cascade,user,time\nm,zoë,1000.5\nm,007,990\nm,7,12000\n"
PREPARED = [("m", "007", 0, 990), ("m", "zoë", 1, 1000.5), ("m", "7", 2, 12000)]
GERMAN = TEXT.replace(",", ";").replace(".", ",")
FORMS = {
    "tabs": TEXT.replace(",", "\t"),
    "bars": TEXT.replace(",", "|"),
    "spaces": TEXT.replace(",", " "),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("000", ".000"),
    "thousands commas": TEXT.replace(",", "\t").replace("000", ",000"),
    "thousands spaces": GERMAN.replace("000", "\u00a0000"),
    "separator hint": "sep=;\r\n" + GERMAN.replace("\n", "\r\n"),
    "title": "Cascade user report, March,\n,,\n\n" + TEXT,
    "mixed line ends": TEXT.replace("\n", "\r", 1).replace("\n", "\r\n", 1),
    "stray spaces": TEXT.replace(",", " , "),
    "quotes after spaces": TEXT.replace(",zoë", ', "zoë"'),
    "trailing separators": TEXT.replace("\n", ",\n"),
    "capitals": TEXT.replace("cascade,user,time", '"CASCADE","User",Time'),
    "notes over two lines": TEXT.replace("\n", ',"say\n""hi"""\n').replace('"say\n""hi"""', "note", 1),
    "unicode text from a spreadsheet": TEXT.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
def test_spreadsheet_form_changes_nothing(load, form):
    assert load(FORMS[form]) == PREPARED


def test_another_encoding_needs_its_flag(load, refusal):
    assert "line 2: the text is not utf-8. Name its encoding, as in --encoding" in refusal(TEXT.encode("cp1252"))
    assert load(TEXT.encode("cp1252"), encoding="cp1252") == PREPARED
    assert "not a known text encoding" in refusal(TEXT, encoding="klingon")


@pytest.mark.parametrize(("time", "comma", "point"), [("1,250", 1.25, 1250), ("1.250", 1250, 1.25)])
def test_decimals_or_thousands_are_never_guessed(load, refusal, time, comma, point):
    text = f"cascade;user;time\nm;a;0\nm;b;{time}\n"
    assert f"line 3: the time '{time}' may have decimals or thousands. Add --decimal-comma" in refusal(text)
    assert (load(text, decimal_comma=True)[1][3], load(text, decimal_comma=False)[1][3]) == (comma, point)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("m,c,3", "expected 4 columns, found 3"),
        ("m,c,3,x,y", "expected 4 columns, found 5"),
        ("m,c,inf,x", "the time 'inf'"),
        ('m,c,3,"never closed', "a quote opens a value"),
        ("m,4.45918E+17,3,x", "the id '4.45918E+17' was rounded"),
    ],
)
def test_a_malformed_row_names_file_line_and_cause(refusal, row, cause):
    text = f'Title\ncascade,user,time,note\nm,a,1,"two\nlines"\n\n \n{row}\nm,b,2,x\nm,d,4,"y"\n'
    assert f"log.csv, line 7: {cause}" in refusal(text)


@pytest.mark.parametrize("times", ["1700000001 1700000002 1700000003", "2024-03-01T10:00:01Z " * 3])
def test_a_time_that_is_cut_off_is_dropped(load, times):
    text = "cascade,user,time" + "".join(f"\nm,{user},{time}" for user, time in zip("abc", times.split(), strict=True))
    assert len(load(text)) == 3
    for lost in range(1, len(times.split()[0]) + 4):
        assert [row[1] for row in load(text[:-lost])] == ["a", "b"]


def test_a_bad_last_time_is_not_excused_as_cut_off(refusal):
    assert "line 4: the time 'yesterday'" in refusal("cascade,user,time\nm,a,1\nm,b,2\nm,c,yesterday")


def test_ids_stay_text(load):
    ids = ["007", "7", "NA", "null", "12345678901234567890", "12345678901234567891", "1e5", "7.0"]
    assert [row[1] for row in load("cascade,user\n" + "".join(f"m,{user}\n" for user in ids))] == ids


def test_authors_that_pandas_saved_as_floats_match_their_users(load):
    assert load("cascade,user,time,author\nm,7,1,\nm,8,2,7.0\n") == [("m", "7", 0, 1), ("m", "8", 1, 2)]


def test_rows_longer_than_a_block(load):
    assert len(load(f"cascade,user,time,text\nm,a,1,{'x' * 3_000_000}\nm,b,2,y\n")) == 2


def test_rows_may_be_wider_than_the_header_only_at_their_end(load, refusal):
    assert len(load("cascade,user,time\nm,a,1,\nm,b,2,\n")) == len(
        load("cascade,user,time,x\nm,a,1,5,6,7\nm,b,2,5,6,7\n")
    )
    assert "expected 3 columns, found 4" in refusal("cascade,user,time\n1,m,a,1\n2,m,b,2\n")


def test_dates_that_a_spreadsheet_turned_into_numbers(load):
    text = "cascade,user,time\nm,a,45352\nm,b,45352.4166666667\n"
    assert load(text) == load("cascade,user,time\nm,a,2024-03-01\nm,b,2024-03-01 10:00\n")
    assert load(text, trust_times=True)[0][3] == load(text.replace(".4166666667", ""))[0][3] == 45352
