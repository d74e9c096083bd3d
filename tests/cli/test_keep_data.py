"""Which commands take --keep-data, and on which drives. test_faults.py shows that contents stay."""

import pytest
from support.shelf import by_serial, rulings

KEEP = ("--keep-data", "SIM0001")
LATE = "cmr-media-cache,idle-delay=3000s"  # conventional, but "probably SMR" with its data kept


@pytest.mark.parametrize("other", [("--overwrite",), ("--destroy", "SIM0001")])
def test_erasing_flags_beside_it_are_a_usage_error(sgsmr, other):
    assert f"cannot go with {other[0]}" in sgsmr.run("detect", "sim:cmr", *KEEP, *other, code=2).stderr


@pytest.mark.parametrize("command", ["cachemap", "recover", "zones", "iops", "surface", "health"])
def test_other_commands_do_not_take_it(sgsmr, command):
    assert "unknown flag --keep-data" in sgsmr.run(command, "sim:cmr", *KEEP, code=2).stderr


@pytest.mark.parametrize("dry_run", [(), ("--dry-run",)])
@pytest.mark.parametrize("drive, why", [
    ("cmr,serial=OTHER", "the consent is for the serial 'SIM0001'"),
    ("cmr,failing", "fails its health check"),
    ("sas,uncorrected=9", "fails its health check"),
    ("cmr,pending=1", "has pending sectors"),
    ("host-managed", "host-managed"),
    ("sas,raid", "RAID volume"),
])
def test_refusals(sgsmr, drive, why, dry_run):
    assert why in sgsmr.run("detect", f"sim:{drive}", *KEEP, *dry_run, code=4).stderr
    assert not list(sgsmr.folder.iterdir())


def test_a_dry_run_says_that_data_is_kept(sgsmr):
    plan = sgsmr.json("detect", "sim:cmr", *KEEP, "--dry-run")["plan"]
    assert plan["writes"] and plan["keeps_data"] and "refusal" not in plan
    text = sgsmr.run("detect", "sim:cmr", *KEEP, "--dry-run").stdout
    assert "Keeps the data" in text and "Signatures" not in text


def test_the_run_records_the_mode_and_not_the_consent(sgsmr):
    result = sgsmr.json("detect", "sim:cmr", *KEEP, "--out", "run")
    assert result["observations"]["keeps_data"] and result["bytes_written"] > 0
    assert "SIM0001" not in str(result["settings"])


SHELF = {"GOOD": "cmr", "HIDDEN": "ST8000AS0002,model=PLAIN", "PENDING": "cmr,pending=1", "FAILING": "cmr,failing",
         "ZONED": "host-managed", "VOLUME": "sas,raid"}


def plan(sgsmr, stages):
    (sgsmr.folder / "plan.ini").write_text(f"[plan]\nformat_version = 1\n{stages}\n")
    return "--plan", "plan.ini"


def test_a_shelf_keeps_its_data_and_an_unfit_drive_costs_only_itself(sgsmr):
    drives = [f"sim:{spec},serial={serial}" for serial, spec in SHELF.items()]
    text = sgsmr.run("qualify", *drives, "--plan", "keep-data", "--dry-run", "--manifest", "shelf.csv").stdout
    assert "--keep-list" in text and "destroy" not in text.lower() and "erase" not in text.lower()
    batch = sgsmr.json("qualify", "--keep-list", "shelf.csv", *plan(sgsmr, "[detect]"), "--out", "batch", code=1)
    rows = {row["serial_number"]: row for row in batch["drives"]}
    assert batch["batches"][0]["keeps_data"] and not batch["counts"]["unfinished"]
    assert (rows["GOOD"]["verdict"], rows["GOOD"]["recording"]) == ("pass", "no-smr-signs")
    assert rows["HIDDEN"]["recording"] == "dm-smr"
    assert rows["FAILING"]["verdict"] == "fail" and rows["PENDING"]["verdict"] != "pass"
    assert rows["ZONED"]["verdict"] == rows["VOLUME"]["verdict"] == "inconclusive"
    assert "--keep-data does not write" in " ".join(rows["ZONED"]["reasons"])
    written = {serial for serial, row in rows.items() if any(stage.get("bytes_written") for stage in row["stages"])}
    assert written == {"GOOD", "HIDDEN"}
    assert sgsmr.json("analyze", "batch/drives/GOOD/detect")["observations"]["keeps_data"]


