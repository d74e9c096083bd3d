/* Thins a curve to the lowest and highest point of each slice of x, so that no spike is lost. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct xy {
	double x, y;
};

/* Start from zero but for `slice_width`. */
struct thinner {
	double slice_width;
	double slice;
	struct xy low, high;
	bool filled;
};

/*
 * Takes the next point, or NULL at the end, and gives those of the slice that it closes: up to
 * two. A y that is not finite is passed over.
 */
size_t thinner_feed(struct thinner *thinner, const struct xy *point, struct xy out[2]);
