"""Builds a host out of plain files: sysfs, /proc and /dev, with simulated drives behind the nodes."""

import os
import stat
import struct

DISK_BYTES = 128 << 20
BLANK, PARTITIONED, SWAP_AREA, MOUNTED, HELD = (f"../host/dev/sg{n}" for n in range(5))


def put(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def add_disk(root, index, data):
    """`data` maps offsets to what the disk holds there."""
    serial = f"DISK{index}"
    device = root / f"sys/devices/pci0000:00/0000:00:17.0/ata{index}/host{index}/{index}:0:0:0"
    block, generic = device / f"block/sd{'abcde'[index]}", device / f"scsi_generic/sg{index}"
    for folder in (device / "scsi_device", block / "holders"):
        folder.mkdir(parents=True)
    for name, text in {"type": "0", "vendor": "ATA", "model": "SIM", "vpd_pg80": "...." + serial}.items():
        put(device / name, text)
    put(block / "size", str(DISK_BYTES // 512))
    link(root / f"sys/class/scsi_device/{index}:0:0:0/device", device)
    for folder, kind, major, minor in ((block, "block", 8, 16 * index), (generic, "char", 21, index)):
        put(folder / "dev", f"{major}:{minor}\n")
        link(folder / "device", device)
        link(root / f"sys/dev/{kind}/{major}:{minor}", folder)
        node = root / "dev" / folder.name
        put(node.with_suffix(".sim"), f"cmr,capacity={DISK_BYTES},serial={serial}")
        with node.open("wb") as image:
            image.truncate(DISK_BYTES)
            for offset, content in data.items():
                os.pwrite(image.fileno(), content, offset)
        node.chmod(stat.S_ISVTX | 0o600)
        os.utime(node, (0, os.makedev(major, minor)))
    return block


def build(root):
    """One disk that may be written, and four that must be refused, each for one reason."""
    partition_table = {446: struct.pack("<B3xB3xII", 0, 0x83, 2048, 100000), 510: b"\x55\xaa"}
    swap_area = {1024: struct.pack("<II", 1, 1000), 4086: b"SWAPSPACE2"}
    blocks = [add_disk(root, n, data) for n, data in enumerate([{}, partition_table, swap_area, {}, {}])]
    put(root / "proc/self/mountinfo", "36 1 8:48 / /mnt rw - ext4 /dev/sdd rw\n")
    put(blocks[4] / "holders/md0")
    link(root / "proc/1/fd/3", "/dev/null")
    (root / "sys/block").mkdir()
