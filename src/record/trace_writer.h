/* Appends rows to trace.csv from a thread of its own, so that the timed path does no file I/O. */
#pragma once

#include "record/trace.h"

struct trace_writer;

/* Takes over `fd`, also when it fails. `path` is for messages. */
MUST_CHECK int trace_writer_open(int fd, const char *path, struct trace_writer **writer,
                                 struct error *err);
/* Writes what is left and frees the writer. NULL is harmless. */
MUST_CHECK int trace_writer_close(struct trace_writer *writer, struct error *err);

/* Before the first sample of the phase. */
void trace_writer_name_phase(struct trace_writer *writer, unsigned phase, const char *name);
/* The row is on disk within about a second. Fails once an earlier row could not be written. */
MUST_CHECK int trace_writer_append(struct trace_writer *writer, const struct sample *sample,
                                   struct error *err);
