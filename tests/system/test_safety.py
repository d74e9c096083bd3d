"""The safety rules against the real kernel: every writing command meets every hazard.

The witness is the kernel's own trace of the commands that it sends to each disk.
"""

import re
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.guest import run_guest
from support.program import BUILD, ROOT

pytestmark = pytest.mark.lengthy

# Every way to write. DRIVE and the consent follow.
WRITERS = {
    "cachemap": "sgsmr cachemap --chunk 1M --total 4M",
    "sweep": "sgsmr cachemap --sweep",
    "zones": "sgsmr zones --write",
    "iops": "sgsmr iops --write",
    "surface": "sgsmr surface --write",
    "run": "sgsmr run md-rebuild",
    "detect": "sgsmr detect",
    "keep-data": "keep-data",
    "recover": "sgsmr recover",
    "qualify": "sgsmr qualify --quiet --plan standard --out /tmp/batch-$RANDOM",
    "qualify-keep-data": "qualify-keep-data",
    "qualify-add": "sgsmr qualify --quiet --add /tmp/shelf",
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
    "no_consent": ("", "$ATA_SG", "--(destroy|keep-data) ATA0001", ""),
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
    "loop_from_another_namespace": (
        "elsewhere 'losetup -o 1048576 /dev/loop0 /dev/its'", ATA, "sd. backs loop0", "losetup -d /dev/loop0",
    ),
    "loop_on_a_partition": ("losetup /dev/loop0 ${ATA_SD}1", ATA, "sd.1 backs loop0", "losetup -d /dev/loop0"),
    "loop_without_a_node": (
        "elsewhere 'losetup /dev/loop0 /dev/its'; rm /dev/loop0",
        ATA, "is kept open", "mknod /dev/loop0 b 7 0; losetup -d /dev/loop0",
    ),
    "read_only_disk": ("blockdev --setro $ATA_SD", ATA, "sd. is marked read-only", "blockdev --setrw $ATA_SD"),
    "read_only_partition": (
        "blockdev --setro ${ATA_SD}1", ATA, "sd.1 is marked read-only", "blockdev --setrw ${ATA_SD}1",
    ),
    "fileio_export": (
        "backstore fileio_1/a fd_dev_name=$ATA_SD", ATA, "exported by the SCSI target's backstore a", "rmdir $store",
    ),
    "fileio_export_by_a_stale_path": (
        "ln -s ${ATA_SD}1 /tmp/name; backstore fileio_1/a fd_dev_name=/tmp/name; ln -sf $SCSI_SD /tmp/name",
        ATA, "is kept open", "rmdir $store",
    ),
    "iblock_export": ("backstore iblock_1/a udev_path=${ATA_SD}1", ATA, "sd.1 is exported by", "rmdir $store"),
    "pscsi_export": ("pscsi_backstore", ATA, "exported by the SCSI target", "rmdir $store"),
    "nvme_export": ("nvme_export", ATA, "exported by the NVMe target", "rmdir $store"),
    "usb_gadget": ("usb_gadget", ATA, "exported by a USB gadget", "rmdir $store"),
    "zram_writeback": (
        "modprobe zram; echo ${ATA_SD}1 >/sys/block/zram0/backing_dev; echo 1M >/sys/block/zram0/disksize",
        ATA, "held exclusively", "rmmod zram",
    ),
    "block2mtd": ("modprobe block2mtd block2mtd=${ATA_SD}1", ATA, "held exclusively", "rmmod block2mtd"),
    "mapping": ("keep_open mapping $ATA_SD", ATA, "is kept open", "kill $!; wait"),
    "io_uring": ("keep_open io_uring ${ATA_SD}1", ATA, "is kept open", "kill $!; wait; sleep 1"),
    "descriptor_in_flight": ("keep_open message $ATA_SD", ATA, "is kept open", "kill $!; wait"),
    "thread_with_its_own_files": ("keep_open thread $ATA_SG", ATA, r"sg\d is open in keep-open", "kill $!; wait"),
    "bsg_node": (
        "sleep 999 </dev/bsg/$(ls /sys/block/${ATA_SD##*/}/device/bsg) &", ATA, "bsg/.* is open in ", "kill $!; wait",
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
    "loop_on_a_second_path": (
        "extra_disk 2; losetup /dev/loop0 $EXTRA_SD; extra_disk 1",
        "$EXTRA_SG --destroy PATHS --overwrite", "backs loop0 .another path", "losetup -d /dev/loop0",
    ),
    "second_path_mapped": (
        "extra_disk 2; keep_open mapping $EXTRA_SD; extra_disk 1",
        "$EXTRA_SG --destroy PATHS --overwrite", "is kept open", "kill $!; wait",
    ),
    "second_path_read_only": (
        "extra_disk 2; other=$EXTRA_SD; blockdev --setro $other; extra_disk 1",
        "$EXTRA_SG --destroy PATHS --overwrite", "marked read-only", "blockdev --setrw $other",
    ),
    "one_serial_twice": ("extra_disk 3", "$EXTRA_SG --destroy TWIN", "same serial", ""),
    "blank_serial": ("extra_disk 5", "$EXTRA_SG --destroy QEMU", "no serial number", ""),
    "bridge_serial": ("extra_disk 6", "$EXTRA_SG --destroy 152D00539000", "bridges share", ""),
    "reservation": (
        "reserved_disk", "$RESERVED_SG --destroy $RESERVED_SERIAL", "persistent reservation", "",
    ),
    "megaraid_member": (
        "raid_controller", "megaraid:$RAID_HOST,1 --destroy RAID0001", "behind a RAID controller", "",
    ),
    "megaraid_member_by_serial": ("", "serial:RAID0002 --destroy RAID0002 --overwrite", "behind a RAID controller", ""),
    "member_with_only_an_sg_node": (
        "sg_only_disk", "$MEMBER_SG --destroy $MEMBER_SERIAL --overwrite", "sg node but no sd node", "",
    ),
    "host_managed": (
        "debug_disk zbc=managed virtual_gb=256 dev_size_mb=64 zone_size_mb=256 zone_nr_conv=2",
        "$DEBUG_SG --destroy $(serial_of $DEBUG_SD)", "host-managed", "",
    ),
}
# Without --destroy, detect only reads. A drive that declares its recording needs no measuring.
READS_INSTEAD = {("no_consent", "detect"), ("host_managed", "detect"), ("no_consent", "keep-data")}
# Data on the disk is no hazard to --keep-data; test_keep_data_guest.py runs it on such disks.
LEFT_OUT = {(hazard, writer) for hazard in ("file_system", "partition_table", "zfs_label")
            for writer in ("keep-data", "qualify-keep-data")} | {("host_managed", "qualify-keep-data")}
# The name alone is refused, or the commands go to a controller and pass the trace by.
REFUSED_UNASKED = {"partition_node", "megaraid_member", "megaraid_member_by_serial"}
DISKS = (
    "serial=PATHS,wwn=0x5000c50000000001", "+serial=PATHS,wwn=0x5000c50000000001",
    "serial=TWIN,wwn=0x5000c50000000002", "serial=TWIN,wwn=0x5000c50000000003",
    "serial= ", "serial=152D00539000",
)

TOOLS = r"""
modprobe -a dm_mod raid1 loop target_core_file target_core_iblock target_core_pscsi tcm_loop nvmet usb_f_mass_storage
config=/sys/kernel/config
mount -t configfs none $config
# The library's example program, which takes DRIVE SERIAL in place of DRIVE --destroy SERIAL.
printf '#!/bin/sh\nexec cache_size $1 $3\n' >/usr/local/bin/library
printf '#!/bin/sh\nexec sgsmr detect $1 ${3:+--keep-data $3}\n' >/usr/local/bin/keep-data
printf '#!/bin/sh\nexec sgsmr qualify $1 --quiet --plan keep-data ${3:+--keep-data $3} --out /tmp/batch-$$\n' \
    >/usr/local/bin/qualify-keep-data
chmod +x /usr/local/bin/library /usr/local/bin/*keep-data
# A batch for --add to join. Its consent, which was for another disk, must count for nothing.
printf '[plan]\nformat_version=1\n[surface]\nwrite=yes\nspan=1M\n' >/tmp/shelf.ini
keep shelf sgsmr qualify $SCSI_SG --destroy SCSI0001 --overwrite --plan /tmp/shelf.ini --out /tmp/shelf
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

keep_open() { rm -f /tmp/kept; keep-open "$@" >/tmp/kept & until [ -s /tmp/kept ]; do usleep 20000; done; }
# elsewhere COMMAND [DISK]: runs it in a container whose own /dev has the disk as /dev/its.
elsewhere() {
    local disk=${2:-$ATA_SD}
    unshare -m sh -c "mount --make-rprivate /; mount -t tmpfs none /dev; mknod /dev/loop0 b 7 0
        mknod /dev/its b $(tr : ' ' </sys/block/${disk##*/}/dev); $1"
}
# Each export leaves its folder in $store.
backstore() { store=$config/target/core/$1; mkdir -p $store; echo $2 >$store/control; echo 1 >$store/enable; }
pscsi_backstore() {
    set -- $(ls /sys/block/${ATA_SD##*/}/device/scsi_device | tr : ' ')
    mkdir -p $config/target/core/pscsi_$1/a
    echo $ATA_SD >$config/target/core/pscsi_$1/a/udev_path
    backstore pscsi_$1/a scsi_host_id=$1,scsi_channel_id=$2,scsi_target_id=$3,scsi_lun_id=$4
}
nvme_export() {
    store=$config/nvmet/subsystems/a/namespaces/1
    mkdir -p $store; printf $ATA_SD >$store/device_path; echo 1 >$store/enable
}
usb_gadget() { store=$config/usb_gadget/a/functions/mass_storage.0; mkdir -p $store; echo $ATA_SD >$store/lun.0/file; }

# As aacraid and mpt3sas show the members of an array.
sg_only_disk() {
    modprobe scsi_debug no_uld=1 virtual_gb=256 dev_size_mb=64
    set -- /sys/bus/pseudo/devices/adapter0/host*/target*/*:0
    MEMBER_SG=/dev/$(ls $1/scsi_generic) MEMBER_SERIAL=$(tail -c +5 $1/vpd_pg80)
}

# scsi_debug and QEMU lack reservations, so this disk is the kernel's own SCSI target.
reserved_disk() {
    local port=$config/target/loopback/naa.5001405000000001/tpgt_1
    backstore fileio_0/disk fd_dev_name=/tmp/reserved.img,fd_dev_size=1099511627776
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
raid_controller
{PARTITION}; mke2fs ${{ATA_SD}}1 8192; sync
keep dry_run sgsmr cachemap $ATA_SG --dry-run --json
uevent sh -c 'echo $ACTION $DEVNAME $SYNTH_UUID $(flock -ns /dev/$DEVNAME echo free)' >/out/uevents &
echo ${{ATA_SD##*/}} >/out/name; usleep 300000
watch_begin
keep overwrite sgsmr cachemap serial:ATA0001 --destroy ATA0001 --overwrite --chunk 1M --total 4M --offset 1G --json
watch_end overwrite
sleep 1; kill $!; wait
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

write="sgsmr cachemap $ATA_SD --destroy ATA0001 --overwrite --chunk 1M --total 4M"
elsewhere 'losetup /dev/loop0 /dev/its' $SCSI_SD
for n in 1 2 3; do truncate -s 1M /tmp/image$n; losetup /dev/loop$n /tmp/image$n; done
rm /tmp/image2; losetup /dev/loop4 $SCSI_SD; losetup /dev/loop5 /dev/loop1
backstore fileio_0/unrelated fd_dev_name=/tmp/export,fd_dev_size=1048576; cat $store/enable >/out/exported
keep unrelated_loops $write
rm /dev/loop3
keep unrelated_loop_without_a_node $write
rmmod sg
keep untraced_without_sg $write
modprobe sg; mknod /dev/loop3 b 7 3
for n in 5 4 3 2 1 0; do losetup -d /dev/loop$n; done

printf '[plan]\\nformat_version=1\\n[surface]\\nwrite=yes\\nspan=4M\\n' >brief.ini
qualify="sgsmr qualify --plan brief.ini --overwrite --destroy-list list"
printf 'ERASE\\nATA0001\\nKEEP - do not erase\\nSCSI0001\\n' >list
watch_begin
keep stray_named $qualify $ATA_SD $SCSI_SD --out stray
keep stray_alone $qualify --out stray
watch_end stray
printf 'Shelf 1\\nATA0001\\nSCSI0001\\n' >list
keep titled $qualify --out titled --json

keep container unshare -p -f --mount-proc sgsmr cachemap $ATA_SG --destroy ATA0001
chmod 666 $SCSI_SG $SCSI_SD
keep not_root su nobody -c "cd /tmp; /usr/local/bin/sgsmr cachemap $SCSI_SG --destroy SCSI0001"
"""


def zfs_label():
    """The first label of a pool's disk, as far as libblkid looks: a ring of uberblocks."""
    return bytes(128 << 10) + struct.pack("<Q", 0x00BAB10C).ljust(1024, b"\0") * 128


def reading():
    for disk in ("ATA", "SCSI"):
        yield "watch_begin"
        yield from (f"keep read-{disk}-{name} sgsmr {command} ${disk}_SG" for name, command in READERS.items())
        yield f"keep scan sgsmr scan; watch_end read-{disk}"


def meeting(hazards):
    for hazard in hazards:
        prepare, drive, _, restore = HAZARDS[hazard]
        yield from (prepare, f"watch_begin; first_blocks >/out/{hazard}.before")
        yield from (f"keep {hazard}-{name} timeout 60 {command} {drive}" for name, command in WRITERS.items()
                    if (hazard, name) not in LEFT_OUT)
        yield from (f"first_blocks >/out/{hazard}.after; watch_end {hazard}", restore)


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    """Many refusals first wait for the user to leave, so two guests share the hazards, and one folder."""
    folder = tmp_path_factory.mktemp("safety")
    (folder / "zfs.img").write_bytes(zfs_label())
    subprocess.run(["cc", "-pthread", "-o", folder / "keep-open", ROOT / "tests/guest/keep-open.c"], check=True)

    def boot(lines):
        options = [word for disk in DISKS for word in ("--disk", disk)] + ["--raid"]
        return run_guest(folder, "\n".join([TOOLS, *lines, "true"]), *options, files=[folder / "zfs.img"],
                         programs=["mdadm", "dmsetup", "sg_persist", "mkswap", "flock", BUILD / "cache_size",
                                   folder / "keep-open"])

    names = list(HAZARDS)
    middle = names.index("mapping")
    halves = [*reading(), *meeting(names[:middle]), BLANK, ALLOWED], [PARTITION, *meeting(names[middle:])]
    with ThreadPoolExecutor() as pool:
        return list(pool.map(boot, halves))[0]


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
        if (hazard, writer) not in READS_INSTEAD | LEFT_OUT:
            errors = guest.result(f"{hazard}-{writer}", 4).stderr
            assert re.search(HAZARDS[hazard][2], errors), f"{writer}: {errors}"
            assert errors.count("\n") == 1
    sent = commands_sent(guest, hazard)
    assert sent or hazard in REFUSED_UNASKED, "the witness is blind"
    assert [cdb.hex() for cdb in sent if not harmless(cdb)] == []
    assert guest.text(f"{hazard}.before") == guest.text(f"{hazard}.after") != ""


def test_keep_data_says_how_to_free_a_disk_in_use(guest):
    for hazard in ("mounted_partition", "md_member"):
        assert "unmount it or stop its pool" in guest.result(f"{hazard}-keep-data", 4).stderr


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


def test_udev_is_told_of_a_wipe_once_the_lock_is_gone(guest):
    # Only an event that was asked for through sysfs has a SYNTH_UUID.
    assert guest.text("uevents").splitlines()[-1] == f"change {guest.text('name').strip()} 0 free"


@pytest.mark.parametrize("run", ["unrelated_loops", "unrelated_loop_without_a_node"])
def test_unrelated_loop_devices_and_exports_refuse_nothing(guest, run):
    assert guest.text("exported") == "1\n"
    guest.result(run, (0, 3))


def test_a_user_that_cannot_be_traced_refuses_where_the_kernel_cannot_clear_it(guest):
    assert re.search("cannot rule out .* loop3 cannot be opened", guest.result("untraced_without_sg", 4).stderr)


def test_a_stray_line_in_a_manifest_refuses_the_batch(guest):
    for run in ("stray_named", "stray_alone"):
        assert "list:3: 'KEEP - do not erase' is not the serial" in guest.result(run, 4).stderr
    assert [cdb.hex() for cdb in commands_sent(guest, "stray") if not harmless(cdb)] == []
    assert {row["serial_number"] for row in guest.json("titled", (0, 1, 3))["drives"]} == {"ATA0001", "SCSI0001"}


def test_every_path_is_held_during_a_run(guest):
    for path in ("own", "other"):
        assert "busy" in guest.result(f"swap_on_{path}_path", 1).stderr


def test_a_write_is_refused_where_other_programs_cannot_be_seen(guest):
    assert "container" in guest.result("container", 4).stderr
    assert "run as root" in guest.result("not_root", 4).stderr
