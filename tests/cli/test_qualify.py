"""The verdicts of `qualify`, and what `status` and `report` make of them."""

import csv
import io
import json
import shutil

import pytest
from support import schemas
from support.shelf import BRIEF, VERDICT_CODES, by_serial, dossier, drive, rulings

FILL = "[plan]\nformat_version = 1\n[cachemap]\ntotal = 3G\n"


def qualify(sgsmr, *words, plan=BRIEF, out="shelf", code=VERDICT_CODES):
    if "\n" in plan:
        (sgsmr.folder / "plan.ini").write_text(plan)
    return sgsmr.json("qualify", *words, "--plan", "plan.ini" if "\n" in plan else plan, "--out", out, code=code)


def stages_run(row):
    return [stage["name"] for stage in row["stages"] if stage["state"] != "not-run"]


def test_the_quick_plan_only_reads_and_takes_under_ten_minutes(sgsmr):
    result = qualify(sgsmr, "sim:WD6000HLHX,serial=A", "sim:sas,serial=B,ecc=3402958289", "sim:host-managed,serial=C",
                     plan="quick", code=0)
    assert (result["verdict"], result["simulated"], result["reasons"]) == ("pass", True, [])
    for row in result["drives"]:
        assert row["drive_seconds"] < 600 and row["reasons"] == []
        assert stages_run(row) == ["health-before", "surface-sample", "zones", "iops", "health-after"]
        assert not any(stage.get("bytes_written") for stage in row["stages"])


def test_consent_that_the_plan_does_not_use_is_pointed_out(sgsmr):
    consent = ("sim:cmr", "--destroy", "SIM0001")
    assert "only reads" in qualify(sgsmr, *consent, plan="quick", code=0)["notes"][0]
    assert "notes" not in qualify(sgsmr, *consent, "--dry-run", plan="standard", out="other", code=0)


def test_one_fill_gives_the_recording_the_cache_and_the_idle_time(sgsmr):
    result = qualify(sgsmr, "sim:ST8000AS0002", plan="standard", code=0)
    row, = result["drives"]
    assert row["recording"] == "dm-smr" and row["cache_bytes"] == pytest.approx(32 << 30, rel=0.05)
    assert [stage["name"] for stage in row["stages"] if stage.get("bytes_written")] == ["cachemap", "surface-read-back"]
    assert result["advice"][0]["idle_seconds"] == row["idle_seconds"] > 3600
    assert "Idle for" in sgsmr.run("status", "shelf").stdout


def test_each_fault_of_health_gets_its_reason(sgsmr):
    result = qualify(
        sgsmr, drive("OLDCRC", "crc=20"), drive("CRC", "crc=20", "crc-growth=100"),
        drive("GROWS", "reallocated-growth=300"), drive("PENDING", "pending=2"), drive("BLIND", "bridge=blocked"),
        drive("RAID", "raid"), drive("LOCKED", "locked"), code=1,
    )
    rows = by_serial(result)
    found = {serial: ruling for serial, ruling in rulings(result).items() if serial in ("OLDCRC", "CRC", "GROWS", "PENDING")}
    assert found == {"OLDCRC": ("pass",), "CRC": ("inconclusive", "link"), "GROWS": ("fail", "media"),
                     "PENDING": ("fail", "media")}
    assert [row["verdict"] for row in result["drives"]] == ["fail"] * 2 + ["inconclusive"] * 4 + ["pass"]
    assert "check the link and retest" in rows["CRC"]["reasons"][0] and "port" in rows["CRC"]["reasons"][0]
    assert any("20 CRC errors" in note for note in rows["OLDCRC"]["notes"])
    assert "grew from 0" in rows["GROWS"]["reasons"][0]
    reasons = " ".join(reason for row in result["drives"] for reason in row["reasons"])
    assert "RAID volume" in reasons and "locked" in reasons and "Missing data" in reasons


def test_a_drive_that_stops_answering_costs_only_itself(sgsmr):
    result = qualify(sgsmr, drive("GOOD"), drive("HANG", "hang=200"), drive("FROZEN", "freeze=200"),
                     drive("PULLED", "vanish=200"), drive("ERROR", "error=200"), drive("DEAD", "hang=1"),
                     "--watchdog", "6", code=3)
    assert rulings(result) == {
        "GOOD": ("pass",), "HANG": ("inconclusive", "hung"), "FROZEN": ("inconclusive", "hung"),
        "PULLED": ("inconclusive", "lost", "unfinished"), "ERROR": ("inconclusive", "command"),
        "": ("inconclusive", "unopened"),
    }


