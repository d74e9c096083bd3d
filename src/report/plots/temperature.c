#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "report/plots/plots.h"

/* A limit further above the readings than this would only flatten them. */
#define NEAR_CELSIUS 30

static void add_limit(struct chart *chart, double limit, double hottest, enum pen pen,
                      const char *name)
{
	if (!(limit > 0 && limit <= hottest + NEAR_CELSIUS))
		return;
	chart_series(chart, SERIES_LEVEL, pen, "%s %s °C", name, number_text(limit).s);
	chart_point(chart, 0, limit);
}

static void draw_temperature(struct chart *chart, const struct layer *layer)
{
	struct node history = node_get(layer->result, "ata_sct_temperature_history");
	struct node table = node_get(history, "table");
	double interval_seconds = 60 * fmax(1, node_real(history, "logging_interval_minutes", 1));
	double recommended = node_real(history, "temperature.op_limit_max", NAN);
	double limit = node_real(history, "temperature.limit_max", NAN), hottest = NAN;

	layer_series(chart, layer, SERIES_LINE, "");
	node_each (entry, table) {
		double celsius = node_real(entry.value, NULL, NAN);
		chart_point(chart, ((double)entry.index + 1 - (double)node_count(table)) * interval_seconds,
		            celsius);
		hottest = fmax(hottest, celsius);
	}
	if (layer->name)
		return;
	if (recommended != limit)
		add_limit(chart, recommended, hottest, PEN_WARNING, "recommended up to");
	add_limit(chart, limit, hottest, PEN_ALARM, "limit");
	text_format(chart->caption, sizeof chart->caption,
	            "The drive logs one reading every %s while it is powered. A gap is a power cycle.",
	            duration_text(interval_seconds).s);
}

const struct plot_kind temperature_plot = {
    PLOT_TEMPERATURE,
    "temperature",
    "Temperature history",
    "ata_sct_temperature_history.table",
    {"Powered-on time ago", QUANTITY_SECONDS, .backwards = true},
    {"Temperature", QUANTITY_CELSIUS, SPACING_LINEAR},
    draw_temperature,
    .overlays = true,
    .main = true,
};