@pytest.mark.parametrize("policy", [(), ("--reject-smr",)])
def test_a_drive_that_is_only_probably_smr_does_not_fail_for_that(sgsmr, policy):
    late, listed = f"sim:{LATE}", "model=WDC WD60EFRX-68L0BN1"
    drives = [f"{late},serial=LISTED,{listed}", f"{late},serial=ODD", f"{late},serial=ALONE,model=X1",
              "sim:smr-desktop,serial=KNOWN,model=WD40EFAX", f"sim:ST8000AS0002,serial=MEASURED,{listed}",
              *(f"sim:cmr-media-cache,serial=P{n}" for n in range(3))]
    stages = plan(sgsmr, "[detect]\nkeep_data = yes")
    result = sgsmr.json("qualify", *drives, *stages, *policy, "--out", "batch", code=1)
    doubted, failed, passed = ("inconclusive", "smr"), ("fail", "smr"), ("pass",)
    assert rulings(result) == {"LISTED": doubted, "ODD": doubted, "ALONE": doubted if policy else passed,
                               "KNOWN": failed if policy else passed, "MEASURED": failed,
                               "P0": passed, "P1": passed, "P2": passed}
    rows = by_serial(result)
    assert "probably" in " ".join(concern["text"] for concern in rows["ALONE"]["concerns"])
    assert rows["LISTED"]["reasons"][0].startswith("Possibly SMR")
    assert (rows["LISTED"]["recording_state"], rows["MEASURED"]["recording_state"]) == ("likely", "measured")
    sgsmr.run("report", "batch/drives/LISTED", "--out", "sheet.html")
    assert "drive-managed SMR (likely)" in (sgsmr.folder / "sheet.html").read_text()


def test_only_a_retest_that_measures_clears_a_doubt_of_smr(sgsmr):
    drive = f"sim:{LATE},model=WD60EFRX"
    sgsmr.run("qualify", drive, *plan(sgsmr, "[detect]\nkeep_data = yes"), "--out", "1", code=3)
    assert sgsmr.run("status", "1", "--csv", code=3).stdout.split()[-1].endswith(",likely")
    assert 'recording_state="likely"' in sgsmr.run("status", "1", "--prometheus", code=(0, 3)).stdout
    sgsmr.run("qualify", drive, "--plan", "quick", "--out", "2")
    assert rulings(sgsmr.json("status", "1", "2", code=3)) == {"SIM0001": ("inconclusive", "smr")}
    sgsmr.run("qualify", drive, "--plan", "standard", "--out", "3")
    sgsmr.run("status", "1", "2", "3")


def test_units_that_are_only_probably_smr_have_no_vote(sgsmr):
    kinds = {"SMR": "ST8000AS0002", "P0": "cmr-media-cache", "P1": "cmr-media-cache", "L0": LATE, "L1": LATE}
    drives = [f"sim:{kind},serial={serial},model=X1,capacity=6TB" for serial, kind in kinds.items()]
    result = sgsmr.json("qualify", *drives, *plan(sgsmr, "[detect]\nkeep_data = yes"), "--out", "batch", code=1)
    assert (rulings(result)["SMR"], rulings(result)["L0"]) == (("fail", "smr"), ("inconclusive", "smr"))


