/* One MB/s figure a line, bare or as "BW 37.7 MB/s". Each is one write of --chunk bytes. */
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "record/logs/format.h"
#include "record/logs/writes.h"
#include "result/finding.h"

#define BYTES_PER_MB 1e6

/* "37,759" splits like two columns. */
static bool has_decimal_comma(const struct log_line *line)
{
	return line->fields.count == 2 && !line->text[strspn(line->text, "0123456789,")];
}

static bool parse_line(const struct log_line *line, double *rate)
{
	char quantity[64];
	double figure = line->numbers[0], unit = BYTES_PER_MB;
	struct error ignored;

	if (has_decimal_comma(line)) {
		if (!field_number(line->text, &figure))
			return false;
	} else if (line->n_numbers != 1 || line->fields.count > 2) {
		return false;
	} else if (line->fields.count == 2) {
		text_format(quantity, sizeof quantity, "1 %s", line->fields.text[1]);
		if (!strchr(quantity, '/') || parse_rate(quantity, &unit, &ignored))
			return false;
	}
	*rate = figure * unit;
	return figure >= 0;
}

static bool recognises(const struct log_source *source)
{
	const struct log_line *line;
	size_t n_rows = 0, n_fitting = 0, n_rising = 0;
	double rate, last_first = -1;

	for (; (line = log_preview_row(source, n_rows)); n_rows++) {
		n_fitting += parse_line(line, &rate);
		n_rising += has_decimal_comma(line) && line->numbers[0] > last_first;
		last_first = line->numbers[0];
	}
	/* A first column that only rises is a position or a time; mostly text is no log at all. */
	return n_fitting && n_fitting + 1 >= n_rows && n_rising < n_rows &&
	       (n_rows >= source->n_preview / 2 || source->hints->chunk_bytes);
}

/* Some tools print their whole table, with zeros for the writes that they never made. */
static void drop_trailing_zeros(struct record *record)
{
	struct trace *trace = &record->trace;
	size_t n_rows = trace->n_samples;

	while (trace->n_samples && trace->samples[trace->n_samples - 1].status != SAMPLE_OK)
		trace->n_samples--;
	if (trace->n_samples < n_rows)
		result_note(tree_root(record->header),
		            "The last %s rows are zero, which is no measurement; they are left out.",
		            count_text(n_rows - trace->n_samples).s);
}

static int read_rates(struct log_source *source, struct error *err)
{
	const struct log_line *line;
	unsigned phase;
	double rate;
	int more;

	if (!source->hints->chunk_bytes)
		return error_set(err, ERROR_USAGE,
		                 "%s lists rates only; give the size of each write with --chunk",
		                 source->name);
	if (log_begin_writes(source, &phase, err))
		return -1;
	while ((more = log_next_row(source, 1, &line, err)) > 0) {
		if (!parse_line(line, &rate))
			return error_set(err, ERROR_USAGE, "%s:%zu: '%.60s' is not one rate in MB/s",
			                 source->name, log_line_number(source), line->text);
		if (log_add_write(source, phase, 0, (double)source->hints->chunk_bytes, rate, err))
			return -1;
	}
	drop_trailing_zeros(source->record);
	return more ? -1 : log_end_writes(source, err);
}

const struct log_format rates_format = {"rates", LOG_FORMAT_RATES, recognises, read_rates};
