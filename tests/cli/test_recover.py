"""`recover`, and the advice that follows from it."""

import csv
import signal
import time

import pytest
from support.program import GIB, MIB

# 2,048 chunks in as many bands, each cleaned in 0.5 s and a few milliseconds.
DRIVE = "sim:ST8000AS0002,cache=2G,band=48M,clean=0.5s"
WORK_SECONDS = 2048 * 0.513


def holds(finding, truth, share):
    return finding["low"] <= truth <= finding["high"] and finding["value"] == pytest.approx(truth, rel=share)


@pytest.mark.parametrize("location, delay", [("outer", 1), ("middle", 60), ("inner", 600), ("spread", 1)])
def test_recovery_band_place_and_policy_follow_the_drive(sgsmr, location, delay):
    result = sgsmr.json("recover", f"{DRIVE},location={location},idle-delay={delay}")
    findings = result["findings"]
    assert holds(findings["recovery_seconds"], delay + WORK_SECONDS, 0.15)
    assert holds(findings["band_bytes"], 48 * MIB, 0.1)
    assert holds(findings["cache_bytes"], 2 * GIB, 0.03) and result["clean_start"]
    assert findings["cleaning_delay_seconds"]["low"] <= delay <= findings["cleaning_delay_seconds"]["high"]
    assert (findings["cache_location"]["value"], findings["cleaning_policy"]["value"]) == (location, "idle")
    shares = [point["clean_share"] for point in result["recovery_curve"]]
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1)
    assert result["clean"] and result["idle_seconds"] == 0


def test_a_long_delay_before_little_work_is_bracketed(sgsmr):
    findings = sgsmr.json("recover", "sim:ST8000AS0002,cache=512M,clean=0.2s,idle-delay=3h")["findings"]
    assert holds(findings["recovery_seconds"], 3 * 3600 + 110, 0.1)
    assert findings["band_bytes"]["state"] == "inconclusive"


def test_chunks_as_large_as_bands_give_no_band_size(sgsmr):
    findings = sgsmr.json("recover", "sim:ST8000AS0002,cache=8G,band=16M", "--chunk", "16M")["findings"]
    assert findings["band_bytes"]["state"] == "inconclusive"
    assert findings["recovery_seconds"]["state"] in ("measured", "likely")


def test_a_remapping_drive_has_a_recovery_time_but_no_place(sgsmr):
    findings = sgsmr.json("recover", "sim:smr-trim,cache=2G,clean=0.5s")["findings"]
    assert holds(findings["recovery_seconds"], 5 + WORK_SECONDS, 0.2)
    assert findings["cache_location"]["state"] == "inconclusive"


def test_a_drive_that_cleans_only_under_pressure_is_not_told_to_idle(sgsmr):
    result = sgsmr.json("recover", f"{DRIVE},policy=pressure", "--time", "48h")
    assert result["findings"]["cleaning_policy"]["value"] == "pressure"
    assert result["findings"]["recovery_seconds"]["state"] == "at_least"
    assert not any("idle" in row["topic"] for row in result["advice"])


@pytest.mark.parametrize("seconds, state", [(2, "inconclusive"), (60, "inconclusive"), (900, "at_least")])
def test_time_bounds_the_run(sgsmr, seconds, state):
    result = sgsmr.json("recover", DRIVE, "--time", seconds, code=3)
    assert result["findings"]["recovery_seconds"]["state"] == state
    assert result["drive_seconds"] < seconds + 10


@pytest.mark.parametrize("model", ["cmr", "WD6000HLHX", "ssd"])
def test_a_drive_without_a_cache_ends_soon(sgsmr, model):
    result = sgsmr.json("recover", f"sim:{model}")
    assert result["drive_seconds"] < 60 and result["idle_seconds"] == 0
    for name in ("recovery_seconds", "band_bytes", "cache_location", "cleaning_policy"):
        assert result["findings"][name]["state"] == "absent"


