/* Partition tables and the signatures that libblkid knows, on a disk and inside its partitions. */
#pragma once

#include "base/error.h"
#include "host/remarks.h"

/* `fd` is a disk or an image, open for reading. An area that cannot be read is listed too. */
MUST_CHECK int signatures_find(int fd, struct remarks *found, struct error *err);

/* Overwrites at least these bytes with zeros, such that reading the descriptor shows it. */
struct eraser {
	int (*erase)(void *context, uint64_t offset, uint64_t bytes, struct error *err);
	void *context;
};

/* Erases until nothing is found any more, or fails. */
MUST_CHECK int signatures_wipe(int fd, const struct eraser *eraser, struct error *err);
