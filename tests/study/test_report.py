import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import pyarrow as pa
import pytest

from iae_fast import Parts, compare, sweep, write_report

MARKUP = '<script>alert(1)</script><img src=x onerror="alert(2)">&amp;{{7*7}}'
NAME = r"_<b>$\nope{$ 模型"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text.strip())

    def plots(self):
        """The texts of each image, all of which must be inside the page."""
        sources = [
            attributes["src"].split("data:image/svg+xml;base64,") for tag, attributes in self.tags if tag == "img"
        ]
        return [set(ElementTree.fromstring(base64.b64decode(data)).itertext()) for _, data in sources]


def test_the_page_stands_alone_with_every_table_and_plot(parts, tmp_path):
    compared = compare(parts, ["own", "iae"], seeds=1, tuned=False)
    write_report(tmp_path / "out.html", parts, compared, [sweep(parts, "dim", [2, 4])], "iae-fast compare log.csv")
    page = Page(tmp_path / "out.html")
    assert {"iae-fast compare log.csv", "map against dim", str(len(parts.test))} <= set(page.texts)
    assert {f"{score:.4f}" for score in compared.results["map@10"].to_pylist()} <= set(page.texts)
    assert ["fit time in seconds" in plot for plot in page.plots()] == [False, False, False, True, False]
    assert not [tag for tag, attributes in page.tags if "href" in attributes or (tag != "img" and "src" in attributes)]
    best = compared.results.sort_by([("map", "descending")])["method"][0]
    verdict = next(at for at, text in enumerate(page.texts) if text.startswith(f"Who will share it? {best} scores"))
    assert verdict < page.texts.index("The data")


@pytest.mark.filterwarnings("error")
def test_ids_names_and_commands_full_of_markup_stay_text(tmp_path):
    parts = Parts({"m": [MARKUP, "a", "b"], "n": [MARKUP, "b"]}, test={"x": [MARKUP, "b", "a"]})
    compared = compare(parts, ["own"], predictions={NAME: pa.table({"source": [MARKUP], "user": ["a"], "rank": [1]})})
    compared.failures["dce"] = f"Bad {MARKUP}"
    write_report(tmp_path / "out.html", parts, compared, command=f"run {MARKUP}")
    page = Page(tmp_path / "out.html")
    assert {MARKUP, NAME, f"Bad {MARKUP}", f"run {MARKUP}"} <= set(page.texts)
    assert [tag for tag, _ in page.tags if tag in ("script", "b")] == ["script"]
    assert NAME in page.plots()[0]
