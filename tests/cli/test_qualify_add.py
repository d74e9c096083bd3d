"""Drives that join a running or finished batch."""

import fcntl
import json
import shutil
from contextlib import contextmanager

import pytest
from support import schemas
from support.program import ROOT
from support.shelf import BRIEF, VERDICT_CODES, by_serial, dossier, drive, rulings, wait_until

pytestmark = pytest.mark.lengthy

PLAN = ("--plan", "plan.ini")
ADD = ("qualify", "--add", "shelf")


@pytest.fixture(autouse=True)
def brief_plan(sgsmr):
    (sgsmr.folder / "plan.ini").write_text(BRIEF)


def use_plan(sgsmr, text):
    (sgsmr.folder / "plan.ini").write_text(f"[plan]\nformat_version = 1\n{text}\n")


def endless(serial, *keys):
    return drive(serial, "pace=1", *keys, capacity="1T")


@contextmanager
def running(sgsmr, *words):
    with sgsmr.start(*words) as process:
        try:
            yield process
        finally:
            process.kill()


def activities(sgsmr):
    result = sgsmr.json("status", "shelf", code=(*VERDICT_CODES, 2))
    return {row["serial_number"]: row.get("activity", row["state"]) for row in result.get("drives", [])}


def await_activities(sgsmr, **wanted):
    wait_until(lambda: activities(sgsmr) == wanted)


