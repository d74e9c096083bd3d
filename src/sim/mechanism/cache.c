#include "sim/mechanism/cache.h"

#include <stdlib.h>

/* A band with more takes several passes: the ST8000AS0002 never stalls for more than 3.3 s. */
#define PASS_EXTENTS 320
/* To fetch one cached extent: 7.5 ms on the ST8000AS0002. A media cache sorts its write-backs. */
#define SHINGLED_TURNS_PER_EXTENT 0.75
#define IN_PLACE_TURNS_PER_EXTENT 0.5
#define IN_PLACE_BATCH 32
#define PASS_NOISE 0.15
#define PASSES_PER_COMPACTION 128
#define MOST_MOVES 31

static void count_extent(void *context, const struct extent *extent, int change)
{
	struct cache *cache = context;

	if (change > 0) {
		cache->used_blocks += extent->n_blocks;
		cache->slot_users[extent->kind]++;
	} else {
		cache->used_blocks -= extent->n_blocks;
		cache_release_slot(cache, extent->kind);
	}
}

int cache_init(struct cache *cache, const struct figures *figures, struct platter *platter,
               struct bands *bands, struct error *err)
{
	*cache = (struct cache){
	    .figures = figures,
	    .platter = platter,
	    .bands = bands,
	    .slot_users = malloc((figures->cache.slots + 1) * sizeof *cache->slot_users),
	    .spare_slots = malloc((figures->cache.slots + 1) * sizeof *cache->spare_slots),
	    .victims = malloc(bands->count * sizeof *cache->victims),
	};
	if (!cache->slot_users || !cache->spare_slots || !cache->victims)
		return error_no_memory(err);
	if (extents_init(&cache->map, figures->cache.entries / (EXTENTS_PER_LEAF / 4) + 16, err))
		return -1;
	cache->map.observe = count_extent;
	cache->map.context = cache;
	return 0;
}

void cache_cleanup(struct cache *cache)
{
	extents_cleanup(&cache->map);
	free(cache->slot_users);
	free(cache->spare_slots);
	free(cache->victims);
}

uint32_t cache_take_slot(struct cache *cache)
{
	uint32_t slot = cache->n_spare_slots ? cache->spare_slots[--cache->n_spare_slots]
	                                     : cache->n_touched_slots++;

	cache->slot_users[slot] = 1;
	cache->used_slots++;
	return slot;
}

void cache_release_slot(struct cache *cache, uint32_t slot)
{
	if (--cache->slot_users[slot])
		return;
	cache->spare_slots[cache->n_spare_slots++] = slot;
	cache->used_slots--;
}

uint32_t cache_victim(const struct cache *cache, uint32_t rank)
{
	return cache->victims[(cache->first_victim + rank) % cache->bands->count];
}

void cache_queue_band(struct cache *cache, uint32_t index)
{
	if (cache->bands->states[index].queued)
		return;
	cache->bands->states[index].queued = true;
	cache->victims[(cache->first_victim + cache->n_victims++) % cache->bands->count] = index;
}

static void end_pressure(struct cache *cache)
{
	cache->map_pressed = false;
	cache->stale_entries = 0;
}

void cache_add(struct cache *cache, uint64_t lba, uint64_t n_blocks, uint32_t slot,
               uint64_t log_block)
{
	uint64_t entries = cache->map.count, blocks = cache->used_blocks;

	extents_put(&cache->map, (struct extent){lba, n_blocks, slot, log_block - lba});
	if (cache->map_pressed && cache->map.count <= entries && cache->used_blocks < blocks + n_blocks)
		cache->stale_entries++;
	if (cache->stale_entries > cache->figures->cache.entries / 4)
		end_pressure(cache);
	for (uint64_t end = lba + n_blocks; lba < end;) {
		struct band band = band_at(cache->bands, lba);
		cache_queue_band(cache, band.index);
		lba = band.end;
	}
}

/* One rewrite of a band: it takes in the cached data below `end`. */
struct pass {
	uint64_t end;
	double seconds; /* 0 when nothing is cached there */
};

