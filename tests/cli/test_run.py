"""`run`: fio's job files. Where fio can say what an option means, it is the witness."""

import collections
import csv
import os
import shutil
import subprocess

import pytest
from support import schemas
from support.program import GIB, KIB, MIB, ROOT

pytestmark = pytest.mark.lengthy

CAPACITY = 64 * MIB
SMALL = f"sim:cmr,capacity={CAPACITY}"
RAPTOR = "sim:WD6000HLHX"
Command = collections.namedtuple("Command", "op offset bytes submit done phase")


def run_job(sgsmr, options, drive=SMALL, *flags, code=0, **more):
    """Options are words, and go in one job unless they hold sections of their own."""
    text = "\n".join(options.split()) + "\n"
    (sgsmr.folder / "job.fio").write_text(text if text.startswith("[") else "[a]\n" + text)
    shutil.rmtree(sgsmr.folder / "run", ignore_errors=True)
    result = sgsmr.json("run", "job.fio", *([drive] if drive else []), "--out", "run", *flags, code=code, **more)
    schemas.check_result(result)
    return result


def commands(sgsmr):
    with open(sgsmr.folder / "run/trace.csv") as file:
        rows = list(csv.DictReader(file))
    return sorted((Command(row["op"], int(row["lba"]) * 512, int(row["blocks"]) * 512, int(row["submit_ns"]) / 1e9,
                           int(row["done_ns"]) / 1e9, row["phase"]) for row in rows if row["op"] != "idle"),
                  key=lambda command: command.submit)


def fio_commands(folder, options):
    if not shutil.which("fio"):
        pytest.skip("fio is not installed")
    with open(folder / "disk", "wb") as disk:
        disk.truncate(CAPACITY)
    subprocess.run(["fio", "--name=a", "--filename=disk", "--write_iolog=log", "--fallocate=none",
                    *(f"--{word}" for word in options.split())], cwd=folder, check=True, capture_output=True)
    rows = [line.split()[-3:] for line in (folder / "log").read_text().splitlines() if line[-1].isdigit()]
    return [("flush", 0, 0) if "sync" in op else (op, int(offset), int(length)) for op, offset, length in rows]


@pytest.mark.parametrize("options", [
    "rw=read bs=1m", "rw=write bs=64k offset=1m size=1m", "rw=write bs=64k size=25% offset=30% number_ios=9",
    "rw=read:64k bs=16k size=1m offset=32k", "rw=write:20k bs=16k size=144k io_size=400k",
    "rw=write:-16k bs=16k size=64k",
    "rw=write bs=16k size=128k fsync=2", "rw=write bs=16k size=128k fdatasync=3 end_fsync=1", "bs=16k size=48k loops=3",
    "rw=write bs=8k,32k io_size=80k", "blocksize=0x2000 size=64KB", "rw=rw rwmixwrite=100 bs=16k size=64k",
    "zonemode=strided zonesize=32k zoneskip=1m bs=16k size=512k",
    "zonemode=strided zonesize=8k zonerange=1m io_size=64k",
    "zonemode=strided zonesize=32k zoneskip=20m bs=16k io_size=512k",
])
def test_a_fixed_order_is_that_of_fio(sgsmr, options):
    run_job(sgsmr, options)
    assert [command[:3] for command in commands(sgsmr)] == fio_commands(sgsmr.folder, options)


def traits(transfers):
    """Shares that do not depend on whose random numbers were drawn."""
    count = len(transfers)
    places = collections.Counter(offset for _, offset, _ in transfers)
    return {
        "reads": sum(op == "read" for op, _, _ in transfers) / count,
        "small": sum(length <= 4 * KIB for _, _, length in transfers) / count,
        "large": sum(length >= 16 * KIB for _, _, length in transfers) / count,
        "following": sum(a[1] + a[2] == b[1] for a, b in zip(transfers, transfers[1:])) / count,
        "places": len(places) / count,
        "hottest": sum(n for _, n in places.most_common(10)) / count,
    }


