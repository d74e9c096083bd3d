/*
 * Where the persistent cache lies. Reading in order through a region with every other block
 * rewritten makes the arm shuttle between the region and the cache, so the time of a read gives
 * their distance.
 */
#pragma once

#include "analysis/platter.h"

/* In a live run, each region's reads are a phase with this prefix. */
#define PHASE_FRAGMENTED "fragmented-"

struct fragmented_read {
	double offset_bytes;
	size_t count;
	double mean_seconds;
	bool shuttles; /* slow, and unevenly so: not just one lost turn for each read */
};

struct fragmented_reads {
	size_t count, n_shuttling;
	struct fragmented_read regions[64]; /* by offset */
};

/* One region for each phase whose name starts with `prefix`. */
void fragmented_reads_find(const struct trace *trace, const char *prefix,
                           struct fragmented_reads *reads);
/* Adds "cache_location" and the table "fragmented_reads". */
void location_describe(const struct evidence *evidence, const struct fragmented_reads *reads,
                       const struct platter *platter, struct node result);
