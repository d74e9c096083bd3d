"""smartctl's output in place of a drive. The reports are of simulated drives."""

import ctypes
import gzip
import json
import random
import subprocess

import pytest
from support.program import MIB, ROOT
from support.schemas import check_result

FIXTURES = ROOT / "tests/fixtures/smartctl"
ATA_X, ATA_A, ATA_JSON, SAS_X, SAS_JSON, FARM = (
    (FIXTURES / name).read_text()
    for name in ("ata-x.txt", "ata-a.txt", "ata-x.json", "sas-x.txt", "sas-x.json", "farm.txt"))
BANNER = ATA_X[:ATA_X.index("===")]
ATTRIBUTES = ATA_A[ATA_A.index("SMART Attributes Data"):ATA_A.index("SMART Error Log")]
FAILING = ATA_A.replace("PASSED", "FAILED!").replace("SIM0001", "SIM0002")
NVME = BANNER + """=== START OF INFORMATION SECTION ===
Model Number:                       Some SSD 1TB
Serial Number:                      S123456
Firmware Version:                   1B2Q
PCI Vendor/Subsystem ID:            0x144d

=== START OF SMART DATA SECTION ===
SMART overall-health self-assessment test result: PASSED
"""


def write(sgsmr, name, content):
    path = sgsmr.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def health(sgsmr, text, code=0):
    return sgsmr.json("health", "-", input=text, code=code)


@pytest.mark.parametrize("name", ["ata-x.txt", "ata-a.txt", "ata-x.json", "sas-x.txt", "sas-x.json"])
def test_every_command_takes_a_report_and_says_so(sgsmr, name):
    for command, code in ("identify", 0), ("health", 0), ("detect", 3):
        result = sgsmr.json(command, FIXTURES / name, code=code)
        check_result(result)
        assert result["smartctl_report"]["form"] == ("json" if "json" in name else "text")
        assert "From a smartctl report" in sgsmr.run(command, FIXTURES / name, code=code).stdout
    sgsmr.run("report", FIXTURES / name, "--out", "page.html")
    assert "From a smartctl report" in (sgsmr.folder / "page.html").read_text()
    assert not (sgsmr.folder / "sgsmr-runs").exists()


def test_detect_gives_the_hints_and_no_command_to_run(sgsmr):
    result = sgsmr.json("detect", "-", input=ATA_X, code=3)
    assert result["summary"].startswith("Probably SMR") and "next_command" not in result
    declared = ATA_X.replace("Device is: ", "Zoned Device:     Device managed zones\nDevice is: ")
    assert sgsmr.json("detect", "-", input=declared)["declared_recording"] == "dm-smr"


def test_compare_and_profile_take_reports_also_from_a_pipe(sgsmr):
    later = ATA_X.replace("-O--CK   100   100   000    -    3\n", "-O--CK   100   100   000    -    400\n")
    assert "400" in sgsmr.run("compare", FIXTURES / "ata-x.txt", "-", input=later).stdout
    for unit in range(4):
        write(sgsmr, f"units/{unit}", ATA_X.replace("SIM0001", f"SIM000{unit}"))
    write(sgsmr, "units/boot", NVME)
    write(sgsmr, "units/readme", "Reports from the shelf\n")
    learnt = sgsmr.run("profile", "learn", "units", "--out", "model.ini")
    assert "NVMe" in learnt.stderr and "from 4 runs or reports" in learnt.stdout
    assert "NVMe" in sgsmr.run("report", "units", "-", "--out", "page.html", input=SAS_X).stderr
    assert (sgsmr.folder / "page.html").read_text().count("From a smartctl report") == 5
    assert sgsmr.json("profile", "check", "-", "--profile", "model.ini", input=ATA_JSON)["verdict"] == "pass"
    for operand in "-", FIXTURES / "ata-x.txt":
        assert sgsmr.json("profile", "show", operand, input=ATA_X)["listed_recording"] == "dm-smr"


