"""Thousands of real drives' smartctl reports, read and judged. `pytest -s` shows the table by maker."""

import collections
import csv
import re

import pytest
from support.program import Program, SHARED, output_of

pytestmark = pytest.mark.lengthy

VERDICTS = "pass", "inconclusive", "fail"
NOT_FAILED, NOT_PASSED = {"pass", "inconclusive"}, {"inconclusive", "fail"}


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def judged(tmp_path_factory, name):
    """Unpacks an archive, and gives each row of its index, with its `file`, beside the result of `health`."""
    archive, folder = SHARED / f"population/{name}.tar.xz", tmp_path_factory.mktemp("population")
    if not archive.exists():
        pytest.skip("no real drives' reports beside the project")
    output_of("tar", "-xf", archive, "-C", folder)
    rows = [{**row, "file": folder / name / row["path"]} for row in rows_of(folder / name / "index.tsv")]
    for first in range(0, len(rows), 500):
        some = rows[first:first + 500]
        drives = Program(folder / name).json("health", *(row["path"] for row in some), code=(0, 1, 2, 3))["drives"]
        assert [drive["name"] for drive in drives] == [row["path"] for row in some]
        yield from zip(some, (drive["result"] for drive in drives))


@pytest.fixture(scope="module")
def population(tmp_path_factory):
    """The rows of the ATA drives by path, each with what `health` said."""
    rows = {}
    for row, result in judged(tmp_path_factory, "ata-text"):
        errors = result.get("ata_smart_error_log", {}).get("extended", {}).get("table", [])
        temperature = result.get("temperature", {})
        ours = {"model": result.get("model_name"), "capacity_bytes": result.get("user_capacity", {}).get("bytes"),
                "power_on_hours": result.get("power_on_time", {}).get("hours"),
                "temperature": temperature.get("current")}
        rows[row["path"]] = {
            **row, "verdict": result["verdict"], "concerns": result["concerns"], "ours": ours,
            "hours": ours["power_on_hours"], "limit": temperature.get("op_limit_max"),
            "error_lbas": [error["completion_registers"]["lba"] for error in errors]}
    return rows


def cases(population, kind):
    listed = rows_of(SHARED / "population/cases.tsv")
    found = [(population[case["path"]], case) for case in listed if case["kind"] == kind]
    assert found
    return found


def test_no_failing_drive_passes_and_few_healthy_ones_fail(population):
    tally = collections.defaultdict(collections.Counter)
    for path, row in population.items():
        for maker in path.split("/")[2], "all":
            tally[maker][row["class"], row["verdict"]] += 1
    print("\nmaker: healthy, then failing drives, each as pass/inconclusive/fail")
    for maker, counts in sorted(tally.items(), key=lambda item: -sum(item[1].values())):
        print(maker, *("/".join(str(counts[label, verdict]) for verdict in VERDICTS)
                       for label in ("healthy", "failing")))
    counts = tally["all"]
    n_healthy = sum(n for (label, _), n in counts.items() if label == "healthy")
    assert counts["failing", "pass"] == 0 and counts["failing", "fail"] > 1000
    assert counts["healthy", "fail"] < 0.002 * n_healthy and counts["healthy", "pass"] > 0.99 * n_healthy


@pytest.mark.parametrize("kind, verdicts", [
    ("statistic-only-uncorrectable", {"pass"}), ("statistic-counts-other-errors", {"pass"}),
    ("reallocations-in-logical-sectors", {"pass"}), ("vendor-self-test-entry", {"pass"}),
    ("firmware-bad-checksum", {"pass"}),
    ("healed-uncorrectable", NOT_FAILED), ("recent-unreadable-passes", NOT_PASSED)])
def test_each_kind_that_was_misjudged(population, kind, verdicts):
    for row, _ in cases(population, kind):
        # A report without thresholds is inconclusive for that alone.
        said = {concern["verdict"] for concern in row["concerns"]
                if "thresholds (not in the report)" not in concern["text"]}
        assert next(verdict for verdict in ("fail", "inconclusive", "pass") if verdict in said) in verdicts, row


def test_no_false_limit_of_temperature(population):
    assert {row["limit"] for row, _ in cases(population, "false-temperature-limit")} == {None}


def test_hours_in_each_familys_unit(population):
    for row, case in cases(population, "hours-unit-unknown"):
        assert f"{row['hours']} hours" == case["right_answer"]
    assert not [path for path, row in population.items() if row["power_on_hours"] not in ("-", str(row["hours"]))]


def test_addresses_that_smartctl_has_put_in_order_stay_so(population):
    greens = [row for row in population.values()
              if re.match(r"WDC WD\d\dEADS", row["model"]) and any(row["error_lbas"])]
    assert greens
    for row in greens:
        printed = re.findall(r"at LBA = 0x\w+ = (\d+)", row["file"].read_text(errors="replace"))
        assert set(map(int, printed)) <= set(row["error_lbas"])


def test_ata_text_agrees_with_the_index(population):
    differing = [path for path, row in population.items()
                 if any(row[key] not in ("-", str(value)) for key, value in row["ours"].items())]
    assert len(differing) < 0.005 * len(population), differing


def test_other_formats_are_read_or_refused_with_a_reason(tmp_path_factory):
    reports = list(judged(tmp_path_factory, "other-formats"))
    refusals = [result["error"] for _, result in reports if "error" in result]
    assert len(refusals) == 6 and all("RAID volume" in why or "says nothing" in why for why in refusals)
    for row, result in reports:
        if row["protocol"] == "FARM":
            assert result["seagate_farm_log"]["page_1_drive_information"]["poh"] in (49532, 14454, 2344)
        elif "error" not in result:
            assert result["device"]["protocol"] == row["protocol"]


def test_no_cut_of_a_failing_report_passes(population, sgsmr):
    """Of drives with a passed status and clean counts, whose fault therefore shows late."""
    late = [row for row in population.values()
            if (row["verdict"], row["smart_passed"], row["reallocated"], row["pending"])
            == ("fail", "true", "0", "0")][::8][:10]
    assert len(late) == 10
    for number, row in enumerate(late):
        text = row["file"].read_bytes()
        for end in (at for at, byte in enumerate(text) if byte == ord("\n") and at > 2000):
            (sgsmr.folder / f"{number}-{end}").write_bytes(text[:end + 1])
    table = sgsmr.run("health", sgsmr.folder, code=1).stdout.lower()
    assert "inconclusive" in table and not {"pass"} & set(table.replace("long one has passed", "").split())
