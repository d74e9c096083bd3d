#include "host/block.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_checked(const struct host_disk *disk, int flags, struct error *err)
{
	char path[PATH_MAX];
	struct stat status;

	host_node_path(disk, &disk->sd, path);
	/* Closing a node that was open for writing would make udev read the disk. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | flags);
	if (fd < 0 && errno == EBUSY)
		return error_set(err, ERROR_REFUSED,
		                 "%s is held exclusively (by ZFS, Btrfs, a container's mount or a program)",
		                 disk->sd.name);
	if (fd < 0)
		return error_errno(err, ERROR_SYSTEM, "cannot open %s", path);
	if (!fstat(fd, &status) && S_ISBLK(status.st_mode) && status.st_rdev == disk->sd.number)
		return fd;
	close(fd);
	return error_set(err, ERROR_SYSTEM, "%s is not the node that the kernel gave this disk", path);
}

int host_block_open(const struct host_disk *disk, struct error *err)
{
	return open_checked(disk, 0, err);
}

int host_block_hold(const struct host_disk *disk, struct error *err)
{
	int fd = open_checked(disk, O_EXCL, err);

	if (fd < 0 || !flock(fd, LOCK_EX | LOCK_NB))
		return fd;
	close(fd);
	return error_set(err, ERROR_REFUSED, "%s is locked by another program", disk->sd.name);
}

void host_block_drop_cache(int fd)
{
	if (!ioctl(fd, BLKFLSBUF, NULL))
		return;
	/* The same without CAP_SYS_ADMIN. */
	fsync(fd);
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}

int host_block_reread_partitions(int fd, struct error *err)
{
	/* EINVAL: the kernel keeps no partitions for this disk. */
	if (ioctl(fd, BLKRRPART, NULL) && errno != EINVAL)
		return error_errno(err, ERROR_SYSTEM, "the kernel does not let go of the old partitions");
	return 0;
}