@pytest.mark.parametrize("text", [ATA_X, SAS_X, ATA_JSON, json.dumps(json.loads(SAS_JSON), indent=2)])
def test_a_file_reads_alike_however_it_was_saved(sgsmr, text):
    def read(content):
        result = sgsmr.json("health", write(sgsmr, "saved", content))
        del result["smartctl_report"]["line"]
        return result

    clean, windows = read(text), text.replace("\n", "\r\n")
    posted = "Hello,\nis this one good?\n\n```\n" + text + "\n```\nThanks\n"
    for content in (windows.encode("utf-16"), windows.encode("utf-8-sig"), gzip.compress(text.encode()), posted,
                    "".join(f"> {line}\n" for line in posted.splitlines()), text.replace("  ", " \xa0")):
        assert read(content) == clean


def test_json_in_one_very_long_line(sgsmr):
    assert health(sgsmr, json.dumps({"remark": "x" * 200_000, **json.loads(ATA_JSON)}))["counters"]["link_errors"] == 3


def test_a_count_of_64_bits_in_json(sgsmr):
    report = json.loads(SAS_JSON)
    report["scsi_error_counter_log"]["read"]["total_uncorrected_errors"] = 2**64 - 1
    assert health(sgsmr, json.dumps(report), code=(1, 3))["counters"]["uncorrectable"] == 2**63 - 1


def test_json_whose_numbers_were_rewritten(sgsmr):
    assert health(sgsmr, json.dumps(json.loads(ATA_JSON, parse_int=float)))["counters"]["link_errors"] == 3
    quoted = health(sgsmr, json.dumps(json.loads(ATA_JSON, parse_int=str)), code=3)
    assert "cannot be read" in " ".join(quoted["reasons"])


def test_what_a_report_does_not_say_is_unknown(sgsmr):
    old = ATA_A.replace("smartctl 7.3", "smartctl 6.6").replace("SIM0001", "XXXXXXXX").replace("Rotation Rate", "")
    identity = sgsmr.json("identify", "-", input=old)
    assert not {"trim", "serial_number", "wwn", "rotation_rate"} & identity.keys()
    assert identity["declared_recording"] == "unknown" and "whether it has TRIM" in " ".join(identity["notes"])
    assert sgsmr.json("identify", "-", input=ATA_A)["trim"] == {"supported": False}

    fragment = health(sgsmr, ATTRIBUTES, code=3)
    check_result(fragment)
    assert not {"smart_status", "ata_smart_data", "model_name", "solid_state"} & fragment.keys()
    assert {"what": "SMART status", "why": "not in the report", "needed": True} in fragment["missing"]
    temperature = next(row for row in fragment["ata_smart_attributes"]["table"] if row["id"] == 190)
    assert "value" not in temperature["raw"] and "Min/Max" in temperature["raw"]["string"]


def test_a_count_behind_the_extremes_is_no_temperature(sgsmr):
    table = health(sgsmr, ATA_A.replace("26/33)", "26/33 #94)"))["ata_smart_attributes"]["table"]
    assert next(row["decoded"] for row in table if row["id"] == 190) == {"celsius": 32, "min": 26, "max": 33}


def test_a_score_that_is_not_shown_vouches_for_nothing(sgsmr):
    def scoreless(raw):
        return with_line(ATA_A, "  5 ", lambda row: row[:-1].replace("100   100", "---   ---") + raw)

    health(sgsmr, scoreless("0"))
    assert "there is no score for it" in " ".join(health(sgsmr, scoreless("900000"), code=3)["reasons"])


def test_a_status_that_smartctl_made_up_is_no_status(sgsmr):
    text = ATA_A.replace("PASSED\n", "PASSED\nWarning: This result is based on an Attribute check.\n")
    assert "smart_status" not in health(sgsmr, text)


def test_a_fragment_can_fail_a_drive(sgsmr):
    row = "  5 Reallocated_Sector_Ct   0x0033   009   009   010    Pre-fail  Always   FAILING_NOW 7461\n"
    assert health(sgsmr, row, code=1)["counters"] == {"reallocated": 7461}
    assert health(sgsmr, "SMART Health Status: IMPENDING FAILURE [asc=5d, ascq=10]\n", code=1)["verdict"] == "fail"