def test_a_health_poll_that_times_out_ends_the_polling_and_nothing_else(sgsmr):
    row, = qualify(sgsmr, drive("A", "smart-timeout=3"), code=0)["drives"]
    assert any("was not watched" in note for note in row["notes"])


def test_a_refused_write_and_a_bad_block_fail_the_drive(sgsmr):
    result = qualify(sgsmr, drive("REFUSES", "reject=5"), drive("BAD", "bad=0-4000000"), plan=FILL, code=1)
    assert rulings(result) == {"REFUSES": ("fail", "write-refused"), "BAD": ("fail", "media", "recording")}
    assert "5/21/00" in by_serial(result)["REFUSES"]["reasons"][0]


def test_a_substitute_is_rejected_from_its_identity(sgsmr):
    result = qualify(sgsmr, drive("EFAX", "model=WDC WD60EFAX-68SHWN0"), drive("OLD", "model=WDC WD60EFRX-68L0BN1", "firmware=1"),
                     drive("USED", "model=WDC WD60EFRX-68L0BN1", "hours=12", "farm-hours=25000"),
                     "--models", "ST4000*, wd60efrx", "--firmware", "SIM*", "--reject-smr", "--max-hours", "100",
                     plan="burn-in", code=1)
    assert rulings(result) == {"EFAX": ("fail", "model", "smr"), "OLD": ("fail", "firmware"), "USED": ("fail", "age")}
    assert all(stages_run(row) == ["health-before", "health-after"] for row in result["drives"])


def test_rejecting_smr_without_a_fill_needs_published_facts(sgsmr):
    result = qualify(sgsmr, drive("UNKNOWN"), drive("LISTED", "model=WDC WD60EFRX-68L0BN1"), drive("FLASH", model="ssd"),
                     "--reject-smr", code=3)
    assert rulings(result) == {"UNKNOWN": ("inconclusive", "recording"), "LISTED": ("pass",), "FLASH": ("pass",)}


def test_smr_under_a_conventional_name(sgsmr):
    shingled = {"capacity": "200G", "model": "cmr"}
    drives = [drive("LISTED", "cache=1G", "model=WDC WD60EFRX-68L0BN1", **shingled), drive("ODD", "cache=1G", **shingled),
              drive("ALONE", "cache=1G", "model=NEW", **shingled), *(drive(f"P{i}", **shingled) for i in range(2))]
    result = qualify(sgsmr, *drives, plan=FILL.replace("3G", "5G"), code=1)
    assert rulings(result) == {"LISTED": ("fail", "smr"), "ODD": ("fail", "smr"), "ALONE": ("pass",),
                               "P0": ("pass",), "P1": ("pass",)}
    assert "model list" in by_serial(result)["LISTED"]["reasons"][0]
    strict = qualify(sgsmr, drives[2], "--reject-smr", "--max-stall", "0.3", plan=FILL.replace("3G", "5G"), out="strict")
    assert rulings(strict) == {"ALONE": ("fail", "smr", "stall")}


def test_a_stall_policy_fills_until_it_can_judge(sgsmr):
    result = qualify(sgsmr, "sim:smr-trim,serial=LATE", "sim:ST8000AS0002,serial=SMR", "sim:cmr,serial=CMR",
                     "--max-stall", "7s", plan="standard", code=1)
    assert rulings(result) == {"LATE": ("fail", "stall"), "SMR": ("pass",), "CMR": ("pass",)}
    schemas.check_stored_files(sgsmr.folder / "shelf")


def test_a_stall_that_could_not_be_judged_is_no_pass(sgsmr):
    short = qualify(sgsmr, "sim:smr-trim,serial=A", "--max-stall", "7s", plan=FILL.replace("3G", "43G"), code=3)
    assert rulings(short) == {"A": ("inconclusive", "stall")}
    row, = qualify(sgsmr, "sim:cmr", "--max-stall", "7s", plan="quick", out="reads", code=0)["drives"]
    assert any("were not tested" in note for note in row["notes"])


