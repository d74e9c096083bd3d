"""zones, iops and surface at full size, through the real kernel, and with their allocations counted."""

import os
import re

import pytest
from pytest import approx
from support.guest import run_guest
from support.program import BUILD

ARCHIVE = "sim:ST8000AS0002"
ROTATING = ["ST8000AS0002", "WD6000HLHX", "WD3000GLFS", "smr-desktop", "smr-trim", "cmr", "cmr-media-cache", "sas"]


def test_default_zones_agree_with_fio_style_in_a_tenth_of_the_time(sgsmr):
    brief = sgsmr.json("zones", ARCHIVE)
    long = sgsmr.json("zones", ARCHIVE, "--zone-size", "256M", "--zone-skip", "2G", "--block", "64K", "--depth", 2)
    for name in ("outer_rate", "inner_rate", "mean_rate", "full_read_seconds"):
        assert brief["findings"][name]["value"] == approx(long["findings"][name]["value"], rel=0.03)
    assert brief["drive_seconds"] <= min(long["drive_seconds"] / 10, 180)


def test_default_iops_agree_with_fio_style_in_a_tenth_of_the_time(sgsmr):
    brief, long = sgsmr.json("iops", ARCHIVE), sgsmr.json("iops", ARCHIVE, "--ramp", "10s", "--runtime", "120s")
    assert [row["iops"] for row in brief["iops"]] == approx([row["iops"] for row in long["iops"]], rel=0.03)
    assert brief["drive_seconds"] <= long["drive_seconds"] / 10


def test_healthy_drives_show_no_defect_over_100_seeds(sgsmr):
    for seed in range(100):
        model = [*ROTATING, "ssd"][seed % 9]
        noise = ",scan=2s,jitter=500us" if seed % 2 else ""
        flags = ["--write"] if seed % 4 == 0 else []
        drive = f"sim:{model},seed={seed},spread=0.2{noise}"
        result = sgsmr.json("surface", f"{drive},capacity=16G", "--seed", seed, *flags)
        assert result["defects"] == [] and result["coverage"]["full_pass"], drive
        assert sgsmr.json("zones", drive, "--seed", seed)["dips"] == [], drive


def peak_kilobytes(sgsmr, drive):
    with sgsmr.start("surface", drive, "--quiet") as process:
        assert "found no defect" in process.stdout.read()
        return os.wait4(process.pid, 0)[2].ru_maxrss


def test_memory_does_not_follow_the_drives_size(sgsmr):
    assert peak_kilobytes(sgsmr, "sim:cmr,capacity=30TB,transfer=2M") < 1.2 * peak_kilobytes(sgsmr, "sim:cmr,capacity=30GB")


def allocations(sgsmr, *arguments, preloads=(), **env):
    libraries = " ".join(str(BUILD / "tests" / f"{name}.so") for name in ("count-allocations", *preloads))
    done = sgsmr.run(*arguments, "--json", "--quiet", env={"LD_PRELOAD": libraries, **env})
    commands = sum(int(count) for count in re.findall(r'"commands": (\d+)', done.stdout))
    return int(re.search(r"allocations: (\d+)", done.stderr)[1]), commands


@pytest.mark.parametrize("flags", [["--depth", 1], ["--depth", 16, "--write", "--span", "1M", "--ramp", 0]])
def test_the_pump_and_the_record_allocate_nothing_per_command(sgsmr, flags):
    (few, short), (many, long) = (allocations(sgsmr, "iops", "sim:ssd", "--block", "4K", *flags, "--runtime", time)
                                  for time in ("0.1s", "4s"))
    # The record doubles a few times.
    assert few > 0 and long - short > 30000 and many - few < 50


def test_the_sg_back_end_allocates_nothing_per_command(sgsmr):
    (sgsmr.folder / "disk").touch()
    (few, short), (many, long) = (
        allocations(sgsmr, "iops", "./disk", "--depth", 1, "--block", 512, "--runtime", time,
                    preloads=("instant-sg", "sim-sg"), SIM_SG_DEVICE="disk", SIM_SG_DRIVE="cmr")
        for time in ("0.002s", "0.3s"))
    assert few > 0 and long - short > 5000 and many - few < 50


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    return run_guest(tmp_path_factory.mktemp("guest"), """
        debug_disk dev_size_mb=32 opts=2 medium_error_start=40001 medium_error_count=5
        keep bad sgsmr surface $DEBUG_SG --json
        debug_disk dev_size_mb=32 ndelay=20000000
        keep deep sgsmr iops $DEBUG_SG --depth 40 --block 512 --runtime 1s --out /out/deep --json --span 8M
        debug_disk dev_size_mb=32 ndelay=1000000
        keep delay sgsmr iops $DEBUG_SG --depth 1 --block 512 --runtime 0.2s --json
        keep zones sgsmr zones $ATA_SG --span 32M --json
        keep verify sgsmr surface $SCSI_SG --write --destroy SCSI0001 --offset 2T --span 16M --json
    """)


def test_the_kernels_medium_errors_are_listed_exactly(guest):
    assert guest.json("bad", code=1)["bad_blocks"] == list(range(40001, 40006))


def test_more_commands_than_one_descriptor_takes_are_in_flight(guest):
    rows = [line.split(",") for line in guest.text("deep/trace.csv").splitlines()[1:]]
    times = [(int(row[5]), int(row[6])) for row in rows]
    assert max(sum(start <= moment < end for start, end in times) for moment, _ in times[:200]) == 40
    assert guest.json("deep")["iops"][0]["depth"] == 40


def test_a_fixed_delay_shows_no_rotation(guest):
    assert "value" not in guest.json("delay")["findings"]["rpm"]


def test_zones_and_a_write_pass_run_through_the_kernel(guest):
    assert len(guest.json("zones")["zone_samples"]) == 4
    result = guest.json("verify")
    assert result["verdict"] == "pass" and result["coverage"]["written_bytes"] == 16 << 20
