#include "sim/truth.h"

#include <math.h>

#include "sim/unit.h"

static double seconds_until_clean(struct mechanism *mechanism, double now)
{
	const struct cache_figures *figures = &mechanism->figures->cache;
	double work = cache_cleaning_seconds(&mechanism->journal.cache) +
	              flash_folding_seconds(&mechanism->flash);
	double start =
	    MAX(mechanism->idle_from + figures->idle_delay_seconds, mechanism->platter.free_at);

	if (work == 0)
		return 0;
	return figures->policy == SIM_CLEAN_AT_IDLE ? MAX(start - now, 0) + work : INFINITY;
}

struct sim_truth sim_truth(struct transport *transport)
{
	struct unit *unit = (struct unit *)transport;
	struct mechanism *mechanism = &unit->mechanism;
	const struct figures *figures = mechanism->figures;
	const struct cache *cache = &mechanism->journal.cache;
	double now = seconds_from_ns(unit->now_ns);

	mechanism_catch_up(mechanism, now);
	return (struct sim_truth){
	    .shingled = figures->medium == SIM_SHINGLED || figures->zoning != SIM_NOT_ZONED,
	    .n_blocks = unit->nameplate.n_blocks,
	    .block_bytes = unit->nameplate.block_bytes,
	    .rpm = unit->nameplate.rpm,
	    .outer_rate = figures->outer_rate,
	    .inner_rate = figures->inner_rate,
	    .full_read_seconds = mechanism->platter.spiral_seconds * (double)figures->actuators,
	    .track_seek_seconds = figures->track_seek_seconds,
	    .full_seek_seconds = figures->full_seek_seconds,
	    .cache_bytes = figures->cache.bytes,
	    .entries = figures->cache.entries,
	    .slots = figures->cache.slots,
	    .period = figures->cache.period,
	    .used_bytes =
	        cache->used_blocks * figures->block_bytes + (uint64_t)mechanism->flash.cached_bytes,
	    .used_entries = cache->map.count,
	    .used_slots = cache->used_slots,
	    .cache_location = sim_location_names[figures->cache.location],
	    .cleans_at_idle = figures->cache.policy == SIM_CLEAN_AT_IDLE,
	    .idle_delay_seconds = figures->cache.idle_delay_seconds,
	    .seconds_until_clean = seconds_until_clean(mechanism, now),
	    .n_commands = unit->n_commands,
	    .n_writes = unit->n_writes,
	    .n_writes_to_stranger = unit->n_writes_to_stranger,
	};
}

uint64_t sim_truth_band_bytes(struct transport *transport, uint64_t lba)
{
	const struct unit *unit = (const struct unit *)transport;
	struct band band = band_at(&unit->mechanism.bands, MIN(lba, unit->nameplate.n_blocks - 1));

	return (band.end - band.lba) * unit->nameplate.block_bytes;
}
