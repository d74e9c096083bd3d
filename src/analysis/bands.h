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
/* This many cached marks in a row end a band. */
#define COMB_EDGE_MARKS 2

/* Adds "band_bytes". `fill_density` is the fill's chunks for each byte of its span. */
void bands_describe(const struct evidence *evidence, const struct looks *witnesses,
                    double fill_density, struct node result);
