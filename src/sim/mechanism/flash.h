/* A solid-state medium: no arm, many chips at once, and a fast cache of single-level cells. */
#pragma once

#include "sim/figures.h"

/* What a command waits for its chip, while other chips serve other commands. */
#define FLASH_LATENCY_SECONDS 45e-6
#define FLASH_FLUSH_SECONDS 0.4e-3

struct flash {
	const struct figures *figures;
	double free_at;
	double cached_bytes;
};

/* Returns the time at which the transfer ends. */
double flash_transfer(struct flash *flash, uint64_t bytes, bool writing, double ready);
/* Empties the cache into the slow cells between the two times. */
void flash_fold(struct flash *flash, double from, double until);
double flash_folding_seconds(const struct flash *flash);
