/* Times one stretch of sequential reading or writing, with the seek to it kept apart. */
#pragma once

#include "probe/session.h"

struct stream {
	uint64_t lba, n_blocks;
	uint64_t chunk_blocks;
	unsigned depth;
	double most_seconds; /* it, or each half, ends early after that long; 0 for never */
	bool write;          /* in two flushed halves, of which the second is timed */
	bool unrecorded;
};

struct stream_timing {
	double rate;             /* NAN after a reset, a retry or a medium error */
	double approach_seconds; /* of the small read that brought the head there; NAN likewise */
};

MUST_CHECK int stream_measure(struct session *session, const struct stream *stream,
                              struct stream_timing *timing, struct error *err);
/* Observes "solid_state", so that analysis does not take flash for a cache in front of a platter.
 */
void observe_medium(struct session *session);
