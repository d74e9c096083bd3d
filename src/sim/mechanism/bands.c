#include "sim/mechanism/bands.h"

#include <stdlib.h>

/* The ST8000AS0022 has 64 conventional zones among 29,809. */
#define ZONES_PER_CONVENTIONAL 465

static uint64_t band_blocks_in(const struct figures *figures, unsigned region)
{
	uint64_t outer = figures->cache.outer_band_bytes, inner = figures->cache.inner_band_bytes;
	uint64_t bytes = outer - (outer - inner) * region / (BAND_REGIONS - 1);
	uint64_t physical = figures->physical_block_bytes;

	if (outer != inner && inner > MIB)
		bytes -= bytes % MIB;
	return bytes / physical * (physical / figures->block_bytes);
}

int bands_init(struct bands *bands, const struct figures *figures, struct error *err)
{
	uint64_t lba = 0;

	*bands = (struct bands){.n_blocks = figures_blocks(figures)};
	for (unsigned i = 0; i < BAND_REGIONS; i++) {
		uint64_t size = band_blocks_in(figures, i), end = bands->n_blocks * (i + 1) / BAND_REGIONS;
		uint64_t count = end > lba ? (end - lba + size - 1) / size : 0;
		bands->regions[i] = (struct band_region){lba, size, bands->count};
		bands->count += (uint32_t)count;
		lba += count * size;
	}
	bands->states = calloc(MAX(bands->count, 1), sizeof *bands->states);
	if (!bands->states)
		return error_no_memory(err);
	if (figures->zoning == SIM_NOT_ZONED)
		return 0;
	bands->n_conventional = bands->count / ZONES_PER_CONVENTIONAL;
	bands->pointers = calloc(MAX(bands->count, 1), sizeof *bands->pointers);
	return bands->pointers ? 0 : error_no_memory(err);
}

void bands_cleanup(struct bands *bands)
{
	free(bands->states);
	free(bands->pointers);
}

static struct band band_in(const struct bands *bands, const struct band_region *region,
                           uint64_t ordinal)
{
	uint64_t lba = region->lba + ordinal * region->band_blocks;

	return (struct band){region->first_index + (uint32_t)ordinal, lba,
	                     MIN(lba + region->band_blocks, bands->n_blocks)};
}

struct band band_at(const struct bands *bands, uint64_t lba)
{
	const struct band_region *region = bands->regions;

	for (unsigned step = BAND_REGIONS / 2; step; step /= 2)
		region += region[step].lba <= lba ? step : 0;
	return band_in(bands, region, (lba - region->lba) / region->band_blocks);
}

struct band band_numbered(const struct bands *bands, uint32_t index)
{
	const struct band_region *region = &bands->regions[BAND_REGIONS - 1];

	while (region->first_index > index)
		region--;
	return band_in(bands, region, index - region->first_index);
}

void bands_note_write(struct bands *bands, uint64_t lba, uint64_t end)
{
	while (lba < end) {
		struct band band = band_at(bands, lba);
		bands->states[band.index].written = true;
		if (bands->pointers && band.index >= bands->n_conventional) {
			uint32_t *pointer = &bands->pointers[band.index];
			bands->states[band.index].out_of_order |= lba != band.lba + *pointer;
			*pointer = (uint32_t)MAX(*pointer, MIN(end, band.end) - band.lba);
		}
		lba = band.end;
	}
}

void bands_discard(struct bands *bands, uint64_t lba, uint64_t end)
{
	while (lba < end) {
		struct band band = band_at(bands, lba);
		if (band.lba == lba && band.end <= end) {
			struct band_state *state = &bands->states[band.index];
			*state = (struct band_state){.queued = state->queued};
			if (bands->pointers)
				bands->pointers[band.index] = 0;
		}
		lba = band.end;
	}
}
