"""What grew on a drive: `compare` of two readings, and `qualify --baseline`."""

import json
import shutil

import pytest
from support import schemas
from support.program import ROOT
from support.smartctl import written_report


def compare(sgsmr, a, b):
    result = sgsmr.json("compare", a, b)
    schemas.check_result(result)
    return result


def changes(result):
    return {row["name"]: row["change"] for row in result["health"]["counts"] if row.get("change")}


def rulings(holder):
    return {(concern["cause"], concern["verdict"]) for concern in holder["concerns"]}


@pytest.mark.parametrize("model", ["cmr", "sas"])
def test_two_captures_show_what_grew_in_either_order(sgsmr, model):
    sgsmr.run("capture", f"sim:{model},hours=100", "--out", "old")
    sgsmr.run("capture", f"sim:{model},hours=900,reallocated=9,crc=400,uncorrected=2", "--out", "new")
    forward, backward = compare(sgsmr, "old", "new"), compare(sgsmr, "new", "old")
    assert changes(forward).items() >= {"reallocated": 9, "uncorrectable": 2, "power_on_hours": 800}.items()
    assert changes(forward)["link_errors"] >= 400 and changes(backward) == changes(forward)
    assert (forward["health"]["earlier"], backward["health"]["earlier"]) == ("a", "b")
    assert rulings(forward["health"]) >= {("media", "fail"), ("link", "pass")}
    assert "was reset" in backward["notes"][0] and "notes" not in forward
    text = sgsmr.run("compare", "old", "new").stdout
    assert "it got worse" in text and "from 0 to 9" in text and "0 differences" not in text


def test_link_errors_alone_are_charged_to_the_link(sgsmr):
    result = compare(sgsmr, "sim:cmr", "sim:cmr,hours=50,crc=400")
    assert rulings(result["health"]) == {("link", "pass")} and "its link had errors" in result["summary"]


def test_a_new_prediction_of_failure_is_named(sgsmr):
    assert ("drive", "fail") in rulings(compare(sgsmr, "sim:cmr", "sim:cmr,hours=50,failing=1")["health"])


@pytest.mark.parametrize("other", ["sim:cmr,serial=OTHER,reallocated=9", "sim:ST8000AS0002,reallocated=9"])
def test_two_drives_have_counts_but_no_growth(sgsmr, other):
    result = compare(sgsmr, "sim:cmr", other)
    assert result["health"]["same_drive"] == "no" and changes(result) == {} and "concerns" not in result["health"]
    assert result["health"]["counts"][0].items() >= {"name": "reallocated", "a": 0, "b": 9}.items()


def test_a_masked_serial_makes_growth_conditional(sgsmr):
    sgsmr.run("capture", "sim:cmr", "--anonymize", "--out", "old")
    for later in "sim:cmr,hours=50,pending=3", "sim:cmr,hours=50,pending=3,serial=XXXXXXXX":
        result = compare(sgsmr, "old", later)
        assert result["health"]["same_drive"] == "unknown" and "If this is one drive" in result["summary"]
        assert changes(result)["pending"] == 3


def test_hours_that_ran_backwards_are_told_from_a_wrapped_clock(sgsmr):
    reset = compare(sgsmr, "sim:ST8000AS0002,hours=20000,farm-hours=20000", "sim:ST8000AS0002,hours=3,farm-hours=20100")
    assert reset["health"]["earlier"] == "a" and ("age", "inconclusive") in rulings(reset["health"])
    wrapped = compare(sgsmr, "sim:cmr,hours=65500", "sim:cmr,hours=64,reallocated=1")
    assert wrapped["health"]["earlier"] == "a" and changes(wrapped)["power_on_hours"] == 100


def test_a_drive_that_is_read_now_is_later_than_its_capture(sgsmr):
    sgsmr.run("capture", "sim:cmr,hours=30000", "--out", "old")
    result = compare(sgsmr, "old", "sim:cmr,hours=20")
    assert result["health"]["earlier"] == "a" and "ran backwards" in result["summary"]


def test_pending_sectors_that_went_away_do_not_swap_the_readings(sgsmr):
    result = compare(sgsmr, "sim:cmr,pending=8", "sim:cmr,hours=50")
    assert result["health"]["earlier"] == "a" and changes(result)["pending"] == -8
    assert rulings(result["health"]) == {("media", "pass")}


def compare_reports(sgsmr, a, b):
    (sgsmr.folder / "a.txt").write_text(written_report(**a))
    (sgsmr.folder / "b.txt").write_text(written_report(**b))
    return compare(sgsmr, "a.txt", "b.txt")


