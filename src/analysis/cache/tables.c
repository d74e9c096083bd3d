#include "analysis/cache/tables.h"

#define MOST_BINS 400
#define FEWEST_BINS_A_SIDE 40
#define MOST_STALLS 400
#define STALL_SHARE 0.4

static void add_bins(const struct chunk_series *series, size_t from, size_t to, size_t n_bins,
                     struct stretch *so_far, struct node table)
{
	n_bins = MIN(n_bins, to - from);
	for (size_t bin = 0; bin < n_bins; bin++) {
		size_t first = from + (to - from) * bin / n_bins;
		size_t end = from + (to - from) * (bin + 1) / n_bins;
		struct stretch stretch = series_stretch(series, first, end);
		double lowest = INFINITY, highest = 0;

		so_far->bytes += stretch.bytes;
		so_far->seconds += stretch.seconds;
		if (!(stretch.seconds > 0))
			continue;
		for (size_t i = first; i < end; i++) {
			struct chunk_time chunk = series->chunks[i];

			if (chunk_is_timed(chunk) && chunk.seconds > 0) {
				lowest = MIN(lowest, chunk.bytes / chunk.seconds);
				highest = MAX(highest, chunk.bytes / chunk.seconds);
			}
		}
		struct node row = node_object(table, NULL);
		node_set_uint(row, "bytes", whole_bytes(so_far->bytes));
		node_set_real(row, "seconds", so_far->seconds);
		node_set_real(row, "rate", stretch_rate(stretch));
		node_set_real(row, "low_rate", fmin(lowest, stretch_rate(stretch)));
		node_set_real(row, "high_rate", fmax(highest, stretch_rate(stretch)));
	}
}

void table_throughput(const struct chunk_series *series, const struct cliff *cliff,
                      struct node result)
{
	struct node table = node_array(result, "throughput");
	struct stretch so_far = {0};
	size_t n_before = MOST_BINS;

	if (cliff->at < series->count)
		n_before = CLAMP(MOST_BINS * cliff->at / series->count, FEWEST_BINS_A_SIDE,
		                 MOST_BINS - FEWEST_BINS_A_SIDE);
	add_bins(series, 0, cliff->at, n_before, &so_far, table);
	add_bins(series, cliff->at, series->count, MOST_BINS - n_before, &so_far, table);
}

void table_stalls(const struct chunk_series *series, const struct cliff *cliff, struct node result)
{
	struct node table = node_array(result, "stalls");
	double threshold = series_quantile(series, cliff->settled, cliff->at, 0.5) +
	                   STALL_SHARE * cliff->period.stall_seconds;
	double bytes = 0;

	for (size_t i = 0; cliff->period.chunks && i < cliff->at; i++) {
		const struct chunk_time *chunk = &series->chunks[i];

		if (chunk->seconds > threshold && !(i && chunk[-1].seconds > threshold)) {
			if (node_count(table) == MOST_STALLS)
				return;
			struct node row = node_object(table, NULL);
			node_set_uint(row, "chunk", i);
			node_set_uint(row, "bytes", whole_bytes(bytes));
			node_set_real(row, "seconds", chunk->seconds);
		}
		bytes += chunk->bytes;
	}
}