def with_line(text, start, change):
    line, = (line for line in text.splitlines() if line.startswith(start))
    return text.replace(line, change(line))


@pytest.mark.parametrize("mark, code", [
    ("--> {}", 1), ("* {}", 1), ("\u27a1 {} <-- bad?", 1), ('[COLOR="Red"][B]{}[/B][/COLOR]', 1),
    ('<span style="color: #f00">{}</span>', 1), ("HERE: {}", 3), ("[blink]{}[/blink]", 3),
])
def test_a_row_that_someone_marked_is_not_lost(sgsmr, mark, code):
    health(sgsmr, with_line(ATA_A, "197 ", lambda row: mark.format(row[:-1] + "160")), code)
    health(sgsmr, with_line(SAS_X, "write:", lambda row: mark.format(row[:-1] + "160")), code)
    failed = "# 1  Extended offline    Completed: read failure       90%       792         1234"
    health(sgsmr, with_line(ATA_A, "# 1", lambda row: mark.format(failed)), code)


def test_what_smartctl_itself_says_in_a_table_is_no_damaged_row(sgsmr):
    complaint = ("\nATA_READ_LOG_EXT (addr=0x04:0x00, page=1, n=1) failed: Input/output error\n"
                 "Read Device Statistics pages 0x00-0x07 failed")
    health(sgsmr, with_line(ATA_X, "Page  Offset", lambda heading: heading + complaint))
    outdated = "\n1 of 1 failed self-tests are outdated by newer successful extended offline self-test # 1"
    health(sgsmr, with_line(ATA_A, "# 2", lambda row: row + outdated))


@pytest.mark.parametrize("width", [80, 88])
def test_a_report_from_a_narrow_window_neither_passes_nor_fails(sgsmr, width):
    health(sgsmr, "".join(line[:width] + "\n" for line in ATA_A.splitlines()), code=3)


@pytest.mark.parametrize("text", [ATA_A, SAS_X], ids=["ata", "sas"])
def test_a_report_without_its_start_does_not_pass(sgsmr, text):
    assert "lacks its start" in " ".join(health(sgsmr, text[text.index("=== START OF READ"):], code=3)["reasons"])


def test_farm_joins_the_report_of_its_own_drive_only(sgsmr):
    result = health(sgsmr, ATA_A + FARM, code=3)
    assert result["power_on_hours_mismatch"] and result["counters"]["power_on_hours"] == 25000
    assert result["declared_recording"] == "dm-smr"
    assert len(health(sgsmr, ATA_A + FARM.replace("SIM0001", "SIM0002"), code=3)["drives"]) == 2


def test_the_lack_of_farm_is_noted_unless_the_drive_lists_none(sgsmr):
    listed = ATA_X.replace("0xe0       GPL", "0xa5-0xa6  GPL     VS     192  Vendor log\n0xe0       GPL")
    noted = ["-l farm" in str(health(sgsmr, text).get("notes")) for text in (ATA_A, listed, ATA_X)]
    assert noted == [True, True, False]


def test_runs_on_other_devices_are_not_joined(sgsmr):
    first = "# smartctl -i /dev/sda\n" + ATA_A[:ATA_A.index("=== START OF READ")]
    assert "counters" in health(sgsmr, f"{first}# smartctl -A /dev/sda\n{BANNER}{ATTRIBUTES}", code=3)
    assert len(health(sgsmr, f"{first}# smartctl -A /dev/sdb\n{BANNER}{ATTRIBUTES}", code=3)["drives"]) == 2