def test_the_dates_of_reports_show_a_reset(sgsmr):
    used = {"serial": "WD-A1B2", "hours": 30000, "cycles": 90, "reallocated": 7}
    result = compare_reports(sgsmr, {"serial": "WD-A1B2", "hours": 2, "date": "Tue Jun  1 10:00:00 2021"}, used)
    assert (result["health"]["earlier"], result["health"]["ordered_by"]) == ("b", "dates")
    assert ("age", "inconclusive") in rulings(result["health"]) and "ran backwards" in result["summary"]
    assert result["differences"] == []


def test_masked_reports_whose_counts_cross_are_not_one_drive(sgsmr):
    result = compare_reports(sgsmr, {"hours": 900, "cycles": 5}, {"hours": 100, "cycles": 50, "reallocated": 7})
    assert result["health"]["same_drive"] == "unlikely" and changes(result) == {}


def test_a_log_that_one_report_lacks_is_no_growth(sgsmr):
    statistics = """Device Statistics (GP Log 0x04)
Page  Offset Size        Value Flags Description
0x04  =====  =               =  ===  == General Errors Statistics (rev 1) ==
0x04  0x008  4              12  ---  Number of Reported Uncorrectable Errors
"""
    later = {"serial": "WD-A1B2", "hours": 200, "extra": statistics}
    assert changes(compare_reports(sgsmr, {"serial": "WD-A1B2"}, later)) == {"power_on_hours": 100}
    both = compare_reports(sgsmr, {"serial": "WD-A1B2", "extra": statistics.replace("12", " 2")}, later)
    assert changes(both)["uncorrectable"] == 10
    assert rulings(both["health"]) == {("media", "pass")}, "every other record contradicts this statistic"


def drives(**keys_by_serial):
    return [f"sim:cmr,capacity=8G,serial={serial},{keys}" for serial, keys in keys_by_serial.items()]


def by_serial(result):
    return {drive["serial_number"]: drive for drive in result["drives"]}


def test_a_batch_is_judged_against_its_baseline_also_once_that_is_gone(sgsmr):
    same = "hours=100"
    sgsmr.run("qualify", *drives(STEADY=same + ",reallocated=2", WORSE=same, CABLE=same, RESET=same), "--out", "old")
    later = drives(STEADY="hours=900,reallocated=2", WORSE="hours=900,reallocated=2", CABLE="hours=900,crc=400",
                   RESET="hours=1", NEW="hours=1")
    result = sgsmr.json("qualify", *later, "--baseline", "old", "--out", "new", code=1)
    schemas.check_result(result)
    schemas.check_stored_files(sgsmr.folder / "new")
    rows = by_serial(result)
    assert {serial: row["verdict"] for serial, row in rows.items()} == {
        "STEADY": "pass", "WORSE": "fail", "CABLE": "pass", "RESET": "inconclusive", "NEW": "pass"}
    assert "from 0 to 2 since the baseline" in rows["WORSE"]["reasons"][0]
    assert any("cable" in note and "from 0 to 400" in note for note in rows["CABLE"]["notes"])
    assert rows["NEW"]["baseline"] == {"found": False} and ("baseline", "pass") in rulings(rows["NEW"])
    assert rows["STEADY"]["baseline"]["growth"]["power_on_hours"] == 800

    shutil.rmtree(sgsmr.folder / "old")
    record = sgsmr.folder / "new/drives/WORSE/drive.json"
    stored = json.loads(record.read_text())
    del stored["finished"], stored["stages"]
    record.write_text(json.dumps(stored))
    assert "keeps its baseline" in sgsmr.run("qualify", "--resume", "new", "--baseline", "new", code=2).stderr
    for command in ("qualify", "--resume", "new"), ("status", "new"):
        again = by_serial(sgsmr.json(*command, code=1))
        assert {serial: row["reasons"] for serial, row in again.items()} == {s: r["reasons"] for s, r in rows.items()}
    text = " ".join(sgsmr.run("status", "new", code=1).stdout.split())
    assert "judged for 4 of 5 drives" in text and "NEW: It is not in the baseline" in text
    assert "CABLE: CRC errors grew from 0 to 400" in text


def test_the_first_release_stored_a_usable_baseline(sgsmr):
    old = ROOT / "tests/fixtures/version-1/qualification"
    name = json.loads((old / "batch.json").read_text())["drives"][0]["drive"].removesuffix(",pace=1")
    [row] = sgsmr.json("qualify", name + ",reallocated=3", "--baseline", old, "--out", "new", code=1)["drives"]
    assert row["baseline"]["growth"]["reallocated"] == 3 and ("media", "fail") in rulings(row)


def test_a_baseline_that_cannot_be_read_stops_the_batch_before_it_starts(sgsmr):
    (sgsmr.folder / "empty").mkdir()
    for folder, why in ("absent", "does not exist"), ("empty", "holds no qualification"):
        assert why in sgsmr.run("qualify", "sim:cmr", "--baseline", folder, "--out", "new", code=2).stderr
    assert not (sgsmr.folder / "new").exists()
