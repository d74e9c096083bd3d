"""`capture`, and the folders that `dump:` opens."""

import json
import re

import pytest

ANY_VERDICT = (0, 1, 3)
DRIVES = [
    "ST8000AS0002,farm-hours=900,crc=4,pending=2", "WD6000HLHX,uncorrected=3", "WD3000GLFS", "ssd",
    "sas,defects=7,crc=100,ecc=5,failing", "sas,actuators=2,lun=1", "cmr,actuators=2", "host-aware", "host-managed",
    "ST8000AS0002,bridge=12-byte", "WD6000HLHX,bridge=no-registers", "cmr,bridge=garbage-registers",
    "cmr,bridge=4k-blocks", "cmr,bridge=2tib", "cmr,bridge=blocked", "cmr,smart-checksum=bad", "cmr,raid",
]


def without(result, *keys):
    return {key: value for key, value in result.items() if key not in ("device", "host", "power_state", *keys)}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def swapped(data):
    return bytes(data[i ^ 1] for i in range(len(data) & ~1))


@pytest.mark.parametrize("drive", DRIVES)
def test_a_capture_reads_as_the_drive_does(sgsmr, drive):
    sgsmr.run("capture", f"sim:{drive}", "--out", "saved")
    for command in "identify", "health":
        live, saved = (sgsmr.json(command, name, code=ANY_VERDICT) for name in (f"sim:{drive}", "dump:saved"))
        assert without(saved, "notes") == without(live, "notes") and saved["simulated"]
        assert len(saved.get("notes", [])) == len(live.get("notes", []))


def test_a_capture_of_a_capture_is_the_same_and_still_simulated(sgsmr):
    sgsmr.run("capture", "sim:WD6000HLHX", "--out", "first")
    assert sgsmr.run("capture", "dump:first", "--out", "second").stdout.startswith("SIMULATED")
    assert files(sgsmr.folder / "second") == files(sgsmr.folder / "first")


@pytest.mark.parametrize("drive", ["ST8000AS0002,farm-hours=900", "WD3000GLFS", "sas", "sas,actuators=2", "cmr,bridge=blocked"])
def test_anonymize_leaves_no_trace(sgsmr, drive):
    name = f"sim:{drive},serial=ZQ7K9XW4"
    identity = sgsmr.json("identify", name)
    secrets = [b"ZQ7K", b"9XW4"]
    if "wwn" in identity:
        # Ports and logical units differ from it in the last byte only.
        unique = (identity["wwn"]["id"] & 0xFFFFFFFF).to_bytes(4, "big")
        secrets += [unique, unique[::-1], unique[:3], unique[:3].hex().encode(), unique[:3].hex().upper().encode()]

    def traces(folder):
        return {name for name, data in files(sgsmr.folder / folder).items()
                for view in (data, swapped(data)) for secret in secrets if secret in view}

    sgsmr.run("capture", name, "--out", "plain")
    shown = sgsmr.run("capture", name, "--out", "hidden", "--anonymize", "--json").stdout
    assert traces("plain") and not traces("hidden") and not re.search("ZQ7K|wwn|logical_unit", shown)
    if "wwn" in identity:
        assert sgsmr.json("identify", "dump:hidden")["wwn"]["oui"] == identity["wwn"]["oui"]
    plain, hidden = (without(sgsmr.json("health", f"dump:{folder}", code=ANY_VERDICT), "wwn", "logical_unit_id")
                     for folder in ("plain", "hidden"))
    assert hidden.pop("serial_number").startswith("ANON") and hidden == without(plain, "serial_number")


