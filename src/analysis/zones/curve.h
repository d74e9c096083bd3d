/* The smooth curve through a drive's zone samples, and the samples that fall below it. */
#pragma once

#include "analysis/zones/points.h"

#define ZONE_FEWEST_POINTS 3
/* With fewer there is no local trend to hold a sample against. */
#define ZONE_FEWEST_FOR_DIPS 16
#define ZONE_CURVE_KNOTS 65

struct zone_knot {
	double offset, rate;
	double margin; /* half the width of its 95% interval */
};

/* The addresses that one actuator serves. */
struct zone_range {
	struct zone_point *points; /* borrowed */
	size_t n_points;
	struct zone_knot knots[ZONE_CURVE_KNOTS]; /* evenly spaced, first point to last */
};

struct zone_curve {
	struct zone_points points;
	struct zone_range ranges[2];
	size_t n_ranges;  /* 0 with too few points */
	size_t n_sampled; /* `points` lacks those that were set aside as stray cache hits */
	bool off_platter; /* too many of them to set aside */
};

/* Marks the dips among the points. The caller cleans the curve up, whether this fails or not. */
MUST_CHECK int zone_curve_fit(const struct evidence *evidence, struct zone_curve *curve,
                              struct error *err);
void zone_curve_cleanup(struct zone_curve *curve);
double zone_range_rate_at(const struct zone_range *range, double offset);
