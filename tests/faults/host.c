/* Puts the host that host.py builds in place of this machine, whose disks stay out of reach. */
#include <linux/major.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "host/sysfs.h"
#include "sim/sim.h"
#include "transport/sg.h"

__typeof__(stat) __real_stat64, __wrap_stat64;
__typeof__(fstat) __real_fstat64, __wrap_fstat64;
__typeof__(sg_open) __wrap_sg_open;

const struct host_roots __wrap_host_real_roots = {"../host/sys", "../host/proc", "../host/dev"};

/* A node is a plain file with the sticky bit, whose time of change is its device number. */
static int pose_as_node(int rc, struct stat *status)
{
	if (!rc && S_ISREG(status->st_mode) && status->st_mode & S_ISVTX) {
		status->st_rdev = (dev_t)status->st_mtime;
		status->st_mode = major(status->st_rdev) == SCSI_GENERIC_MAJOR ? S_IFCHR : S_IFBLK;
	}
	return rc;
}

int __wrap_stat64(const char *path, struct stat *status)
{
	return pose_as_node(__real_stat64(path, status), status);
}

int __wrap_fstat64(int fd, struct stat *status)
{
	return pose_as_node(__real_fstat64(fd, status), status);
}

/* NODE.sim names the simulated drive behind a node, which has to pass for a real one. */
int __wrap_sg_open(const struct sg_target *target, struct transport **transport, struct error *err)
{
	char spec[256];

	if (!sysfs_text(spec, sizeof spec, "%s.sim", target->path))
		return error_set(err, ERROR_USAGE, "%s is no node of the test's host", target->path);
	if (sim_open(spec, transport, err))
		return -1;
	(*transport)->kind = "sg";
	(*transport)->simulated = false;
	return 0;
}
