"""The simulated ST8000AS0002 against the real one's published timings."""

import subprocess
import sys

from support.program import BUILD, ROOT


def calibrate(*arguments):
    command = [sys.executable, ROOT / "bench" / "sim-calibration.py", "--build", BUILD, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_span_sweep_stays_within_a_factor_of_two():
    assert calibrate().count("IOPS in ") == 15


def test_fill_follows_the_real_trace(shared, tmp_path):
    trace = shared / "traces" / "st8000as0002" / "fill-4k-span500g_lat.log.gz"
    assert "IOPS after the cliff" in calibrate("--trace", trace, "--spans", "4T", "--plot", tmp_path / "pairs.svg")
    assert (tmp_path / "pairs.svg").read_text().count("<polyline") == 4
