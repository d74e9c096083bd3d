/*
 * Band size. A comb is a row of marks on both sides of a seed, which lies in an old chunk of the
 * fill. The drive rewrites the seed's band long before its neighbours, and takes home just the
 * marks of that band.
 */
#pragma once

#include "analysis/looks.h"
#include "record/record.h"

#define MOST_COMBS 24
/* Each comb's reads are a phase: the seed first, then outwards on each side. */
#define PHASE_COMB_FORMAT "comb-%zu"

/* Where a band ends on one side of a seed. Start from zero, and add the marks outwards. */
struct band_edge {
	double home_bytes, cached_bytes; /* from the seed: the last mark in the band, and the next */
	int lead; /* of the marks since then that say so, over those that do not */
};

void band_edge_add(struct band_edge *edge, double bytes, const struct mark_reading *mark);
bool band_edge_found(const struct band_edge *edge);

/* Adds "band_bytes". `fill_density` is the fill's chunks for each byte of its span. */
void bands_describe(const struct evidence *evidence, const struct looks *witnesses,
                    double fill_density, struct node result);
