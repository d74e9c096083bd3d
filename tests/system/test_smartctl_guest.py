"""`identify`, `health` and `capture` through the real kernel, against smartctl on the same disks."""

import pytest
from support.guest import run_guest
from support.identity import assert_same_identity
from support.smartctl import SMARTCTL, disagreements, unshared

DISKS = ["ata", "scsi", "usb", "debug", "managed"]
SMARTCTL_CODES = tuple(range(256))
SCRIPT = f"""
identity() {{
    keep identify-$1-sg sgsmr identify $2 --json
    keep identify-$1-sd sgsmr identify $3 --json
    keep identify-$1-smartctl smartctl -d $4 -i -g all --json $2
}}
witness() {{
    identity "$@"
    for node in sg:$2 sd:$3; do
        keep $1-${{node%:*}} sgsmr health ${{node#*:}} --json
        keep $1-${{node%:*}}-smartctl {" ".join(SMARTCTL)} -d $4 ${{node#*:}}
    done
    keep $1-brief smartctl --json -a -d $4 $2
    sgsmr capture $2 --out /tmp/$1 >/dev/null
    keep $1-capture sgsmr health dump:/tmp/$1 --json
}}
witness ata $ATA_SG $ATA_SD sat
witness scsi $SCSI_SG $SCSI_SD scsi
usb_disk
witness usb $USB_SG $USB_SD scsi
debug_disk dev_size_mb=64
witness debug $DEBUG_SG $DEBUG_SD scsi
debug_disk zbc=aware dev_size_mb=256 zone_size_mb=16 zone_nr_conv=2
identity aware $DEBUG_SG $DEBUG_SD scsi
debug_disk zbc=managed dev_size_mb=256 zone_size_mb=16 zone_nr_conv=2
witness managed $DEBUG_SG $DEBUG_SD scsi
keep self-test sgsmr health $ATA_SG --self-test short --json
keep self-test-smartctl {" ".join(SMARTCTL)} $ATA_SG
"""


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    return run_guest(tmp_path_factory.mktemp("guest"), SCRIPT, programs=["smartctl"])


@pytest.mark.parametrize("disk", [*DISKS, "aware"])
@pytest.mark.parametrize("node", ["sg", "sd"])
def test_identify_agrees_with_smartctl(guest, disk, node):
    ours, theirs = guest.json(f"identify-{disk}-{node}"), guest.json(f"identify-{disk}-smartctl", code=(0, 4))
    del theirs["device"]
    if disk == "usb":  # It reports no rate, for which smartctl gives the 0 that means solid state.
        assert theirs.pop("rotation_rate") == 0 and "rotation_rate" not in ours
    assert_same_identity(ours, theirs)
    assert ours["host"]["sg_node"].startswith("/dev/sg") and ours["host"]["sd_node"].startswith("/dev/sd")


@pytest.mark.parametrize("disk, kind", [("aware", "sequential_preferred"), ("managed", "sequential_required")])
def test_zones_are_those_the_kernel_was_told_to_make(guest, disk, kind):
    result = guest.json(f"identify-{disk}-sg")
    zones = result["zoned_device"]["zones"]
    assert result["declared_recording"] == f"host-{disk}"
    assert (zones["types"], zones["largest_bytes"]) == ({"conventional": 2, kind: 14}, 16 << 20)


@pytest.mark.parametrize("node", ["sg", "sd"])
@pytest.mark.parametrize("disk", DISKS)
def test_health_agrees_with_smartctl(guest, disk, node):
    # Only the ATA disk has all that a verdict needs.
    ours = guest.json(f"{disk}-{node}", code=0 if disk == "ata" else 3)
    theirs = guest.json(f"{disk}-{node}-smartctl", code=SMARTCTL_CODES)
    assert not disagreements(ours, theirs)
    assert not unshared(ours, theirs, "user_capacity", "model_name", "scsi_model_name", "serial_number", "power_")
    if disk in ("ata", "debug", "managed"):
        # With -x, smartctl shows environmental reports in place of a SCSI disk's temperature.
        brief = guest.json(f"{disk}-brief", code=SMARTCTL_CODES)
        assert ours["smart_status"] == brief["smart_status"] and ours["temperature"] == brief["temperature"]


@pytest.mark.parametrize("disk", DISKS)
def test_a_capture_reads_as_the_disk_does(guest, disk):
    live, saved = (guest.json(f"{disk}-{name}", code=(0, 3)) for name in ("sg", "capture"))
    assert {**saved, "device": None} == {**live, "device": None}


def test_a_self_test_is_confirmed_by_the_log(guest):
    ours, theirs = guest.json("self-test"), guest.json("self-test-smartctl", code=SMARTCTL_CODES)
    assert ours["self_test"]["state"] == "passed" and theirs["ata_smart_self_test_log"]["standard"]["count"] == 1
    assert not disagreements(ours, theirs)