@pytest.mark.parametrize("text, verdicts", [
    (ATA_X + FAILING + SAS_X + NVME + SAS_JSON, ["pass", "fail", "pass", None, "pass"]),
    ((ATA_A + FAILING).replace(BANNER, ""), ["pass", "fail"]),
    (SAS_X.rstrip() + FAILING, ["pass", "fail"]),
    (ATA_X[:3000] + "\n" + FAILING, ["inconclusive", "fail"]),
    (NVME.replace(BANNER, "") + FAILING.replace(BANNER, ""), [None, "fail"]),
    (json.dumps([json.loads(SAS_JSON), {**json.loads(ATA_JSON), "smart_status": {"passed": False}}]), ["pass", "fail"]),
], ids=["mixed", "no-banners", "no-line-end", "first-cut", "nvme-first", "json-list"])
def test_several_reports_in_a_file(sgsmr, text, verdicts):
    result = sgsmr.json("health", write(sgsmr, "all", text), code=1)
    check_result(result)
    assert [row["result"].get("verdict") for row in result["drives"]] == verdicts
    assert result["drives"][1]["name"] == "all#2"
    assert f"holds {len(verdicts)} reports" in sgsmr.run("identify", "all", code=2).stderr


def test_sas_farm_in_json(sgsmr):
    farm = {"drive_information": {"serial_number": "SIM0001", "power_on_hour": 25000}}
    result = health(sgsmr, json.dumps({**json.loads(SAS_JSON), "seagate_farm_log": farm}), code=3)
    assert result["power_on_hours_mismatch"] and result["counters"]["power_on_hours"] == 25000


def without_roots_right_to_read():
    """Takes CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH from what the next program can have."""
    for capability in (1, 2):
        ctypes.CDLL(None).prctl(24, capability, 0, 0, 0)


def damage_checksum(path):
    packed = bytearray(gzip.compress(path.read_bytes()))
    packed[-6] ^= 1
    path.write_bytes(packed)


def break_link(path):
    path.unlink()
    path.symlink_to("gone")


def cut_before_the_report(path):
    preamble = random.Random(1).randbytes(3000).hex("\n", 30).encode()
    path.write_bytes(gzip.compress(preamble + b"\n" + path.read_bytes())[:1500])


@pytest.mark.parametrize("spoil", [lambda path: path.chmod(0), lambda path: path.parent.chmod(0o444), damage_checksum,
                                   break_link, cut_before_the_report],
                         ids=["locked", "in-a-locked-folder", "damaged", "broken-link", "cut"])
def test_a_report_that_cannot_be_read_is_not_passed_over(sgsmr, spoil):
    unread, as_user = sgsmr.folder / "reports/more/unread.txt", {"preexec_fn": without_roots_right_to_read}
    unread.parent.mkdir(parents=True)
    (sgsmr.folder / "reports/sound.txt").write_text(ATA_X)
    unread.write_text(FAILING)
    spoil(unread)
    try:
        if subprocess.run(["gzip", "-dcf", unread], capture_output=True, **as_user).returncode == 0:
            pytest.skip("this user can read every file")
        assert "unread.txt" in sgsmr.run("health", "reports", code=2, **as_user).stderr
        sgsmr.run("profile", "learn", "reports/sound.txt", "--out", "own.ini")
        check = ("profile", "check", "--profile", "own.ini")
        sgsmr.run(*check, "reports/sound.txt")
        reason, = sgsmr.json(*check, "reports", code=3, **as_user)["reasons"]
        assert "unread.txt" in reason
    finally:
        unread.parent.chmod(0o755)


@pytest.mark.parametrize("neighbour, code", [
    (NVME, 0), (BANNER + "Read Device Identity failed: Input/output error\n", 3), (None, 0),
    ('{"json_format_version": [1, 0], "smartctl": {"version": [7, 3]}, "devices": [{"name": "/dev/sda"}]}', 0),
], ids=["nvme", "dead-drive", "disk-image", "list-of-devices"])
def test_only_what_may_be_a_drives_report_keeps_a_folder_from_passing(sgsmr, neighbour, code):
    (sgsmr.folder / "reports").mkdir()
    (sgsmr.folder / "reports/sound.txt").write_text(ATA_X)
    with open(sgsmr.folder / "reports/other", "w", encoding="utf-8") as other:
        if neighbour:
            other.write(neighbour)
        else:
            other.truncate(9 << 30)
    sgsmr.run("profile", "learn", "reports/sound.txt", "--out", "own.ini")
    sgsmr.run("profile", "check", "reports", "--profile", "own.ini", code=code)


