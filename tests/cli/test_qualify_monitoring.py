"""Being told of a batch's verdicts: a program, metrics and the table for spreadsheets."""

import csv
import io
import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from support.shelf import BRIEF, by_serial, dossier, drive, rulings, wait_until

PLAN = ("--plan", "plan.ini")
HOOK = ("--on-verdict", "./hook")
SAMPLE = r'(sgsmr_\w+)(?:\{((?:\w+="(?:[^"\\]|\\["\\])*",?)*)\})? (\S+)'


@pytest.fixture(autouse=True)
def brief_plan(sgsmr):
    (sgsmr.folder / "plan.ini").write_text(BRIEF)


def write_hook(sgsmr, script="cat >>told", name="hook"):
    (sgsmr.folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (sgsmr.folder / name).chmod(0o755)


def lines(path):
    return path.read_text().splitlines() if path.exists() else []


def told(sgsmr, count):
    wait_until(lambda: len(lines(sgsmr.folder / "told")) >= count)
    return [json.loads(line) for line in lines(sgsmr.folder / "told")]


def verdicts(rows):
    return sorted((row["serial_number"], row["verdict"]) for row in rows)


def test_the_program_gets_each_drives_object_once(sgsmr):
    name = "tell $(touch wrong); me"
    write_hook(sgsmr, 'echo "said $#"; cat >>told', name)
    result = sgsmr.json("qualify", drive("A"), drive("$(touch wrong)", "pending=3"), *PLAN, "--out", "shelf",
                        "--on-verdict", f"./{name}", code=1)
    assert by_serial({"drives": told(sgsmr, 2)}) == by_serial(result) and len(told(sgsmr, 2)) == 2
    assert lines(sgsmr.folder / "shelf/on-verdict.log") == ["said 0"] * 2
    assert not (sgsmr.folder / "wrong").exists()


def test_a_verdict_that_peers_change_is_told_and_an_old_one_is_not(sgsmr):
    write_hook(sgsmr)
    sgsmr.run("qualify", drive("SLOW", "speed=0.7"), drive("OTHER", "model=ELSE"), *PLAN, "--out", "shelf")
    sgsmr.run("qualify", "--add", "shelf", *map(drive, "ABC"), *HOOK, code=1)
    assert verdicts(told(sgsmr, 4)) == [("A", "pass"), ("B", "pass"), ("C", "pass"), ("SLOW", "fail")]
    sgsmr.run("qualify", "--add", "shelf", drive("A"), *HOOK, code=1)
    assert verdicts(told(sgsmr, 5)[4:]) == [("A", "pass")]
    sgsmr.run("qualify", "--add", "shelf", drive("SLOW"), *HOOK, code=1)
    assert verdicts(told(sgsmr, 6)[5:]) == [("SLOW", "fail")]


def test_it_is_told_while_the_batch_runs_and_of_what_it_missed(sgsmr):
    write_hook(sgsmr)
    with sgsmr.start("qualify", drive("A"), drive("B", "pace=0.01"), *PLAN, "--out", "shelf", *HOOK) as process:
        try:
            assert verdicts(told(sgsmr, 1)) == [("A", "pass")]
            sgsmr.run("qualify", "--add", "shelf", drive("C"), *HOOK, code=3)
            sgsmr.run("qualify", "--add", "shelf", drive("D"), code=3)
            told(sgsmr, 3)
            process.terminate()
            process.wait(60)
        finally:
            process.kill()
    sgsmr.run("qualify", "--resume", "shelf", drive("B"))
    sgsmr.run("qualify", "--resume", "shelf", *HOOK)
    assert verdicts(told(sgsmr, 4)) == [(serial, "pass") for serial in "ABCD"]


def test_a_drive_that_is_lost_is_told_of(sgsmr):
    write_hook(sgsmr)
    sgsmr.run("qualify", drive("A", "vanish=150"), *PLAN, "--out", "shelf", *HOOK, code=3)
    told(sgsmr, 1)
    sgsmr.run("qualify", "--resume", "shelf", drive("A"), *HOOK)
    heard = [(row["state"], row["verdict"]) for row in told(sgsmr, 2)]
    assert heard == [("stopped", "inconclusive"), ("finished", "pass")]


def test_a_program_that_hangs_holds_nothing_of_the_batch(sgsmr):
    write_hook(sgsmr, "echo $$ >>pids; exec sleep 600")
    try:
        result = sgsmr.json("qualify", drive("A", "state=a"), drive("B", "state=b"), *PLAN, "--out", "shelf", *HOOK)
        assert rulings(result) == {"A": ("pass",), "B": ("pass",)}
        wait_until(lambda: len(lines(sgsmr.folder / "pids")) == 2)
        for pid in lines(sgsmr.folder / "pids"):
            wait_until(lambda: lines(Path(f"/proc/{pid}/comm")) == ["sleep"])
            wait_until(lambda: sorted(os.listdir(f"/proc/{pid}/fd")) == ["0", "1", "2"])
            assert [Path(f"/proc/{pid}/fd/{fd}").readlink().name for fd in (1, 2)] == ["on-verdict.log"] * 2
        assert sgsmr.run("status", "shelf", "--accepted").stdout == "A\nB\n"
    finally:
        for pid in lines(sgsmr.folder / "pids"):
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)