@pytest.mark.parametrize("options", [
    "rw=randrw rwmixread=70 bs=4k,16k norandommap", "rw=randread bssplit=4k/20:8k/:16k/ norandommap",
    "rw=randread bsrange=4k-32k norandommap", "rw=randread:4 norandommap", "rw=randread:4 rw_sequencer=identical",
    "rw=randread percentage_random=25 norandommap", "rw=randread random_distribution=zipf:1.2",
    "rw=randwrite random_distribution=zipf:0.8", "rw=randwrite size=16m", "rw=randwrite size=16m norandommap",
    "rw=rw rwmixread=30",
])
def test_a_random_order_has_the_traits_of_that_of_fio(sgsmr, options):
    options += " number_ios=4000"
    run_job(sgsmr, options)
    ours = [command[:3] for command in commands(sgsmr)]
    assert traits(ours) == pytest.approx(traits(fio_commands(sgsmr.folder, options)), abs=0.05)


def test_a_trace_of_fio_is_replayed_and_never_chooses_the_drive(sgsmr):
    recorded = fio_commands(sgsmr.folder, "rw=randrw bsrange=4k-64k number_ios=60 fsync=7")
    recorded = recorded[next(i for i, io in enumerate(recorded) if io[0] != "flush"):]
    run_job(sgsmr, "read_iolog=log")
    assert [command[:3] for command in commands(sgsmr)] == recorded
    assert "name a drive" in run_job(sgsmr, "read_iolog=log", None, code=2)["error"]


@pytest.mark.parametrize("text", ["fio version 2 iolog\r\nd read 0 512\r\n\r\nd wait 3000000 0\r\nd read 512 512\r\n",
                                  "fio version 3 iolog\n0 d read 0 512\n3000000 d read 512 512\n"])
def test_a_trace_keeps_its_waits(sgsmr, text):
    (sgsmr.folder / "log").write_text(text)
    run_job(sgsmr, "read_iolog=log")
    first, second = commands(sgsmr)
    assert second.submit - first.submit == pytest.approx(3, abs=0.01)


def test_a_trace_is_as_durable_as_it_asks_to_be(sgsmr):
    (sgsmr.folder / "log").write_text("fio version 2 iolog\nd write 0 512\nd read 0 512\nd sync 0 0\n")
    assert "write_cache" in run_job(sgsmr, "read_iolog=log", SMALL + ",noflush")["changed_settings"]
    run_job(sgsmr, "read_iolog=log sync=1")
    assert [command.op for command in commands(sgsmr)] == ["write", "flush", "read", "flush"]


def test_a_trace_that_writes_needs_consent_whatever_rw_says(sgsmr):
    (sgsmr.folder / "log").write_text("fio version 2 iolog\nd read 0 512\nd write 0 512\n")
    assert run_job(sgsmr, "rw=read read_iolog=log", SMALL, "--dry-run")["plan"]["writes"]
    assert not run_job(sgsmr, "rw=randrw rwmixread=100", SMALL, "--dry-run")["plan"]["writes"]


def test_sync_flushes_every_write(sgsmr):
    run_job(sgsmr, "rw=write sync=1 number_ios=3")
    assert [command.op for command in commands(sgsmr)] == ["write", "flush"] * 3


@pytest.mark.parametrize("options, figure, expected", [
    ("rw=read bs=64k rate=2m", "rate", 2 * MIB), ("rw=randread rate_iops=20 iodepth=4", "iops", 20),
    ("rw=rw bs=64k rate=1m,3m", "rate", 4 * MIB), ("rw=read thinktime=100ms thinktime_blocks=5 iodepth=2", "iops", 50),
    ("rw=read thinktime=2s", "iops", 0.5), ("rw=read rate_iops=30 numjobs=3 ramp_time=5", "iops", 90),
])
def test_a_job_keeps_its_pace_for_its_runtime(sgsmr, options, figure, expected):
    job = run_job(sgsmr, options + " time_based runtime=5m")["jobs"][0]
    assert job[figure] == pytest.approx(expected, rel=0.02) and job["seconds"] == pytest.approx(300, rel=0.02)


def test_the_ramp_is_sent_but_not_counted(sgsmr):
    job = run_job(sgsmr, "rw=randread rate_iops=10 ramp_time=10 runtime=20", "sim:cmr")["jobs"][0]
    assert (len(commands(sgsmr)), job["read"]["count"]) == pytest.approx((300, 200), abs=2)


