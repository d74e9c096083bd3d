/* The list of the host's drives. */
#pragma once

#include "host/sysfs.h"
#include "result/tree.h"

/* Sets "drives", one for each physical drive, and "notes". Wakes no drive and waits for none. */
MUST_CHECK int scan_drives(const struct host_roots *roots, struct node result, struct error *err);
