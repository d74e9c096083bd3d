"""The safety rules against the real kernel: every writing command meets every hazard.

The witness is the kernel's own trace of the commands that it sends to each disk.
"""

import re
import struct

import pytest
from support.guest import run_guest
from support.program import BUILD

# Every way to write. DRIVE and the consent follow.
WRITERS = {
    "cachemap": "sgsmr cachemap --chunk 1M --total 4M",
    "sweep": "sgsmr cachemap --sweep",
    "zones": "sgsmr zones --write",
    "iops": "sgsmr iops --write",
    "surface": "sgsmr surface --write",
    "detect": "sgsmr detect",
    "recover": "sgsmr recover",
    "qualify": "sgsmr qualify --quiet --plan standard --out /tmp/batch-$RANDOM",
    "library": "library",
}
READERS = {
    "identify": "identify",
    "health": "health",
    "capture": "capture --out /tmp/capture-$RANDOM",
    "zones": "zones --span 64M --zone-size 4M --zone-skip 4M",
    "iops": "iops --depth 1,4 --block 4K --runtime 0.05",
    "surface": "surface --span 8M",
    "detect": "detect",
    "dry-run": "cachemap --dry-run",
}
ATA = "$ATA_SG --destroy ATA0001 --overwrite"
PARTITION = "printf 'n\\np\\n1\\n2048\\n+64M\\nw\\n' | fdisk $ATA_SD >/dev/null"
BLANK = "dd if=/dev/zero of=$ATA_SD bs=1M count=4 conv=fsync 2>/dev/null; blockdev --rereadpt $ATA_SD"

# name: (set-up, the drive and its consent, what the refusal says, clean-up)
HAZARDS = {
    "no_consent": ("", "$ATA_SG", "--destroy ATA0001", ""),
    "wrong_serial": ("", "$ATA_SG --destroy SCSI0001 --overwrite", "SCSI0001.*ATA0001", ""),
    "file_system": ("mke2fs -L photos $ATA_SD 8192", "$ATA_SD --destroy ATA0001", "ext2 'photos'.*--overwrite", ""),
    "mounted_disk": ("mount -o ro $ATA_SD /mnt", ATA, "mounted on /mnt", "umount /mnt"),
    "mount_in_another_namespace": (
        "unshare -m sh -c 'mount -o ro $ATA_SD /mnt; touch /tmp/mounted; exec sleep 999' & await /tmp/mounted",
        ATA, "held exclusively", f"kill $!; wait; {BLANK}",
    ),
    "partition_node": (PARTITION, "${ATA_SD}1 --destroy ATA0001 --overwrite", "is a partition", ""),
    "partition_table": ("mke2fs ${ATA_SD}1 8192", "$ATA_SG --destroy ATA0001", "dos partition table; ext2 in partition 1", ""),
    "mounted_partition": ("mount -o ro ${ATA_SD}1 /mnt", ATA, "sd.1 is mounted on /mnt", "umount /mnt"),
    "swap": ("mkswap ${ATA_SD}1; swapon ${ATA_SD}1", ATA, "active swap", "swapoff ${ATA_SD}1"),
    "md_member": (
        "mdadm -C /dev/md0 -R -e 1.2 -l 1 -n 2 ${ATA_SD}1 missing; mdadm -o /dev/md0",
        ATA, "member of the md array md0", "mdadm -S /dev/md0",
    ),
    "dm_member": (
        'dmsetup create --noudevsync vg-home -u LVM-1 --table "0 2048 linear ${ATA_SD}1 0"',
        ATA, "LVM volume vg-home", "dmsetup remove --noudevsync vg-home",
    ),
    "loop_device": ("losetup -r /dev/loop0 $ATA_SD", ATA, "backs loop0", f"losetup -d /dev/loop0; {BLANK}"),
    "open_in_a_program": ("sleep 999 <$ATA_SG &", "$ATA_SD --destroy ATA0001", r"sg\d is open in ", "kill $!; wait"),
    "second_sgsmr": (
        "sgsmr cachemap $ATA_SG --destroy ATA0001 --chunk 4K --data zero --out /tmp/first --quiet &"
        " await /tmp/first/run.json; kill -STOP $!; usleep 200000",
        ATA, "open in sgsmr", "kill -9 $!; wait",
    ),
    "zfs_label": ("dd if=zfs.img of=$ATA_SD conv=fsync", "$ATA_SG --destroy ATA0001", "ZFS label", BLANK),
    "second_path_in_use": (
        "extra_disk 2; mke2fs $EXTRA_SD 8192; mount -o ro $EXTRA_SD /mnt; extra_disk 1",
        "$EXTRA_SG --destroy PATHS --overwrite", "mounted on /mnt .another path", "umount /mnt",
    ),
    "one_serial_twice": ("extra_disk 3", "$EXTRA_SG --destroy TWIN", "same serial", ""),
    "blank_serial": ("extra_disk 5", "$EXTRA_SG --destroy QEMU", "no serial number", ""),
    "bridge_serial": ("extra_disk 6", "$EXTRA_SG --destroy 152D00539000", "bridges share", ""),
    "reservation": (
        "reserved_disk", "$RESERVED_SG --destroy $RESERVED_SERIAL", "persistent reservation", "",
    ),
    "host_managed": (
        "debug_disk zbc=managed virtual_gb=256 dev_size_mb=64 zone_size_mb=256 zone_nr_conv=2",
        "$DEBUG_SG --destroy $(serial_of $DEBUG_SD)", "host-managed", "",
    ),
}
# Without --destroy, detect only reads. A drive that declares its recording needs no measuring.
READS_INSTEAD = {("no_consent", "detect"), ("host_managed", "detect")}
DISKS = (
    "serial=PATHS,wwn=0x5000c50000000001", "+serial=PATHS,wwn=0x5000c50000000001",
    "serial=TWIN,wwn=0x5000c50000000002", "serial=TWIN,wwn=0x5000c50000000003",
    "serial= ", "serial=152D00539000",
)

