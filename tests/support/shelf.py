"""Helpers for the tests of `qualify`."""

import json
import time

VERDICT_CODES = (0, 1, 3)
# Every kind of stage that speed rests on, in a few milliseconds of real time.
BRIEF = """
[plan]
format_version = 1
[surface]
sample = 4
[zones]
zone_size = 16M
zone_skip = 48M
"""


def drive(serial, *keys, model="cmr", capacity="2G"):
    return ",".join([f"sim:{model}", f"serial={serial}", *([f"capacity={capacity}"] if capacity else []), *keys])


def by_serial(result):
    return {row["serial_number"]: row for row in result["drives"]}


def rulings(result):
    """For each serial, its verdict and the causes behind that."""
    return {
        serial: (row["verdict"], *sorted({each["cause"] for each in row["concerns"] if each["verdict"] != "pass"}))
        for serial, row in by_serial(result).items()
    }


def dossier(folder, serial):
    path = folder / "drives" / serial / "drive.json"
    return json.loads(path.read_text()) if path.exists() else {}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found
