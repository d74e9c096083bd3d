/* An ordered map of disjoint block ranges, in memory that is reserved once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define EXTENTS_PER_LEAF 64
/* In a map without an observer: the kind of a range whose details were given up for room. */
#define EXTENT_FORGOTTEN 0

/* `kind` and `value` hold for every block, so cutting an extent or joining two keeps them. */
struct extent {
	uint64_t lba;
	uint64_t n_blocks : 40;
	uint64_t kind : 24;
	uint64_t value;
};

struct extents {
	uint64_t count;
	/* Optional. Hears of each extent that comes (+1) or goes (-1), the new before the old. */
	void (*observe)(void *context, const struct extent *extent, int change);
	void *context;

	struct extent_leaf *pool;
	uint32_t *order;     /* the leaves in use by address, then those that were given back */
	uint64_t *first_lba; /* of each leaf in use */
	size_t n_leaves, n_touched, most_leaves;
	size_t recent; /* the leaf that the last search ended in */
};

static inline uint64_t extent_end(const struct extent *extent)
{
	return extent->lba + (uint64_t)extent->n_blocks;
}

/*
 * Leaves are at least a quarter full, and two thirds after random insertions. With none left, a
 * full leaf becomes one forgotten extent; a map with an observer drops the newcomer instead.
 */
MUST_CHECK int extents_init(struct extents *map, size_t most_leaves, struct error *err);
void extents_cleanup(struct extents *map);
/* The first extent that ends after `lba`, or NULL. Valid until the map changes. */
const struct extent *extents_from(struct extents *map, uint64_t lba);
void extents_remove(struct extents *map, uint64_t lba, uint64_t end);
/* Replaces what was there, and joins neighbours of the same kind and value. */
void extents_put(struct extents *map, struct extent extent);
