"""`identify` on simulated drives, on saved replies of real ones, and on damaged replies."""

import json
import struct

import pytest
from support.identity import assert_same_identity
from support.program import MIB, TIB


def notes(result):
    return " ".join(result.get("notes", []))


def words(process):
    return " ".join(process.stdout.split())


def identify_page(model=b"MADE UP", serial=b"S123", checksum_error=0, **more):
    """An IDENTIFY page of 1000 sectors; w76=6 sets word 76."""
    page = bytearray(512)
    for start, size, text in ((20, 20, serial), (54, 40, model)):
        text = text.ljust(size)
        page[start:start + size] = bytes(text[i ^ 1] for i in range(size))
    for name, value in {"w60": 1000, **more}.items():
        struct.pack_into("<H", page, 2 * int(name[1:]), value)
    page[510] = 0xA5
    page[511] = (checksum_error - sum(page)) % 256
    return bytes(page)


def inquiry(vendor=b"Maker", product=b"Thing", device_type=0):
    return bytes([device_type, 0, 6, 2, 31, 0, 0, 0]) + vendor.ljust(8) + product.ljust(16) + b"0001"


@pytest.fixture
def dump(tmp_path):
    """Makes a folder of replies: dump(vpd_80=b"...") holds vpd-80.bin."""
    def make(**files):
        (tmp_path / "saved").mkdir()
        for name, content in files.items():
            (tmp_path / "saved" / f"{name.replace('_', '-')}.bin").write_bytes(content)
        return "dump:saved"
    return make


def test_real_drives_agree_with_smartctl(sgsmr, shared):
    folders = sorted(path.parent for path in shared.glob("drives/*/expected.json"))
    assert folders
    for folder in folders:
        expected = json.loads((folder / "expected.json").read_text())
        assert_same_identity(sgsmr.json("identify", f"dump:{folder}"), expected)


@pytest.mark.parametrize("model, name, size, physical, rpm, sata, sct, listed", [
    ("ST8000AS0002", "ST8000AS0002-1NA17Z", 8001563222016, 4096, 5980, "SATA 3.1", 0x30A5, "dm-smr"),
    ("WD6000HLHX", "WDC WD6000HLHX-01JJPV0", 600127266816, 512, 10000, "SATA 2.6", 0x303D, "cmr"),
    ("WD3000GLFS", "WDC WD3000GLFS-01F8U0", 300069052416, 512, 10000, "SATA 2.5", 0x303F, "cmr"),
])
def test_named_models_are_as_published(sgsmr, model, name, size, physical, rpm, sata, sct, listed):
    result = sgsmr.json("identify", f"sim:{model}")
    assert result["simulated"] and "notes" not in result
    assert (result["model_name"], result["user_capacity"]["bytes"]) == (name, size)
    assert (result["physical_block_size"], result["rotation_rate"]) == (physical, rpm)
    assert (result["sata_version"]["string"], result["ata_sct_capabilities"]["value"]) == (sata, sct)
    assert (result["declared_recording"], result["listed_recording"]) == ("none", listed)


def test_declared_listed_and_measured_stand_apart(sgsmr):
    drive = "sim:smr-desktop,declare-smr,model=WDC WD60EFRX-68L0BN1"
    result = sgsmr.json("identify", drive)
    assert (result["declared_recording"], result["listed_recording"]) == ("dm-smr", "cmr")
    assert result["zoned_device"] == {"capabilities": "device_managed"}
    assert "findings" not in result
    text = words(sgsmr.run("identify", drive))
    assert "declares drive-managed SMR" in text and "list says conventional" in text
    assert "Measured not by this command" in text


def test_a_solid_state_drive_has_no_recording_to_show(sgsmr):
    text = words(sgsmr.run("identify", "sim:ssd"))
    assert "solid state" in text and "TRIM supported" in text and "Recording" not in text


def test_the_wwn_follows_the_serial(sgsmr):
    assert sgsmr.json("identify", "sim:cmr")["wwn"] != sgsmr.json("identify", "sim:cmr,serial=B")["wwn"]


def test_a_sas_drive_is_identified_from_vpd_pages(sgsmr):
    result = sgsmr.json("identify", "sim:sas,model=SEAGATE ST8000NM0075,serial=ZA1")
    assert (result["scsi_vendor"], result["scsi_product"]) == ("SEAGATE", "ST8000NM0075")
    assert result["serial_number"] == "ZA1" and result["logical_unit_id"].startswith("0x5")
    assert result["write_cache"]["enabled"] and "notes" not in result


