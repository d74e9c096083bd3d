#include "base/thinner.h"

#include <math.h>

size_t thinner_feed(struct thinner *thinner, const struct xy *point, struct xy out[2])
{
	double slice = point ? floor(point->x / thinner->slice_width) : NAN;
	size_t count = 0;

	if (thinner->filled && slice != thinner->slice) {
		bool low_first = thinner->low.x <= thinner->high.x;
		out[count++] = low_first ? thinner->low : thinner->high;
		if (thinner->low.y != thinner->high.y)
			out[count++] = low_first ? thinner->high : thinner->low;
		thinner->filled = false;
	}
	if (!point || !isfinite(point->y))
		return count;
	if (!thinner->filled || point->y < thinner->low.y)
		thinner->low = *point;
	if (!thinner->filled || point->y > thinner->high.y)
		thinner->high = *point;
	thinner->slice = slice;
	thinner->filled = true;
	return count;
}
