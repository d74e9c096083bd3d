/* The jobs of an fio job file: each one's figures, and what they come to together. */
#include <math.h>
#include <stdlib.h>

#include "analysis/analysis.h"
#include "analysis/job/shape.h"
#include "analysis/job/whole_drive.h"
#include "analysis/platter.h"
#include "base/text.h"
#include "base/units.h"
#include "result/finding.h"

#define FEWEST_TELLING_TRANSFERS 30
/* With less written than so many buffers, one buffer's worth changes the rate by over a tenth. */
#define TELLING_BUFFERS 10

static void add_operation(const struct op_tally *op, double seconds, struct node out)
{
	static const struct {
		const char *key;
		double share;
	} percentiles[] = {{"p50_us", 0.5}, {"p90_us", 0.9}, {"p99_us", 0.99}, {"p999_us", 0.999}};

	node_set_uint(out, "count", op->n_moved);
	node_set_real(out, "iops", (double)op->n_moved / seconds);
	if (op->bytes > 0) {
		node_set_uint(out, "bytes", (uint64_t)fmin(op->bytes, 0x1p63));
		node_set_real(out, "rate", op->bytes / seconds);
	}
	if (!op->n_timed)
		return;
	node_set_real(out, "mean_us", op->timed_seconds / (double)op->n_timed * 1e6);
	for (size_t i = 0; i < COUNT_OF(percentiles); i++)
		node_set_real(out, percentiles[i].key, latency_quantile_ns(op, percentiles[i].share) / 1e3);
	node_set_real(out, "max_us", (double)op->worst_ns / 1e3);
}

static double moved_bytes(const struct job_tally *tally)
{
	return tally->ops[TALLY_READ].bytes + tally->ops[TALLY_WRITE].bytes;
}

static double count_transfers(const struct job_tally *tally)
{
	return (double)(tally->ops[TALLY_READ].n_moved + tally->ops[TALLY_WRITE].n_moved);
}

static bool may_be_buffered(const struct evidence *evidence, const struct job_tally *tally)
{
	double bytes = tally->ops[TALLY_WRITE].bytes;

	return bytes > 0 && bytes < (double)(TELLING_BUFFERS * LARGEST_BUFFER_BYTES) &&
	       !tally->ops[TALLY_FLUSH].n_moved &&
	       node_bool(evidence->observations, "write_cache", true);
}

static int add_job(const struct evidence *evidence, const struct job_tally *tally,
                   struct node result, struct error *err)
{
	static const char *const op_names[] = {"read", "write", "flush"};
	struct node out = node_object(node_array(result, "jobs"), NULL);
	double seconds = job_seconds(tally);

	node_set_text(out, "name", tally->workload.name);
	node_set_real(out, "seconds", seconds);
	if (tally->end && !count_transfers(tally))
		result_note(result,
		            "The job %s has no figures: it ended within its ramp_time, or moved no data.",
		            tally->workload.name);
	if (!tally->end || !(seconds > 0))
		return 0;
	node_set_real(out, "rate", moved_bytes(tally) / seconds);
	node_set_real(out, "iops", count_transfers(tally) / seconds);
	for (size_t op = 0; op < N_TALLY_OPS; op++)
		if (tally->ops[op].n_moved)
			add_operation(&tally->ops[op], seconds, node_object(out, op_names[op]));
	node_set_real(out, "worst_stall_seconds", seconds_from_ns(tally->worst_ns));
	for (size_t i = 0; i < N_STALL_LIMITS; i++)
		node_set_uint(out, stall_limits[i].key, tally->n_stalls[i]);
	if (may_be_buffered(evidence, tally))
		result_note(result, "Writes that no flush follows end in the drive's volatile cache, which "
		                    "flatters a short job; end_fsync=1 counts the time to empty it.");
	return job_shape_add(evidence, tally, out, err);
}

static int by_start(const void *a, const void *b)
{
	uint64_t x = (*(const struct job_tally *const *)a)->from_ns;
	uint64_t y = (*(const struct job_tally *const *)b)->from_ns;

	return (x > y) - (x < y);
}

