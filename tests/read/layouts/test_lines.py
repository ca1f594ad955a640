"""Seeded random cascades through every text layout."""

import random
import re

import pytest

from iae_fast import ReadOptions, prepare
from iae_fast.errors import InputError
from iae_fast.read import lines
from iae_fast.read.log import read
from tests.read import naive

LAYOUTS = list(naive.WRITERS)
ODD_IDS = ["007", "7", "NA", "null", "zoë", "@jack", "-1", "12345678901234567890", "李", "x_y"]


def random_cascades(seed, layout="digg"):
    """With ties, repeats and unsorted adopters. Ids are 1, 2, ..., as layouts without any make them up."""
    chance = random.Random(seed)
    users = [str(n) for n in range(12)] + ([] if layout in ("digg", "konect", "netinf", "infopath") else ODD_IDS)
    cascades = {}
    for cascade in range(1, chance.randint(4, 9)):
        start = 1_240_000_000 + chance.randrange(1000)
        source, first = chance.sample(users, 2)
        adopters = [first, *chance.choices([user for user in users if user != source], k=cascade % 3 * 3 + 1)]
        cascades[str(cascade)] = [(source, start), *((user, start + chance.randint(1, 6)) for user in adopters)]
    return cascades


def expected(cascades, layout):
    events = [(cascade, *share) for cascade, shares in cascades.items() for share in shares]
    if layout != "topo-lstm":
        return naive.prepare(events)
    authors = {cascade: (shares[0][0], None) for cascade, shares in cascades.items()}
    return naive.prepare([event for event in events if event[1] != authors[event[0]][0]], authors)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_is_recognised_and_equals_the_naive_reading(load, layout):
    for seed in range(25):
        cascades = random_cascades(seed, layout)
        text = naive.write(layout, cascades)
        assert load(text) == load(text, layout=layout) == expected(cascades, layout)


def test_the_same_events_give_the_same_table_in_every_layout(save):
    cascades = random_cascades(0)
    plain = prepare(save(naive.write("table", cascades)))
    for layout in set(LAYOUTS) - {"topo-lstm"}:
        assert prepare(save(naive.write(layout, cascades))).equals(plain), layout


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "blank lines at the end": lambda text: text + "\n \n",
    "spaces at line ends": lambda text: text.replace("\n", " \n").replace('" ', '"'),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("form", FORMS)
def test_saved_form_changes_nothing(load, layout, form):
    cascades = random_cascades(1, layout)
    assert load(FORMS[form](naive.write(layout, cascades))) == expected(cascades, layout)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_blocks_join_up(load, monkeypatch, layout):
    monkeypatch.setattr(lines, "MIB", 10)
    cascades = random_cascades(2, layout)
    assert load(FORMS["crlf"](naive.write(layout, cascades))) == expected(cascades, layout)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_cut_anywhere_in_the_last_line_never_moves_a_source(save, layout):
    cascades = random_cascades(3)
    text = naive.write(layout, cascades).rstrip()
    whole = expected(cascades, layout)
    sources = {cascade: user for cascade, user, position, _ in whole if position == 0}
    last, cuts = list(cascades)[-1], 0
    for end in range(text.rindex("\n") + 2, len(text)):
        reading = read(save(text[:end]), ReadOptions(layout=layout))
        rows = naive.rows(reading.cascades.to_table())
        assert [row for row in rows if row[0] != last] == [row for row in whole if row[0] != last]
        assert all(sources[row[0]].startswith(row[1]) for row in rows if row[2] == 0), text[:end]
        cuts += reading.summary.cut_off_records
    assert cuts


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_bad_time_names_its_line(refusal, layout):
    rows = naive.write(layout, random_cascades(4, layout)).splitlines()
    rows[-2] = re.sub(r"124000\d{4}", "soon", rows[-2], count=1)
    assert f"log.csv, line {len(rows) - 1}: the time 'soon'" in refusal("\r\n".join(rows) + "\r\n", layout=layout)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_damage_gives_cascades_or_a_message(save, layout):
    chance = random.Random(5)
    text = naive.write(layout, random_cascades(5, layout)).encode()
    refused = 0
    for attempt in range(60):
        damaged = bytearray(text)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(damaged))
            damaged[at : at + chance.randint(0, 12)] = bytes(
                chance.choices(b' ,;:/\t\n\r"%e.-\xff0', k=chance.randint(0, 2))
            )
        try:
            table = prepare(
                save(bytes(damaged)), ReadOptions(layout=layout if attempt % 2 else None, trust_times=attempt < 40)
            )
        except InputError:
            refused += 1
        else:
            table.validate(full=True)
            assert len({row[:2] for row in naive.rows(table)}) == len(table)
    assert 0 < refused < 60


def test_mshgat_may_name_a_source_without_a_time(load):
    assert load("a b 5,c 6,\nb 1,a 2,\n") == [
        ("2", "b", 0, 1),
        ("2", "a", 1, 2),
        ("1", "a", 0, None),
        ("1", "b", 1, 5),
        ("1", "c", 2, 6),
    ]


def test_a_last_user_without_a_time_is_cut_off_even_before_a_line_end(summarise):
    summary = summarise("a 1,b 2,\nc 3,d 4,e\n")
    assert (summary.events, summary.cut_off_records) == (4, 1)


@pytest.mark.parametrize("line", ["0,0.0,1,2.5", "0,0.0;1,2.5", "1;0,0.0,1,2.5"])
def test_netinf_users_get_their_names(load, line):
    assert load(f"0,ann.org\n1,bob.com\n\n{line}\n") == [("1", "ann.org", 0, 0), ("1", "bob.com", 1, 2.5)]


def test_netinf_users_who_share_a_name_keep_their_ids(load):
    assert [row[1] for row in load("0,node\n1,node\n\n0,0.0,1,2.5\n")] == ["0", "1"]


@pytest.mark.parametrize("separator", ",;\t")
def test_digg_votes_saved_again_by_a_spreadsheet(load, separator):
    text = naive.write("digg", random_cascades(6))
    assert load(text.replace('"', "").replace(",", separator)) == load(text)


def test_infopath_needs_its_ids(refusal):
    assert "line 5: the cascade's id is missing" in refusal("0,a\n1,b\n\n7;0,0,1,2\n;1,0,0,2\n8;0,0,1,2\n")


def test_deephawkes_with_a_field_missing_is_refused(refusal):
    assert "line 1: expected a count" in refusal("\ta\t100\t2\ta:0 a/b:5\n8\tb\t200\t1\tb:0 b/a:5\n")


@pytest.mark.parametrize("text", ["1 2 3\n1 4 5\n", "Votes\n1 2 3\n1 4 5\n2 4 6\n2", "1 2 3 4 5\n" * 9])
def test_a_table_without_a_header_is_not_taken_for_topolstm(refusal, text):
    assert "--layout" in refusal(text)
