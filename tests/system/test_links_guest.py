"""Link errors, slow blocks behind each transport, and disturbance, on the real kernel."""

import contextlib

import pytest
from support import schemas
from support.guest import run_guest
from support.program import MIB
from support.slow_disk import SlowDisk, served

pytestmark = pytest.mark.lengthy

SLOW_OFFSET = 40_000_000
TRANSPORTS = {"ata": (":", "ATA"), "scsi": (":", "SCSI"), "bot": ("usb_disk", "USB"), "uas": ("usb_disk uas", "USB")}

LINK_ERRORS = r"""
debug_disk dev_size_mb=256
knobs=/sys/bus/pseudo/drivers/scsi_debug
serial=$(tail -c +5 /sys/block/${DEBUG_SD##*/}/device/vpd_pg80)
echo 100 >$knobs/every_nth; echo 16 >$knobs/opts
keep cachemap sgsmr cachemap $DEBUG_SG --destroy $serial --chunk 256K --total 128M --json
keep surface sgsmr surface $DEBUG_SG --destroy $serial --overwrite --write --json
echo 0 >$knobs/opts; echo 0 >$knobs/every_nth
sg_start --stop $DEBUG_SG
keep stopped sgsmr identify $DEBUG_SG --json
keep started sgsmr surface $DEBUG_SG --span 16M --json
"""

DISTURBANCE = r"""
iops() { keep $1 sgsmr iops $2 --depth 1,2 --runtime 0.5 --json; }
usb_disk
iops quiet-ata $ATA_SG; iops quiet-scsi $SCSI_SG; iops quiet-usb $USB_SG
keep quiet-fill sgsmr cachemap $ATA_SG --destroy ATA0001 --total 32M --json
while :; do smartctl -i $ATA_SG >/dev/null; done & poller=$!
keep smartctl sgsmr iops $ATA_SG --depth 1 --runtime 3 --precision 0.1 --json
kill $poller
for n in 1 2 3; do dd if=$SCSI_SD of=/dev/null bs=4k iflag=direct & readers="$readers $!"; done
iops dd $SCSI_SG
kill $readers
"""

# The fill has the processor to itself at first, and then a tenth of it.
STARVATION = r"""
sgsmr cachemap $SCSI_SG --destroy SCSI0001 --total 100G --time 15 --out run --json >/out/starved.out &
fill=$!
until grep -qs fill run/trace.csv || ! kill -0 $fill; do usleep 200000; done; sleep 5
for n in 1 2 3 4 5 6 7 8 9; do while :; do :; done & hogs="$hogs $!"; done
wait $fill; echo $? >/out/starved.code; : >/out/starved.err
kill $hogs
"""


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    return run_guest(tmp_path_factory.mktemp("links"), LINK_ERRORS + DISTURBANCE, "--latency", 5000,
                     programs=["sg_start", "smartctl"])


def test_runs_finish_with_a_link_error_in_every_100_commands(guest):
    fill, scan = guest.json("cachemap", (0, 3)), guest.json("surface")
    for result in (fill, scan):
        assert result["state"] == "complete" and result["link_errors"] >= 2 and result["foreign_commands"] == 0
        assert any("Link errors" in note for note in result["notes"])
    assert fill["bytes_written"] == 128 * MIB
    assert scan["coverage"]["full_pass"] and scan["bad_blocks"] == scan["defects"] == []


def test_a_stopped_drive_is_named_by_identify_and_started_by_a_test(guest):
    assert guest.json("stopped")["drive_state"] == "stopped"
    assert guest.json("started")["verdict"] == "pass"


@pytest.mark.parametrize("name", ["ata", "scsi", "usb", "fill"])
def test_a_quiet_disk_has_no_foreign_commands(guest, name):
    result = guest.json(f"quiet-{name}", (0, 3))
    assert result["foreign_commands"] == 0 and result.get("disturbed_by") != "other-programs"
    assert "in use" not in guest.text(f"quiet-{name}.err")


def test_pass_through_of_others_is_counted(guest):
    assert guest.json("smartctl", (0, 3))["foreign_commands"] > 0


def test_figures_under_other_readers_are_marked_and_the_run_says_so_first(guest):
    result = guest.json("dd")
    schemas.check_result(result)
    assert result["foreign_commands"] > 20 and result["disturbed_by"] == "other-programs"
    assert result["findings"]["iops_depth1"]["state"] != "measured"
    assert all(row["disqualified"] for row in [*result["iops"], result["findings"]["iops_depth1"]])
    assert guest.text("dd.err").startswith("This disk is in use")


@pytest.mark.timed
def test_a_starved_host_makes_no_cliff(tmp_path):
    result = run_guest(tmp_path, STARVATION, "--latency", 200).json("starved", (0, 3))
    assert result["disturbed_by"] == "host"
    assert result["findings"]["cache_bytes"]["state"] in ("at_least", "inconclusive")
    assert "value" not in result["findings"]["rate_after"]


@pytest.fixture(scope="module")
def slow_blocks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slow")
    script = "\n".join(f"{setup}; keep {disk} sgsmr surface ${node}_SG --span 64M --json"
                       for disk, (setup, node) in TRANSPORTS.items())
    with contextlib.ExitStack() as servers:
        for disk in TRANSPORTS:
            servers.enter_context(served(folder / disk, SlowDisk(SLOW_OFFSET)))
        options = [word for disk in TRANSPORTS for word in ("--nbd", f"{disk},{folder / disk}")]
        return run_guest(folder, script, *options)


@pytest.mark.timed
@pytest.mark.parametrize("disk", TRANSPORTS)
def test_a_slow_block_is_found_at_its_address(slow_blocks, disk):
    found = [defect for defect in slow_blocks.json(disk, 1)["defects"]
             if defect["offset"] <= SLOW_OFFSET < defect["offset"] + defect["bytes"]]
    assert len(found) == 1 and found[0]["kind"] == "slow" and found[0]["bytes"] <= 8 * MIB
