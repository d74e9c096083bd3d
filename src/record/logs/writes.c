#include "record/logs/writes.h"

int log_begin_writes(struct log_source *source, unsigned *phase, struct error *err)
{
	if (log_set_kind(source, "cachemap", false, err))
		return -1;
	return trace_add_phase(&source->record->trace, PHASE_FILL, phase, err);
}

int log_add_write(struct log_source *source, unsigned phase, double offset_bytes, double bytes,
                  double bytes_per_second, struct error *err)
{
	struct trace *trace = &source->record->trace;
	size_t first = trace->n_samples;
	double start_seconds = first ? seconds_from_ns(trace->samples[first - 1].done_ns) : 0;

	if (log_add_transfer(source, phase, OP_WRITE, offset_bytes, bytes, start_seconds,
	                     bytes_per_second == 0 ? 0 : bytes / bytes_per_second, err))
		return -1;
	if (bytes_per_second == 0)
		trace->samples[first].status = SAMPLE_REPEATED;
	return 0;
}

int log_end_writes(struct log_source *source, struct error *err)
{
	const struct trace *trace = &source->record->trace;
	uint64_t chunk_bytes = source->hints->chunk_bytes;
	size_t n_alike = 0;

	if (!trace->n_samples)
		return error_set(err, ERROR_USAGE, "%s has no measurements", source->name);
	for (size_t i = 0; i < trace->n_samples; i++)
		n_alike += trace->samples[i].n_blocks == trace->samples[0].n_blocks;
	if (2 * n_alike > trace->n_samples && !node_has(log_observations(source), OBSERVED_ROWS) &&
	    !chunk_bytes)
		chunk_bytes = trace->samples[0].n_blocks;
	if (chunk_bytes)
		node_set_uint(log_settings(source), "chunk_bytes", chunk_bytes);
	return 0;
}