static struct pass plan_pass(struct cache *cache, uint64_t lba, uint64_t band_end)
{
	const struct figures *figures = cache->figures;
	uint64_t n_extents = 0, n_blocks = 0;
	const struct extent *extent;

	while (lba < band_end && (extent = extents_from(&cache->map, lba)) && extent->lba < band_end) {
		if (n_extents == PASS_EXTENTS) {
			band_end = lba;
			break;
		}
		n_extents++;
		n_blocks += MIN(extent_end(extent), band_end) - MAX(extent->lba, lba);
		lba = extent_end(extent);
	}
	double turns =
	    (double)n_extents *
	    (figures->medium == SIM_SHINGLED ? SHINGLED_TURNS_PER_EXTENT : IN_PLACE_TURNS_PER_EXTENT);
	double seconds = figures->cache.clean_seconds + turns * cache->platter->turn_seconds +
	                 (double)(n_blocks * figures->block_bytes) / figures->outer_rate;
	return (struct pass){band_end, n_extents ? seconds : 0};
}

static void clean_oldest(struct cache *cache, double ready)
{
	struct platter *platter = cache->platter;
	struct band band = band_numbered(cache->bands, cache_victim(cache, 0));
	struct band_state *state = &cache->bands->states[band.index];
	struct pass pass = plan_pass(cache, band.lba, band.end);

	cache->first_victim = --cache->n_victims ? (cache->first_victim + 1) % cache->bands->count : 0;
	state->queued = false;
	if (pass.seconds == 0)
		return;
	extents_remove(&cache->map, band.lba, pass.end);
	if (pass.end < band.end)
		cache_queue_band(cache, band.index);
	if (cache->figures->cache.compaction_seconds > 0)
		state->moves = state->moves % MOST_MOVES + 1;
	platter_occupy(platter, ready,
	               pass.seconds * (1 + PASS_NOISE * (2 * rng_uniform(&platter->rng) - 1)),
	               platter_place(platter, band.lba, 0).position);
}

static void clean_under_pressure(struct cache *cache, double ready)
{
	struct platter *platter = cache->platter;
	double compaction = cache->figures->cache.compaction_seconds;
	uint64_t batch = cache->figures->medium == SIM_SHINGLED
	                     ? 1
	                     : IN_PLACE_BATCH / 2 + rng_below(&platter->rng, IN_PLACE_BATCH);

	while (batch-- && cache->n_victims)
		clean_oldest(cache, ready);
	if (compaction > 0 && ++cache->n_forced_passes % PASSES_PER_COMPACTION == 0)
		platter_occupy(platter, ready, compaction * (1 - rng_uniform(&platter->rng) / 3),
		               platter->head);
}

double cache_make_room(struct cache *cache, uint64_t n_blocks, bool new_entry, bool new_slot,
                       double ready)
{
	const struct cache_figures *limit = &cache->figures->cache;

	while (cache->n_victims) {
		if (cache->map.count + cache->stale_entries + new_entry > limit->entries)
			cache->map_pressed = true;
		else if ((cache->used_blocks + n_blocks) * cache->figures->block_bytes <= limit->bytes &&
		         cache->used_slots + new_slot <= limit->slots)
			break;
		clean_under_pressure(cache, ready);
		ready = MAX(ready, cache->platter->free_at);
	}
	return ready;
}

void cache_clean_idle(struct cache *cache, double from, double until)
{
	while (cache->n_victims && MAX(from, cache->platter->free_at) < until) {
		end_pressure(cache);
		clean_oldest(cache, from);
	}
}

double cache_cleaning_seconds(struct cache *cache)
{
	double seconds = 0;

	for (uint32_t rank = 0; rank < cache->n_victims; rank++) {
		struct band band = band_numbered(cache->bands, cache_victim(cache, rank));
		for (struct pass pass = {.end = band.lba}; pass.end < band.end; seconds += pass.seconds)
			pass = plan_pass(cache, pass.end, band.end);
	}
	return seconds;
}
