/* A fio IOPS log: one figure for each direction, at the depth that the file's name gives. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/stats.h"
#include "record/logs/fio_row.h"
#include "record/logs/format.h"
#include "result/finding.h"

#define DEEPEST 65536

struct direction_total {
	double commands, seconds, block_bytes;
	struct moments intervals;
};

static bool recognises(const struct log_source *source)
{
	return fio_log_recognised(source) && fio_log_quantity(source) == FIO_IOPS;
}

/* "iodepth-8", "depth_8" or "qd8"; 0 for none. */
static uint64_t depth_in_name(const char *path)
{
	static const char *const labels[] = {"depth", "qd"};
	const char *slash = strrchr(path, '/');

	for (size_t i = 0; i < COUNT_OF(labels); i++) {
		const char *found = strcasestr(slash ? slash : path, labels[i]);
		if (!found)
			continue;
		found += strlen(labels[i]);
		found += strspn(found, "-_=");
		uint64_t depth = isdigit((unsigned char)*found) ? strtoull(found, NULL, 10) : 0;
		if (depth && depth <= DEEPEST)
			return depth;
	}
	return 0;
}

static void add_point(struct log_source *source, const struct direction_total *total,
                      enum fio_direction direction, bool mixed)
{
	struct node row = node_object(node_array(log_observations(source), "iops_points"), NULL);
	double iops = total->commands / total->seconds, margin = moments_margin95(&total->intervals);
	uint64_t depth = depth_in_name(source->name);
	double block_bytes =
	    total->block_bytes > 0 ? total->block_bytes : (double)source->hints->chunk_bytes;

	if (depth)
		node_set_uint(row, "depth", depth);
	else
		result_note(
		    tree_root(source->record->header),
		    "An IOPS log does not hold its depth; a file name with 'depth-8' or 'qd8' gives it.");
	if (block_bytes > 0)
		node_set_uint(row, "block_bytes", (uint64_t)MIN(block_bytes, TIB));
	node_set_text(row, "operation", direction == FIO_READ ? "read" : "write");
	node_set_real(row, "iops", iops);
	if (total->intervals.count > 1) {
		node_set_real(row, "iops_low", MAX(iops - margin, 0));
		node_set_real(row, "iops_high", iops + margin);
	}
	node_set_real(row, "seconds", total->seconds);
	if (mixed)
		node_set_text(row, "disqualified", "a mix of reads and writes");
}

static int read_log(struct log_source *source, struct error *err)
{
	struct direction_total totals[FIO_TRIM + 1] = {0};
	struct fio_row row;
	int more;

	if (log_set_kind(source, "iops", true, err))
		return -1;
	while ((more = fio_row_next(source, &row, err)) > 0) {
		struct direction_total *total = &totals[row.direction];
		if (row.seconds < total->seconds)
			return error_set(err, ERROR_USAGE, "%s:%zu: time runs backwards, as in two joined logs",
			                 source->name, log_line_number(source));
		/* A row is one command, whose value is 1, or the mean of an interval. */
		if (row.bytes > 0 && row.value == 1) {
			total->commands++;
		} else {
			total->commands += row.value * (row.seconds - total->seconds);
			moments_add(&total->intervals, row.value);
		}
		total->block_bytes = row.bytes;
		total->seconds = row.seconds;
	}
	if (more < 0)
		return -1;
	bool reads = totals[FIO_READ].seconds > 0, writes = totals[FIO_WRITE].seconds > 0;
	if (!reads && !writes)
		return error_set(err, ERROR_USAGE, "%s holds no timed reads or writes", source->name);
	if (reads)
		add_point(source, &totals[FIO_READ], FIO_READ, writes);
	if (writes)
		add_point(source, &totals[FIO_WRITE], FIO_WRITE, reads);
	return 0;
}

const struct log_format fio_iops_format = {"fio-iops", LOG_FORMAT_AUTO, recognises, read_log};
