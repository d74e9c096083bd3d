/* Other tools' logs, read as records. */
#pragma once

#include "base/option.h"
#include "record/record.h"

/* What the user can settle where content and file name cannot. Zero is "not given". */
struct log_hints {
	int format;
	int latency_unit;
	uint64_t chunk_bytes;
};

/* --format, --latency-unit, --chunk */
extern const struct option log_hint_options[];

/* "-" is standard input. `record` is initialised and empty. */
MUST_CHECK int log_read(const char *path, const struct log_hints *hints, struct record *record,
                        struct error *err);
/*
 * Adds another log of the same drive to a record that log_read() filled, where the two make one
 * measurement: IOPS at other depths, or fragmented reads at other offsets.
 */
MUST_CHECK int log_read_more(const char *path, const struct log_hints *hints, struct record *record,
                             struct error *err);
