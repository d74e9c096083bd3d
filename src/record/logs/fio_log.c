/* fio's latency and bandwidth logs. */
#include <math.h>

#include "base/text.h"
#include "record/logs/fio_meaning.h"
#include "record/logs/format.h"
#include "record/logs/writes.h"

#define LARGEST_VALUE 1e18
#define LONGEST_LOG_SECONDS 4e9
#define LONGEST_COMMAND_SECONDS 1e6
/* Rows of reads and writes, or of one queue, may be this far out of order. */
#define DISORDER_SECONDS 2.0
#define SERIAL_DEPTH 1.2
#define SEQUENTIAL_SHARE 0.9

/*
 * What the values mean shows only after the last row. Until then they wait in the trace itself,
 * which spares a second copy of a long log: `submit_ns` holds the stamp and `done_ns` the value.
 */
static int stash_rows(struct log_source *source, struct fio_tally *tally, struct error *err)
{
	struct fio_row row;
	int more;

	while ((more = fio_row_next(source, &row, err)) > 0) {
		if (row.seconds < tally->last_seconds - DISORDER_SECONDS)
			return error_set(err, ERROR_USAGE,
			                 "%s:%zu: the time runs backwards, as in a log of several jobs; give "
			                 "one job's log",
			                 source->name, log_line_number(source));
		if (row.seconds > LONGEST_LOG_SECONDS || row.value > LARGEST_VALUE ||
		    row.bytes > UINT32_MAX || row.offset_bytes >= TRACE_LBA_LIMIT)
			return error_set(err, ERROR_USAGE, "%s:%zu: the offset, size or time is out of range",
			                 source->name, log_line_number(source));
		if (row.direction == FIO_TRIM)
			continue;
		fio_tally_add(tally, &row);
		struct sample sample = {
		    .submit_ns = (uint64_t)llround(row.seconds * 1e3) * NS_PER_MS,
		    .done_ns = (uint64_t)row.value,
		    .lba = (uint64_t)row.offset_bytes,
		    .op = row.direction == FIO_READ ? OP_READ : OP_WRITE,
		    .n_blocks = (uint32_t)row.bytes,
		};
		if (trace_append(&source->record->trace, &sample, err))
			return -1;
	}
	return more;
}

/* Stamps count whole milliseconds, so one command at a time is timed by its own value. */
static void time_commands(struct sample *samples, size_t count, unsigned phase,
                          enum fio_meaning meaning, bool serial)
{
	uint64_t last_done_ns = 0;

	for (size_t i = 0; i < count; i++) {
		struct sample *sample = &samples[i];
		uint64_t stamp_ns = MAX(sample->submit_ns, last_done_ns);
		double seconds = fio_command_seconds(meaning, (double)sample->done_ns, sample->n_blocks);
		uint64_t took_ns = ns_from_seconds(fmin(seconds, LONGEST_COMMAND_SECONDS));

		if (meaning == FIO_COMMAND_RATES && !sample->done_ns && i)
			took_ns = stamp_ns - last_done_ns;
		sample->done_ns = MAX(stamp_ns, took_ns + (serial ? last_done_ns : 0));
		sample->submit_ns = sample->done_ns - took_ns;
		sample->phase = phase;
		sample->chunk = (uint32_t)i;
		last_done_ns = sample->done_ns;
	}
}

/* Each row covers the time since the row of its direction before it. */
static int add_intervals(struct log_source *source, const struct trace *stashed, unsigned phase,
                         bool rates, struct error *err)
{
	const struct sample *rows = stashed->samples;
	double first = seconds_from_ns(rows[0].submit_ns), second = first;

	for (size_t i = 1; i < stashed->n_samples && second == first; i++)
		if (rows[i].op == rows[0].op)
			second = seconds_from_ns(rows[i].submit_ns);
	/* Stamps may count from 1970, or start after a ramp. */
	double start = first > DISORDER_SECONDS + 2 * (second - first) && second > first
	                   ? first - (second - first)
	                   : 0;
	double last[] = {[OP_READ] = start, [OP_WRITE] = start};

	for (size_t i = 0; i < stashed->n_samples; i++) {
		double *from = &last[rows[i].op];
		double seconds = fmax(seconds_from_ns(rows[i].submit_ns) - *from, 0);
		/* A byte keeps an interval without progress among the timings. */
		double bytes = rates ? fmax((double)rows[i].done_ns * KIB * seconds, 1) : 0;

		if (log_add_transfer(source, phase, rows[i].op, 0, bytes, *from - start, seconds, err))
			return -1;
		*from += seconds;
	}
	return 0;
}

