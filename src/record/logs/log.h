/* Other tools' logs, read as records. */
#pragma once

#include "base/option.h"
#include "record/record.h"

enum log_format_hint {
	LOG_FORMAT_AUTO,
	LOG_FORMAT_FIO_LATENCY,
	LOG_FORMAT_FIO_BANDWIDTH,
	LOG_FORMAT_ROWS,
	LOG_FORMAT_RATES,
	LOG_FORMAT_ZCAV,
};

enum latency_unit { LATENCY_UNIT_AUTO, LATENCY_UNIT_US, LATENCY_UNIT_NS };

/* What the user can settle where content and file name cannot. Zero is "not given". */
struct log_hints {
	enum log_format_hint format;
	enum latency_unit latency_unit;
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
/* As log_read(), from bytes in memory. `name` stands for the path. */
MUST_CHECK int log_read_bytes(const char *name, const void *bytes, size_t length,
                              const struct log_hints *hints, struct record *record,
                              struct error *err);
