/*
 * Commands a second with a confidence interval, in constant memory. Queued commands depend on
 * their neighbours, so the interval comes from batches of them, which double as the run grows.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BATCHES_MOST 64

struct batches {
	uint64_t start_ns, last_ns;
	uint64_t n_commands;
	uint64_t size, left;            /* commands in a batch, and still to come in this one */
	uint64_t ends_ns[BATCHES_MOST]; /* of the full ones */
	size_t count;
};

void batches_start(struct batches *batches, uint64_t start_ns);
/* Counts a finished command, and tells whether that completed a batch. */
bool batches_add(struct batches *batches, uint64_t done_ns);
/* Leaves time out in which the drive was not being measured. */
void batches_skip(struct batches *batches, uint64_t ns);
/* NAN while there is nothing to divide. */
double batches_iops(const struct batches *batches);
/* Half the width of the 95% interval, as a share of the figure. */
double batches_margin(const struct batches *batches);
