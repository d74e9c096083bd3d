/* What a simulated unit really is. For tests and benchmarks only: no probe or analysis may look. */
#pragma once

#include "transport/transport.h"

struct sim_truth {
	bool shingled;
	uint64_t n_blocks;
	uint32_t block_bytes, rpm;
	double outer_rate, inner_rate, full_read_seconds;
	double track_seek_seconds, full_seek_seconds;

	/* The persistent cache, or a solid-state drive's fast one. Zero without. */
	uint64_t cache_bytes, entries, slots, period;
	uint64_t used_bytes, used_entries, used_slots;
	const char *cache_location; /* "outer", "middle", "inner" or "spread" */
	bool cleans_at_idle;
	double idle_delay_seconds;
	/* The idle time from now that empties the cache; INFINITY when only pressure does. */
	double seconds_until_clean;

	uint64_t n_commands, n_writes; /* since it was opened */
	uint64_t n_writes_to_stranger; /* since `swap` took effect */
};

/* `transport` came from sim_open() and has nothing in flight. */
struct sim_truth sim_truth(struct transport *transport);
uint64_t sim_truth_band_bytes(struct transport *transport, uint64_t lba);
