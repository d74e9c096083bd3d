#include "analysis/zones/curve.h"

#include <math.h>
#include <stdlib.h>

#include "base/stats.h"

#define STRAY_SHARE 0.05
#define MEDIAN_WINDOW 7
/* Heads of one drive differ by a tenth or so, and that ripple is no dip. */
#define DIP_LEAST_DEPTH 0.2
#define DIP_MOST_DEPTH 0.5
#define DIP_DEVIATIONS 5
/* No zone is this much slower than the one before it. */
#define STEEPEST_STEP 0.75
#define FIT_WINDOW_SHARE 0.12
#define FIT_FEWEST 4
/* A second actuator starts at the middle address, about as fast as the first one did. */
#define MIDDLE_TOLERANCE 0.03
#define SECOND_RANGE_JUMP 1.3
#define SECOND_RANGE_LIKENESS 0.15

static double median_rate(const struct zone_point *first, size_t count)
{
	double rates[MEDIAN_WINDOW];

	count = MIN(count, MEDIAN_WINDOW);
	for (size_t i = 0; i < count; i++)
		rates[i] = first[i].rate;
	return stats_median(rates, count);
}

/* The index at which a second actuator's range begins, or 0. */
static size_t find_second_range(const struct zone_points *points)
{
	const struct zone_point *at = points->at;
	size_t count = points->count, best = 0;
	double steepest = 1;

	for (size_t i = MEDIAN_WINDOW; i + MEDIAN_WINDOW <= count; i++) {
		double middle = (at[0].offset + at[count - 1].offset) / 2;
		double reach = 2 * MIDDLE_TOLERANCE * (middle - at[0].offset);
		if (at[i].offset < middle - reach || at[i - 1].offset > middle + reach)
			continue;
		double after = median_rate(at + i, MEDIAN_WINDOW), step = at[i].rate / at[i - 1].rate;
		if (step > steepest &&
		    after > SECOND_RANGE_JUMP * median_rate(at + i - MEDIAN_WINDOW, MEDIAN_WINDOW) &&
		    fabs(after / median_rate(at, MEDIAN_WINDOW) - 1) < SECOND_RANGE_LIKENESS) {
			steepest = step;
			best = i;
		}
	}
	return best;
}

/*
 * A running median, mended for dips too wide for it: the rate never rises inwards, and towards
 * the hub, where nothing faster follows, it never falls by a steep step.
 */
static void set_trend(struct zone_point *at, size_t count, bool on_platter)
{
	for (size_t i = 0; i < count; i++) {
		size_t first = MIN(i - MIN(i, MEDIAN_WINDOW / 2), count - MEDIAN_WINDOW);
		at[i].trend = median_rate(at + first, MEDIAN_WINDOW);
	}
	if (!on_platter)
		return;
	for (size_t i = count - 1; i > 0; i--)
		at[i - 1].trend = MAX(at[i - 1].trend, at[i].trend);
	for (size_t i = count * 2 / 3; i < count; i++)
		if (at[i].trend < STEEPEST_STEP * at[i - 1].trend)
			at[i].trend = at[i - 1].trend;
}

static int mark_dips(struct zone_range *range, bool on_platter, struct error *err)
{
	struct zone_point *at = range->points;
	size_t count = range->n_points;

	if (count < ZONE_FEWEST_FOR_DIPS)
		return 0;
	double *steps = malloc(count * sizeof *steps);
	if (!steps)
		return error_no_memory(err);
	for (size_t i = 1; i < count; i++)
		steps[i - 1] = log(at[i].rate / at[i - 1].rate);
	double ripple = stats_robust_deviation(steps, count - 1) / M_SQRT2;
	free(steps);

	double depth = CLAMP(DIP_DEVIATIONS * ripple, DIP_LEAST_DEPTH, DIP_MOST_DEPTH);
	set_trend(at, count, on_platter);
	for (size_t i = 0; i < count; i++)
		at[i].dip = at[i].rate < (1 - depth) * at[i].trend;
	return 0;
}