def test_probably_smr_neither_fails_a_profile_nor_teaches_one(sgsmr):
    for name, kind in ("prompt", "cmr-media-cache"), ("late", LATE):
        sgsmr.run("detect", f"sim:{kind}", *KEEP, "--out", name, code=(0, 3))
        learnt = sgsmr.run("profile", "learn", name, "--out", f"{name}.ini")
        assert ("recording is left out" in learnt.stdout) == (name == "late")
    assert "no-smr-signs" in (sgsmr.folder / "prompt.ini").read_text()
    assert "dm-smr" not in (sgsmr.folder / "late.ini").read_text()
    sgsmr.run("profile", "learn", "prompt", "late", "--out", "both.ini")
    assert "no-smr-signs" not in (sgsmr.folder / "both.ini").read_text()
    assert "probably SMR" in sgsmr.json("compare", "prompt", "late")["notes"][0]
    assert "not sure" in sgsmr.json("profile", "check", "late", "--profile", "prompt.ini", code=3)["reasons"][0]


def test_the_consent_chooses_the_plan_that_keeps_data(sgsmr):
    preview = sgsmr.json("qualify", "sim:cmr", *KEEP, "--dry-run")
    assert preview["plan"]["keeps_data"] and preview["drives"][0]["destroyed_bytes"] == 0
    assert sgsmr.json("qualify", "sim:cmr", *KEEP, "--reject-smr", "--out", "batch")["verdict"] == "pass"
    assert "erases nothing" in sgsmr.run("qualify", "--resume", "batch", "--destroy", "SIM0001", code=2).stderr


@pytest.mark.parametrize("stages, flags, why", [
    ("[cachemap]", KEEP, "erases the drives"),
    ("[zones]", KEEP, "only reads"),
    ("[zones]\nwrite = yes\n[detect]", KEEP, "an earlier stage erases"),
    ("[zones]\nwrite = yes\n[detect]\nkeep_data = yes", (), "an earlier stage erases"),
    ("[detect]\nkeep_data = yes\n[cachemap]", (), "only self-tests may follow"),
    ("[cachemap]\nkeep_data = yes", (), "only a detect stage"),
    ("[detect]\nkeep_data = yes\nkeep_data = no", (), "given twice"),
    ("[detect]\nkeep_data = SIM0001", (), "keep_data"),
    ("[detect]\nkeep_data = yes", ("--destroy", "SIM0001"), "erases nothing"),
    ("[detect]\nkeep_data = yes", ("--overwrite",), "erases nothing"),
    ("[detect]", ("--keep-list", "list", "--overwrite"), "cannot go with"),
    ("[detect]", (*KEEP, "--destroy-list", "list"), "cannot go with"),
])
def test_keeping_and_erasing_never_mix(sgsmr, stages, flags, why):
    assert why in sgsmr.run("qualify", "sim:cmr", *plan(sgsmr, stages), *flags, "--out", "batch", code=2).stderr
    assert not (sgsmr.folder / "batch").exists()


def test_a_batch_that_erases_is_not_resumed_with_consent_to_keep(sgsmr):
    sgsmr.run("qualify", "sim:cmr", *plan(sgsmr, "[detect]\ntime = 5"), "--out", "batch", code=(0, 3))
    assert "erases the drives" in sgsmr.run("qualify", "--resume", "batch", *KEEP, code=2).stderr


def test_a_sector_in_doubt_is_not_forgotten_by_a_resume(sgsmr):
    flags = (*plan(sgsmr, "[detect]"), *KEEP)
    for n in range(600, 1400, 37):
        first = sgsmr.json("qualify", f"sim:cmr,vanish={n}", *flags, "--out", f"batch{n}", code=(0, 3))["drives"][0]
        if "may be torn" in " ".join(first["reasons"]):
            break
    assert first["concerns"][0]["cause"] == "data" and first["state"] == "finished"
    again = sgsmr.json("qualify", "--resume", f"batch{n}", *KEEP, code=3)["drives"][0]
    assert again["reasons"] == first["reasons"]


def test_a_stall_policy_is_said_to_be_untested(sgsmr):
    row, = sgsmr.json("qualify", "sim:cmr", *KEEP, "--max-stall", "7s", "--out", "batch")["drives"]
    assert "were not tested" in str(row["concerns"])
