"""Consent, turns and resuming in `qualify`."""

import json
import os
import signal
from pathlib import Path

import pytest
from support.shelf import by_serial, dossier, drive, rulings, wait_until

WRITING = "[plan]\nformat_version = 1\n[surface sample]\nsample = 2\n[surface]\nwrite = yes\n"
PLAN = ("--plan", "plan.ini")


@pytest.fixture(autouse=True)
def writing_plan(sgsmr):
    (sgsmr.folder / "plan.ini").write_text(WRITING)


def small(serial, *keys):
    return drive(serial, *keys, capacity="64M")


def test_a_manifest_goes_out_and_comes_back_through_a_spreadsheet(sgsmr):
    plan = sgsmr.json("qualify", small("00123"), small("KEEP"), *PLAN, "--dry-run", "--manifest", "list.csv")
    assert [(row["serial_number"], row["destroyed_bytes"]) for row in plan["drives"]] == [("00123", 64 << 20), ("KEEP", 64 << 20)]
    assert plan["plan"]["writes"] and plan["plan"]["expected_seconds"] > 0
    assert sorted(path.name for path in sgsmr.folder.iterdir()) == ["list.csv", "plan.ini"]

    lines = (sgsmr.folder / "list.csv").read_text().splitlines()
    (sgsmr.folder / "saved.csv").write_text("\r\n".join(["Shelf 1, March", "", *lines[:2], ",,,", ""]), encoding="utf-16")
    assert rulings(sgsmr.json("qualify", "--destroy-list", "saved.csv", *PLAN, "--out", "shelf")) == {"00123": ("pass",)}
    text = sgsmr.run("qualify", small("A"), *PLAN, "--dry-run", "--manifest", "list.csv").stdout
    assert "DESTROY" in text and "--destroy-list" in text
    assert "no manifest" in sgsmr.run("qualify", small("A"), "--dry-run", "--manifest", "plan.ini", code=2).stderr


@pytest.mark.parametrize("listed, message", [
    ("A\n123\n", "lists '123', but the drive's serial is '00123'"),
    ("A\n1.23E+11\n", "'1.23E+11' is a serial that a spreadsheet turned into a number"),
    ("A\n", "does not list sim:cmr,serial=00123"),
])
def test_a_drive_that_is_not_listed_stops_the_whole_batch(sgsmr, listed, message):
    errors = sgsmr.run("qualify", small("A"), small("00123"), *PLAN, "--destroy-list", "-", "--out", "shelf",
                       input=listed, code=4).stderr
    assert message in errors and errors.count("\n") == 1
    assert not (sgsmr.folder / "shelf").exists()


def test_a_stranger_under_the_old_name_gets_no_write(sgsmr):
    sgsmr.run("qualify", small("MINE"), *PLAN, "--dry-run", "--manifest", "list.csv")
    manifest = sgsmr.folder / "list.csv"
    manifest.write_text(manifest.read_text().replace("serial=MINE", "serial=STRANGER"))
    assert "STRANGER" in sgsmr.run("qualify", "--destroy-list", "list.csv", *PLAN, "--out", "shelf", code=4).stderr
    assert not (sgsmr.folder / "shelf").exists()


def test_a_stranger_after_a_reset_gets_no_write(sgsmr):
    result = sgsmr.json("qualify", drive("MINE", "reset=1200", "swap=STRANGER"), *PLAN, "--out", "shelf", code=3)
    assert "STRANGER" in result["drives"][0]["reasons"][0]
    written = json.loads((sgsmr.folder / "shelf/drives/MINE/surface/run.json").read_text())["bytes_written"]
    assert 0 < written < 1200 << 20
    errors = sgsmr.run("qualify", "--resume", "shelf", drive("STRANGER"), code=4).stderr
    assert "not a drive of this batch" in errors
    assert rulings(sgsmr.json("qualify", "--resume", "shelf", drive("MINE"))) == {"MINE": ("pass",)}


@pytest.mark.parametrize("words, code, message", [
    ([small("A"), "--destroy", "B"], 4, "consent is for the serial 'B'"),
    ([small("A"), small("B"), "--destroy", "A"], 4, "--destroy serves one drive"),
    (["sim:cmr", "sim:sas"], 4, "need a serial= each"),
    ([small("A"), "sim:host-managed"], 4, "host-managed"),
    ([small("A"), "sim:cmrr"], 2, "cmrr"),
    ([small("A"), "--manifest", "m"], 2, "needs --dry-run"),
    ([small("A"), "--resume", "x"], 2, "leave out --out"),
    ([small("A"), "--plan", "quik"], 2, "quick, standard or burn-in"),
    ([], 2, "name the drives"),
    ([small("A", "hang=1")], 5, "no drive could be opened"),
    ([f"sim:cmr,serial={i}" for i in range(1025)], 2, "at most 1024"),
])
def test_refusals_leave_nothing_behind(sgsmr, words, code, message):
    assert message in sgsmr.run("qualify", *PLAN, *words, "--out", "shelf", code=code).stderr
    assert not (sgsmr.folder / "shelf").exists()


def test_simulated_and_real_drives_never_mix(sgsmr):
    sgsmr.run("capture", "sim:cmr", "--out", "saved")
    (sgsmr.folder / "saved/capture.json").unlink()
    assert "never mix" in sgsmr.run("qualify", small("A"), "dump:saved", "--out", "shelf", code=2).stderr


