import json
import re
import shutil

import pyarrow.compute as pc
import pytest
from playwright.sync_api import sync_playwright

import iae_fast
from tests.logs import simulated_model, simulated_split

MARKUP = '</td><script>document.title="run"</script><img src=x onerror=alert(1)>{{7*7}}$\\x'


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs the program chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    simulated_model().report(path := tmp_path_factory.mktemp("page") / "report.html")
    return path


def opened(browser, path, width=1100):
    """The page, which must load without an error and without asking for anything else."""
    page, events = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)
    page.goto(path.as_uri())
    assert events == [path.as_uri()]
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    return page


def column(table, number):
    return table.locator(f"tbody tr:visible td:nth-child({number})").all_inner_texts()


def test_the_page_shows_what_the_commands_give(browser, path):
    page, model = opened(browser, path), simulated_model()
    forecast = model.forecast(running=True, within="24h")
    assert column(page.locator("table", has_text="shares so far"), 1) == forecast["cascade"].to_pylist()
    ranked = model.rank(running=True, within="24h", top=5, explain=True)
    ranked = ranked.filter(pc.equal(ranked["cascade"], forecast["cascade"][0]))
    first = page.locator("article table").first
    assert (column(first, 1), column(first, 3)) == (ranked["user"].to_pylist(), ranked["explanation"].to_pylist())
    assert column(page.locator("table", has_text="people in all"), 2) == model.seeds(20)["user"].to_pylist()
    assert column(page.locator("table", has_text="covered %"), 2) == model.watch(50)["user"].to_pylist()
    assert iae_fast.backtest(simulated_split().train, within="24h").verdict in page.locator(".verdict").inner_text()


def test_tables_sort_as_numbers_and_filter(browser, path):
    page = opened(browser, path)
    table = page.locator("table", has_text="covered %")
    for ranks in (range(1, 51), range(50, 0, -1)):
        table.get_by_role("button", name="rank").click()
        assert column(table, 1) == list(map(str, ranks))
    users = column(table, 2)
    page.locator(".columns", has=table).get_by_role("searchbox").fill(" U1")
    assert column(table, 2) == [user for user in users if "u1" in user] != users


def test_the_page_fits_a_phone_and_prints_whole(browser, path):
    page = opened(browser, path, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.set_viewport_size({"width": 720, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate("[...document.querySelectorAll('.scroll')].every(box => box.scrollHeight <= box.clientHeight)")
    assert not page.locator("input:visible").count()


def test_hostile_and_huge_ids_stay_text_in_a_small_page(browser, tmp_path):
    log = iae_fast.simulate(2500, 500, 40, 4)
    log = log.set_column(0, "cascade", pc.binary_join_element_wise('"' * 3000, log["cascade"], ""))
    log = log.set_column(1, "user", pc.binary_join_element_wise(MARKUP, log["user"], ""))
    # Squeezed into a short time, so that most cascades are still running.
    start = pc.extract_regex(log["cascade"], r"m(?P<n>\d+)").combine_chunks().field(0).cast("int64").to_numpy()
    iae_fast.fit(log.set_column(2, "time", [log["time"].to_numpy() - 3000 * start])).report(tmp_path / "page.html")
    page = opened(browser, tmp_path / "page.html", width=360)
    assert (tmp_path / "page.html").stat().st_size < 2e6
    assert page.title().startswith("What is spreading")
    assert MARKUP in column(page.locator("table", has_text="people in all"), 2)[0]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(
    "log",
    [[["a", "b"]], [["a", "b", "c"], ["b", "c"]] * 20, [[("a", 0), ("b", 5)]] * 30, [[("a", 1), ("b", 5)], [("b", 9)]]],
    ids=["one cascade", "no times", "no shared clock", "tiny"],
)
def test_a_log_that_cannot_be_tested_gets_a_page_that_says_so(log, tmp_path):
    assert "could not be tested" in iae_fast.fit(log).report(tmp_path / "page.html")[-1]
    assert not re.search(
        r"\b(nan|inf|None)\b", re.sub(r"base64,[^\"]*", "", (tmp_path / "page.html").read_text("utf-8"))
    )


def test_the_command_prints_the_summary_and_spares_its_model(cli, tmp_path):
    simulated_model().save(tmp_path / "model")
    assert "also an input" in cli("report", "model", "-o", "model", ok=False).stderr
    summary = json.loads(cli("report", "model", "-o", "page.html", "--within", "6h", "--json").stdout)["summary"]
    assert "within 6h" in summary[1]
    assert summary[1] in (tmp_path / "page.html").read_text("utf-8")