def test_anonymize_finds_copies_in_makers_own_areas(sgsmr):
    sgsmr.run("capture", "sim:cmr,serial=ZQ7K9XW4", "--out", "plain")
    plain = sgsmr.folder / "plain"
    for name, offset, copy in ("smart-data.bin", 401, b"ZQ7K9XW4"), ("identify.bin", 260, swapped(b"ZQ7K9XW4")):
        page = bytearray((plain / name).read_bytes())
        page[offset:offset + 8] = copy
        page[511] = -sum(page[:511]) % 256
        (plain / name).write_bytes(page)
    (plain / "vpd-00.bin").write_bytes(b"\0\0\0\3\x00\x80\xc0")
    (plain / "vpd-c0.bin").write_bytes(b"\0\xc0\0\5BOARD")
    sgsmr.run("capture", "dump:plain", "--out", "hidden", "--anonymize")
    hidden = files(sgsmr.folder / "hidden")
    assert not any(b"ZQ7K" in data + swapped(data) or b"BOARD" in data for data in hidden.values())
    assert sum(hidden["smart-data.bin"]) % 256 == sum(hidden["identify.bin"]) % 256 == 0


def test_nothing_is_overwritten(sgsmr):
    (sgsmr.folder / "saved").mkdir()
    sgsmr.run("capture", "sim:cmr", "--out", "saved")
    before = files(sgsmr.folder / "saved")
    assert "not empty" in sgsmr.run("capture", "sim:sas", "--out", "saved", code=2).stderr
    assert "not a folder" in sgsmr.run("capture", "sim:sas", "--out", "saved/identify.bin", code=2).stderr
    assert files(sgsmr.folder / "saved") == before
    assert "--out" in sgsmr.run("capture", "sim:cmr", code=2).stderr


def test_a_drive_that_stops_answering_leaves_no_capture(sgsmr):
    assert "nothing was captured" in sgsmr.run("capture", "sim:cmr,smart-timeout=1", "--out", "saved", code=5).stderr
    assert not (sgsmr.folder / "saved").exists()


@pytest.mark.parametrize("drive, code", [("ST8000AS0002", 0), ("WD3000GLFS,failing", 1)])
def test_bare_ata_pages_are_enough(sgsmr, drive, code):
    sgsmr.run("capture", f"sim:{drive}", "--out", "saved")
    for path in (sgsmr.folder / "saved").iterdir():
        if re.match(r"capture|inquiry|vpd|readcap|modepage|log-00|smart-status", path.name):
            path.unlink()
    (sgsmr.folder / "saved/notes.bin").write_bytes(bytes(2 << 20))
    bare, live = sgsmr.json("health", "dump:saved", code=code), sgsmr.json("health", f"sim:{drive}", code=code)
    assert without(bare, "simulated") == without(live, "simulated")


@pytest.mark.parametrize("content, words", [
    ({}, "neither identify.bin nor inquiry.bin"),
    ({"identify.bin": b"short"}, "cut short"),
    ({"identify.bin": bytes(2 << 20)}, "larger than the limit"),
    ({"capture.json": b""}, "never finished"),
    ({"capture.json": b"{"}, "capture.json"),
    ({"capture.json": json.dumps({"format": "sgsmr-capture", "format_version": 2}).encode()}, "upgrade"),
    ({"capture.json": json.dumps({"format": "sgsmr-capture", "format_version": 1}).encode()}, "simulated"),
])
def test_a_bad_folder_gets_one_clear_line(sgsmr, content, words):
    (sgsmr.folder / "saved").mkdir()
    for name, data in content.items():
        (sgsmr.folder / "saved" / name).write_bytes(data)
    errors = sgsmr.run("health", "dump:saved", code=2).stderr
    assert words in errors and errors.count("\n") == 1


def test_a_folder_must_be_named_and_there(sgsmr):
    assert "needs a folder" in sgsmr.run("health", "dump:", code=2).stderr
    assert "nowhere" in sgsmr.run("health", "dump:nowhere", code=2).stderr


def test_a_capture_cannot_be_measured(sgsmr):
    sgsmr.run("capture", "sim:cmr", "--out", "saved")
    assert "saved replies" in sgsmr.run("zones", "dump:saved", code=2).stderr
