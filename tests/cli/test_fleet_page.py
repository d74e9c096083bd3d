"""The page that `report` makes of a batch."""

import re

import pytest
from support import schemas
from support.shelf import VERDICT_CODES, by_serial, drive


def units(prefix, count, *keys):
    return [drive(f"{prefix}{i:02}", "spread=0.02", *keys) for i in range(count)]


def fleet(sgsmr, *drives):
    result = sgsmr.json("qualify", *drives, "--out", "shelf", code=VERDICT_CODES)
    schemas.check_result(result)
    sgsmr.run("report", "shelf", "--out", "fleet.html")
    return result, (sgsmr.folder / "fleet.html").read_text()


def test_failures_come_first_and_lead_to_their_sheets(sgsmr):
    result, page = fleet(sgsmr, *units("GOOD", 30), drive("SLOW", "speed=0.6"), drive("BAD", "bad=0"))
    assert page.index("Not accepted: 2") < page.index('data-chart="spread"') < page.index("Passed: 30")
    sheets = dict(re.findall(r'<h2 id="([^"]+)">([^<]+)<', page))
    links = dict(re.findall(r'<a href="#([^"]+)">([^<]+)<', page))
    assert links == sheets and set(links.values()) == {"SLOW", "BAD"}, "so many passes get no sheets"

    chart = page.split('data-chart="spread"')[1].split("</figure>")[0]
    written, pointed_at = re.findall(r">(\w+)</text>", chart), re.findall(r"<title>(\w+): ", chart)
    assert "SLOW" in written and {*written, *pointed_at} >= set(by_serial(result)) - {"BAD"}


@pytest.mark.parametrize("speed, is_split", [(0.93, True), (1, False)])
def test_a_model_is_split_by_firmware_only_where_the_speeds_differ(sgsmr, speed, is_split):
    result, page = fleet(sgsmr, *units("A", 5, "firmware=OLD1"), *units("B", 4, "firmware=NEW2", f"speed={speed}"))
    mean, = (figure for figure in result["models"][0]["spreads"] if figure["name"] == "mean_rate")
    assert ("split by firmware" in page) == ("Firmware NEW2: 4 units</text>" in page) == is_split
    assert ("firmware_gap" in mean) == is_split
    if is_split:
        assert mean["firmware_gap"] == {"faster": "OLD1", "slower": "NEW2", "share": pytest.approx(0.07, abs=0.025)}
        assert "lower with NEW2 than with OLD1" in sgsmr.run("report", "shelf", "--markdown").stdout


def test_one_slow_unit_says_nothing_of_its_firmware(sgsmr):
    _, page = fleet(sgsmr, *units("A", 4, "firmware=OLD1"), drive("ODD", "firmware=NEW2", "speed=0.6"))
    assert "split by firmware" not in page


def test_the_normal_range_agrees_with_the_verdicts_when_most_units_are_slow(sgsmr):
    result, _ = fleet(sgsmr, *units("FAST", 3), *units("SLOW", 5, "speed=0.5"))
    mean, = (figure for figure in result["models"][0]["spreads"] if figure["name"] == "mean_rate")
    for unit in mean["units"]:
        accepted = by_serial(result)[unit["serial_number"]]["verdict"] == "pass"
        assert accepted == (unit["value"] >= mean["low"]) == unit["serial_number"].startswith("FAST") != unit["outlier"]


def test_a_run_in_the_batchs_own_folder_is_not_left_out_in_silence(sgsmr):
    sgsmr.run("surface", "sim:cmr,capacity=1G,bad=123456", "--out", "both", code=1)
    sgsmr.run("qualify", "sim:cmr", "--out", "both")
    for name, said in ("both", "also holds a single run"), ("both/run.json", "123456"):
        sgsmr.run("report", name, "--out", "page.html")
        assert said in (sgsmr.folder / "page.html").read_text()