/* The time in which any job was being measured. */
static double working_seconds(const struct job_tallies *tallies)
{
	const struct job_tally *sorted[MOST_ANALYSED_JOBS];
	struct busy_clock clock = {0};
	double seconds = 0;

	for (size_t i = 0; i < tallies->count; i++)
		sorted[i] = &tallies->of[i];
	qsort(sorted, tallies->count, sizeof(const struct job_tally *), by_start);
	for (size_t i = 0; i < tallies->count; i++)
		if (sorted[i]->until_ns)
			seconds +=
			    fmin(job_seconds(sorted[i]),
			         seconds_from_ns(
			             busy_add(&clock, sorted[i]->from_ns, sorted[i]->until_ns).service_ns));
	return seconds;
}

static void add_totals(const struct evidence *evidence, const struct job_tallies *tallies,
                       struct node result)
{
	double bytes = 0, count = 0, worst = 0, seconds = working_seconds(tallies);
	bool buffered = false;

	for (const struct job_tally *tally = tallies->of; tally < tallies->of + tallies->count;
	     tally++) {
		bytes += moved_bytes(tally);
		count += count_transfers(tally);
		worst = fmax(worst, seconds_from_ns(tally->worst_ns));
		buffered |= may_be_buffered(evidence, tally);
	}
	if (!(count > 0 && seconds > 0)) {
		finding_add(result, "job_rate", FINDING_INCONCLUSIVE, "no transfer was timed");
		node_set_text(result, "summary", "No transfer was timed, so there are no figures.");
		result_set_inconclusive(result);
		return;
	}
	enum finding_state state =
	    buffered || count < FEWEST_TELLING_TRANSFERS ? FINDING_LIKELY : FINDING_MEASURED;
	finding_set_real(finding_add(result, "job_rate", state, "%s in %s", size_text(bytes).s,
	                             duration_text(seconds).s),
	                 bytes / seconds, 0, 0);
	finding_set_real(finding_add(result, "job_iops", state, "%s reads and writes in that time",
	                             count_text((uint64_t)count).s),
	                 count / seconds, 0, 0);
	finding_set_real(finding_add(result, "worst_stall_seconds", FINDING_AT_LEAST,
	                             "the longest command; a longer run can meet a worse one"),
	                 worst, 0, 0);
	node_set_format(result, "summary", "%s ran at %s%s and %s IOPS. The worst stall was %s.",
	                tallies->count > 1 ? "Together the jobs" : "The job",
	                state == FINDING_MEASURED ? "" : "roughly ", rate_text(bytes / seconds).s,
	                number_text(count / seconds).s, duration_text(worst).s);
}

static void sum_up_whole_drive(struct node result)
{
	struct node finding = finding_get(result, "whole_drive_seconds");
	double value = node_real(finding, "value", NAN);
	char range[120] = "";

	if (!isfinite(value))
		return;
	if (node_has(finding, "high"))
		text_format(range, sizeof range, " (%s to %s)",
		            duration_text(node_real(finding, "low", 0)).s,
		            duration_text(node_real(finding, "high", 0)).s);
	node_set_format(result, "summary", "The whole drive would take %s %s%s. %s",
	                finding_state(finding) == FINDING_AT_LEAST ? "at least" : "about",
	                duration_text(value).s, range, node_text(result, "summary", ""));
}

int jobs_analyze(const struct evidence *evidence, struct node result, struct error *err)
{
	struct job_tallies tallies;
	int rc = job_tallies_build(evidence, &tallies, err);

	node_array(result, "jobs");
	for (size_t i = 0; !rc && i < tallies.count; i++)
		rc = add_job(evidence, &tallies.of[i], result, err);
	if (!rc) {
		add_totals(evidence, &tallies, result);
		whole_drive_add(evidence, &tallies, result);
		sum_up_whole_drive(result);
	}
	free(tallies.of);
	return rc;
}