def test_jobs_run_together_up_to_a_stonewall_each_at_its_depth(sgsmr):
    result = run_job(sgsmr, "[global] rw=randread runtime=3 [a] iodepth=2 [b] iodepth=5 [c] stonewall "
                     "[global] ioengine=psync [d] stonewall iodepth=8", "sim:cmr")
    sent = commands(sgsmr)
    spans, depths = [], []
    for phase in ("job1", "job2", "job3", "job4"):
        own = [command for command in sent if command.phase == phase]
        spans.append(round(own[0].submit - sent[0].submit))
        depths.append(max(sum(other.submit <= one.submit < other.done for other in own) for one in own))
    assert spans == [0, 0, 3, 6] and depths == [2, 5, 1, 1]
    assert ["analysis" in job for job in result["jobs"]] == [False, False, True, True]
    assert any("depth 1" in note for note in result["notes"])


def test_percentiles_are_those_of_the_commands(sgsmr):
    read = run_job(sgsmr, "rw=randread iodepth=8 number_ios=3000", "sim:cmr")["jobs"][0]["read"]
    waits = sorted((command.done - command.submit) * 1e6 for command in commands(sgsmr))
    assert [read[key] for key in ("p50_us", "p99_us", "max_us")] == pytest.approx(
        [waits[1499], waits[2969], waits[-1]], rel=0.01)


def test_a_transfer_that_the_path_splits_counts_once(sgsmr):
    read = run_job(sgsmr, "bs=32m size=320m", "sim:cmr")["jobs"][0]["read"]
    assert read["count"] == 10 < len(commands(sgsmr))
    assert read["p50_us"] / 1e6 == pytest.approx(32 * MIB / read["rate"], rel=0.05)


def test_a_stall_counts_once_however_many_commands_sat_through_it(sgsmr):
    result = run_job(sgsmr, "rw=read iodepth=8 number_ios=900", "sim:cmr,stall=500:9s")
    job = result["jobs"][0]
    assert [job[f"stalls_over_{limit}s"] for limit in (1, 7, 30)] == [1, 1, 0]
    assert result["findings"]["worst_stall_seconds"]["value"] == pytest.approx(9, abs=0.1)
    assert [(row["trips_raid_timeout"], row["trips_kernel_timeout"]) for row in result["advice"]] == [(True, False)]


def check_against_zones_and_iops(sgsmr, zoning, random):
    environment = {"DRIVE": RAPTOR, "IODEPTH": "8", "BS": "4k"}
    curve = sgsmr.json("run", zoning, env=environment)["jobs"][0]["analysis"]["findings"]
    for name, finding in sgsmr.json("zones", RAPTOR)["findings"].items():
        if name.endswith("_rate"):
            assert curve[name]["value"] == pytest.approx(finding["value"], rel=0.03)
    row = sgsmr.json("run", random, env=environment)["jobs"][0]["analysis"]["iops"][0]
    own = sgsmr.json("iops", RAPTOR, "--depth", "8", "--block", "4K")["iops"][0]
    assert row["iops"] == pytest.approx(own["iops"], rel=0.03) and "disqualified" not in row


def test_jobs_of_the_right_shape_agree_with_zones_and_iops(sgsmr):
    (sgsmr.folder / "z.fio").write_text("[z]\nfilename=${DRIVE}\nbs=1m\niodepth=2\nzonesize=128m\nzoneskip=4g\n")
    (sgsmr.folder / "r.fio").write_text(
        "[r]\nfilename=${DRIVE}\nrw=randread\nbs=${BS}\niodepth=${IODEPTH}\nruntime=60\n")
    check_against_zones_and_iops(sgsmr, "z.fio", "r.fio")


def test_the_published_jobs_run_unchanged(sgsmr, shared):
    check_against_zones_and_iops(sgsmr, shared / "cases/jobs/disk-zoning.fio", shared / "cases/jobs/rate-iops.fio")


def test_reads_of_a_small_part_are_no_zone_curve(sgsmr):
    assert "analysis" not in run_job(sgsmr, "bs=1m size=4g", RAPTOR)["jobs"][0]


def test_small_reads_are_no_zone_curve(sgsmr):
    assert "analysis" not in run_job(sgsmr, "bs=16k zonesize=8m zoneskip=20g", RAPTOR)["jobs"][0]