@pytest.mark.parametrize("text, complaint", [
    ("#!/bin/sh\nexit 7\n", "it exited with 7"),
    ("#!/bin/sh\nkill -9 0\n", "it was ended by signal 9"),
    ("touch wrong\n", "it could not be started"),
])
def test_a_program_that_fails_changes_no_verdict(sgsmr, text, complaint):
    write_hook(sgsmr)
    (sgsmr.folder / "hook").write_text(text)
    result = sgsmr.json("qualify", drive("A"), drive("B"), *PLAN, "--out", "shelf", *HOOK)
    assert "see shelf/on-verdict.log" in " ".join(result["notes"])
    assert [complaint in line for line in lines(sgsmr.folder / "shelf/on-verdict.log")] == [True, True]
    assert not (sgsmr.folder / "wrong").exists()


@pytest.mark.parametrize("name, message", [("hook", "put ./ before it"), ("./hook --loud", "write a script"),
                                           ("./plan.ini", "no program"), ("/", "no program")])
def test_a_program_that_is_not_there_stops_the_batch_at_once(sgsmr, name, message):
    write_hook(sgsmr)
    assert message in sgsmr.run("qualify", drive("A"), *PLAN, "--out", "shelf", "--on-verdict", name, code=2).stderr
    assert not (sgsmr.folder / "shelf").exists()


def test_no_stored_file_names_a_program_or_gets_one_run(sgsmr):
    write_hook(sgsmr, name="my-hook")
    path = {"PATH": f"{sgsmr.folder}:{os.environ['PATH']}"}
    sgsmr.run("qualify", drive("A"), *PLAN, "--out", "shelf", "--on-verdict", "my-hook", env=path)
    told(sgsmr, 1)
    stored = [file.read_bytes() for file in (sgsmr.folder / "shelf").rglob("*") if file.is_file()]
    assert stored and not any(b"my-hook" in content for content in stored)
    sgsmr.run("qualify", "--add", "shelf", drive("B"), env=path)
    sgsmr.run("qualify", "--add", "shelf", drive("C"), "--dry-run", "--on-verdict", "my-hook", env=path)
    assert len(told(sgsmr, 1)) == 1


def samples(text):
    """{(name, labels): value}, read by the rules of the format. No series may come twice."""
    found = {}
    for line in text.splitlines():
        if line.startswith("#"):
            continue
        name, labels, value = re.fullmatch(SAMPLE, line).groups()
        pairs = re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', labels or "")
        key = (name, frozenset((label, re.sub(r"\\(.)", r"\1", escaped)) for label, escaped in pairs))
        assert key not in found
        found[key] = float(value)
    return found


def values(found, name, **labels):
    return [value for (each, pairs), value in found.items() if each == f"sgsmr_{name}" and set(labels.items()) <= pairs]


@pytest.fixture
def odd_shelves(sgsmr):
    (sgsmr.folder / "plan.ini").write_text(BRIEF + "[iops]\ndepth = 1,4\nruntime = 5\n")
    drives = [drive("ODD", r'model=a"b\c', "hours=10"), drive('=1+"\\', "reallocated=9", "pending=2"),
              drive("GONE", "vanish=150"), drive("DEAD1", "hang=1"), drive("DEAD2", "hang=1")]
    sgsmr.run("qualify", *drives, *PLAN, "--out", "shelf", code=1)
    sgsmr.run("qualify", drive("GONE", "seed=2"), *PLAN, "--out", 'the "other"\\shelf')
    return "shelf", 'the "other"\\shelf', "shelf"


def test_promtool_accepts_the_metrics(sgsmr, odd_shelves):
    if not shutil.which("promtool"):
        pytest.skip("no promtool, which Debian's prometheus package has")
    text = sgsmr.run("status", *odd_shelves, "--prometheus", code=1).stdout
    assert r'model_name="a\"b\\c"' in text

    def check(metrics):
        return subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True, capture_output=True)

    assert (check(text).returncode, check(text).stderr) == (0, "")
    assert check(text.replace(r'a\"b\\c', r'a"b\c')).returncode != 0


