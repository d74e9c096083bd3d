/* The persistent cache's books: what it holds, against its three limits, and how it is cleaned. */
#pragma once

#include "sim/extents.h"
#include "sim/mechanism/bands.h"
#include "sim/mechanism/platter.h"

struct cache {
	const struct figures *figures;
	struct platter *platter;
	struct bands *bands;

	/* An extent's kind is its journal slot; its value plus a block's address, the log address. */
	struct extents map;
	uint64_t used_blocks, used_slots;
	/* Once the map has been full, a rewritten block's old entry stays taken for a while. */
	bool map_pressed;
	uint64_t stale_entries;

	uint32_t *slot_users; /* extents, and the open journal entry */
	uint32_t *spare_slots;
	uint32_t n_spare_slots, n_touched_slots;

	uint32_t *victims; /* a ring of the dirty bands, oldest first */
	uint32_t first_victim, n_victims;
	uint64_t n_forced_passes;
};

MUST_CHECK int cache_init(struct cache *cache, const struct figures *figures,
                          struct platter *platter, struct bands *bands, struct error *err);
void cache_cleanup(struct cache *cache);

/* A slot is free again once it is released and holds no extent. There must be a free one. */
uint32_t cache_take_slot(struct cache *cache);
void cache_release_slot(struct cache *cache, uint32_t slot);
void cache_add(struct cache *cache, uint64_t lba, uint64_t n_blocks, uint32_t slot,
               uint64_t log_block);
/* Puts a band at the end of the line for cleaning, unless it is in line. */
void cache_queue_band(struct cache *cache, uint32_t index);
uint32_t cache_victim(const struct cache *cache, uint32_t rank);

/* Cleans until the blocks fit, and a new map entry and slot if asked. Returns when that is. */
double cache_make_room(struct cache *cache, uint64_t n_blocks, bool new_entry, bool new_slot,
                       double ready);
/* Cleans from `from`; a band that was begun before `until` is finished. */
void cache_clean_idle(struct cache *cache, double from, double until);
double cache_cleaning_seconds(struct cache *cache);
