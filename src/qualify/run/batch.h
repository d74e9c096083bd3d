/* Qualifies many drives at once, each in a process of its own. */
#pragma once

#include "base/progress.h"
#include "qualify/store/plan.h"
#include "safety/claim.h"

struct batch_request {
	int (*open)(const char *name, struct drive **drive, struct error *err);
	const char *const *names; /* with none, the manifest or the resumed batch gives them */
	size_t n_names;
	const char *folder; /* may be NULL for a dry run */
	bool resume, add, dry_run;
	const char *plan, *profiles; /* a stored batch has its plan, policy and seed */
	struct policy policy;
	const char *baseline;        /* the folder of an earlier batch, or NULL */
	struct node baseline_counts; /* batch_qualify() reads them from there */
	uint64_t seed;
	struct consent consent;
	const char *consent_list; /* a manifest */
	bool keeps_data;          /* the consent, of either kind, is only to write back what was read */
	size_t jobs, per_link;    /* 0: as the batch is running; else all at once, one at a time */
	double watchdog_seconds;  /* of real time; 0 for the default */
	struct observer observer;
	const char *on_verdict; /* a program, which batch_qualify() sees to */
	/* Called once the folder holds something to judge, before any drive is tested. May be NULL. */
	int (*begun)(void *context, struct error *err);
	void *begun_context;
	bool *added; /* if given, is set at the place in the batch of each drive that is tested */
};

/*
 * Adds notes to `result`, or for a dry run makes it a "batch-plan". Sets `*ran` once the folder
 * holds something to judge. No drive is written before all have passed the safety rules. Forks, so
 * call it with one thread.
 */
MUST_CHECK int batch_supervise(const struct batch_request *request, struct node result, bool *ran,
                               struct error *err);
