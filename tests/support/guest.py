"""Runs a shell script beside the built program in a QEMU guest. See tests/guest/run --help."""

import json
import os
import platform
import shutil
import subprocess

import pytest

from support.program import PROGRAM, ROOT

SEARCH_PATH = os.environ.get("PATH", "") + ":/usr/sbin:/sbin"
PRELUDE = """
# keep NAME COMMAND...: leaves the command's output, errors and exit code for Guest.result(NAME).
keep() {
    local name=$1
    shift
    "$@" >"/out/$name.out" 2>"/out/$name.err"
    echo $? >"/out/$name.code"
    read -r now _ </proc/uptime
    echo "$now $name" >>/out/timeline
}
"""


class Guest:
    """What a finished script printed (`stdout`) and left under /out (`folder`)."""

    def __init__(self, folder, stdout):
        self.folder, self.stdout = folder, stdout

    def text(self, file):
        return (self.folder / file).read_text()

    def result(self, name, code=0):
        """The command kept under this name, which must have ended with `code` (or one of them)."""
        kept = subprocess.CompletedProcess(
            name, int(self.text(f"{name}.code")), self.text(f"{name}.out"), self.text(f"{name}.err")
        )
        allowed = code if isinstance(code, tuple) else (code,)
        assert kept.returncode in allowed, f"{name}: exit {kept.returncode}\n{kept.stderr}\n{kept.stdout[:3000]}"
        return kept

    def json(self, name, code=0):
        return json.loads(self.result(name, code).stdout)


def run_guest(folder, script, *options, programs=(), files=(), timeout=900):
    """Boots once and runs the script, with sgsmr and `programs` on its PATH."""
    if platform.machine() != "x86_64" or not shutil.which("apt-get"):
        pytest.skip("the guest runs Debian's x86-64 kernel and this host's own programs")
    if not shutil.which("qemu-system-x86_64"):
        pytest.skip("QEMU is not installed")
    command = [ROOT / "tests/guest/run", "--out", folder, "--timeout", timeout, *options]
    for program in (PROGRAM, *programs):
        command += ["--bin", program]
    for file in files:
        command += ["--file", file]
    done = subprocess.run(
        [*map(str, command), PRELUDE + script],
        env={**os.environ, "PATH": SEARCH_PATH}, capture_output=True, text=True, errors="replace", check=False,
    )
    assert done.returncode == 0, f"the guest ended with {done.returncode}\n{done.stderr}\n{done.stdout[-3000:]}"
    return Guest(folder, done.stdout)
