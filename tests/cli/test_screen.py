"""The short form of each answer: its length at 80 columns, and what it may never leave out."""

import re

import pytest

from support.program import ROOT, commands_of
from support.shelf import BRIEF, drive
from support.terminal import on_terminal

ANY_VERDICT = (0, 1, 3)
SMR = "sim:ST8000AS0002"
SMALL_MAP = SMR + ",entries=20000"
TOKENS = re.compile(r"dm-smr|no-smr-signs|random-reads|\b[a-z]+_[a-z_]+\b")


def words(text):
    return " ".join(text.split())


def check_screen(sgsmr, most_lines, arguments, again=None):
    """Holds the output in a pipe, and that of `again` on a terminal, to the limit."""
    piped = sgsmr.run(*arguments, code=ANY_VERDICT).stdout
    shown = on_terminal(sgsmr, again or arguments, 80, NO_COLOR="1")
    for text in (piped, shown):
        lines = text.splitlines()
        assert 3 < len(lines) <= most_lines and max(map(len, lines)) <= 80, text
        assert text.count("--details") == 1 and not TOKENS.search(text), text
    return piped


@pytest.mark.parametrize("arguments", [
    "--chunk 32M", f"{SMR} --chunk 32M --total 2G", f"{SMR} --pattern sequential --total 2G",
    f"{SMR},cache=1G,dirty=1", f"{SMR},cache=256M,entries=2000,slots=1000 --sweep",
    "sim:cmr", "sim:cmr-media-cache", "sim:smr-desktop", "sim:smr-trim", "sim:ssd",
    "sim:smr-trim --chunk 1M --sync none",
])
def test_cachemap_takes_45_lines(sgsmr, arguments):
    text = check_screen(sgsmr, 45, ["cachemap", *arguments.split(), "--out", "run"], ["analyze", "run"])
    assert all(words(note) in words(text) for note in sgsmr.json("analyze", "run", code=ANY_VERDICT).get("notes", []))


@pytest.mark.parametrize("consent", [[], ["--keep-data", "SIM0001"], ["--destroy", "SIM0001"]])
@pytest.mark.parametrize("name", [SMALL_MAP, "sim:smr-trim", "sim:cmr", "sim:cmr-media-cache", "sim:ssd"])
def test_detect_takes_24_lines(sgsmr, name, consent):
    check_screen(sgsmr, 24, ["detect", name, *consent, "--out", "run"], ["analyze", "run"])


@pytest.mark.parametrize("name", ["ST8000AS0002", "WD6000HLHX", "cmr", "sas", "ssd", "cmr,pending=2,crc=3"])
def test_health_takes_30_lines_with_its_reasons(sgsmr, name):
    text = check_screen(sgsmr, 30, ["health", f"sim:{name}"])
    result = sgsmr.json("health", f"sim:{name}", code=ANY_VERDICT)
    assert all(words(each) in words(text) for each in result.get("reasons", []) + result.get("notes", []))
    assert ("SCT status" in text) == ("ata_sct_status" in result)


@pytest.mark.parametrize("count, models", [(1, 1), (5, 1), (6, 1), (100, 1), (100, 10)])
def test_a_shelf_that_passed_takes_30_lines(sgsmr, count, models):
    (sgsmr.folder / "plan.ini").write_text(BRIEF)
    drives = [drive(f"S{n:03}", f"model=MODEL{n % models}", capacity=f"{2 + n % models}G") for n in range(count)]
    text = check_screen(sgsmr, 30, ["qualify", *drives, "--plan", "plan.ini", "--out", "shelf"], ["status", "shelf"])
    assert f"{count} passed" in text and "only sampled" in words(text)
    assert len(re.findall(r"^  S\d+ +pass", sgsmr.run("status", "shelf", "--details").stdout, re.M)) == count


def test_a_failure_and_a_note_stand_out_from_a_shelf(sgsmr):
    (sgsmr.folder / "plan.ini").write_text(BRIEF)
    drives = [drive(f"S{n}") for n in range(8)] + [drive("BAD", "pending=5"), drive("NOTED", "crc=7")]
    text = sgsmr.run("qualify", *drives, "--plan", "plan.ini", "--out", "shelf", code=1).stdout
    assert re.search(r"BAD +fail", text) and "NOTED: " in text and "S3" not in text
    for row in sgsmr.json("status", "shelf", code=1)["drives"]:
        assert all(words(each["text"]) in words(text) for each in row["concerns"] if each["cause"] != "coverage")