def test_a_folder_stands_for_its_reports(sgsmr):
    for name, text in ("a.txt", ATA_X), ("b", FAILING), ("notes.txt", "bought in May\n"):
        write(sgsmr, f"shelf/{name}", text)
    assert [row["name"] for row in sgsmr.json("health", "shelf", code=1)["drives"]] == ["shelf/a.txt", "shelf/b"]
    assert sgsmr.run("detect", "shelf", "sim:cmr", code=3).stdout.count("probably SMR") == 2
    (sgsmr.folder / "shelf/loop").symlink_to(".")
    assert "deeper than the limit" in sgsmr.run("health", "shelf", code=2).stderr
    write(sgsmr, "other/notes.txt", "bought in May\n")
    assert "holds no smartctl report" in sgsmr.run("health", "other", code=2).stderr


@pytest.mark.parametrize("text, reason", [
    (NVME, "NVMe"),
    (json.dumps({"smartctl": {}, "device": {"protocol": "NVMe"}, "smart_status": {"passed": True}}), "NVMe"),
    (BANNER + "Vendor:  DELL\nProduct:  PERC H730\nSMART Health Status: OK\n", "RAID volume"),
    (BANNER + "Vendor:  HP\nProduct:  Ultrium 6\nDevice type:  tape\n", "tape"),
    (BANNER + "Smartctl open device: /dev/sda failed: Permission denied\n", "Permission denied"),
    (json.dumps({"smartctl": {"messages": [{"string": "Unknown USB bridge"}]}}), "Unknown USB bridge"),
    (ATA_JSON[:2000], "not valid JSON"),
    (" ".join(ATA_X.split()), "run together"),
    ("Dear seller,\nplease send a report.\n", "not a drive or a report"),
    ("", "nothing in it"),
    (b"\x7fELF\0\0\0\1\2", "binary"),
    ('{"smartctl": ' + "[" * 100 + "]" * 100 + "}", "limit of 64"),
    ('{"smartctl": "' + "x" * 3 * MIB + '"}', "limit of 2"),
    ("Device Model: A\n" * 1001, "limit of 1000"),
    (gzip.compress((b"x" * 2047 + b"\n") * 17_000, 1), "limit of 32"),
], ids=range(15))
def test_what_is_no_report_is_refused_with_its_reason(sgsmr, text, reason):
    errors = sgsmr.run("health", write(sgsmr, "input", text), code=2).stderr
    assert reason in errors and errors.count("\n") == 1


def test_our_own_result_is_no_report(sgsmr):
    sgsmr.run("health", "-", input=sgsmr.run("health", "sim:cmr", "--json").stdout, code=2)


@pytest.mark.parametrize("command", ["zones", "surface", "cachemap --destroy SIM0001", "detect --destroy SIM0001",
                                     "detect --keep-data SIM0001", "health --self-test short", "capture --out saved",
                                     "qualify --plan quick --out shelf"])
def test_measuring_takes_the_drive_itself(sgsmr, command):
    name, *flags = command.split()
    assert "drive itself" in sgsmr.run(name, write(sgsmr, "report", ATA_X), *flags, code=2).stderr
    assert (sgsmr.folder / "report").read_text() == ATA_X


def test_a_table_that_lists_an_attribute_many_times_fails_no_drive(sgsmr):
    row = "200 Multi_Zone_Error_Rate   0x0003   001   001   200    Pre-fail  Always   FAILING_NOW 7\n"
    at = ATA_A.index("  5 Reallocated")
    assert health(sgsmr, ATA_A[:at] + row + ATA_A[at:], code=1)["verdict"] == "fail"
    assert "garbled" in " ".join(health(sgsmr, ATA_A[:at] + row * 3 + ATA_A[at:], code=3)["reasons"])
