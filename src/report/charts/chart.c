#include "report/charts/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "base/thinner.h"

/* About one to a pixel. */
#define SLICES 800
/* Beyond any measurement, and small enough to do arithmetic with. */
#define LARGEST_VALUE 1e24

void chart_series(struct chart *chart, enum series_kind kind, enum pen pen, const char *label, ...)
{
	struct series series = {.kind = kind, .pen = pen};
	char text[2 * sizeof series.label];
	struct error ignored;
	va_list arguments;

	va_start(arguments, label);
	text_vformat(text, sizeof text, label, arguments);
	va_end(arguments);
	text_sanitize(series.label, sizeof series.label, text, strlen(text));
	if (array_reserve(&chart->series, &chart->capacity, chart->n_series + 1, sizeof series,
	                  &ignored) < 0)
		chart->out_of_memory = true;
	else
		chart->series[chart->n_series++] = series;
}

void chart_series_of_run(struct chart *chart, enum series_kind kind, size_t index,
                         const char *label)
{
	chart_series(chart, kind, (enum pen)(index % PEN_CYCLE), "%s", label);
	if (!chart->out_of_memory)
		chart->series[chart->n_series - 1].dashed = index / PEN_CYCLE % 2;
}

static bool usable(double value)
{
	return fabs(value) < LARGEST_VALUE;
}

void chart_span(struct chart *chart, double x, double y, double end)
{
	struct error ignored;

	if (chart->out_of_memory || !usable(x))
		return;
	struct series *series = &chart->series[chart->n_series - 1];
	if (!usable(y) || !usable(end)) {
		bool breaks_line = series->kind == SERIES_LINE && series->n_points &&
		                   !isnan(series->points[series->n_points - 1].y);
		if (!breaks_line)
			return;
		y = end = NAN;
	}
	if (array_reserve(&series->points, &series->capacity, series->n_points + 1,
	                  sizeof *series->points, &ignored) < 0)
		chart->out_of_memory = true;
	else
		series->points[series->n_points++] = (struct point){x, y, end};
}

void chart_point(struct chart *chart, double x, double y)
{
	chart_span(chart, x, y, y);
}

static int by_x(const void *a, const void *b)
{
	double first = ((const struct point *)a)->x, second = ((const struct point *)b)->x;

	return (first > second) - (first < second);
}

void chart_sort(struct chart *chart)
{
	struct series *series = chart->out_of_memory ? NULL : &chart->series[chart->n_series - 1];

	if (series && series->n_points)
		qsort(series->points, series->n_points, sizeof *series->points, by_x);
}

static void thin(struct series *series)
{
	struct point *points = series->points;
	double width = points[series->n_points - 1].x - points[0].x;
	struct thinner thinner = {.slice_width = width / SLICES};
	size_t kept = 0;

	if (series->n_points <= 3 * SLICES || !(width > 0) || series->kind == SERIES_STRIP ||
	    series->kind == SERIES_BAND || series->kind == SERIES_DOTS)
		return;
	for (size_t i = 0; i <= series->n_points; i++) {
		struct xy out[2];
		size_t n = thinner_feed(
		    &thinner, i < series->n_points ? &(struct xy){points[i].x, points[i].y} : NULL, out);
		for (size_t k = 0; k < n; k++)
			points[kept++] = (struct point){out[k].x, out[k].y, out[k].y};
	}
	series->n_points = kept;
}

static bool is_data(const struct series *series)
{
	return series->kind != SERIES_BAND && series->kind != SERIES_LEVEL &&
	       series->kind != SERIES_EVENT && series->kind != SERIES_TICKS;
}

bool chart_finish(struct chart *chart)
{
	size_t kept = 0;
	bool has_data = false;

	for (size_t i = 0; i < chart->n_series; i++) {
		struct series series = chart->series[i];
		if (!series.n_points)
			continue;
		thin(&series);
		has_data = has_data || is_data(&series);
		size_t at = kept++;
		for (; at && chart->series[at - 1].kind > series.kind; at--)
			chart->series[at] = chart->series[at - 1];
		chart->series[at] = series;
	}
	chart->n_series = kept;
	return has_data && !chart->out_of_memory;
}

void chart_cleanup(struct chart *chart)
{
	for (size_t i = 0; i < chart->n_series; i++)
		free(chart->series[i].points);
	free(chart->series);
	*chart = (struct chart){0};
}

bool chart_has(const struct chart *chart, enum series_kind kind)
{
	for (size_t i = 0; i < chart->n_series; i++)
		if (chart->series[i].kind == kind)
			return true;
	return false;
}

bool series_is_labelled_in_place(const struct series *series)
{
	return series->kind == SERIES_LEVEL || series->kind == SERIES_EVENT ||
	       series->kind == SERIES_CALLOUT;
}
