/* The change point: where a line of bytes against time bends towards slower. */
#pragma once

#include "analysis/cache/series.h"

struct split {
	size_t from, at, to;          /* `at` is the first slow chunk, or `to` where nothing slows */
	double pace_cap;              /* what lone stalls were cut down to, in seconds a byte */
	struct stretch before, after; /* with those stalls cut */
	double drop;                  /* the rate before over the rate after; 1 for none */
};

/* The likeliest single drop in rate among chunks `from` to `to` - 1. */
struct split split_find(const struct chunk_series *series, size_t from, size_t to);
/* The first and last chunk at which the drop fits nearly as well. */
void split_bounds(const struct chunk_series *series, const struct split *split, size_t *low,
                  size_t *high);
