/* Turns what users name into results: runs, logs, captures, drives, smartctl's reports, and folders
 * of them. */
#pragma once

#include "base/progress.h"
#include "record/logs/log.h"

#define GATHER_MOST_RESULTS 20000
#define GATHER_DEEPEST_FOLDER 12

struct gathering {
	const struct log_hints *hints;
	bool measure_drives; /* also run `zones` and `iops`, which only read, on a named drive */
	bool judge_health;   /* add the verdict to the health of a drive or capture */
	struct observer observer;
	/* Sees each record while it is in memory. If given, the tables for pictures are kept. */
	int (*on_record)(const void *context, const struct record *record, struct node result,
	                 struct error *err);
	/* Hears of each report in a folder that is of no use, such as an NVMe device's. May be NULL. */
	void (*on_left_out)(const void *context, const char *name, const char *why);
	const void *context;
	struct node judged; /* if given, what cannot be read is a reason in this result instead */
};

/*
 * Appends to the array `results`, each with its "input". A drive, a capture or a report gives its
 * identity and its health. Finding nothing is an error.
 */
MUST_CHECK int results_gather(const char *name, const struct gathering *how, struct node results,
                              struct error *err);
/* Whether the name is of a drive or a capture, and not of a run, a log or a folder of runs. */
bool names_a_drive(const char *name);