def test_details_and_pages_hold_what_the_short_form_leaves_out(sgsmr):
    short = words(sgsmr.run("cachemap", "--chunk", "32M", "--out", "run").stdout)
    result = sgsmr.json("analyze", "run")
    full = words(sgsmr.run("analyze", "run", "--details").stdout)
    page = words(sgsmr.run("report", "run", "--markdown").stdout.replace("\\", ""))
    details = [each["why"] for each in result["findings"].values()] + [each["assumes"] for each in result["advice"]]
    assert all(each in full and each in page for each in details) and not any(each in short for each in details)
    assert "--details" not in full + page
    assert full.count("3 h 42 min") == 1  # the rest that it needs now, and after any burst


def test_advice_keeps_its_caveats(sgsmr):
    text = words(sgsmr.run("cachemap", "--chunk", "32M").stdout)
    assert "GiB (less for writes under 32 MiB)" in text
    assert "does not rule out one past a RAID controller's 7 s timeout" in text


def test_an_inconclusive_detect_says_what_was_in_the_way(sgsmr):
    text = sgsmr.run("detect", "sim:cmr,jitter=20ms", "--keep-data", "SIM0001", "--out", "run", code=3).stdout
    assert words(sgsmr.json("analyze", "run", code=3)["evidence"][0]["observed"]) in words(text)


def test_a_table_of_drives_keeps_their_notes(sgsmr):
    names = ["sim:ST8000AS0002,capacity=1T,serial=A", "sim:ST8000AS0002,capacity=1T,serial=B", "sim:cmr"]
    notes = sgsmr.json("health", names[0])["notes"]
    text = words(sgsmr.run("health", *names).stdout)
    assert notes and all(f"{names[0]}, {names[1]}: {words(note)}" in text for note in notes)


def test_a_profile_names_its_link_counters_and_units(sgsmr):
    short = words(sgsmr.run("profile", "show", "WD6000HLHX").stdout)
    assert "Link (Phy) counters 10 " in short and "0x" not in short and "600,127,266,816 bytes" in short
    assert "CRC errors within host-to-device" in words(sgsmr.run("profile", "show", "WD6000HLHX", "--details").stdout)
    checked = words(sgsmr.run("profile", "check", "sim:WD6000HLHX").stdout)
    assert "10 counters 10 counters pass" in checked and "0x" not in checked
    assert "Stall period 235 to 245 chunks" in words(sgsmr.run("profile", "show", "ST8000AS0002").stdout)


def test_a_check_names_the_link_counters_that_differ(sgsmr):
    profile = (ROOT / "profiles/WD6000HLHX.ini").read_text()
    (sgsmr.folder / "other.ini").write_text(profile.replace("0x000b", "0x0009"))
    text = words(sgsmr.run("profile", "check", "sim:WD6000HLHX", "--profile", "other.ini", code=1).stdout)
    assert re.findall(r'The drive (\w+) the link counter "[^"]+" \((\w+)\)', text) == [
        ("adds", "0x000b"), ("lacks", "0x0009")]
    checks = sgsmr.json("profile", "check", "sim:WD6000HLHX", "--profile", "other.ini", code=1)["runs"][0]["checks"]
    assert [(row["added"], row["removed"]) for row in checks if "added" in row] == [(["0x000b"], ["0x0009"])]


def test_a_recovery_names_the_writes_of_its_burst(sgsmr):
    text = words(sgsmr.run("recover", f"{SMR},cache=256M").stdout)
    assert re.search(r"After a burst of \d+ MiB in 1 MiB writes", text)
    assert re.search(r"to roughly \d+ d\.", text)


