/* Quick looks at where a drive puts small writes. Each takes at most about `seconds`. */
#pragma once

#include "probe/session.h"

struct survey_range {
	uint64_t offset_bytes, span_bytes;
};

/* For plan(): completes --offset and --span, and trims them to whole small transfers. */
MUST_CHECK int survey_range_plan(const struct drive *drive, struct survey_range *range,
                                 struct error *err);

/* Flushed small writes, near and far: written in place they wait for a seek, logged they do not. */
MUST_CHECK int survey_durable_writes(struct session *session, struct survey_range range,
                                     uint64_t count, double seconds, struct error *err);
/* Where reads have shown no platter yet: writes more than any buffer holds, and reads back. */
MUST_CHECK int survey_platter(struct session *session, struct survey_range range, double seconds,
                              struct error *err);
/* Rewrites every other block of 2 to 8 regions from end to end, then reads each in order. */
MUST_CHECK int survey_fragments(struct session *session, struct survey_range range,
                                unsigned n_regions, double seconds, struct error *err);
