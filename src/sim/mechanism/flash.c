#include "sim/mechanism/flash.h"

#define LEAST_COMMAND_SECONDS 11e-6
#define SLOW_CELLS_SHARE 0.16 /* of the rate of the fast ones */

static double slow_rate(const struct flash *flash)
{
	return flash->figures->outer_rate * SLOW_CELLS_SHARE;
}

double flash_transfer(struct flash *flash, uint64_t bytes, bool writing, double ready)
{
	double fast = (double)bytes;

	if (writing) {
		fast = CLAMP((double)flash->figures->cache.bytes - flash->cached_bytes, 0, fast);
		flash->cached_bytes += fast;
	}
	double seconds = fast / flash->figures->outer_rate + ((double)bytes - fast) / slow_rate(flash);
	return flash->free_at = MAX(ready, flash->free_at) + MAX(seconds, LEAST_COMMAND_SECONDS);
}

void flash_fold(struct flash *flash, double from, double until)
{
	from = MAX(from, flash->free_at);
	if (until <= from)
		return;
	flash->cached_bytes = MAX(flash->cached_bytes - (until - from) * slow_rate(flash), 0);
	flash->free_at = until;
}

double flash_folding_seconds(const struct flash *flash)
{
	return flash->cached_bytes / slow_rate(flash);
}
