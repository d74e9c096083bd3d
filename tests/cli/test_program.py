"""What all commands share: usage, exit codes, run folders, signals."""

import gzip
import json
import os
import pty
import resource
import signal
import time

import pytest
from support.program import commands_of

SMALL = "sim:ST8000AS0002,cache=2G"
PACED = "sim:ST8000AS0002,pace=100"


def wait_for_rows(path, count=200):
    deadline = time.monotonic() + 120
    while not (path.exists() and len(path.read_bytes().splitlines()) > count):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_every_command_has_help_with_an_example_in_80_columns(sgsmr):
    for command in commands_of(sgsmr):
        text = sgsmr.run(*command.split(), "--help").stdout
        about, example = text.split("Example:\n")
        assert f"sgsmr {command}" in example
        assert max(map(len, about.splitlines())) <= 80
    assert sgsmr.run("help", "zones").stdout == sgsmr.run("zones", "-h").stdout
    assert sgsmr.run("--version").stdout.startswith("sgsmr 0.")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["cachemp"], "did you mean 'cachemap'?"),
        (["profile", "lst"], "did you mean 'profile list'?"),
        (["profile", "explode"], "needs one of: list, show, learn, check"),
        (["xyzzy"], "unknown command 'xyzzy'"),
        (["cachemap", "--chunck", "1M"], "did you mean --chunk?"),
        (["cachemap", "--dest", "SIM0001"], "unknown flag --dest"),
        (["cachemap", "--chunk"], "--chunk: needs a value"),
        (["cachemap", SMALL, "--destroy", "--overwrite"], "--destroy: needs a value"),
        (["cachemap", SMALL, "--destroy="], "--destroy: needs a value"),
        (["cachemap", ""], "empty name"),
        (["zones"], "usage: sgsmr zones DRIVE"),
        (["zones", "sim:cmr", "--", "--json"], "unexpected '--json'"),
        (["analyze", "\033[2J"], "?[2J"),
        (["analyze", "."], "not a run folder"),
    ],
)
def test_wrong_usage_gets_one_line(sgsmr, arguments, message):
    errors = sgsmr.run(*arguments, code=2).stderr
    assert message in errors and len(errors.splitlines()) == 1
    assert message in json.loads(sgsmr.run("--json", *arguments, code=2).stdout)["error"]
    assert not (sgsmr.folder / "sgsmr-runs").exists()


def test_a_run_is_never_overwritten(sgsmr):
    folders = {sgsmr.json("zones", "sim:cmr,serial=../x")["run"] for _ in range(2)}
    assert len(folders) == 2 and all(folder.count("/") == 1 for folder in folders)
    taken = folders.pop()
    before = (sgsmr.folder / taken / "trace.csv").read_bytes()
    assert "never overwritten" in sgsmr.run("cachemap", SMALL, "--out", taken, code=2).stderr
    assert (sgsmr.folder / taken / "trace.csv").read_bytes() == before


def test_a_run_opens_by_either_file_and_with_a_packed_trace(sgsmr):
    findings = sgsmr.json("cachemap", SMALL, "--out", "run")["findings"]
    assert json.loads((sgsmr.folder / "run/run.json").read_text())["findings"] == findings
    assert sgsmr.json("analyze", "run/run.json")["findings"] == findings
    trace = sgsmr.folder / "run/trace.csv"
    trace.with_suffix(".csv.gz").write_bytes(gzip.compress(trace.read_bytes()))
    trace.unlink()
    assert sgsmr.json("analyze", "run")["findings"] == findings


def test_a_newer_run_is_refused(sgsmr):
    sgsmr.run("zones", "sim:cmr", "--out", "run")
    header = sgsmr.folder / "run/run.json"
    header.write_text(json.dumps({**json.loads(header.read_text()), "format_version": 2}))
    assert "format version 2" in sgsmr.run("analyze", "run", code=2).stderr


@pytest.mark.parametrize(
    "number, code, state",
    [(signal.SIGINT, 130, "interrupted"), (signal.SIGTERM, 143, "interrupted"), (signal.SIGKILL, -9, "running")],
)
def test_a_stopped_run_opens(sgsmr, number, code, state):
    with sgsmr.start("cachemap", PACED, "--out", "run") as process:
        wait_for_rows(sgsmr.folder / "run/trace.csv")
        process.send_signal(number)
        process.communicate()
    assert process.returncode == code
    result = sgsmr.json("analyze", "run", code=(0, 3))
    assert result["state"] == state and result["bytes_written"] > 0 and result["drive_seconds"] > 0


def test_a_full_output_disk_keeps_what_was_measured(sgsmr):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    failed = sgsmr.run("cachemap", PACED, "--out", "run", code=5, preexec_fn=limit_files)
    assert "cannot write run/trace.csv" in failed.stderr
    result = sgsmr.json("analyze", "run", code=(0, 3))
    assert result["state"] == "failed" and result["findings"]["cache_bytes"]["state"] == "at_least"


def test_a_result_that_cannot_be_written_is_a_failure(sgsmr):
    with open("/dev/full", "w", encoding="ascii") as full:
        assert "No space left" in sgsmr.run("identify", "sim:cmr", stdout=full, code=5).stderr


def test_a_terminal_gets_a_progress_bar(sgsmr):
    ours, theirs = pty.openpty()
    sgsmr.run("cachemap", PACED + ",cache=2G", stderr=theirs)
    shown = os.read(ours, 65536).decode()
    assert "\r[" in shown and "%" in shown and shown.endswith("\r\033[K")
    os.close(ours)
    os.close(theirs)


def test_only_its_own_drive_resumes_a_run(sgsmr):
    drive = "sim:cmr,capacity=8G,pace=20"
    with sgsmr.start("surface", drive, "--out", "run") as process:
        wait_for_rows(sgsmr.folder / "run/run.json", 1)
        assert "another sgsmr" in sgsmr.run("surface", drive, "--resume", "run", code=4).stderr
        process.terminate()
        process.communicate()
    assert "another drive" in sgsmr.run("surface", drive + ",serial=X", "--resume", "run", code=4).stderr
    assert "not a recover run" in sgsmr.run("recover", drive, "--resume", "run", code=2).stderr
    result = sgsmr.json("surface", "--resume", "run")
    assert result["verdict"] == "pass" and "was resumed" in " ".join(result["notes"])
