/* The bands of a drive, which are the zones of a zoned one: their layout and what each has seen. */
#pragma once

#include "sim/figures.h"

#define BAND_REGIONS 16

struct band {
	uint32_t index;
	uint64_t lba, end;
};

struct band_state {
	uint8_t queued : 1; /* for cleaning */
	uint8_t written : 1;
	uint8_t out_of_order : 1; /* a zone was written away from its pointer */
	uint8_t moves : 5;        /* 0 at its first place, otherwise which other one */
};

struct bands {
	uint64_t n_blocks;
	uint32_t count;
	uint32_t n_conventional; /* the first zones have no write pointer */
	/* Bands shrink towards the hub in steps. */
	struct band_region {
		uint64_t lba, band_blocks;
		uint32_t first_index;
	} regions[BAND_REGIONS];
	struct band_state *states;
	uint32_t *pointers; /* blocks from each zone's start; NULL on a drive without zones */
};

MUST_CHECK int bands_init(struct bands *bands, const struct figures *figures, struct error *err);
void bands_cleanup(struct bands *bands);
struct band band_at(const struct bands *bands, uint64_t lba);
struct band band_numbered(const struct bands *bands, uint32_t index);
/* Marks the bands as written and advances their write pointers. */
void bands_note_write(struct bands *bands, uint64_t lba, uint64_t end);
/* Makes the bands that lie wholly inside the range as good as new. */
void bands_discard(struct bands *bands, uint64_t lba, uint64_t end);