def test_blocked_pass_through_leaves_the_scsi_identity(sgsmr):
    result = sgsmr.json("identify", "sim:cmr,bridge=blocked,capacity=14TB")
    assert result["scsi_product"] == "SIM_USB_BRIDGE" and result["user_capacity"]["bytes"] == 14 * 10**12
    assert "wwn" not in result and result["power_state"] == "unknown"
    assert "pass-through is blocked" in notes(result) and "5/24/00" in notes(result)


@pytest.mark.parametrize("quirk, power", [
    ("12-byte", "active"), ("fixed-sense", "active"), ("garbage-registers", "active"), ("no-registers", "unknown"),
])
def test_the_whole_model_comes_through_any_bridge_that_passes_commands(sgsmr, quirk, power):
    result = sgsmr.json("identify", f"sim:cmr,bridge={quirk},model=HGST HUH728080ALE604")
    assert (result["model_name"], result["power_state"]) == ("HGST HUH728080ALE604", power)


def test_the_model_comes_from_vpd_89_where_identify_is_blocked(sgsmr, dump):
    page = b"\0\x89\x02\x38".ljust(60, b"\0") + identify_page(b"HGST HUH728080ALE604")
    drive = dump(inquiry=inquiry(b"ATA", b"HGST HUH728080AL"), vpd_00=b"\0\0\0\2\0\x89", vpd_89=page)
    result = sgsmr.json("identify", drive)
    assert result["model_name"] == "HGST HUH728080ALE604" and "saved copy" in notes(result)


def test_the_ata_serial_outranks_a_docks(sgsmr):
    result = sgsmr.json("identify", "sim:cmr,bridge-serial=152D00539000")
    assert (result["serial_number"], result["bridge"]["serial_number"]) == ("SIM0001", "152D00539000")
    assert "serial_from_bridge" not in result


@pytest.mark.parametrize("serial", ["152D00539000", "000000000000"])
def test_a_docks_shared_serial_is_marked(sgsmr, serial):
    result = sgsmr.json("identify", f"sim:cmr,bridge=blocked,bridge-serial={serial}")
    assert result["serial_from_bridge"] and "every drive" in notes(result)


def test_a_raid_volume_is_labelled(sgsmr):
    result = sgsmr.json("identify", "sim:cmr,raid")
    assert result["raid_volume"] and "HBA or JBOD" in notes(result)


def test_odd_sectors_are_shown_with_the_remedy(sgsmr):
    result = sgsmr.json("identify", "sim:sas,block=520")
    assert result["logical_block_size"] == 520 and "sg_format" in notes(result)