def test_the_metrics_say_what_status_does(sgsmr, odd_shelves):
    result = sgsmr.json("status", *odd_shelves, code=1)
    found = samples(sgsmr.run("status", *odd_shelves, "--prometheus", code=1).stdout)
    for verdict in ("pass", "inconclusive", "fail"):
        assert values(found, "drives", verdict=verdict) == [result["counts"][verdict]]
    for row in result["drives"]:
        assert values(found, "drive_verdict", folder=row["folder"], verdict=row["verdict"]) == [1]
        assert sum(values(found, "drive_verdict", folder=row["folder"])) == 1
    assert values(found, "drive_info", serial_number="ODD", model_name='a"b\\c', simulated="yes") == [1]
    assert values(found, "drive_power_on_seconds", serial_number="ODD") == [36000]
    assert values(found, "drive_reallocated_sectors", serial_number='=1+"\\') == [9]
    assert values(found, "drive_reallocated_sectors", serial_number="") == []
    assert values(found, "batch_state", folder="shelf", state="stopped") == [1]
    speeds = by_serial(result)["ODD"]["speeds"]
    assert len(speeds) > len({speed["name"] for speed in speeds}) == 5
    for speed in speeds:
        name = "drive_iops" if speed["stage"] == "iops" else "drive_rate_bytes_per_second"
        labels = {"serial_number": "ODD", "figure": speed["name"], "settings": speed["when"]}
        assert values(found, name, **labels) == [speed["value"]]


def test_a_file_of_metrics_is_kept_up_to_date(sgsmr):
    metrics = sgsmr.folder / "sgsmr.prom"
    with sgsmr.start("qualify", drive("A", "pace=0.01"), *PLAN, "--out", "shelf") as process:
        try:
            wait_until(lambda: dossier(sgsmr.folder / "shelf", "A"))
            with sgsmr.start("status", "shelf", "--prometheus", "--watch", "--out", metrics) as watcher:
                try:
                    wait_until(metrics.exists)
                    assert values(samples(metrics.read_text()), "drive_state", state="running") == [1]
                finally:
                    process.kill()
                assert (watcher.communicate(timeout=60)[0], watcher.returncode) == ("", 3)
        finally:
            process.kill()
    assert values(samples(metrics.read_text()), "drive_state", state="stopped") == [1]
    before = metrics.read_text()
    sgsmr.run("status", "nowhere", "--prometheus", "--out", metrics, code=2)
    assert metrics.read_text() == before
    assert "not replaced" in sgsmr.run("status", "shelf", "--prometheus", "--out", "shelf/batch.json", code=2).stderr
    assert "goes with --prometheus" in sgsmr.run("status", "shelf", "--out", metrics, code=2).stderr
    assert "only one of" in sgsmr.run("status", "shelf", "--prometheus", "--csv", code=2).stderr


def test_the_table_has_its_new_columns_last(sgsmr, odd_shelves):
    table = csv.DictReader(io.StringIO(sgsmr.run("status", "shelf", "--csv", code=1).stdout))
    assert table.fieldnames == (
        "serial_number verdict model_name firmware_version capacity_bytes host drive slot plan state stage "
        "left_seconds temperature_celsius power_on_hours recording idle_seconds simulated reasons notes "
        "wwn bay started_at finished_at reallocated_sectors pending_sectors uncorrectable_errors link_errors "
        "outer_rate inner_rate mean_rate iops_depth1 random_write_rate recording_state").split()
    rows = {row["serial_number"]: row for row in table}
    odd, stated = rows["ODD"], by_serial(sgsmr.json("status", "shelf", code=1))["ODD"]
    assert odd["model_name"] == 'a"b\\c' and odd["wwn"].lstrip("'") == stated["wwn"]
    assert stated["started_at"] == odd["started_at"] <= odd["finished_at"] == stated["finished_at"]
    for name in ("outer_rate", "inner_rate", "mean_rate", "iops_depth1"):
        assert int(odd[name]) == round(next(speed["value"] for speed in stated["speeds"] if speed["name"] == name))
    worn = rows["'=1+\"\\"]
    assert [worn[name] for name in ("reallocated_sectors", "pending_sectors", "mean_rate")] == ["9", "2", ""]
    assert rows["GONE"]["finished_at"] == rows[""]["reallocated_sectors"] == ""