def test_a_chart_names_no_expected_range_that_it_cannot_draw(sgsmr):
    for model, has_both_ends in (("WD3000GLFS", False), ("WD6000HLHX", True)):
        sgsmr.run("zones", f"sim:{model}", "--out", model)
        sgsmr.run("report", model, "--out", f"{model}.html")
        assert ("expected (published)" in (sgsmr.folder / f"{model}.html").read_text()) == has_both_ends


def test_a_full_cache_gets_its_advice_without_repeats_in_the_figures(sgsmr):
    text = words(sgsmr.run("cachemap", f"{SMR},cache=1G,dirty=1", code=3).stdout)
    assert text.count("for up to 12 hours") == 1 and "Cache size inconclusive" in text and "would trip" in text


def test_a_conventional_drive_has_no_rows_on_a_cache(sgsmr):
    text = sgsmr.run("cachemap", "sim:cmr", "--details", "--out", "run").stdout
    sgsmr.run("report", "run", "--out", "page.html")
    for shown in (text, (sgsmr.folder / "page.html").read_text()):
        assert "Write rate" in shown and not re.search("Cache size|Cache limit|Rate after|Stall period", shown)
    assert sgsmr.json("analyze", "run")["findings"]["cache_bytes"]["state"] == "at_least"


@pytest.mark.parametrize("arguments", [
    "compare sim:WD3000GLFS sim:WD6000HLHX", "compare sim:host-aware sim:sas", "profile list",
    "profile show ST8000AS0002", "profile show WD6000HLHX", f"detect {SMR} --keep-data SIM0001", "identify sim:sas",
])
def test_details_are_in_words(sgsmr, arguments):
    text = sgsmr.run(*arguments.split(), "--details").stdout
    assert not TOKENS.findall(re.sub(r"github\.com\S+", "", text))


def test_every_command_takes_details(sgsmr):
    assert all("--details" in sgsmr.run(*command.split(), "--help").stdout for command in commands_of(sgsmr))
    assert "SMART attributes" in sgsmr.run("--details", "health", "sim:cmr").stdout
    assert sgsmr.json("health", "sim:cmr", "--details") == sgsmr.json("health", "sim:cmr")


@pytest.mark.parametrize("arguments, verdict", [
    ("health sim:cmr", "\033[1;32mPASS"), ("health sim:cmr,failing=1", "\033[1;31mFAIL"),
    ("detect sim:cmr --keep-data SIM0001", "\033[1;32mNo signs of SMR"), (f"detect {SMR}", "\033[1;33mProbably SMR"),
])
def test_the_verdict_is_coloured_on_a_terminal(sgsmr, arguments, verdict):
    assert verdict in on_terminal(sgsmr, arguments.split(), 80)
    assert "\033" not in on_terminal(sgsmr, arguments.split(), 80, NO_COLOR="1")


def test_sequential_writes_give_no_cache_size(sgsmr):
    fill = ("cachemap", SMR, "--chunk", "32M", "--total", "2G", "--details")
    assert "Cache size at least 2 GiB" in words(sgsmr.run(*fill).stdout)
    assert "Cache size" not in sgsmr.run(*fill, "--pattern", "sequential").stdout


def test_a_question_about_stalls_is_answered_without_details(sgsmr):
    fill = ("cachemap", "sim:cmr,capacity=8G", "--chunk", "32M")
    assert "7 s timeout" in words(sgsmr.run(*fill, "--max-stall", "7s").stdout)
    assert "7 s timeout" not in words(sgsmr.run(*fill).stdout)


@pytest.mark.parametrize("job, rests", [("rw=randwrite", True), ("rw=randread", False),
                                        ("rw=randwrite\nthinktime=2s\nthinktime_blocks=100", True)])
def test_a_job_that_wrote_says_how_long_to_rest(sgsmr, job, rests):
    (sgsmr.folder / "job.fio").write_text(f"[job]\n{job}\nbs=64k\nnumber_ios=500\n")
    assert ("powered and idle for 3 h 13 min" in words(sgsmr.run("run", "job.fio", SMR).stdout)) == rests
    assert ("powered and idle" in words(sgsmr.run("run", "job.fio", f"{SMR},model=WD60EFRX").stdout)) == rests
    assert "powered and idle" not in words(sgsmr.run("run", "job.fio", "sim:ssd").stdout)