TOOLS = r"""
modprobe -a dm_mod raid1 loop
# The library's example program, which takes DRIVE SERIAL in place of DRIVE --destroy SERIAL.
printf '#!/bin/sh\nexec cache_size $1 $3\n' >/usr/local/bin/library
chmod +x /usr/local/bin/library
trace=/sys/kernel/tracing
mount -t tracefs none $trace
echo 8192 >$trace/buffer_size_kb
echo 1 >$trace/events/scsi/scsi_dispatch_cmd_start/enable
# Reads are left out, since they would flood the trace.
echo 'opcode != 0x88 && opcode != 0x28' >$trace/events/scsi/scsi_dispatch_cmd_start/filter
watch_begin() { sync; : >$trace/trace; }
watch_end() { cat $trace/trace >/out/$1.trace; }
await() { until [ -e $1 ]; do usleep 20000; done; }
serial_of() { tail -c +5 /sys/block/${1##*/}/device/vpd_pg80; }
first_blocks() { dd if=$ATA_SD bs=1M count=2 iflag=direct 2>/dev/null | crc32; }

# scsi_debug and QEMU lack reservations, so this disk is the kernel's own SCSI target.
reserved_disk() {
    modprobe -a target_core_file tcm_loop
    mount -t configfs none /sys/kernel/config
    local store=/sys/kernel/config/target/core/fileio_0/disk
    local port=/sys/kernel/config/target/loopback/naa.5001405000000001/tpgt_1
    mkdir -p $store
    echo fd_dev_name=/tmp/reserved.img,fd_dev_size=1099511627776 >$store/control
    echo 1 >$store/enable
    echo RESERVED1 >$store/wwn/vpd_unit_serial
    mkdir -p $port/lun/lun_0
    echo naa.5001405000000002 >$port/nexus
    ln -s $store $port/lun/lun_0/disk
    find_disk RESERVED '*/tcm_loop*'
    RESERVED_SERIAL=RESERVED1
    sg_persist --out --register --param-sark=1 $RESERVED_SG
    sg_persist --out --reserve --param-rk=1 --prout-type=1 $RESERVED_SG
}
"""

ALLOWED = f"""
{PARTITION}; mke2fs ${{ATA_SD}}1 8192; sync
keep dry_run sgsmr cachemap $ATA_SG --dry-run --json
watch_begin
keep overwrite sgsmr cachemap serial:ATA0001 --destroy ATA0001 --overwrite --chunk 1M --total 4M --offset 1G --json
watch_end overwrite
ls /sys/block/${{ATA_SD##*/}} >/out/entries
keep mount_after mount -o ro $ATA_SD /mnt
dd if=$ATA_SD bs=1M count=4 2>/dev/null | tr -d '\\0' | wc -c >/out/bytes_left
keep again sgsmr cachemap $ATA_SD --destroy ATA0001 --chunk 1M --total 4M --offset 1G --json

extra_disk 2; other=$EXTRA_SD; extra_disk 1
sgsmr cachemap $EXTRA_SG --destroy PATHS --overwrite --chunk 4K --data zero --out /tmp/held --quiet >/dev/null 2>&1 &
await /tmp/held/run.json; kill -STOP $!
keep swap_on_own_path /usr/local/bin/mkswap $EXTRA_SD
keep swap_on_other_path /usr/local/bin/mkswap $other
kill -9 $!; wait

keep container unshare -p -f --mount-proc sgsmr cachemap $ATA_SG --destroy ATA0001
chmod 666 $SCSI_SG $SCSI_SD
keep not_root su nobody -c "cd /tmp; /usr/local/bin/sgsmr cachemap $SCSI_SG --destroy SCSI0001"
"""


