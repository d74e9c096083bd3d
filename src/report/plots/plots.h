/* Plots: which tables of a result make which chart. */
#pragma once

#include "report/charts/chart.h"
#include "report/page.h"

/* One result's part in a chart. */
struct layer {
	struct node result;
	size_t index;     /* among the results that share the chart */
	const char *name; /* NULL when it has the chart to itself */
};

struct plot_kind {
	enum plot plot;
	const char *name, *title;
	const char *needs; /* the path of an array that must not be empty */
	struct axis x, y;
	void (*draw)(struct chart *chart, const struct layer *layer);
	bool overlays; /* several results can share it */
	bool main;     /* a terminal gets only the main charts */
};

extern const struct plot_kind throughput_plot, timeline_plot, stalls_plot, latency_plot, sweep_plot,
    recovery_plot, zones_plot, iops_plot, iops_latency_plot, seek_plot, surface_plot,
    surface_latency_plot, temperature_plot;

/* Starts the result's main series: under its name among several, else under `label`. */
void layer_series(struct chart *chart, const struct layer *layer, enum series_kind kind,
                  const char *label);
/* Adds a point for each of `rows`. */
void chart_rows(struct chart *chart, struct node rows, const char *x_key, const char *y_key);
void chart_band_rows(struct chart *chart, struct node rows, const char *x_key, const char *low_key,
                     const char *high_key);
/* A labelled vertical rule; nothing for a value that is no number. */
void chart_event(struct chart *chart, double x, const char *what, const char *value);