def test_a_4kn_drive_has_one_geometry(sgsmr):
    result = sgsmr.json("identify", "sim:cmr,block=4096,capacity=1T")
    assert result["user_capacity"] == {"blocks": TIB // 4096, "bytes": TIB} and "path" not in result


def test_both_block_sizes_are_shown_behind_a_regrouping_bridge(sgsmr):
    result = sgsmr.json("identify", "sim:cmr,bridge=4k-blocks")
    assert (result["logical_block_size"], result["path"]["logical_block_size"]) == (512, 4096)
    assert result["user_capacity"]["bytes"] == result["path"]["user_capacity"]["bytes"]
    assert "path_hides_capacity" not in result


def test_both_capacities_are_shown_where_the_path_hides_some(sgsmr):
    drive = "sim:smr-desktop,capacity=5TB,bridge=2tib"
    result = sgsmr.json("identify", drive)
    assert (result["user_capacity"]["bytes"], result["path"]["user_capacity"]["bytes"]) == (5 * 10**12, 2 * TIB)
    text = words(sgsmr.run("identify", drive))
    assert "Capacity on this path 2.20 TB" in text and "hides part of the drive" in text


@pytest.mark.parametrize("model, kind", [("host-aware", "sequential_preferred"), ("host-managed", "sequential_required")])
def test_zoned_drives_are_summed_up(sgsmr, model, kind):
    result = sgsmr.json("identify", f"sim:{model},capacity=2T")
    zones = result["zoned_device"]["zones"]
    assert result["declared_recording"] == model
    assert (zones["complete"], zones["count"], zones["largest_bytes"]) == (True, 8192, 256 * MIB)
    assert zones["types"]["conventional"] + zones["types"][kind] == 8192
    assert zones["conditions"]["empty"] == zones["types"][kind]
    assert f"declares {model} SMR" in words(sgsmr.run("identify", f"sim:{model},capacity=2T"))


def test_a_zoned_drive_without_a_zone_list_says_so(sgsmr, dump):
    result = sgsmr.json("identify", dump(inquiry=inquiry(device_type=0x14), readcap_16=struct.pack(">QI20x", 999, 4096)))
    assert result["declared_recording"] == "host-managed" and "REPORT ZONES" in notes(result)


@pytest.mark.parametrize("model", ["cmr", "sas"])
def test_actuator_ranges_are_listed(sgsmr, model):
    drive = f"sim:{model},actuators=2,capacity=1T"
    half = TIB // 1024
    assert sgsmr.json("identify", drive)["actuators"] == [
        {"first_lba": 0, "blocks": half}, {"first_lba": half, "blocks": half}]
    assert "Actuators" in sgsmr.run("identify", drive).stdout


def test_the_units_of_a_dual_actuator_sas_drive_name_one_device(sgsmr):
    first, second = (sgsmr.json("identify", f"sim:sas,lun={lun}") for lun in (1, 2))
    assert first["logical_unit_id"] != second["logical_unit_id"]
    assert first["target_device_id"] == second["target_device_id"] and "same physical drive" in notes(first)


@pytest.mark.parametrize("model", ["cmr,actuators=2", "sas", "host-managed"])
def test_a_sleeping_drive_stays_asleep(sgsmr, model):
    assert sgsmr.json("identify", f"sim:{model},state=drive,standby")["power_state"] == "standby"
    assert sgsmr.json("identify", f"sim:{model},state=drive")["power_state"] == "standby"


def test_a_drive_whose_power_state_is_hidden_stays_asleep(sgsmr):
    assert sgsmr.json("identify", "sim:cmr,state=drive,standby,bridge=no-registers")["power_state"] == "unknown"
    assert sgsmr.json("identify", "sim:cmr,state=drive")["power_state"] == "standby"


def test_locked_and_frozen_drives_say_so(sgsmr):
    locked, frozen = (sgsmr.json("identify", f"sim:cmr,{key}") for key in ("locked", "frozen"))
    assert locked["ata_security"]["locked"] and "locked" in notes(locked)
    assert frozen["ata_security"]["frozen"] and not frozen["ata_security"]["locked"] and "notes" not in frozen


def test_a_slow_link_is_noted(sgsmr, dump):
    result = sgsmr.json("identify", dump(identify=identify_page(w76=0x0E, w77=0x02)))
    assert result["interface_speed"]["current"]["string"] == "1.5 Gb/s" and "below" in notes(result)


def test_a_bad_checksum_marks_the_facts_unverified(sgsmr, dump):
    result = sgsmr.json("identify", dump(identify=identify_page(checksum_error=1)))
    assert result["ata_identify"]["checksum"] == "bad" and "unverified" in notes(result)


@pytest.mark.parametrize("page", [bytes(512), b"\xff" * 512], ids=["zeros", "ones"])
def test_an_empty_identify_page_gives_no_ata_facts(sgsmr, dump, page):
    result = sgsmr.json("identify", dump(identify=page, inquiry=inquiry()))
    assert result["model_name"] == "Maker Thing" and "ata_identify" not in result
    assert "IDENTIFY DEVICE" in notes(result)


def test_control_characters_stay_text(sgsmr, dump):
    drive = dump(identify=identify_page(b"A\x1b[2J\x07\xffB", b'\n"\\'))
    assert sgsmr.json("identify", drive)["model_name"] == "A?[2J??B"
    assert "\x1b" not in sgsmr.run("identify", drive).stdout


def test_what_is_no_disk_is_refused(sgsmr, dump):
    assert "is not a disk" in sgsmr.run("identify", dump(inquiry=inquiry(device_type=5)), code=2).stderr


def test_a_drive_that_never_answers_is_an_error(sgsmr):
    assert "error" in sgsmr.json("identify", "sim:cmr,hang=1", code=5)
