#include "analysis/cache/workload.h"

#include "analysis/thresholds.h"
#include "record/logs/writes.h"

#define NEARLY 0.75
/* Behind a true cliff the drive takes nearly all the time, however slow the host is. */
#define TELLING_HOST_SHARE 0.15
#define WIDE_SPAN_BYTES (256.0 * GIB)

double workload_read_rate(const struct evidence *evidence)
{
	const struct trace *trace = evidence->trace;
	int phase = trace_find_phase(trace, PHASE_READ_RATE);
	uint64_t bytes = 0, busy_ns = 0;
	struct busy_clock busy = {0};

	for (size_t i = 0; phase >= 0 && i < trace->n_samples; i++) {
		const struct sample *sample = trace_at(trace, i);

		if ((int)sample->phase != phase)
			continue;
		uint64_t service_ns = busy_add(&busy, sample->submit_ns, sample->done_ns).service_ns;
		if (sample->op == OP_READ && sample->status == SAMPLE_OK) {
			bytes += (uint64_t)sample->n_blocks * trace->block_bytes;
			busy_ns += service_ns;
		}
	}
	return busy_ns ? (double)bytes / seconds_from_ns(busy_ns) : 0;
}

struct cliff_conditions workload_conditions(const struct evidence *evidence, struct node fill)
{
	bool buffered = node_bool(evidence->observations, OBSERVED_NOT_DURABLE, false);

	return (struct cliff_conditions){
	    .synced =
	        !buffered && (node_text_is(fill, "sync", "each") || node_text_is(fill, "sync", "fua")),
	    .reorderable = buffered || node_text_is(fill, "sync", "none") ||
	                   node_uint(evidence->settings, "depth", 1) > 1,
	    .intervals = node_has(evidence->observations, OBSERVED_ROWS),
	    .write_bytes = node_real(fill, "chunk_bytes", 0),
	    .read_rate = workload_read_rate(evidence),
	};
}

bool workload_host_slowed(const struct evidence *evidence, int phase, const struct cliff *cliff)
{
	const struct trace *trace = evidence->trace;
	double between[2] = {0}, bytes[2] = {cliff->bytes, cliff->after.bytes};
	struct busy_clock busy = {0};
	uint32_t first = UINT32_MAX;

	/* In another tool's log, the gaps are whatever its job asked for. */
	if (!node_has(evidence->observations, "capacity_bytes"))
		return false;
	for (size_t i = 0; i < trace->n_samples; i++) {
		const struct sample *sample = trace_at(trace, i);
		uint64_t idle_ns = busy_add(&busy, sample->submit_ns, sample->done_ns).idle_ns;
		if ((int)sample->phase != phase || sample->status != SAMPLE_OK || sample->op > OP_FLUSH)
			continue;
		if (first != UINT32_MAX)
			between[sample->chunk >= (uint64_t)first + cliff->at] += seconds_from_ns(idle_ns);
		first = MIN(first, sample->chunk);
	}
	double drop = stretch_rate(cliff->before) / stretch_rate(cliff->after);
	return between[1] > TELLING_HOST_SHARE * cliff->after.seconds &&
	       between[1] / bytes[1] > sqrt(drop) * between[0] / bytes[0];
}

const char *workload_bypass(const struct evidence *evidence, struct node fill)
{
	if (node_text_is(fill, "pattern", "sequential"))
		return "a drive can write sequential data without using its cache; --pattern random would "
		       "tell";
	if (node_text_is(evidence->settings, "data", "zero"))
		return "a drive may skip zeros; --data random would tell";
	if (node_uint(fill, "chunk_bytes", 0) > LARGEST_TELLING_CHUNK_BYTES)
		return "a drive can write chunks this large without using its cache; --chunk 1M would tell";
	return NULL;
}

const char *workload_shortfall(const struct evidence *evidence, struct node fill,
                               const struct cliff *cliff)
{
	double capacity = node_real(evidence->observations, "capacity_bytes", INFINITY);
	const char *bypass = workload_bypass(evidence, fill);

	if (bypass)
		return bypass;
	if (cliff->bytes < NEARLY * THOROUGH_BYTES && cliff->at < NEARLY * THOROUGH_CHUNKS)
		return "a cache can hold more; 128 GiB or a million writes would tell";
	if (!node_has(evidence->settings, "span_bytes"))
		return "the log does not say how the writes were spread; `sgsmr cachemap` would tell";
	if (node_real(evidence->settings, "span_bytes", 0) < fmin(WIDE_SPAN_BYTES, NEARLY * capacity))
		return "in a narrow span, rewrites reuse the cache's space; the whole drive would tell";
	return NULL;
}
