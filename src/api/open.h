/* Turns a drive's name into an open drive. */
#pragma once

#include "drive/drive.h"

/* /dev/..., serial:..., sim:... or dump:... An empty name is a usage error. */
MUST_CHECK int drive_open_named(const char *name, struct drive **drive, struct error *err);
