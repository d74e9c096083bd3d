/* The longest waits for a write, which decide whether an array or a kernel gives up on a drive. */
#pragma once

#include "record/record.h"

/* Adds "worst_stall_seconds", "stalls_over_7s" and "stalls_over_30s" from every write and flush. */
void stalls_report(const struct trace *trace, struct node result);
/* Notes the pauses between writes and the writes that are no timings. Gives the paused seconds. */
double interruptions_report(const struct trace *trace, struct node result);