def test_wait_returns_once_the_whole_cache_is_free(sgsmr):
    drive = f"{DRIVE},state=drive.state"
    sgsmr.run("cachemap", drive, "--chunk", "1M")
    waited = sgsmr.json("recover", drive, "--wait")
    assert waited["clean"] and waited["bytes_written"] < 4 * MIB
    assert 0.9 * WORK_SECONDS < waited["waited_seconds"] < 1.8 * WORK_SECONDS
    again = sgsmr.json("cachemap", drive, "--chunk", "1M")
    assert again["findings"]["cache_bytes"]["value"] == pytest.approx(2 * GIB, rel=0.01)


def test_wait_that_runs_out_of_time_says_so(sgsmr):
    result = sgsmr.json("recover", f"{DRIVE},idle-delay=1h", "--wait", "--time", "5m", code=3)
    assert not result["clean"] and "not clean yet" in result["summary"]


def test_the_estimated_idle_time_after_a_fill_is_enough(sgsmr):
    result = sgsmr.json("cachemap", DRIVE, "--chunk", "1M")
    advice = {row["topic"]: row for row in result["advice"]}
    assert result["idle_seconds"] > WORK_SECONDS
    assert 1.7 * GIB < advice["burst"]["burst_bytes"] < 2 * GIB
    assert advice["sustained-rate"]["sustained_rate"] == result["findings"]["rate_after"]["value"]
    assert advice["rebuild"]["low_seconds"] < 86400 < advice["rebuild"]["high_seconds"]
    assert not advice["timeouts"]["trips_raid_timeout"]
    assert all(row["assumes"] for row in result["advice"])


def interrupt_during(sgsmr, drive, phase, count):
    """Stops a paced run once its record shows that many rows of the phase."""
    trace = sgsmr.folder / "run/trace.csv"
    with sgsmr.start("recover", drive, "--out", "run") as process:
        while not trace.exists() or trace.read_text().count(f"\n{phase},") < count:
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        _, progress = process.communicate()
    assert process.returncode == 130
    return progress


@pytest.mark.parametrize("phase, count", [("look-settle", 1), ("look-fill", 1000)])
def test_an_interrupted_run_goes_on(sgsmr, phase, count):
    drive = "sim:ST8000AS0002,cache=1G,clean=5s,state=drive.state"
    interrupt_during(sgsmr, f"{drive},pace=3000", phase, count)
    assert sgsmr.json("analyze", "run", code=3)["state"] == "interrupted"
    result = sgsmr.json("recover", drive, "--resume", "run")
    assert result["state"] == "complete" and any("resumed" in note for note in result["notes"])
    assert result["findings"]["recovery_seconds"]["value"] == pytest.approx(1024 * 5, rel=0.2)
    assert sgsmr.json("analyze", "run")["findings"] == result["findings"]


def test_writes_stay_within_the_range(sgsmr, tmp_path):
    text = sgsmr.run("recover", DRIVE, "--offset", "1T", "--span", "64G", "--out", "run").stdout
    assert "must idle for about" in text and "Recovery while idle" in text
    with open(tmp_path / "run/trace.csv") as trace:
        writes = [(int(row["lba"]), int(row["blocks"])) for row in csv.DictReader(trace) if row["op"] == "write"]
    assert min(lba for lba, _ in writes) * 512 >= 1024 * GIB
    assert max(lba + blocks for lba, blocks in writes) * 512 <= 1088 * GIB


@pytest.mark.parametrize("arguments, code, words", [
    (("sim:host-managed",), 4, "host-managed"),
    (("sim:cmr", "--offset", "512"), 2, "multiple of 4 KiB"),
    (("sim:cmr", "--chunk", "1000"), 2, "whole number"),
    (("sim:cmr", "--span", "1M"), 2, "--span"),
])
def test_refusals(sgsmr, arguments, code, words):
    assert words in sgsmr.run("recover", *arguments, code=code).stderr


def test_a_raid_volume_is_left_alone(sgsmr):
    result = sgsmr.json("recover", "sim:ST8000AS0002,raid", code=3)
    assert "RAID volume" in result["summary"] and result["bytes_written"] == 0