/* A line through the points nearest to `offset`, which lies just before point `right`. */
static struct zone_knot fit_knot(const struct zone_range *range, double offset, size_t right)
{
	const struct zone_point *at = range->points;
	size_t count = range->n_points, left = right;
	size_t wanted = MAX((size_t)(FIT_WINDOW_SHARE * (double)count), MIN(FIT_FEWEST, count / 2 + 1));
	double lowest = INFINITY, highest = 0;
	struct line_fit fit = {0};

	while (fit.x.count < wanted && (left > 0 || right < count)) {
		bool leftwards = right == count ||
		                 (left > 0 && offset - at[left - 1].offset < at[right].offset - offset);
		const struct zone_point *point = leftwards ? &at[--left] : &at[right++];
		if (point->dip)
			continue;
		line_fit_add(&fit, point->offset, point->rate);
		lowest = MIN(lowest, point->rate);
		highest = MAX(highest, point->rate);
	}
	double rate = line_fit_at(&fit, offset), away = offset - fit.x.mean;
	double leverage = 1 / (double)fit.x.count + away * away / fit.x.squares;
	return (struct zone_knot){
	    .offset = offset,
	    .rate = CLAMP(rate, STEEPEST_STEP * lowest, highest / STEEPEST_STEP),
	    .margin = stats_t95(MAX(fit.x.count, 3) - 2) * line_fit_scatter(&fit) * sqrt(leverage),
	};
}

static void fit_knots(struct zone_range *range)
{
	double first = range->points[0].offset, last = range->points[range->n_points - 1].offset;
	size_t right = 0;

	for (size_t i = 0; i < ZONE_CURVE_KNOTS; i++) {
		double offset = first + (last - first) * (double)i / (ZONE_CURVE_KNOTS - 1);
		while (right < range->n_points && range->points[right].offset < offset)
			right++;
		range->knots[i] = fit_knot(range, offset, right);
	}
}

double zone_range_rate_at(const struct zone_range *range, double offset)
{
	const struct zone_knot *knots = range->knots;
	double share =
	    (offset - knots[0].offset) / (knots[ZONE_CURVE_KNOTS - 1].offset - knots[0].offset);
	double place = CLAMP(share, 0, 1) * (ZONE_CURVE_KNOTS - 1);
	size_t i = MIN((size_t)place, ZONE_CURVE_KNOTS - 2);

	return knots[i].rate + (knots[i + 1].rate - knots[i].rate) * (place - (double)i);
}

static void drop_off_platter(struct zone_points *points)
{
	size_t kept = 0;

	for (size_t i = 0; i < points->count; i++)
		if (!points->at[i].off_platter)
			points->at[kept++] = points->at[i];
	points->count = kept;
}

int zone_curve_fit(const struct evidence *evidence, struct zone_curve *curve, struct error *err)
{
	struct zone_points *points = &curve->points;

	*curve = (struct zone_curve){0};
	if (zone_points_read(evidence, points, err))
		return -1;
	curve->n_sampled = points->count;
	curve->off_platter = (double)points->n_off_platter > STRAY_SHARE * (double)points->count;
	if (!curve->off_platter)
		drop_off_platter(points);
	if (points->count < ZONE_FEWEST_POINTS)
		return 0;

	bool on_platter =
	    !curve->off_platter && !node_bool(evidence->observations, "solid_state", false);
	size_t second = on_platter ? find_second_range(points) : 0;
	if (second)
		curve->ranges[curve->n_ranges++] = (struct zone_range){points->at, second};
	curve->ranges[curve->n_ranges++] =
	    (struct zone_range){points->at + second, points->count - second};
	for (size_t i = 0; i < curve->n_ranges; i++) {
		if (mark_dips(&curve->ranges[i], on_platter, err))
			return -1;
		fit_knots(&curve->ranges[i]);
	}
	return 0;
}

void zone_curve_cleanup(struct zone_curve *curve)
{
	free(curve->points.at);
	*curve = (struct zone_curve){0};
}