def test_a_drive_named_twice_is_tested_once_and_a_batch_is_never_overwritten(sgsmr):
    words = ("qualify", small("A"), small("A"), *PLAN, "--destroy", "A", "--out", "shelf")
    assert len(sgsmr.json(*words)["drives"]) == 1
    assert "never overwritten" in sgsmr.run(*words, code=2).stderr
    assert rulings(sgsmr.json("qualify", "--resume", "shelf")) == {"A": ("pass",)}
    assert "keeps its plan" in sgsmr.run("qualify", "--resume", "shelf", "--reject-smr", code=2).stderr


def test_a_shipped_plan_can_be_copied_and_changed(sgsmr):
    text = sgsmr.run("qualify", "--plan", "standard", "--print-plan").stdout
    (sgsmr.folder / "plan.ini").write_text(text.replace("# reject_smr", "reject_smr"))
    assert rulings(sgsmr.json("qualify", "sim:ST8000AS0002", *PLAN, "--out", "shelf", code=1)) == {"SIM0001": ("fail", "smr")}


@pytest.mark.parametrize("stage, per_link, n_waiting", [("zones", 1, 2), ("zones", 2, 1), ("surface", 1, 0)])
def test_drives_on_one_link_take_turns(sgsmr, stage, per_link, n_waiting):
    (sgsmr.folder / "plan.ini").write_text(f"[plan]\nformat_version = 1\n[{stage}]\n")
    drives = [drive(f"D{i}", "pace=1", f"bus={bus}", capacity="1T") for i, bus in enumerate("aaab")]

    def settled_rows():
        progress = sgsmr.folder / "shelf/progress.json"
        rows = json.loads(progress.read_text())["drives"] if progress.exists() else []
        return rows and all(row["progress"] > 0 or row["activity"] == "awaiting its turn" for row in rows) and rows

    with sgsmr.start("qualify", *drives, *PLAN, "--per-link", per_link, "--out", "shelf") as process:
        try:
            rows = wait_until(settled_rows)
            process.terminate()
            assert process.wait(60) == 143
        finally:
            process.kill()
    waiting = [row["folder"] for row in rows if row["activity"] == "awaiting its turn"]
    assert len(waiting) == n_waiting and "D3" not in waiting


def workers_of(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def written_bytes(shelf, serial):
    run = shelf / "drives" / serial / "surface/run.json"
    return json.loads(run.read_text()).get("bytes_written", 0) if run.exists() else 0


@pytest.mark.parametrize("number, code", [(signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGHUP, 143)])
def test_a_stopped_batch_resumes_where_it_was(sgsmr, number, code):
    shelf, keys = sgsmr.folder / "shelf", {"capacity": "8G"}
    slow = [drive("A", "state=a", "pace=8", "corrupt=9000000", **keys), drive("B", "pace=8", **keys)]
    (sgsmr.folder / "list").write_text("A\nB\n")
    with sgsmr.start("qualify", *slow, *PLAN, "--jobs", "1", "--destroy-list", "list", "--out", "shelf") as process:
        try:
            wait_until(lambda: written_bytes(shelf, "A") > 1 << 30)
            live = by_serial(sgsmr.json("status", "shelf", code=3))
            workers = workers_of(process)
            process.send_signal(number)
            assert process.wait(60) == code
        finally:
            process.kill()
    assert (live["A"]["state"], live["A"]["stage"], live["A"]["activity"]) == ("running", "surface", "writing")
    assert 0 < live["A"]["progress"] < 1 and live["A"]["left_seconds"] > 0 and live["A"]["temperature_celsius"] > 0
    assert live["B"]["activity"] == "queued" and len(workers) == 2
    wait_until(lambda: all(map(is_gone, workers)))
    assert "--resume shelf" in sgsmr.run("status", "shelf", code=3).stdout
    sample = (shelf / "drives/A/surface-sample/run.json").read_text()

    assert "does not list" in sgsmr.run("qualify", "--resume", "shelf", "--destroy-list", "-", input="B\n", code=4).stderr
    renamed = [drive("B", capacity="8G"), drive("A", "corrupt=9000000", "state=a", **keys)]
    result = sgsmr.json("qualify", "--resume", "shelf", *renamed, "--destroy-list", "list", code=1)
    assert rulings(result) == {"A": ("fail", "surface"), "B": ("pass",)}
    assert "1 block returned wrong data" in result["drives"][0]["reasons"][0]
    assert any("gap" in note for note in result["drives"][0]["notes"])
    assert (shelf / "drives/A/surface-sample/run.json").read_text() == sample
    assert dossier(shelf, "A")["stages"]["surface"]["attempts"] == 1 and written_bytes(shelf, "A") < 10 << 30


def test_a_running_batch_is_watched_and_not_started_twice(sgsmr):
    with sgsmr.start("qualify", drive("A", "pace=1"), drive("B", "pace=1"), *PLAN, "--out", "shelf") as process:
        try:
            wait_until(lambda: dossier(sgsmr.folder / "shelf", "B").get("stages"))
            assert "another sgsmr" in sgsmr.run("qualify", "--resume", "shelf", code=4).stderr
            assert "still running" in sgsmr.run("status", "shelf", "--accepted", code=2).stderr
            with sgsmr.start("status", "shelf", "--watch") as watcher:
                assert any("Stage" in line and "Left" in line for line in watcher.stdout)
                for worker in workers_of(process):
                    os.kill(int(worker), signal.SIGKILL)
                assert "was ended by signal 9" in " ".join(watcher.stdout.read().split())
            assert (process.wait(60), watcher.returncode) == (3, 3)
        finally:
            process.kill()
