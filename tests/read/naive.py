"""Slow, obvious readers and writers of each layout. Nothing here comes from the product."""

import csv
import json
from datetime import datetime


def prepare(events, authors=None):
    """Rows of (cascade, user, position, time) from (cascade, user, time) events and {cascade: (author, time)}."""
    authors = authors or {}
    cascades = {cascade: [] for cascade in authors}
    for cascade, user, time in events:
        cascades.setdefault(cascade, []).append((user, time))
    prepared = []
    for cascade, shares in cascades.items():
        shares.sort(key=lambda share: share[1])
        source, posted = authors.get(cascade) or shares[0]
        if posted is None and shares and shares[0][0] == source:
            posted = shares[0][1]
        adopters = {}
        for user, time in shares:
            if user != source:
                adopters.setdefault(user, time)
        rows = [(cascade, source, 0, posted)]
        for user, time in adopters.items():
            tied = len(rows) > 1 and rows[-1][3] == time
            rows.append((cascade, user, rows[-1][2] if tied else len(rows), time))
        prepared.append(rows)
    prepared.sort(key=lambda rows: min((row[3] for row in rows if row[3] is not None), default=float("inf")))
    return [row for rows in prepared for row in rows]


def rows(table):
    """A prepared Arrow table in the form that `prepare` gives."""
    return [
        (cascade, user, position, time.timestamp() if isinstance(time, datetime) else time)
        for cascade, user, position, time in zip(*table.to_pydict().values(), strict=True)
    ]


def _lines(path):
    return [line for line in path.read_text().splitlines() if line.strip()]


def read_csv(path, cascade, user, time):
    with path.open(newline="") as file:
        records = [{**record, None: path.stem} for record in csv.DictReader(file)]
    return [(r[cascade], r[user], float(r[time])) for r in records if r[cascade] and r[user]], {}


def read_one_file_each(folder):
    return [event for path in sorted(folder.iterdir()) for event in read_csv(path, None, "user_id", "time")[0]], {}


def read_topolstm(path):
    events, authors = [], {}
    for number, line in enumerate(_lines(path), 1):
        source, *words = line.split()
        authors[str(number)] = source, None
        events += [(str(number), user, float(time)) for user, time in zip(words[::2], words[1::2], strict=True)]
    return events, authors


def read_mshgat(path):
    events, authors = [], {}
    for number, line in enumerate(_lines(path), 1):
        for words in map(str.split, line.split(",")):
            if len(words) == 3:
                authors[str(number)] = words[0], None
            if len(words) > 1:
                events.append((str(number), words[-2], float(words[-1])))
    return events, authors


def read_forest(path):
    entries = ((number, entry.split(",")) for number, line in enumerate(_lines(path), 1) for entry in line.split())
    return [(str(number), user, float(time)) for number, (user, time) in entries], {}


def read_users_times(path):
    events = []
    for number, line in enumerate(_lines(path), 1):
        users, times = (half.split(",") for half in line.split(":"))
        events += [(str(number), user, float(time)) for user, time in zip(users, times, strict=True)]
    return events, {}


def read_deephawkes(path):
    events, authors = [], {}
    for line in _lines(path):
        cascade, source, posted, _, paths = line.split("\t")
        authors[cascade] = source, float(posted)
        for steps, delay in (entry.split(":") for entry in paths.split()):
            events.append((cascade, steps.split("/")[-1], float(posted) + float(delay)))
    return events, authors


def read_netinf(path):
    nodes, cascades = path.read_text().split("\n\n")
    names = dict(line.split(",") for line in nodes.splitlines())
    events = []
    for number, line in enumerate(cascades.splitlines(), 1):
        words = line.split(",")
        events += [(str(number), names[u], float(t)) for u, t in zip(words[::2], words[1::2], strict=True)]
    return events, {}


def read_tweets(path):
    def when(post):
        return datetime.strptime(post["created_at"], "%a %b %d %H:%M:%S %z %Y").timestamp()

    events, authors = [], {}
    for post in map(json.loads, _lines(path)):
        original = post.get("retweeted_status") or post
        authors[original["id_str"]] = original["user"]["id_str"], when(original)
        events.append((original["id_str"], post["user"]["id_str"], when(post)))
    return events, authors


def write(layout, cascades):
    """The text of a file, from {id: [(user, time), ...]}. Users must be whole numbers for netinf and digg."""
    return "".join(line + "\n" for line in WRITERS[layout](cascades))


def _each_line(line):
    return lambda cascades: [line(cascade, shares) for cascade, shares in cascades.items()]


def _each_event(line, *head):
    return lambda cascades: [*head, *(line(c, *share) for c, shares in cascades.items() for share in shares)]


def _pairs(shares, inside, between):
    return between.join(f"{user}{inside}{time}" for user, time in shares)


def _deephawkes(cascade, shares):
    source, posted = shares[0]
    paths = [f"{source}:0", *(f"{source}/{user}:{time - posted}" for user, time in shares[1:])]
    return f"{cascade}\t{source}\t{posted}\t{len(paths) - 1}\t{' '.join(paths)}"


def _with_nodes(line):
    def lines(cascades):
        users = dict.fromkeys(user for shares in cascades.values() for user, _ in shares)
        return [*(f"{user},{user}" for user in users), "", *_each_line(line)(cascades)]

    return lines


WRITERS = {
    "table": _each_event(lambda c, user, time: f"{c},{user},{time}", "cascade,user,time"),
    "digg": _each_event(lambda c, user, time: f'"{time}","{user}","{c}"'),
    "konect": _each_event(lambda c, user, time: f"{user} {c}  1\t{time}", "% bip unweighted", "% 1 2 3"),
    "topo-lstm": _each_line(lambda _, shares: f"{shares[0][0]} {_pairs(shares[1:], ' ', ' ')}"),
    "ms-hgat": _each_line(lambda _, shares: _pairs(shares, " ", ",") + ","),
    "forest": _each_line(lambda _, shares: _pairs(shares, ",", " ")),
    "users-times": _each_line(lambda _, shares: ":".join(",".join(map(str, x)) for x in zip(*shares, strict=True))),
    "deephawkes": _each_line(_deephawkes),
    "netinf": _with_nodes(lambda _, shares: _pairs(shares, ",", ",")),
    "infopath": _with_nodes(lambda cascade, shares: f"{cascade};{_pairs(shares, ',', ',')}"),
}