def files(folder):
    """What was measured. The stored verdict follows the test that stands."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "verdict.json"}


def test_a_replacement_gets_the_plan_the_policy_and_the_peers(sgsmr):
    sgsmr.run("qualify", *map(drive, "ABC"), *PLAN, "--max-hours", "100", "--out", "shelf")
    before = files(sgsmr.folder / "shelf/drives")
    (sgsmr.folder / "plan.ini").unlink()
    result = sgsmr.json(*ADD, drive("NEW"), drive("SLOW", "speed=0.7"), drive("OLD", "hours=900"), code=1)
    sound = dict.fromkeys(("A", "B", "C", "NEW"), ("pass",))
    assert rulings(result) == {**sound, "SLOW": ("fail", "slow"), "OLD": ("fail", "age")}
    assert [(batch["state"], batch["drive_count"]) for batch in result["batches"]] == [("finished", 6)]
    assert before.items() <= files(sgsmr.folder / "shelf/drives").items()


def test_the_added_drives_verdicts_come_before_the_batchs(sgsmr):
    first = sgsmr.run("qualify", drive("A"), drive("BAD", "pending=3"), *PLAN, "--out", "shelf", code=1).stdout
    lead, rest = sgsmr.run(*ADD, drive("NEW"), drive("WORN", "pending=3"), code=1).stdout.split("The whole batch:")
    assert "Added, and failed: WORN." in lead and "Added, and passed: NEW." in lead and "BAD" not in lead
    assert "BAD" in rest and "Added" not in first + sgsmr.run("status", "shelf", code=1).stdout
    assert "the earlier failure stands: BAD." in sgsmr.run(*ADD, drive("BAD"), code=1).stdout
    result = sgsmr.json(*ADD, drive("A"), drive("BAD"), code=1)
    schemas.check_result(result)
    assert {serial: row.get("earlier_failure_stands") for serial, row in by_serial(result).items()
            if row.get("added")} == {"A": None, "BAD": True}


def test_a_drive_added_in_the_same_dock_is_not_given_the_last_ones_failure(sgsmr):
    dock = drive("000000000000", "bridge=blocked")
    sgsmr.run("qualify", dock + ",bad=0-4000000", *PLAN, "--out", "shelf", code=1)
    lead = sgsmr.run(*ADD, dock, code=1).stdout.split("The whole batch:")[0]
    assert "Added, and inconclusive" in lead and "failed" not in lead


def test_a_batch_that_the_first_release_stored_takes_drives(sgsmr):
    stored = next((ROOT / "tests/fixtures/version-1").rglob("batch.json")).parent
    shutil.copytree(stored, sgsmr.folder / "shelf")
    before = rulings(sgsmr.json("status", "shelf", code=VERDICT_CODES))
    after = sgsmr.json(*ADD, drive("NEW", "model=OTHER"), code=VERDICT_CODES)
    assert rulings(after) == {**before, "NEW": ("pass",)}


def test_a_new_model_gets_its_profile_and_an_old_one_keeps_what_it_had(sgsmr):
    sgsmr.run("qualify", drive("A", "model=FIRST"), *PLAN, "--out", "shelf")
    (sgsmr.folder / "profiles").mkdir()
    for model in ("FIRST", "SECOND"):
        (sgsmr.folder / f"profiles/{model}.ini").write_text(
            f"[profile]\nformat_version = 1\nmodel = {model}\n"
            "[identity]\norigin = published\nsource = a data sheet\nrotation_rate = 15000\n")
    result = sgsmr.json(*ADD, drive("B", "model=FIRST"), drive("C", "model=SECOND"), "--profiles", "profiles", code=1)
    assert rulings(result) == {"A": ("pass",), "B": ("pass",), "C": ("fail", "profile")}
    assert rulings(sgsmr.json(*ADD, drive("D", "model=SECOND"), code=1))["D"] == ("fail", "profile")


@pytest.mark.parametrize("first, second, ruling, note", [
    ("crc-growth=50", "seed=1", ("pass",), "was inconclusive: CRC errors grew"),
    ("pending=3", "seed=1", ("fail", "media"), "where it passed. No other test clears a failure"),
    ("speed=0.7", "seed=1", ("fail", "slow"), "where it passed"),
    ("seed=1", "pending=3", ("fail", "media"), "where it passed"),
    ("crc-growth=50", "reallocated=4", ("fail", "media"), "was inconclusive"),
    ("seed=1", "crc-growth=50", ("inconclusive", "link"), "where it passed"),
])
def test_a_retest_keeps_the_earlier_record_and_clears_no_failure(sgsmr, first, second, ruling, note):
    sgsmr.run("qualify", *map(drive, "ABC"), drive("R", first), *PLAN, "--out", "shelf", code=VERDICT_CODES)
    earlier = files(sgsmr.folder / "shelf/drives/R")
    result = sgsmr.json(*ADD, drive("R", second), code=VERDICT_CODES)
    assert len(result["drives"]) == result["batches"][0]["drive_count"] == 4 and rulings(result)["R"] == ruling
    assert note in " ".join(by_serial(result)["R"]["notes"])
    assert files(sgsmr.folder / "shelf/drives/R") == earlier and dossier(sgsmr.folder / "shelf", "R-2")["finished"]
    accepted = sgsmr.run("status", "shelf", "--accepted", code=VERDICT_CODES).stdout.split()
    assert ("R" in accepted) == (ruling == ("pass",))
    if ruling[0] == "fail":
        assert rulings(sgsmr.json(*ADD, drive("R"), code=1))["R"] == ruling


def test_a_retest_shows_while_it_runs_and_leaves_no_stored_pass_behind(sgsmr):
    use_plan(sgsmr, "[zones]")
    sgsmr.run("qualify", drive("BAD", "pending=3"), drive("GOOD"), *PLAN, "--out", "shelf", code=1)
    with running(sgsmr, *ADD, drive("BAD", "pace=0.1", "bus=a"), drive("GOOD", "pace=0.1", "bus=b")):
        await_activities(sgsmr, BAD="reading", GOOD="reading")
    await_activities(sgsmr, BAD="stopped", GOOD="stopped")
    assert sgsmr.json("status", "shelf", code=1)["counts"] == {"pass": 0, "fail": 1, "inconclusive": 1, "unfinished": 2}
    shutil.copytree(sgsmr.folder / "shelf/drives", sgsmr.folder / "copies")
    for serial, verdict in ("BAD", "fail"), ("GOOD", "inconclusive"):
        assert sgsmr.json("report", f"copies/{serial}", "--out", f"{serial}.html")["inputs"][0]["verdict"] == verdict
    assert "sgsmr-batch-verdict" in schemas.check_stored_files(sgsmr.folder / "shelf")


def test_a_drive_that_was_not_finished_goes_on(sgsmr):
    sgsmr.run("qualify", drive("A", "vanish=150"), *PLAN, "--out", "shelf", code=3)
    assert rulings(sgsmr.json(*ADD, drive("A"), drive("B"))) == {"A": ("pass",), "B": ("pass",)}
    assert sorted(path.name for path in (sgsmr.folder / "shelf/drives").iterdir()) == ["A", "B"]


@pytest.mark.parametrize("words, code, message", [
    ([drive("B"), "--destroy", "A"], 4, "consent is for the serial 'A'"),
    ([drive("B"), "--destroy-list", "list"], 4, "does not list"),
    ([drive("B"), "--keep-data", "B"], 2, "erases the drives"),
    ([drive("B"), "sim:host-managed"], 4, "host-managed"),
    ([drive("A", "model=OTHER")], 4, "another model or size"),
    ([drive("B"), drive("B", "seed=2")], 4, "both have the serial"),
    ([drive("B"), "--plan", "quick"], 2, "the batch's plan"),
    ([drive("B"), "--reject-smr"], 2, "the batch's plan"),
    ([drive("B"), "--out", "other"], 2, "leave out --out"),
    ([drive("B"), "--resume", "shelf"], 2, "either --resume or --add"),
    ([], 2, "name the drives to add"),
    ([drive("B"), "--dry-run"], 0, ""),
])
def test_a_refusal_or_a_dry_run_changes_nothing(sgsmr, words, code, message):
    use_plan(sgsmr, "[surface]\nwrite = yes\nspan = 4M")
    (sgsmr.folder / "list").write_text("A\n")
    sgsmr.run("qualify", drive("A"), *PLAN, "--destroy-list", "list", "--out", "shelf")
    before = files(sgsmr.folder)
    assert message in sgsmr.run(*ADD, *words, code=code).stderr
    assert files(sgsmr.folder) == before


def test_only_a_batch_takes_drives(sgsmr):
    assert "holds no qualification" in sgsmr.run(*ADD, drive("A"), code=2).stderr
    assert not (sgsmr.folder / "shelf").exists()


def test_a_full_batch_takes_no_more(sgsmr):
    sgsmr.run("qualify", drive("A"), *PLAN, "--out", "shelf")
    path = sgsmr.folder / "shelf/batch.json"
    batch = json.loads(path.read_text())
    batch["drives"] += [{"folder": f"X{i}"} for i in range(1023)]
    path.write_text(json.dumps(batch))
    assert "at most 1024" in sgsmr.run(*ADD, drive("B"), code=2).stderr


def test_a_batch_that_the_first_release_is_running_takes_none(sgsmr):
    sgsmr.run("qualify", drive("A"), *PLAN, "--out", "shelf")
    with (sgsmr.folder / "shelf/lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX, 1)
        assert "too old to share" in sgsmr.run(*ADD, drive("B"), code=4).stderr


def test_added_drives_wait_for_their_turn_on_a_shared_link(sgsmr):
    use_plan(sgsmr, "[zones]")
    with running(sgsmr, "qualify", endless("A", "bus=a"), *PLAN, "--out", "shelf") as first:
        await_activities(sgsmr, A="reading")
        with running(sgsmr, *ADD, endless("B", "bus=a"), endless("C", "bus=c")):
            await_activities(sgsmr, A="reading", B="awaiting its turn", C="reading")
            assert "another sgsmr is testing" in sgsmr.run(*ADD, endless("A", "bus=a"), code=4).stderr
            assert "another sgsmr is testing" in sgsmr.run(*ADD, drive("C", capacity="1T"), code=4).stderr
            first.kill()
            await_activities(sgsmr, A="stopped", B="reading", C="reading")
            with running(sgsmr, "qualify", "--resume", "shelf"):
                await_activities(sgsmr, A="awaiting its turn", B="reading", C="reading")


@pytest.mark.parametrize("limit, third", [("--per-link", "awaiting its turn"), ("--jobs", "queued")])
def test_the_limits_of_a_running_batch_hold_for_added_drives(sgsmr, limit, third):
    use_plan(sgsmr, "[zones]")
    buses = "aaa" if limit == "--per-link" else "abc"
    first, second, last = (endless(serial, f"bus={bus}") for serial, bus in zip("ABC", buses))
    with running(sgsmr, "qualify", first, *PLAN, limit, 2, "--out", "shelf"):
        await_activities(sgsmr, A="reading")
        with running(sgsmr, *ADD, second):
            await_activities(sgsmr, A="reading", B="reading")
            with running(sgsmr, *ADD, last):
                await_activities(sgsmr, A="reading", B="reading", C=third)


def test_added_drives_push_no_full_pass_below_its_floor(sgsmr):
    use_plan(sgsmr, "[policy]\nmin_rate = 100MB/s\n[surface]")
    with running(sgsmr, "qualify", endless("A", "bus=a"), *PLAN, "--out", "shelf") as first:
        await_activities(sgsmr, A="reading")
        with running(sgsmr, *ADD, endless("B", "bus=a"), endless("C", "bus=a")):
            await_activities(sgsmr, A="reading", B="awaiting its turn", C="awaiting its turn")
            first.kill()
            await_activities(sgsmr, A="stopped", B="reading", C="reading")


def test_the_first_command_ends_with_the_verdicts_of_added_drives_too(sgsmr):
    use_plan(sgsmr, "[surface]")
    with running(sgsmr, "qualify", drive("A", "pace=3"), *PLAN, "--out", "shelf", "--json") as first:
        await_activities(sgsmr, A="reading")
        with running(sgsmr, *ADD, drive("B", "pace=3", "bad=4000000")) as second:
            result = json.loads(first.communicate(timeout=120)[0])
            assert rulings(result) == {"A": ("pass",), "B": ("fail", "media", "surface")}
            assert (first.returncode, second.wait(60)) == (1, 1)
    assert not (sgsmr.folder / "shelf/progress.json").exists()
