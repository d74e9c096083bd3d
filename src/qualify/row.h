/* One drive of a stored batch, as a row of "drives". */
#pragma once

#include "qualify/plan.h"

struct stored_batch {
	const char *folder;
	struct node batch, progress;
	bool running;
};

/* Fills `row`, with the "concerns" that the drive raises by itself. `entry` is from the batch. */
MUST_CHECK int row_build(const struct stored_batch *view, struct node entry, bool detailed,
                         struct node row, struct error *err);
/* Its serial, or else the name it was given by. */
const char *row_name(struct node row);
