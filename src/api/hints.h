/* The advice of a read-only `detect` that needs the drive or the host, and not just the record. */
#pragma once

#include "drive/drive.h"
#include "result/tree.h"

/* Does nothing for any other result. What cannot be read is said to be unknown. */
MUST_CHECK int hints_advise(struct drive *drive, struct node result, struct error *err);
