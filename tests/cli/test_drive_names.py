"""What is no drive gets one clear line, and awkward drives are used exactly or refused."""

import os

import pytest


@pytest.mark.parametrize("name, words", [
    ("", "empty"),
    ("missing", "does not exist"),
    ("file", "is a file"),
    ("pipe", "is a file"),
    (".", "put dump: before it"),
    ("file/below", "Not a directory"),
    ("/dev/null", "no SCSI, SATA or USB disk"),
    ("serial:", "no serial"),
])
def test_what_is_no_drive_gets_one_line(sgsmr, name, words):
    (sgsmr.folder / "file").write_text("precious")
    os.mkfifo(sgsmr.folder / "pipe")
    errors = sgsmr.run("cachemap", name, "--destroy", "X", code=2).stderr
    assert words in errors and errors.count("\n") == 1
    assert (sgsmr.folder / "file").read_text() == "precious"
    assert not (sgsmr.folder / "sgsmr-runs").exists()


def test_a_wrong_serial_is_refused_on_a_simulated_drive_too(sgsmr):
    assert "SIM0001" in sgsmr.run("cachemap", "sim:cmr", "--destroy", "SIM0002", code=4).stderr


def test_saved_replies_are_neither_written_nor_measured(sgsmr):
    sgsmr.run("capture", "sim:cmr", "--out", "saved")
    assert "cannot be written" in sgsmr.run("cachemap", "dump:saved", "--destroy", "SIM0001", code=4).stderr
    assert "cannot be measured" in sgsmr.run("zones", "dump:saved", code=2).stderr


def test_blocks_of_520_bytes_are_used_exactly_or_refused(sgsmr):
    drive = "sim:sas,block=520"
    assert "520" in sgsmr.run("cachemap", drive, "--chunk", "1M", code=2).stderr
    result = sgsmr.json("cachemap", drive, "--chunk", 520 * 4096, "--total", 520 * 4096 * 4, code=(0, 3))
    assert result["bytes_written"] == 520 * 4096 * 4


@pytest.mark.parametrize("limit", ["4M", "256K"])
def test_a_large_chunk_works_whatever_the_paths_limit(sgsmr, limit):
    result = sgsmr.json("cachemap", f"sim:cmr,transfer={limit}", "--chunk", "32M", "--total", "128M", code=(0, 3))
    assert result["bytes_written"] == 128 << 20
    assert result["host"]["max_transfer_bytes"] == {"4M": 4 << 20, "256K": 256 << 10}[limit]
