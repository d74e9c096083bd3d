/*
 * What one stage showed of one drive. It keeps all that verdicts rest on, so that judging needs
 * neither the runs nor a profile.
 */
#pragma once

#include "health/health.h"
#include "profile/profile.h"
#include "result/concern.h"
#include "result/finding.h"

/* A figure that every unit of a model shares, whatever it did before. */
struct speed {
	struct figure figure;
	char stage[64], when[256]; /* only speeds that are alike in both are compared */
	bool vouched;              /* its stage's speeds match the model's profile */
};

/* A figure that was held against the model's profile. */
struct stage_check {
	const struct figure_type *type; /* NULL for an unknown figure */
	enum verdict verdict;
	bool too_low;
	const char *reason;
};

/* What a surface pass read. */
struct stage_coverage {
	bool known;
	uint64_t read_bytes;
	bool capacity_verified;
};

struct stage_outcome {
	char name[64];
	/* How far the stage has come. The worker changes these. */
	bool done, paused;
	uint64_t attempts, rested_after;
	double rest_seconds; /* still owed before the next attempt */

	/* The rest changes only through the calls below, and borrows its texts from `stored`. */
	bool has_verdict; /* without one, `verdict` is inconclusive */
	enum verdict verdict;
	const char *summary;
	const char **reasons;
	size_t n_reasons;
	bool inconclusive, has_defects, shared_with_others, host_starved, hours_mismatch;
	uint64_t link_errors, hidden_bytes;
	bool has_block_defects; /* other than slow places */
	bool fragmented;        /* places read slowly, as they do from an SMR drive's cache */
	struct stage_coverage coverage;
	struct value worst_stall_seconds;
	struct value
	    earlier_stall_seconds;       /* in undisturbed attempts that broke off or were replaced */
	struct value bad_lba;            /* of a command that met a medium error, in any attempt */
	enum finding_state write_stalls; /* `at_least` where it wrote too briefly to bound them */
	double idle_seconds;
	bool met_no_cliff;
	enum recording recording;
	enum finding_state recording_state;
	const char *recording_why;
	const char *speed_unknown; /* why its speeds judge nothing, or NULL */
	struct speed *speeds;
	size_t n_speeds;
	struct stage_check *checks;
	size_t n_checks;
	bool has_counters;
	struct health_counters counters;
	struct concerns concerns; /* of a health reading */
	struct node stored;       /* its part of drive.json, which also holds what is only shown */
};

void outcome_cleanup(struct stage_outcome *outcome);
/* Reads `outcome->stored`. */
MUST_CHECK int outcome_from_json(struct stage_outcome *outcome, struct error *err);
/* Writes how far the stage has come to `outcome->stored`. */
void outcome_to_json(const struct stage_outcome *outcome);

/* These enter a command's result. `profile` may be NULL. */
void outcome_name_run(struct stage_outcome *outcome);
MUST_CHECK int outcome_enter_run(struct stage_outcome *outcome, struct node result, bool complete,
                                 const struct profile *profile, struct error *err);
MUST_CHECK int outcome_enter_health(struct stage_outcome *outcome, struct node result,
                                    const struct profile *profile, struct error *err);
MUST_CHECK int outcome_enter_counters(struct stage_outcome *outcome,
                                      const struct health_counters *counters, struct error *err);
MUST_CHECK int outcome_enter_self_test(struct stage_outcome *outcome,
                                       const struct self_test_outcome *test, struct error *err);
/* Takes the recording from a second fill, and the longer of the two idle times. */
MUST_CHECK int outcome_enter_second_fill(struct stage_outcome *outcome,
                                         const struct stage_outcome *second, struct error *err);
