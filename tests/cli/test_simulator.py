"""The simulator's keys as a user meets them."""

import time

import pytest
from support.program import GIB, MIB


def cache_found(sgsmr, drive, *options):
    return sgsmr.json("cachemap", "--chunk", "32M", *options, drive)["findings"]["cache_bytes"]


def test_a_mistyped_model_or_key_gets_a_suggestion(sgsmr):
    assert "did you mean 'smr-trim'" in sgsmr.run("identify", "sim:smr-trm", code=2).stderr
    assert "did you mean 'entries'" in sgsmr.run("identify", "sim:smr-trim,entrys=9", code=2).stderr


def test_a_seed_fixes_every_timing(sgsmr):
    def rows(seed):
        text = sgsmr.run("cachemap", "--chunk", "32M", "--total", "1G", "--seed", 1, "--rows", f"sim:smr-desktop,seed={seed}", code=(0, 3)).stdout
        return [line for line in text.splitlines() if not line.startswith("#")]

    assert rows(1) == rows(1) != rows(2)


def test_a_killed_run_leaves_its_writes_in_the_cache(sgsmr, tmp_path):
    drive, state = "sim:ST8000AS0002,cache=4G,state=drive.state", tmp_path / "drive.state"
    sgsmr.run("identify", drive)
    unused_bytes = state.stat().st_size
    with sgsmr.start("cachemap", "--chunk", "32M", "--seed", 1, f"{drive},pace=2") as process:
        deadline = time.monotonic() + 60
        while state.stat().st_size == unused_bytes and time.monotonic() < deadline:
            time.sleep(0.02)
        process.kill()
    assert 2 * GIB < cache_found(sgsmr, drive, "--seed", 2)["value"] <= 4 * GIB - 32 * MIB


def test_a_cache_under_a_conventional_name_is_found(sgsmr):
    assert cache_found(sgsmr, "sim:WD6000HLHX,cache=8G")["value"] == pytest.approx(8 * GIB, rel=0.03)
