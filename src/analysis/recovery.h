/* How long a full cache takes to empty, from looks at marks spread through it. */
#pragma once

#include "analysis/looks.h"
#include "record/record.h"

/* The phases and observations of a `recover` run. */
#define PHASE_WITNESS "look-fill" /* marks in the fill's chunks, of all ages */
#define PHASE_SEED "look-seeds"   /* the middle of each comb of analysis/bands.h */
#define OBSERVED_SETTLE_FROM "settle_from_seconds"
#define OBSERVED_FILL_PHASE "fill_phase"
/* The time it took to plant marks, which a full cache spends on cleaning. */
#define OBSERVED_MARKING "marking_seconds"
#define OBSERVED_WATCH_FROM "watch_from_seconds"

/*
 * In each gap the drive waits `delay_seconds`, then cleans; it needs `work_seconds` of cleaning in
 * all. Left alone it so needs their sum. Gaps of different lengths tell the two apart.
 */
struct recovery {
	bool found; /* some look fell in the middle of the cleaning, and the model fits */
	double delay_seconds, delay_low, delay_high;
	double work_seconds;
	double seconds, low, high;
};

/* `longest_delay` is what other evidence allows; NAN for none. */
struct recovery recovery_fit(const struct looks *looks, double longest_delay);
/* The one unbroken idle time that would have cleaned as much as the gaps up to this look did. */
double recovery_idle_seconds(const struct looks *looks, const struct recovery *recovery,
                             size_t look);
/* The looks of a phase since the time that an observation gives; none if it is not there. */
void looks_since(const struct evidence *evidence, const char *phase, const char *observation,
                 struct looks *looks);
