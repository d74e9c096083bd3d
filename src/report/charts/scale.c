#include "report/charts/scale.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

/* Absorbs rounding, so that a value on a tick counts as on it. */
#define SLACK 1e-9
#define SMALLEST_VALUE 1e-12
/* Any range grows to a tick that is within this share of it: 599 GB ends at 600. */
#define NEAR_SHARE 0.04
/* Leaves room in a title for its unit. */
#define LONGEST_LABEL 96

struct scale_unit {
	const char *name;
	double factor;
	double from; /* used for values of at least this many of it */
};

static const struct scale_unit units[][7] = {
    [QUANTITY_COUNT] = {{"", 1}},
    [QUANTITY_SIZE] =
        {{"B", 1}, {"KiB", KIB, 1}, {"MiB", MIB, 1}, {"GiB", GIB, 1}, {"TiB", TIB, 1}},
    [QUANTITY_CAPACITY] =
        {{"B", 1}, {"kB", 1e3, 2}, {"MB", 1e6, 2}, {"GB", 1e9, 2}, {"TB", 1e12, 2}},
    [QUANTITY_RATE] = {{"B/s", 1}, {"kB/s", 1e3, 1}, {"MB/s", 1e6, 1}, {"GB/s", 1e9, 2}},
    [QUANTITY_SECONDS] = {{"µs", 1e-6},
                          {"ms", 1e-3, 1},
                          {"s", 1, 1},
                          {"min", 60, 5},
                          {"h", 3600, 3},
                          {"days", 86400, 4}},
    [QUANTITY_SHARE] = {{"%", 0.01}},
    [QUANTITY_CELSIUS] = {{"°C", 1}},
};

/* Powers of ten are not round in minutes, so a logarithmic axis stays with seconds. */
static const struct scale_unit *unit_for(enum quantity quantity, double size, bool logarithmic)
{
	const struct scale_unit *unit = units[quantity];

	if (logarithmic && quantity == QUANTITY_SECONDS)
		size = MIN(size, 1);
	while (unit[1].name && size * (1 + SLACK) >= unit[1].factor * (logarithmic ? 1 : unit[1].from))
		unit++;
	return unit;
}

static void add_tick(struct scale *scale, double value, double shown, const char *unit)
{
	if (scale->n_ticks == SCALE_MOST_TICKS)
		return;
	struct tick *tick = &scale->ticks[scale->n_ticks++];
	tick->value = value;
	if (shown >= 1e4 && shown < 1e12 && fabs(shown - round(shown)) < 1e-6)
		text_copy(tick->label, sizeof tick->label, count_text((uint64_t)round(shown)).s);
	else
		text_format(tick->label, sizeof tick->label, "%.6g", shown + 0.0);
	if (unit[0])
		text_append(tick->label, sizeof tick->label, "%s%s", unit[0] == '%' ? "" : " ", unit);
}