def test_a_cliff_is_that_of_cachemap_and_pauses_give_no_cache_size(sgsmr):
    drive, options = "sim:ST8000AS0002,cache=2G", "rw=randwrite bs=1m fsync=1 io_size=4g"
    found = run_job(sgsmr, options, drive)["jobs"][0]["analysis"]["findings"]
    assert found["cache_bytes"]["state"] == "measured" and "log" not in found["recording"]["why"]
    mapped = sgsmr.json("cachemap", drive, "--chunk", "1M")["findings"]
    assert found["cache_bytes"]["value"] == pytest.approx(mapped["cache_bytes"]["value"], rel=0.03)
    assert "analysis" not in run_job(sgsmr, options + " thinktime=30s thinktime_blocks=200", drive)["jobs"][0]
    assert run_job(sgsmr, options, "sim:cmr")["jobs"][0].get("analysis") is None
    assert "analysis" not in run_job(sgsmr, f"[global] {options} [a] io_size=1g [b] stonewall", drive)["jobs"][1]


@pytest.mark.parametrize("name, drive, whole", [
    ("md-rebuild", "cmr,capacity=500G", "rw=write bs=1m iodepth=4 fsync=256"),
    ("md-rebuild", "smr-desktop,capacity=500G", "rw=write bs=1m iodepth=4 fsync=256"),
    ("zfs-resilver", "smr-trim,capacity=100G,cache=4G",
     "rw=write:24k bssplit=16k/20:32k/20:128k/50:256k/10 iodepth=3 fsync=4096"),
    ("bursts", "cmr,capacity=300G", "rw=randwrite bs=1m fsync=64 thinktime_blocks=4096 thinktime=60s"),
])
def test_a_shipped_job_foretells_the_time_of_the_whole_drive(sgsmr, name, drive, whole):
    result = sgsmr.json("run", name, f"sim:{drive}")
    schemas.check_result(result)
    finding = result["findings"]["whole_drive_seconds"]
    truth = run_job(sgsmr, whole, f"sim:{drive}")["jobs"][0]["seconds"]
    assert finding["state"] == "likely" and finding["low"] < truth < finding["high"]
    assert finding["value"] == pytest.approx(truth, rel=0.25)
    assert "Assumes" in sgsmr.run("analyze", result["run"]).stdout


def test_a_short_job_gives_only_a_lower_bound_for_the_whole_drive(sgsmr):
    result = run_job(sgsmr, "rw=randwrite bs=1m io_size=4g", "sim:ST8000AS0002")
    assert result["findings"]["whole_drive_seconds"]["state"] == "at_least" and "at least" in result["summary"]
    assert result["findings"]["job_rate"]["state"] == "likely"
    assert "whole_drive_seconds" not in run_job(sgsmr, "rw=randwrite size=1g io_size=9m", "sim:cmr")["findings"]


@pytest.mark.parametrize("options", [
    "[a] rw=write bs=1m size=2g [b] stonewall rw=write bs=4k fsync=1 number_ios=500",
    "[global] rw=write bs=1m size=2g [a] [b] stonewall offset=2g rate=9m",
    "[a] rw=write bs=1m runtime=60 [b] rw=randread iodepth=32 startdelay=25 runtime=40",
    "rw=write:1m bs=1m size=1g io_size=3g", "rw=write bs=1m zonesize=16m zoneskip=1t io_size=1g",
])
def test_a_pace_that_the_workload_may_have_set_gives_no_time_for_the_whole_drive(sgsmr, options):
    assert "whole_drive_seconds" not in run_job(sgsmr, options, "sim:cmr")["findings"]


def test_a_job_that_laps_the_whole_drive_gives_its_time(sgsmr):
    result = run_job(sgsmr, "rw=write bs=1m loops=2", "sim:cmr,capacity=2G")
    assert result["findings"]["whole_drive_seconds"]["value"] == pytest.approx(result["jobs"][0]["seconds"] / 2)


@pytest.mark.parametrize("name", ["md-rebuild", "zfs-resilver", "bursts"])
def test_a_shipped_job_can_be_copied_and_is_valid_for_fio(sgsmr, name):
    text = sgsmr.run("run", name, "--show").stdout
    assert text == (ROOT / f"profiles/jobs/{name}.fio").read_text()
    assert sgsmr.json("run", "-", "sim:cmr", "--dry-run", input=text)["plan"]["most_bytes"] > 100 * GIB
    if shutil.which("fio"):
        subprocess.run(["fio", "--parse-only", "-"], input=text, text=True, check=True, cwd=sgsmr.folder,
                       env={**os.environ, "DRIVE": "disk"})


