"""A bench at work: drives that come at any moment, under kills, and the playbook over SSH."""

import json
import os
import random
import shutil
import signal
import subprocess
import time

import pytest
from support.program import PROGRAM, ROOT
from support.shelf import VERDICT_CODES, by_serial, dossier, drive, rulings, wait_until
from support.sshd import ssh_server

FAULTS = {"A": "seed=1", "B": "seed=2", "C": "seed=3", "D": "seed=4", "BAD": "bad=7000000", "LIES": "corrupt=5000000",
          "SLOW": "speed=0.8", "CRC": "crc-growth=50"}
PLAYBOOK = ROOT / "packaging/ansible/qualify.yml"
PLAN = ("--plan", "plan.ini")


def kill_and_add_at_random(sgsmr, shelf, names, chance):
    """Returns the number of kills, and how many of them left another command running."""
    commands, n_kills, n_shared = [], 0, 0
    try:
        for _ in range(30):
            stored = shelf / "batch.json"
            entries = json.loads(stored.read_text())["drives"] if stored.exists() else []
            entered = {entry["serial_number"] for entry in entries}
            absent = [serial for serial in names if serial not in entered]
            some = [names[serial] for serial in chance.sample(absent, min(len(absent), chance.randint(1, 2)))]
            words = ((*some, *PLAN, "--out", shelf) if not entered else
                     ("--add", shelf, *some) if some and chance.random() < 0.5 else ("--resume", shelf))
            commands.append(sgsmr.start("qualify", "--quiet", *words))
            time.sleep(chance.uniform(0, 0.9 if len([each for each in commands if each.poll() is None]) > 1 else 0.3))
            alive = [each for each in commands if each.poll() is None]
            if not alive and not absent:
                break
            if alive and (not stored.exists() or len(alive) > 2 or chance.random() < 0.6):
                victim = chance.choice(alive)
                victim.kill()
                if victim.wait() == -signal.SIGKILL:
                    n_kills, n_shared = n_kills + 1, n_shared + (len(alive) > 1)
    finally:
        for each in commands:
            each.kill()
        ends = [(each.communicate()[1], each.returncode) for each in commands]
    for errors, code in ends:
        assert code in (-signal.SIGKILL, *VERDICT_CODES) or (code == 4 and "another sgsmr" in errors), errors
    return n_kills, n_shared


def test_drives_added_at_random_moments_with_fifty_kills_get_the_verdicts_of_one_batch(sgsmr):
    (sgsmr.folder / "plan.ini").write_text(
        "[plan]\nformat_version = 1\n[surface sample]\nsample = 8\n[surface]\nwrite = yes\n[zones]\n[self-test]\n")

    def drives(*keys):
        return {serial: drive(serial, fault, *(key.format(serial) for key in keys), capacity="4G")
                for serial, fault in FAULTS.items()}

    undisturbed = rulings(sgsmr.json("qualify", *drives().values(), *PLAN, "--out", "calm", code=1))
    assert sorted(serial for serial, ruling in undisturbed.items() if ruling == ("pass",)) == ["A", "B", "C", "D"]
    chance, n_kills, n_shared, n_batches = random.Random(1), 0, 0, 0
    while n_kills < 50 or n_shared < 10:
        n_batches += 1
        shelf = sgsmr.folder / f"shelf{n_batches}"
        names = drives("pace=200", f"state={shelf}-{{}}", "bus=added-at-random")
        kills, shared = kill_and_add_at_random(sgsmr, shelf, names, chance)
        n_kills, n_shared = n_kills + kills, n_shared + shared
        entered = rulings(sgsmr.json("qualify", "--resume", shelf, code=VERDICT_CODES))
        if absent := [name for serial, name in names.items() if serial not in entered]:
            sgsmr.run("qualify", "--add", shelf, *absent, code=1)
        result = sgsmr.json("status", shelf, code=1)
        found = rulings(result)
        # Where two commands added one drive, its second test can fail it on arrival, for what the first found.
        for serial, row in by_serial(result).items():
            if found[serial] == ("fail", "media") and "where it failed: In surface" in " ".join(row.get("notes", [])):
                found[serial] += ("surface",)
        assert found == undisturbed
        for path in shelf.rglob("*.json*"):
            json.loads(path.read_text())


def test_the_playbook_over_ssh_and_a_dropped_connection(sgsmr):
    if not shutil.which("ansible-playbook"):
        pytest.skip("no Ansible")
    host, shelf = sgsmr.folder / "host", sgsmr.folder / "host/my batch"
    host.mkdir()
    (host / "hook").write_text(f'#!/bin/sh\necho "$SSH_CONNECTION" >>{host}/told\n')
    (host / "hook").chmod(0o755)
    (sgsmr.folder / "plan.ini").write_text("[plan]\nformat_version = 1\n[surface]\nwrite = yes\n")
    settings = {"ansible_python_interpreter": "/usr/bin/python3", "ansible_remote_tmp": f"{host}/tmp",
                "sgsmr_become": False, "sgsmr_program": str(PROGRAM), "sgsmr_installed": f"{host}/bin/sgsmr",
                "sgsmr_folder": str(shelf), "sgsmr_plan": "plan.ini", "sgsmr_poll_seconds": 1,
                "sgsmr_flags": ["--on-verdict", f"{host}/hook"]}
    (sgsmr.folder / "hosts.json").write_text(json.dumps({"all": {"hosts": {"bench": None}, "vars": settings}}))

    def play(config, **variables):
        return subprocess.Popen(
            ["ansible-playbook", "-i", "hosts.json", "-e", json.dumps(variables), PLAYBOOK],
            cwd=sgsmr.folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            start_new_session=True,
            env={**os.environ, "PWD": str(sgsmr.folder), "ANSIBLE_HOME": str(sgsmr.folder / "ansible"),
                 "LC_ALL": "C.UTF-8", "ANSIBLE_PIPELINING": "1", "ANSIBLE_SSH_ARGS": f"-F {config}"})

    def output_of(playbook):
        text = playbook.communicate()[0]
        assert playbook.returncode == 0, text
        return text

    with ssh_server(sgsmr.folder / "ssh") as config:
        drives = [drive("A", "pace=3"), drive("LIES", "corrupt=900000")]
        output_of(play(config, sgsmr_dry_run=True, sgsmr_drives=drives))
        with play(config, sgsmr_destroy=True) as cut:
            wait_until(lambda: dossier(shelf, "A") or cut.poll() is not None)
            assert cut.poll() is None, cut.stdout.read()
            os.killpg(cut.pid, signal.SIGKILL)
        assert not dossier(shelf, "A").get("finished")
        wait_until(lambda: dossier(shelf, "A").get("finished"))
        assert "1 passed, 1 failed" in output_of(play(config, sgsmr_destroy=True))
    assert rulings(sgsmr.json("status", "sgsmr-results", code=1)) == {"A": ("pass",), "LIES": ("fail", "surface")}
    assert [line.split()[0] for line in (host / "told").read_text().splitlines()] == ["127.0.0.1"] * 2
    assert not list(host.glob("*.csv")), "consent was left on the host"
