/* The rows of trace.csv. */
#pragma once

#include "base/lines.h"
#include "record/trace.h"

#define TRACE_CSV_HEADER "phase,chunk,op,lba,blocks,submit_ns,done_ns,status"
#define TRACE_CSV_LONGEST_ROW 160

/* Writes one row with its newline and returns its end. */
char *trace_csv_format(char *out, const char *phase, const struct sample *sample);
/* Appends the rows to `trace`. A last row that a crash cut off is left out, and `*cut` says so. */
MUST_CHECK int trace_csv_read(struct lines *lines, struct trace *trace, bool *cut,
                              struct error *err);
