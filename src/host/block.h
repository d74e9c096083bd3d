/* A disk's sd node: holding it against other users, and keeping the kernel's view of it fresh. */
#pragma once

#include "host/disk.h"

/* Read-only and shared. Gives the descriptor or -1. */
MUST_CHECK int host_block_open(const struct host_disk *disk, struct error *err);
/*
 * Keeps mounts, swap, md, device-mapper, ZFS, udev and a second sgsmr off the disk until the
 * descriptor is closed. Gives it, or -1 with ERROR_REFUSED if someone else has the disk.
 */
MUST_CHECK int host_block_hold(const struct host_disk *disk, struct error *err);
/* Pass-through bypasses the page cache, so this writes it back and empties it. */
void host_block_drop_cache(int fd);
MUST_CHECK int host_block_reread_partitions(int fd, struct error *err);
