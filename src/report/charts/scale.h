/* An axis fitted to its data: the range, round ticks and a unit. */
#pragma once

#include "report/charts/chart.h"

#define SCALE_MOST_TICKS 12

struct tick {
	double value;
	char label[24];
};

struct scale {
	double low, high;
	bool logarithmic;
	char title[128]; /* "Throughput (MB/s)" */
	struct tick ticks[SCALE_MOST_TICKS];
	size_t n_ticks;
};

struct frame {
	struct scale x, y;
};

/* With `round_ends`, the range grows to the ticks beyond the data. */
void scale_fit(struct scale *scale, const struct axis *axis, double low, double high,
               size_t most_ticks, bool round_ends);
/* From 0 at the low end to 1 at the high end; values outside are put at the ends. */
double scale_share(const struct scale *scale, double value);
void frame_fit(struct frame *frame, const struct chart *chart, size_t most_x_ticks,
               size_t most_y_ticks);