static int read_intervals(struct log_source *source, bool rates, struct error *err)
{
	struct trace stashed = source->record->trace;
	unsigned phase;

	source->record->trace = (struct trace){.block_bytes = 1};
	node_set_text(log_observations(source), OBSERVED_ROWS,
	              rates ? ROWS_INTERVALS : ROWS_MEAN_LATENCIES);
	bool failed = log_begin_writes(source, &phase, err) ||
	              add_intervals(source, &stashed, phase, rates, err) || log_end_writes(source, err);
	trace_cleanup(&stashed);
	return failed ? -1 : 0;
}

static bool is_sequential(const struct sample *samples, size_t count)
{
	size_t n_following = 0;

	for (size_t i = 1; i < count; i++)
		n_following += samples[i].lba == (uint64_t)samples[i - 1].lba + samples[i - 1].n_blocks;
	return count > 1 && n_following >= SEQUENTIAL_SHARE * (double)(count - 1);
}

static bool only_reads(const struct sample *samples, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (samples[i].op != OP_READ)
			return false;
	return true;
}

static int begin_location(struct log_source *source, unsigned *phase, struct error *err)
{
	struct trace *trace = &source->record->trace;
	struct phase_name name;

	text_format(name.s, sizeof name.s, "log-%zu", trace->n_phases + 1);
	if (log_set_kind(source, "location", true, err))
		return -1;
	return trace_add_phase(trace, name.s, phase, err);
}

static int read_log(struct log_source *source, struct error *err)
{
	struct trace *trace = &source->record->trace;
	size_t first = trace->n_samples;
	struct fio_tally tally = {0};
	enum fio_meaning meaning;
	unsigned phase;

	if (stash_rows(source, &tally, err) || fio_meaning_find(source, &tally, &meaning, err))
		return -1;
	if (meaning >= FIO_INTERVAL_RATES)
		return read_intervals(source, meaning == FIO_INTERVAL_RATES, err);
	struct sample *samples = trace->samples + first;
	bool sequential = is_sequential(samples, tally.n_rows);
	bool location = sequential && only_reads(samples, tally.n_rows);

	if ((location ? begin_location : log_begin_writes)(source, &phase, err))
		return -1;
	time_commands(samples, tally.n_rows, phase, meaning,
	              fio_mean_depth(&tally, meaning) <= SERIAL_DEPTH);
	if (meaning != FIO_COMMAND_RATES)
		node_set_text(log_observations(source), "latency_unit",
		              meaning == FIO_LATENCY_US ? "us" : "ns");
	if (sequential)
		node_set_text(log_settings(source), "pattern", "sequential");
	return location ? 0 : log_end_writes(source, err);
}

static int read_and_name(struct log_source *source, struct error *err)
{
	if (read_log(source, err))
		return -1;
	struct node observations = log_observations(source);
	bool latencies = node_has(observations, "latency_unit") ||
	                 node_text_is(observations, OBSERVED_ROWS, ROWS_MEAN_LATENCIES);

	node_set_text(tree_root(source->record->header), "source.format",
	              latencies ? "fio-lat" : "fio-bw");
	return 0;
}

const struct log_format fio_latency_format = {"fio-lat", LOG_FORMAT_FIO_LATENCY, fio_log_recognised,
                                              read_and_name};
const struct log_format fio_bandwidth_format = {"fio-bw", LOG_FORMAT_FIO_BANDWIDTH,
                                                fio_log_recognised, read_and_name};
