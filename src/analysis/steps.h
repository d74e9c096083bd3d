/* Walks the chunks of a phase that ran at depth 1, each with its flush. */
#pragma once

#include "record/trace.h"

struct step {
	uint64_t lba, n_blocks;
	uint32_t chunk;
	uint64_t submit_ns, done_ns;
	bool timed; /* every command of it is a timing sample */
};

struct steps {
	const struct trace *trace;
	int phase;
	size_t next; /* the sample to look at; a caller may set it to skip earlier ones */
};

struct steps steps_of(const struct trace *trace, const char *phase);
/* Passes over idle time and pauses. False at the end. */
bool steps_next(struct steps *steps, struct step *step);
/* The durations of a phase's first `room` timed chunks; returns how many there are. */
size_t steps_seconds(const struct trace *trace, const char *phase, double *seconds, size_t room);

static inline double step_seconds(const struct step *step)
{
	return seconds_from_ns(step->done_ns - step->submit_ns);
}
