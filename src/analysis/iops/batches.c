#include "analysis/iops/batches.h"

#include <math.h>

#include "base/macros.h"
#include "base/stats.h"

void batches_start(struct batches *batches, uint64_t start_ns)
{
	*batches = (struct batches){.start_ns = start_ns, .last_ns = start_ns, .size = 1, .left = 1};
}

bool batches_add(struct batches *batches, uint64_t done_ns)
{
	batches->last_ns = MAX(batches->last_ns, done_ns);
	batches->n_commands++;
	if (--batches->left)
		return false;
	batches->ends_ns[batches->count++] = batches->last_ns;
	if (batches->count == BATCHES_MOST) {
		batches->count /= 2;
		batches->size *= 2;
		for (size_t i = 0; i < batches->count; i++)
			batches->ends_ns[i] = batches->ends_ns[2 * i + 1];
	}
	batches->left = batches->size;
	return true;
}

void batches_skip(struct batches *batches, uint64_t ns)
{
	batches->start_ns += ns;
	batches->last_ns += ns;
	for (size_t i = 0; i < batches->count; i++)
		batches->ends_ns[i] += ns;
}

double batches_iops(const struct batches *batches)
{
	if (batches->last_ns <= batches->start_ns)
		return NAN;
	return (double)batches->n_commands / seconds_from_ns(batches->last_ns - batches->start_ns);
}

double batches_margin(const struct batches *batches)
{
	struct moments durations = {0};

	for (size_t i = 0; i < batches->count; i++)
		moments_add(&durations, (double)(batches->ends_ns[i] -
		                                 (i ? batches->ends_ns[i - 1] : batches->start_ns)));
	return moments_margin95(&durations) / durations.mean;
}
