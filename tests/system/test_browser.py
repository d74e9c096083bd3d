"""Reports in a real browser."""

import re

import pytest
from support.browser import Browser, find_browser

DESKTOP, PHONE = 1100, 360

CHARTS = """[...document.querySelectorAll('figure')]
    .filter(figure => [...figure.querySelectorAll('div path')].some(path => path.getBBox().width > 100))
    .map(figure => figure.dataset.chart)"""
# The labels of charts that are cut off, too small to read, or that run into each other.
BAD_LABELS = """[...document.querySelectorAll('svg[role=img]')].flatMap(chart => {
    const labels = [...chart.querySelectorAll('text')]
        .map(text => ({text: text.textContent, box: text.getBoundingClientRect()}))
        .filter(label => label.box.width);
    const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
    return labels.filter(label => label.box.left < 0 || label.box.right > innerWidth || label.box.height < 11
            || labels.some(other => other != label && overlap(label.box, other.box)))
        .map(label => chart.ariaLabel + ': ' + label.text);
})"""
SQUEEZED_SENTENCES = """[...document.querySelectorAll('td.long')]
    .filter(cell => cell.offsetWidth < 120).map(cell => cell.textContent)"""
PAPER = "getComputedStyle(document.querySelector('article')).backgroundColor"
INK = "getComputedStyle(document.querySelector('svg text')).fill"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not find_browser():
        pytest.skip("no Chromium")
    browser = Browser(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


def check_page(browser, path, charts):
    for width in (DESKTOP, PHONE):
        browser.open(path, width)
        assert browser.complaints == []
        assert [url for url in browser.requests if not url.startswith("data:")] == [path.as_uri()]
        assert set(browser.evaluate(CHARTS)) == charts
        assert browser.evaluate("document.scripts.length") == 0
        assert browser.evaluate("document.documentElement.scrollWidth") <= width
        assert browser.evaluate(BAD_LABELS) == []
        assert browser.evaluate(SQUEEZED_SENTENCES) == []


def brightness(colour):
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3


def test_the_browser_notices_a_request_and_an_error(browser, tmp_path):
    (tmp_path / "faulty.html").write_text('<img src="missing.png"><script>missing()</script>')
    browser.open(tmp_path / "faulty.html")
    assert any(url.endswith("missing.png") for url in browser.requests)
    assert browser.complaints


def test_every_kind_of_chart(browser, sgsmr):
    drive = "sim:ST8000AS0002,cache=4G,period=24,model=<script>alert(1)</script>"
    sgsmr.run("cachemap", drive, "--chunk", "16M", "--out", "runs/random")
    sgsmr.run("cachemap", drive, "--pattern", "sequential", "--total", "6G", "--out", "runs/sequential", code=(0, 3))
    sgsmr.run("cachemap", "sim:ST8000AS0002,cache=2G,entries=20000", "--sweep", "--out", "runs/sweep")
    sgsmr.run("recover", "sim:ST8000AS0002", "--out", "runs/recover")
    sgsmr.run("zones", "sim:WD6000HLHX", "--out", "runs/zones")
    sgsmr.run("iops", "sim:WD6000HLHX", "--out", "runs/iops")
    sgsmr.run("surface", "sim:cmr,capacity=4G,bad=900000", "--out", "runs/surface", code=1)
    sgsmr.run("report", "runs", "sim:WD6000HLHX,hours=500", "--out", "page.html", "--svg", "svg")
    page = sgsmr.folder / "page.html"
    check_page(browser, page, {
        "throughput", "timeline", "stalls", "latency", "sweep", "recovery", "zones", "iops", "iops-latency",
        "seek", "surface", "surface-latency", "temperature",
    })

    for scheme, media, dark in (("light", "screen", False), ("dark", "screen", True), ("dark", "print", False)):
        browser.open(page, scheme=scheme, media=media)
        assert (brightness(browser.evaluate(PAPER)) < 128) == dark
        assert (brightness(browser.evaluate(INK)) > 128) == dark
    sheets = browser.evaluate("document.querySelectorAll('article').length")
    assert len(re.findall(rb"/Type /Page\b", browser.printed())) >= sheets == 9

    browser.open(sgsmr.folder / "svg/01-throughput.svg")
    assert browser.complaints == []
    assert "SIMULATED" in browser.evaluate("document.querySelector('svg').textContent")


def test_the_fleet_page_and_a_sheet(browser, sgsmr):
    def units(count, firmware, speed):
        drive = f"sim:cmr,capacity=2G,spread=0.02,firmware={firmware},speed={speed}"
        return [f"{drive},serial=WD-WX{firmware}{speed * 100:.0f}D{i:04}" for i in range(count)]

    sgsmr.run("qualify", *units(30, "A1", 1), *units(14, "B2", 0.95), *units(5, "A1", 0.6), "--out", "shelf", code=1)
    sgsmr.run("report", "shelf", "--out", "fleet.html")
    check_page(browser, sgsmr.folder / "fleet.html", {"spread", "zones"})
    browser.evaluate("document.querySelector('td a').click()")
    assert browser.evaluate("document.querySelector(':target').textContent") == "WD-WXA160D0000"
    sgsmr.run("report", "shelf/drives/WD-WXA160D0000", "--out", "sheet.html")
    check_page(browser, sgsmr.folder / "sheet.html", {"zones", "surface", "surface-latency", "iops", "seek"})


@pytest.mark.parametrize("logs, flags, charts", [
    ("st8000as0002/fill-4k-span500g_lat.log.gz", [], {"throughput", "timeline", "stalls", "latency"}),
    ("st8000as0022/fill-512k-span*-flush.bw.gz", ["--chunk", "512K"], {"throughput", "timeline", "stalls", "latency"}),
    ("gudkov/hdd-160g-zones.extracted.tsv", [], {"zones"}),
    ("fio-plot/samsung-f1-*.json", [], {"iops", "iops-latency"}),
])
def test_real_traces(browser, sgsmr, shared, logs, flags, charts):
    sgsmr.run("report", *sorted((shared / "traces").glob(logs)), *flags, "--out", "page.html")
    check_page(browser, sgsmr.folder / "page.html", charts)