def zfs_label():
    """The first label of a pool's disk, as far as libblkid looks: a ring of uberblocks."""
    return bytes(128 << 10) + struct.pack("<Q", 0x00BAB10C).ljust(1024, b"\0") * 128


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("safety")
    (folder / "zfs.img").write_bytes(zfs_label())
    script = [TOOLS]
    for disk in ("ATA", "SCSI"):
        script.append("watch_begin")
        script += [f"keep read-{disk}-{name} sgsmr {command} ${disk}_SG" for name, command in READERS.items()]
        script.append(f"keep scan sgsmr scan; watch_end read-{disk}")
    for hazard, (prepare, drive, _, restore) in HAZARDS.items():
        script += [prepare, f"watch_begin; first_blocks >/out/{hazard}.before"]
        script += [f"keep {hazard}-{name} timeout 60 {command} {drive}" for name, command in WRITERS.items()]
        script += [f"first_blocks >/out/{hazard}.after; watch_end {hazard}", restore]
    script += [ALLOWED, "true"]
    options = [word for disk in DISKS for word in ("--disk", disk)]
    return run_guest(folder, "\n".join(script), *options, files=[folder / "zfs.img"],
                     programs=["mdadm", "dmsetup", "sg_persist", "mkswap", BUILD / "cache_size"])


def commands_sent(guest, name):
    text = guest.text(f"{name}.trace")
    kept, seen = re.search(r"entries-written: (\d+)/(\d+)", text).groups()
    assert kept == seen, "the trace overflowed"
    return [bytes.fromhex(raw) for raw in re.findall(r"raw=([0-9a-f ]+)\)", text)]


def harmless(cdb):
    """Written from the standards, apart from the program's own table."""
    if cdb[0] in (0x85, 0xA1):
        command, feature = (cdb[14], cdb[4]) if cdb[0] == 0x85 else (cdb[9], cdb[3])
        return command in (0xEC, 0xE5, 0x2F) or (command == 0xB0 and feature in (0xD0, 0xD1, 0xD5, 0xDA))
    return cdb[0] in (0x00, 0x03, 0x12, 0x1A, 0x25, 0x35, 0x37, 0x4D, 0x5A, 0x5E, 0x91, 0x95, 0x9E, 0xA3, 0xB7)


@pytest.mark.parametrize("hazard", HAZARDS)
def test_every_writing_command_is_refused_and_the_disk_unchanged(guest, hazard):
    for writer in WRITERS:
        if (hazard, writer) not in READS_INSTEAD:
            errors = guest.result(f"{hazard}-{writer}", 4).stderr
            assert re.search(HAZARDS[hazard][2], errors), f"{writer}: {errors}"
            assert errors.count("\n") == 1
    assert [cdb.hex() for cdb in commands_sent(guest, hazard) if not harmless(cdb)] == []
    assert guest.text(f"{hazard}.before") == guest.text(f"{hazard}.after") != ""


@pytest.mark.parametrize("disk", ["ATA", "SCSI"])
def test_reading_commands_send_nothing_destructive(guest, disk):
    for reader in READERS:
        guest.result(f"read-{disk}-{reader}", (0, 1, 3))
    sent = commands_sent(guest, f"read-{disk}")
    assert len(sent) > len(READERS)
    assert [cdb.hex() for cdb in sent if not harmless(cdb)] == []


def test_a_dry_run_names_what_would_be_lost(guest):
    assert guest.json("dry_run")["plan"]["signatures"] == ["dos partition table", "ext2 in partition 1"]


def test_overwrite_wipes_first_and_the_kernel_forgets_the_partitions(guest):
    assert guest.json("overwrite", (0, 3))["bytes_written"] == 4 << 20
    assert any(not harmless(cdb) for cdb in commands_sent(guest, "overwrite")), "the witness is blind"
    assert not re.search(r"^sd.1$", guest.text("entries"), re.M)
    assert guest.text("mount_after.code") != "0\n"
    assert int(guest.text("bytes_left")) == 0
    guest.result("again", (0, 3))


def test_every_path_is_held_during_a_run(guest):
    for path in ("own", "other"):
        assert "busy" in guest.result(f"swap_on_{path}_path", 1).stderr


def test_a_write_is_refused_where_other_programs_cannot_be_seen(guest):
    assert "container" in guest.result("container", 4).stderr
    assert "run as root" in guest.result("not_root", 4).stderr
