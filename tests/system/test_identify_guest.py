"""`identify` against smartctl, through the real kernel."""

import pytest
from support.guest import run_guest
from support.identity import assert_same_identity

SCRIPT = """
both() {
    keep "$1-sg" sgsmr identify "$2" --json
    keep "$1-sd" sgsmr identify "$3" --json
    keep "$1-smartctl" smartctl -d "$4" -i -g all --json "$2"
}
both ata $ATA_SG $ATA_SD sat
both scsi $SCSI_SG $SCSI_SD scsi
usb_disk && both usb $USB_SG $USB_SD scsi
debug_disk dev_size_mb=64 && both debug $DEBUG_SG $DEBUG_SD scsi
for kind in aware managed; do
    debug_disk zbc=$kind dev_size_mb=256 zone_size_mb=16 zone_nr_conv=2 && both $kind $DEBUG_SG $DEBUG_SD scsi
done
"""


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    return run_guest(tmp_path_factory.mktemp("identify"), SCRIPT, programs=["smartctl"])


@pytest.mark.parametrize("disk", ["ata", "scsi", "usb", "debug", "aware", "managed"])
@pytest.mark.parametrize("node", ["sg", "sd"])
def test_identify_agrees_with_smartctl(guest, disk, node):
    ours, theirs = guest.json(f"{disk}-{node}"), guest.json(f"{disk}-smartctl", code=(0, 4))
    del theirs["device"]
    if disk == "usb":  # It reports no rate, for which smartctl gives the 0 that means solid state.
        assert theirs.pop("rotation_rate") == 0 and "rotation_rate" not in ours
    assert_same_identity(ours, theirs)
    assert ours["host"]["sg_node"].startswith("/dev/sg") and ours["host"]["sd_node"].startswith("/dev/sd")


@pytest.mark.parametrize("disk, kind", [("aware", "sequential_preferred"), ("managed", "sequential_required")])
def test_zones_are_those_the_kernel_was_told_to_make(guest, disk, kind):
    result = guest.json(f"{disk}-sg")
    zones = result["zoned_device"]["zones"]
    assert result["declared_recording"] == f"host-{disk}"
    assert (zones["types"], zones["largest_bytes"]) == ({"conventional": 2, kind: 14}, 16 << 20)