def test_a_saved_run_gives_the_same_findings_and_a_page(sgsmr):
    live = run_job(sgsmr, "[a] rw=randrw number_ios=99 [<b>] stonewall bs=1m zonesize=16m zoneskip=20g", RAPTOR)
    saved = sgsmr.json("analyze", "run")
    assert saved["jobs"] == live["jobs"] and saved["findings"] == live["findings"]
    sgsmr.run("report", "run", "--out", "page.html")
    page = (sgsmr.folder / "page.html").read_text()
    assert "<svg" in page and "&lt;b&gt;" in page and "Job <b>" not in page


def test_what_a_cut_run_measured_judges_nothing(sgsmr):
    result = run_job(sgsmr, "bs=1m zonesize=16m zoneskip=9g io_size=9g", RAPTOR + ",vanish=1500", code=5)
    assert result["findings"]["job_rate"]["disqualified"]
    assert result["jobs"][0]["analysis"]["findings"]["outer_rate"]["disqualified"]


@pytest.mark.parametrize("options, words", [
    ("bs=4k iodept=4", ["job.fio:3", "iodept", "did you mean 'iodepth'"]), ("verify=crc32c", ["job.fio:2", "verify"]),
    ("exec_prerun=true", ["exec_prerun"]), ("directory=/tmp", ["directory"]), ("rw=randtrim", ["TRIM"]),
    ("bs=${NOT_SET}", ["job.fio:2", "NOT_SET"]), ("bs=4KiB", ["4000"]), ("size=1.5g", ["whole numbers"]),
    ("size=99999999p", ["too large"]), ("offset=60m size=8m", ["past the end"]), ("bs=1m size=4k", ["larger than"]),
    ("bssplit=4k/60:8k/60", ["more than 100"]), ("time_based", ["runtime"]), ("iodepth=0", ["at least 1"]),
    ("random_distribution=pareto:0.9", ["zipf"]), ("zonemode=zbd", ["strided"]), ("rw", ["needs a value"]),
    ("ioengine=null rw=write", ["no data"]), ("read_iolog=nowhere", ["nowhere"]), ("[global] bs=4k", ["no job"]),
    ("bs=512 io_size=1t", ["100,000,000", "runtime"]), ("filename=/dev/a:/dev/b", ["several drives"]),
    ("[a] filename=sim:cmr [b] filename=sim:ssd", ["one drive"]), ("[a] " * 65, ["limit of 64"]),
    ("rate=1m rate_iops=5", ["not both"]), ("description=" + "x" * 70000, ["limit"]),
], ids=lambda value: value[:24] if isinstance(value, str) else "")
def test_a_job_that_cannot_be_obeyed_is_refused_with_the_cause(sgsmr, options, words):
    error = run_job(sgsmr, options, code=2)["error"]
    assert all(word in error for word in words), error
    assert not (sgsmr.folder / "run").exists()


def test_options_above_the_block_layer_are_noted(sgsmr):
    notes = run_job(sgsmr, "direct=1 group_reporting write_bw_log direct=0 size=1m")["notes"]
    assert any(note.endswith("direct, group_reporting, write_bw_log.") for note in notes)


def test_the_drive_on_the_command_line_goes_before_the_filename(sgsmr):
    assert run_job(sgsmr, r"filename=sim\:ssd size=1m", None)["drive_name"] == "sim:ssd"
    assert run_job(sgsmr, "filename=sim:ssd size=1m")["drive_name"] == SMALL
    assert run_job(sgsmr, "filename=${NOT_SET} size=1m")["drive_name"] == SMALL
    assert "NOT_SET" in run_job(sgsmr, "filename=${NOT_SET}", None, code=2)["error"]
    assert "[b] has no filename" in run_job(sgsmr, "[a] filename=sim:ssd [b] rw=write", None, code=2)["error"]


def test_a_job_file_as_people_save_it_reads_as_the_clean_one(sgsmr):
    clean = run_job(sgsmr, "rw=randwrite bs=8k number_ios=50")["jobs"]
    text = "\ufeff# title\r\n[Global]\r\n  RW = RandWrite ; why\r\n\r\n[a]\r\nbs=8K\r\nnumber_ios=50"
    for encoding in ("utf-8", "utf-16-le"):
        (sgsmr.folder / "typed.fio").write_bytes(text.encode(encoding))
        assert sgsmr.json("run", "typed.fio", SMALL)["jobs"] == clean
