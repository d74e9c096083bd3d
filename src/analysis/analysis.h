/* Samples in, findings out. Pure: the same evidence always gives the same result. */
#pragma once

#include "record/record.h"

/*
 * Each adds "findings", its tables, one "summary" sentence and any "notes" to `result`, and copes
 * with a record that is empty, cut short or forged. It fails only for lack of memory.
 */
typedef int analysis_fn(const struct evidence *evidence, struct node result, struct error *err);

analysis_fn cachemap_analyze, sweep_analyze, zones_analyze, iops_analyze, surface_analyze,
    detect_analyze, recover_analyze, location_analyze, jobs_analyze;

/*
 * Adds "advice" where the findings allow some: an array of {"topic", "text", "assumes"} with any
 * figures beside them.
 */
void advice_add(const struct evidence *evidence, struct node result);
/* Only the rest that is due now, and that on timeouts if a stall passed one. */
void advice_add_for_jobs(const struct evidence *evidence, struct node result);

/* Runs the analysis that the record's "kind" names, then adds advice. */
MUST_CHECK int analysis_run(const struct record *record, struct node result, struct error *err);
