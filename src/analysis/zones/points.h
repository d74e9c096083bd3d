/* The rate at each sampled address, from a run's commands or from its "zone_points". */
#pragma once

#include "record/record.h"

/* Each sample is one small read that brings the head there, then a stream. */
#define ZONE_PHASE_APPROACH "approach"
#define ZONE_PHASE_LEAD_IN "lead-in" /* between the two, before writes */
#define ZONE_PHASE_STREAM "stream"
#define ZONE_MOST_POINTS 65536
/* The fastest platters give a little over 300 MB/s. */
#define PLATTER_HIGHEST_RATE 340e6

struct zone_point {
	double offset, rate;
	double approach_seconds; /* NAN where no seek was timed */
	unsigned n_measured;     /* `rate` is the best of these */
	bool off_platter;
	bool dip;
	double trend; /* what its neighbours lead one to expect */
};

struct zone_points {
	struct zone_point *at; /* by rising offset */
	size_t count, capacity;
	size_t n_disturbed; /* samples left out for a reset or an error */
	size_t n_off_platter;
};

/* The caller frees `points->at`, whether this fails or not. */
MUST_CHECK int zone_points_read(const struct evidence *evidence, struct zone_points *points,
                                struct error *err);