def test_a_cache_that_arrives_full_is_emptied_and_filled_again(sgsmr):
    plan = FILL.replace("3G", "5G")
    row, = qualify(sgsmr, drive("A", "cache=2G", "dirty=1", model="ST8000AS0002", capacity="1T"), plan=plan, code=0)["drives"]
    assert row["cache_bytes"] == pytest.approx(2 << 30, rel=0.1)
    assert (sgsmr.folder / "shelf/drives/A/.cachemap-1/run.json").exists()


def test_detect_settles_what_the_fill_leaves_open(sgsmr):
    plan = "[plan]\nformat_version = 1\n[cachemap]\n"
    row, = qualify(sgsmr, "sim:smr-desktop,serial=A,bypass=16M", plan=plan, code=0)["drives"]
    assert row["recording"] == "dm-smr" and (sgsmr.folder / "shelf/drives/A/cachemap.detect").is_dir()


def test_slow_against_the_profile_with_no_peer(sgsmr):
    result = qualify(sgsmr, "sim:WD6000HLHX,serial=SLOW,speed=0.7", drive("SMALL", "speed=0.7", model="WD6000HLHX"),
                     plan="[plan]\nformat_version = 1\n[zones]\n", code=1)
    assert rulings(result) == {"SLOW": ("fail", "slow"), "SMALL": ("pass",)}
    assert "resized" in by_serial(result)["SMALL"]["notes"][0]


def test_merged_folders_are_judged_as_one_batch(sgsmr):
    drives = [drive("SLOW", "speed=0.7"), *(drive(f"P{i}", "spread=0.03") for i in range(3))]
    assert rulings(qualify(sgsmr, *drives[:2], out="hosts/a", code=3))["SLOW"] == ("inconclusive", "slow")
    qualify(sgsmr, *drives[2:], out="hosts/b", code=0)
    together = qualify(sgsmr, *drives, code=1)
    assert rulings(together)["SLOW"] == ("fail", "slow")
    for folders in (["hosts"], ["hosts/b", "hosts/a", "hosts/a"], ["shelf"]):
        merged = sgsmr.json("status", *folders, code=1)
        assert rulings(merged) == rulings(together) and len(merged["drives"]) == 4
        assert merged["drives"][0]["reasons"] == together["drives"][0]["reasons"]
    assert sorted(sgsmr.run("status", "hosts", "--accepted", code=1).stdout.split()) == ["P0", "P1", "P2"]

    sgsmr.run("report", "hosts", "--out", "fleet.html")
    page = (sgsmr.folder / "fleet.html").read_text()
    assert page.count("<article") == 5 and page.index('id="drive-1"') < page.index('id="drive-2"')
    assert 'data-chart="spread"' in page and 'data-chart="zones"' in page and "SMART attributes" in page


def test_no_retest_clears_a_failure(sgsmr):
    qualify(sgsmr, drive("A"), "--models", "other", out="first", code=1)
    qualify(sgsmr, drive("A"), out="second", code=0)
    row, = sgsmr.json("status", "first", "second", code=1)["drives"]
    assert any("also tested in second" in note for note in row["notes"])


def test_a_drive_that_crawls_is_stopped_early(sgsmr):
    result = qualify(sgsmr, drive("CRAWLS", "speed=0.00015", capacity=None), drive("GOOD"), plan="quick", code=1)
    assert rulings(result) == {"CRAWLS": ("fail", "slow"), "GOOD": ("pass",)}
    row = by_serial(result)["CRAWLS"]
    assert "kB/s" in row["reasons"][0] and "10 MB/s" in row["reasons"][0]
    assert row["drive_seconds"] < 600 and "zones" not in stages_run(row)


def test_the_time_limit_ends_a_test(sgsmr):
    plan = "[plan]\nformat_version = 1\ntime_limit = 1m\n[surface]\n"
    result = qualify(sgsmr, drive("LARGE", capacity="1T"), drive("BUSY", "self-test=running", capacity="1T"), plan=plan, code=3)
    assert rulings(result) == {"LARGE": ("inconclusive", "time-limit", "unfinished"),
                               "BUSY": ("inconclusive", "busy", "unfinished")}