/* The smallest of 1, 2, 5, 10, 20... times a power of ten that is no less than `least`. */
static double round_step(double least)
{
	double power = pow(10, floor(log10(least)));
	double ratio = least / power * (1 - SLACK);

	return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

static void fit_linear(struct scale *scale, const struct axis *axis, size_t most_ticks,
                       bool round_ends)
{
	if (axis->spacing == SPACING_FROM_ZERO) {
		scale->low = MIN(scale->low, 0);
		scale->high = MAX(scale->high, 0);
	}
	double size = MAX(fabs(scale->low), fabs(scale->high));
	if (scale->high - scale->low <= MAX(size * 1e-4, SMALLEST_VALUE)) {
		double margin = size > SMALLEST_VALUE ? size / 20 : 1;
		scale->low -= scale->low == 0 ? 0 : margin;
		scale->high += margin;
	}
	const struct scale_unit *unit = unit_for(axis->quantity, size, false);
	double low = scale->low / unit->factor, high = scale->high / unit->factor;
	double step = round_step((high - low) / (double)(most_ticks - 1));
	if (axis->quantity == QUANTITY_COUNT && size >= 1)
		step = MAX(step, 1);
	double reach = round_ends ? 1 - SLACK : MIN(NEAR_SHARE * (high - low) / step, 0.5);
	double first = ceil(low / step - reach), last = floor(high / step + reach);
	for (int i = 0; i <= last - first; i++) {
		double shown = (first + i) * step;
		add_tick(scale, shown * unit->factor, axis->backwards ? fabs(shown) : shown, "");
	}
	scale->low = MIN(scale->low, first * step * unit->factor);
	scale->high = MAX(scale->high, last * step * unit->factor);
	if (unit->name[0])
		text_append(scale->title, sizeof scale->title, " (%s)", unit->name);
}

static void add_logarithmic_tick(struct scale *scale, const struct axis *axis, double value)
{
	const struct scale_unit *unit = unit_for(axis->quantity, value, true);

	add_tick(scale, value, value / unit->factor, unit->name);
}

/* Always ends on ticks: a part of a decade cannot be read by eye. */
static void fit_logarithmic(struct scale *scale, const struct axis *axis, size_t most_ticks)
{
	double base = axis->spacing == SPACING_DOUBLINGS ? 2 : 10;
	int first = (int)floor(log(MAX(scale->low, SMALLEST_VALUE)) / log(base) + SLACK);
	int last = (int)ceil(log(MAX(scale->high, SMALLEST_VALUE)) / log(base) - SLACK);

	last = MAX(last, first + 1);
	int stride = (last - first - 1) / (int)(most_ticks - 1) + 1;
	bool between = base == 10 && 2 * (last - first) < (int)most_ticks;
	scale->low = pow(base, first);
	scale->high = pow(base, last);
	for (int exponent = first; exponent <= last; exponent += stride) {
		add_logarithmic_tick(scale, axis, pow(base, exponent));
		if (between && exponent < last)
			add_logarithmic_tick(scale, axis, 3 * pow(base, exponent));
	}
	text_append(scale->title, sizeof scale->title, " (log scale)");
}

static bool is_logarithmic(const struct axis *axis)
{
	return axis->spacing == SPACING_DECADES || axis->spacing == SPACING_DOUBLINGS;
}

void scale_fit(struct scale *scale, const struct axis *axis, double low, double high,
               size_t most_ticks, bool round_ends)
{
	*scale = (struct scale){low, high, is_logarithmic(axis)};
	if (!(low <= high))
		scale->low = scale->high = 1;
	most_ticks = CLAMP(most_ticks, 3, SCALE_MOST_TICKS - 2);
	text_sanitize(scale->title, LONGEST_LABEL, axis->label, strlen(axis->label));
	if (scale->logarithmic)
		fit_logarithmic(scale, axis, most_ticks);
	else
		fit_linear(scale, axis, most_ticks, round_ends);
}

double scale_share(const struct scale *scale, double value)
{
	if (!(value > scale->low))
		return 0;
	if (value >= scale->high)
		return 1;
	if (scale->logarithmic)
		return log(value / scale->low) / log(scale->high / scale->low);
	return (value - scale->low) / (scale->high - scale->low);
}

struct extent {
	double low, high;
};

static void include(struct extent *extent, const struct axis *axis, double value)
{
	if (is_logarithmic(axis) && !(value > 0))
		return;
	extent->low = fmin(extent->low, value);
	extent->high = fmax(extent->high, value);
}

void frame_fit(struct frame *frame, const struct chart *chart, size_t most_x_ticks,
               size_t most_y_ticks)
{
	struct extent x = {INFINITY, -INFINITY}, y = x;

	for (size_t i = 0; i < chart->n_series; i++) {
		const struct series *series = &chart->series[i];
		enum series_kind kind = series->kind;
		for (size_t k = 0; k < series->n_points; k++) {
			const struct point *point = &series->points[k];
			if (kind != SERIES_LEVEL)
				include(&x, &chart->x, point->x);
			if (kind == SERIES_STRIP) {
				include(&x, &chart->x, point->end);
			} else if (kind != SERIES_EVENT && kind != SERIES_TICKS) {
				include(&y, &chart->y, point->y);
				include(&y, &chart->y, point->end);
			}
		}
	}
	scale_fit(&frame->x, &chart->x, x.low, x.high, most_x_ticks, false);
	scale_fit(&frame->y, &chart->y, y.low, y.high, most_y_ticks, true);
}
