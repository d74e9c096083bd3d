#!/usr/bin/python3
"""Size, time and memory of a report on a run of 1 and of 10 million commands.

Usage: bench/report.py [PROGRAM]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_BYTES = 2_000_000
MOST_SECONDS = 15.0
CHUNK_BYTES = 4096
# The simulated cache fills after this share of the writes, so the page has every chart.
FAST_SHARE = 0.35


def timed(*command: object) -> tuple[float, float]:
    """Runs a command and returns its CPU seconds and its peak memory in MiB."""
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command[1]} exited with {process.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(program: Path, folder: Path, commands: int) -> bool:
    run, page = folder / f"run-{commands}", folder / "page.html"
    fast = int(commands * FAST_SHARE)
    drive = f"sim:ST8000AS0002,entries={fast},slots={fast},cache=512G"
    timed(program, "cachemap", drive, "--chunk", CHUNK_BYTES, "--sync", "none",
          "--total", commands * CHUNK_BYTES, "--out", run, "--quiet")
    analysis_seconds, _ = timed(program, "analyze", run)
    seconds, memory = timed(program, "report", run, "--out", page)
    size, charts = page.stat().st_size, page.read_text().count("<figure")
    print(f"{commands:>10,} commands: {charts} charts, {size / 1000:.0f} kB, {seconds:.2f} CPU s, "
          f"{memory:.0f} MiB; {seconds / analysis_seconds:.2f} times the time of analyze")
    return size < MOST_BYTES and seconds < MOST_SECONDS


def main() -> int:
    program = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent / "build/sgsmr"
    with tempfile.TemporaryDirectory() as folder:
        met = [measure(program, Path(folder), commands) for commands in (1_000_000, 10_000_000)]
    print(f"under {MOST_BYTES / 1e6:.0f} MB and {MOST_SECONDS:.0f} s: {'met' if all(met) else 'MISSED'}")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