def test_only_a_completed_self_test_passes(sgsmr):
    plan = "[plan]\nformat_version = 1\n[self-test]\ntype = long\n"
    result = qualify(sgsmr, drive("GOOD"), *(drive(kind, f"self-test={kind}") for kind in ("stuck", "running", "fail")),
                     plan=plan, code=1)
    assert {serial: ruling[0] for serial, ruling in rulings(result).items()} == {
        "GOOD": "pass", "stuck": "inconclusive", "running": "pass", "fail": "fail"}
    assert "incomplete" in by_serial(result)["stuck"]["reasons"][0]


def test_burn_in_finds_bad_sectors_and_silent_corruption(sgsmr):
    result = qualify(sgsmr, drive("BAD", "bad=300000", capacity="512M"), drive("LIES", "corrupt=400000", capacity="512M"),
                     plan="burn-in", code=1)
    assert "cannot be read (at LBA 300000)" in by_serial(result)["BAD"]["reasons"][0]
    assert "wrong data (at LBA 400000)" in by_serial(result)["LIES"]["reasons"][0]
    sgsmr.run("report", "shelf", "--out", "fleet.md")
    assert "400000" in (sgsmr.folder / "fleet.md").read_text()


def test_a_hot_drive_is_paused(sgsmr):
    plan = "[plan]\nformat_version = 1\n[policy]\nmax_pause = 20m\n[surface]\n"
    result = qualify(sgsmr, drive("WARM", "temperature=35", "heat=40", "trip=40", capacity="30G"),
                     drive("OVEN", "temperature=70"), plan=plan, code=3)
    assert rulings(result) == {"WARM": ("pass",), "OVEN": ("inconclusive", "heat", "unfinished")}
    warm = by_serial(result)["WARM"]
    assert warm["pauses"][0]["celsius"] >= 40 and warm["highest_celsius"] <= 42 and warm["paused_seconds"] > 60
    assert ",pause," in (sgsmr.folder / "shelf/drives/WARM/surface/trace.csv").read_text()


def test_a_pause_inside_the_fill_is_marked(sgsmr):
    qualify(sgsmr, drive("A", "temperature=35", "heat=60", "cache=4G", model="ST8000AS0002", capacity="1T"),
            "--max-temperature", "38", plan=FILL.replace("3G", "8G"))
    assert dossier(sgsmr.folder / "shelf", "A")["pauses"][0]["stage"] == "cachemap"
    assert "pause" in " ".join(sgsmr.json("analyze", "shelf/drives/A/cachemap", code=(0, 3))["notes"])


def test_csv_cells_stay_text(sgsmr):
    qualify(sgsmr, drive("00123", "model==cmd|x"), drive("B", 'model=say "a;b"'), "--models", "none", code=1)
    rows = list(csv.DictReader(io.StringIO(sgsmr.run("status", "shelf", "--csv", code=1).stdout)))
    assert [(row["serial_number"], row["model_name"]) for row in rows] == [("'00123", "'=cmd|x"), ("B", 'say "a;b"')]
    assert rows[0]["verdict"] == "fail" and rows[0]["simulated"] == "yes" and "Wrong model" in rows[0]["reasons"]


def test_a_damaged_or_hollow_record_is_never_a_pass(sgsmr):
    qualify(sgsmr, *map(drive, "ABCD"), code=0)
    drives = sgsmr.folder / "shelf/drives"
    hollow = dossier(sgsmr.folder / "shelf", "B")
    del hollow["stages"]["zones"]
    (drives / "A/drive.json").write_text("{")
    (drives / "B/drive.json").write_text(json.dumps(hollow))
    shutil.copy(drives / "D/drive.json", drives / "C")
    assert rulings(sgsmr.json("status", "shelf", code=3)) == {
        "A": ("inconclusive", "error"), "B": ("inconclusive", "incomplete"), "C": ("inconclusive", "error"), "D": ("pass",)}

    shutil.copytree(sgsmr.folder / "shelf", sgsmr.folder / "real")
    batch = sgsmr.folder / "real/batch.json"
    batch.write_text(json.dumps({**json.loads(batch.read_text()), "simulated": False}))
    assert "never mix" in sgsmr.run("status", "shelf", "real", code=2).stderr
    batch.write_text(batch.read_text().replace('"folder": "A"', '"folder": "../A"'))
    assert "no name for a drive's folder" in sgsmr.run("status", "real", code=2).stderr
    assert "holds no qualification" in sgsmr.run("status", "shelf/drives", code=2).stderr
