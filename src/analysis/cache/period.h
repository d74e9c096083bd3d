/* Finds stalls that recur after a fixed number of chunks, as a drive's journal makes them. */
#pragma once

#include "analysis/cache/series.h"

struct period {
	size_t chunks;        /* 0 when there is none */
	size_t low, high;     /* the range of the regular gaps */
	size_t n_stalls;      /* neighbouring slow chunks are one stall */
	size_t first;         /* the index of the first stall */
	double stall_seconds; /* what a typical stall adds */
	bool certain;         /* too many regular gaps for chance */
};

/* Looks at chunks `from` to `to` - 1. Of several periods it gives the one that costs most time. */
struct period period_find(const struct chunk_series *series, size_t from, size_t to);
