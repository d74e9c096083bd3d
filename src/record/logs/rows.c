/* The classic rows: index, offset, bytes written so far, and that chunk's bytes a second. */
#include <stdlib.h>
#include <string.h>

#include "record/logs/format.h"
#include "record/logs/writes.h"

enum { COLUMN_INDEX, COLUMN_OFFSET, COLUMN_TOTAL, COLUMN_RATE, N_COLUMNS };

#define SMALLEST_BLOCK_BYTES 512

static bool recognises(const struct log_source *source)
{
	const struct log_line *first = log_preview_row(source, 0), *second = log_preview_row(source, 1);

	if (!first || first->n_numbers != N_COLUMNS ||
	    first->numbers[COLUMN_TOTAL] < SMALLEST_BLOCK_BYTES)
		return false;
	if (log_preview_find(source, "device size in bytes"))
		return true;
	/* Whole chunks: the total is the index, counted from 1, times their size. */
	return second && second->n_numbers == N_COLUMNS &&
	       second->numbers[COLUMN_INDEX] > first->numbers[COLUMN_INDEX] &&
	       second->numbers[COLUMN_TOTAL] * (first->numbers[COLUMN_INDEX] + 1) ==
	           first->numbers[COLUMN_TOTAL] * (second->numbers[COLUMN_INDEX] + 1);
}

static void read_header(struct log_source *source)
{
	static const char *const syncs[] = {"each", "fua", "none"};
	const char *capacity = log_preview_find(source, "device size in bytes:");
	const char *sync = log_preview_find(source, "sync: ");

	if (capacity)
		node_set_uint(log_observations(source), "capacity_bytes", strtoull(capacity, NULL, 10));
	for (size_t i = 0; sync && i < COUNT_OF(syncs); i++)
		if (strncmp(sync, syncs[i], strlen(syncs[i])) == 0)
			node_set_text(log_settings(source), "sync", syncs[i]);
}

static int read_rows(struct log_source *source, struct error *err)
{
	const struct log_line *line;
	double last_index = -1, last_total = 0;
	unsigned phase;
	int more;

	if (log_begin_writes(source, &phase, err))
		return -1;
	read_header(source);
	while ((more = log_next_row(source, N_COLUMNS, &line, err)) > 0) {
		const double *row = line->numbers;
		double n_chunks = row[COLUMN_INDEX] - last_index, bytes = row[COLUMN_TOTAL] - last_total;

		if (n_chunks < 1 || bytes <= 0)
			return error_set(err, ERROR_USAGE,
			                 "%s:%zu: the index and the bytes written so far must rise",
			                 source->name, log_line_number(source));
		/* The bytes of rows that are missing were still written. */
		if (n_chunks > 1 && log_add_write(source, phase, 0, bytes - bytes / n_chunks, 0, err))
			return -1;
		if (log_add_write(source, phase, row[COLUMN_OFFSET], bytes / n_chunks, row[COLUMN_RATE],
		                  err))
			return -1;
		last_index = row[COLUMN_INDEX];
		last_total = row[COLUMN_TOTAL];
	}
	return more ? -1 : log_end_writes(source, err);
}

const struct log_format rows_format = {"rows", LOG_FORMAT_ROWS, recognises, read_rows};
