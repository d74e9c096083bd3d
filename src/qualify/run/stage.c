/* Runs one stage, from wherever an earlier attempt left it. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/analysis.h"
#include "analysis/commands.h"
#include "analysis/disturbance.h"
#include "base/file.h"
#include "base/text.h"
#include "health/self_test.h"
#include "probe/cachemap.h"
#include "probe/measure.h"
#include "qualify/judge/judge.h"
#include "qualify/run/worker.h"
#include "record/run_folder.h"
#include "result/finding.h"

#define TEMPERATURE_POLL_SECONDS 30.0
/* The advice is for the room that a fill found, which in a dirty cache is not all there is. */
#define REST_MARGIN_SECONDS 3600.0
#define REST_STEP_SECONDS 900.0
/* A link delivers about this share of its nominal rate. */
#define LINK_EFFICIENCY 0.5

int stage_expected_seconds(struct drive *drive, const struct stage *stage, double *seconds,
                           struct error *err)
{
	const struct identity *identity = drive_identity(drive);
	const struct probe *probe = stage_probes[stage->type];
	struct probe_plan plan = {.keeps_data = stage->keeps_data};
	struct error unfit; /* the stage itself will report it */
	void *settings;
	int rc = stage_settings(stage, &settings, err);

	*seconds = 0;
	if (!rc && !probe->plan)
		rc = self_test_expected_seconds(drive, ((struct self_test_settings *)settings)->kind,
		                                seconds, err);
	else if (!rc && identity->n_blocks && identity->block_bytes &&
	         !probe->plan(settings, drive, true, &plan, &unfit))
		*seconds = plan.expected_seconds;
	free(settings);
	return rc;
}

static int run_self_test(struct worker *worker, const struct stage *stage,
                         struct stage_outcome *outcome, struct error *err)
{
	struct self_test_settings *settings;
	struct self_test_outcome test;
	int rc = stage_settings(stage, (void **)&settings, err);

	if (!rc) {
		rc = self_test_perform(worker->drive, settings->kind, settings->deadline_seconds,
		                       &worker->observer, &test, err);
		if (outcome_enter_self_test(outcome, &test, err))
			rc = -1;
	}
	free(settings);
	return rc || !monitor_drive_answers(worker, err) ? -1 : 0;
}

struct attempt {
	struct worker *worker;
	const struct stage *stage;
	struct stage_outcome *outcome;
	char folder[PATH_MAX];
};

static int name_run(struct attempt *attempt, struct error *err)
{
	outcome_name_run(attempt->outcome);
	return path_join(attempt->folder, attempt->worker->mailbox->folder, attempt->stage->name, err);
}

/* Keeps the run, but under a name that searches for runs pass over. */
static int set_aside(const struct attempt *attempt, struct error *err)
{
	char name[NAME_MAX], path[PATH_MAX];

	if (!path_exists(attempt->folder))
		return 0;
	text_format(name, sizeof name, ".%s-%" PRIu64, attempt->stage->name,
	            attempt->outcome->attempts);
	if (path_join(path, attempt->worker->mailbox->folder, name, err))
		return -1;
	if (rename(attempt->folder, path))
		return error_errno(err, ERROR_SYSTEM, "cannot rename %s", attempt->folder);
	return 0;
}

static enum cause cause_in(const struct trace *trace, bool past_medium_errors)
{
	enum cause cause = CAUSE_ERROR;

	for (size_t i = 0; i < trace->n_samples; i++) {
		const struct sample *sample = &trace->samples[i];
		if (sample->status == SAMPLE_MEDIUM_ERROR && !past_medium_errors)
			return CAUSE_MEDIA;
		if (sample->status == SAMPLE_REJECTED)
			return sample_is_write(sample) ? CAUSE_WRITE_REFUSED : CAUSE_COMMAND;
		if (sample->status == SAMPLE_TIMEOUT)
			return CAUSE_HUNG;
		/* Only what was in flight ends after it. If more was sent, the drive had gone and is back.
		 */
		if (sample->status == SAMPLE_FAILED &&
		    sample->done_ns >= trace->samples[trace->n_samples - 1].submit_ns)
			cause = CAUSE_COMMAND;
	}
	return cause;
}

static void find_cause(const struct attempt *attempt)
{
	struct record record;
	struct error ignored;

	if (!record_init(&record, &ignored) && !run_folder_read(attempt->folder, &record, &ignored))
		attempt->worker->cause = cause_in(&record.trace, attempt->stage->type == STAGE_SURFACE);
	record_cleanup(&record);
}

enum earlier_run { RUN_NONE /* or a wreck */, RUN_UNFINISHED, RUN_COMPLETE };

/* A run that was killed may be replaced, but not what its commands showed. */
static int enter_killed(const struct attempt *attempt, const struct record *record,
                        struct error *err)
{
	struct evidence evidence = record_evidence(record);
	struct tree *tree;

	if (tree_new(&tree, err))
		return -1;
	commands_report(&evidence, tree_root(tree));
	disturbance_qualify(&evidence, tree_root(tree));
	bool failed = tree_check(tree_root(tree), err) ||
	              outcome_enter_run(attempt->outcome, tree_root(tree), false, NULL, err) ||
	              worker_save(attempt->worker, err);
	tree_free(tree);
	return failed ? -1 : 0;
}

/* Takes up a run that ended just before the batch was killed. */
static int adopt(const struct attempt *attempt, struct node result, enum earlier_run *earlier,
                 struct error *err)
{
	struct record record;
	int rc = record_init(&record, err);

	if (!rc && !run_folder_read(attempt->folder, &record, err))
		*earlier = record_is_complete(&record) ? RUN_COMPLETE : RUN_UNFINISHED;
	else if (err->kind != ERROR_USAGE)
		rc = -1;
	if (*earlier == RUN_COMPLETE) {
		record_describe(&record, result);
		rc = analysis_run(&record, result, err);
	} else if (*earlier == RUN_UNFINISHED) {
		rc = enter_killed(attempt, &record, err);
		if (record_damage(&record))
			*earlier = RUN_NONE;
	}
	record_cleanup(&record);
	return rc;
}

/* The policy's floor, lowered to what the link leaves this drive. */
static double rate_floor(const struct attempt *attempt)
{
	const struct worker *worker = attempt->worker;
	double floor = fmin(worker->config->plan->policy.min_rate,
	                    LINK_EFFICIENCY * value_or(worker->record.drive.link_rate, INFINITY));

	return stage_link_use(attempt->stage) == LINK_SHARED
	           ? floor / MAX(worker->mailbox->n_sharing, 1)
	           : floor;
}

static int adjust_settings(const struct attempt *attempt, void *settings, struct error *err)
{
	const struct probe *probe = stage_probes[attempt->stage->type];
	double stall_seconds = attempt->worker->config->plan->policy.max_stall_seconds;
	char rate[40];

	if (probe == &cachemap_probe && stall_seconds > 0)
		((struct cachemap_settings *)settings)->stall_seconds = stall_seconds;
	if (probe == &cachemap_probe && attempt->outcome->attempts > 1 &&
	    !drive_transport(attempt->worker->drive)->forgetful)
		return option_set(probe->options, settings, "clean", "no", err);
	if (probe != &surface_probe || attempt->stage->has_min_rate || attempt->stage->spot_check)
		return 0;
	text_format(rate, sizeof rate, "%.0f", rate_floor(attempt));
	return option_set(probe->options, settings, "min-rate", rate, err);
}

static int measure_in_turn(const struct attempt *attempt, struct measurement *measurement,
                           struct node result, struct error *err)
{
	struct worker *worker = attempt->worker;
	struct mailbox *mailbox = worker->mailbox;
	int rc = 0;

	/* Also when it has the link to itself, since drives may be added. */
	mailbox->link_use = mailbox->shared_link[0] ? stage_link_use(attempt->stage) : LINK_UNUSED;
	if (mailbox->link_use != LINK_UNUSED)
		rc = worker_await(worker, AWAITS_LINK, err);
	if (!rc) {
		enum power_mode mode =
		    worker->polling ? drive_power_mode(worker->drive) : POWER_MODE_UNKNOWN;
		measurement->awake = mode == POWER_MODE_ACTIVE || mode == POWER_MODE_IDLE;
		rc = measure_run(worker->drive, measurement, result, err);
	}
	mailbox->link_use = LINK_UNUSED;
	sem_post(worker->config->wakeup);
	if (rc && attempt->stage->keeps_data && err->kind == ERROR_REFUSED)
		worker->cause = CAUSE_RECORDING;
	if (rc && worker->cause == CAUSE_ERROR && err->kind != ERROR_INTERRUPTED)
		find_cause(attempt);
	if (rc && err->data_in_doubt && worker->cause != CAUSE_MEDIA &&
	    worker->cause != CAUSE_WRITE_REFUSED)
		worker->cause = CAUSE_DATA;
	return rc;
}

static int measure(const struct attempt *attempt, bool resume, struct node result,
                   struct error *err)
{
	struct worker *worker = attempt->worker;
	struct measurement measurement = {
	    .probe = stage_probes[attempt->stage->type],
	    .seed = worker->config->seed,
	    .consent = worker->consent,
	    .folder = attempt->folder,
	    .resume = resume,
	    .observer = worker->observer,
	    .interlude = {TEMPERATURE_POLL_SECONDS, monitor_cool, worker},
	};

	if (!attempt->stage->keeps_data)
		measurement.consent.keep_serial = NULL;
	if (!resume) {
		if (set_aside(attempt, err))
			return -1;
		attempt->outcome->paused = false;
		attempt->outcome->attempts++;
	}
	bool failed = stage_settings(attempt->stage, &measurement.settings, err) ||
	              adjust_settings(attempt, measurement.settings, err) || worker_save(worker, err) ||
	              measure_in_turn(attempt, &measurement, result, err);
	free(measurement.settings);
	return failed ? -1 : 0;
}

static int obtain_result(const struct attempt *attempt, struct node result, struct error *err)
{
	const struct transport *transport = drive_transport(attempt->worker->drive);
	enum earlier_run earlier = RUN_NONE;

	if (run_folder_exists(attempt->folder) && adopt(attempt, result, &earlier, err))
		return -1;
	if (earlier == RUN_COMPLETE)
		return 0;
	return measure(attempt,
	               earlier == RUN_UNFINISHED && stage_probes[attempt->stage->type]->resumable &&
	                   !(transport->forgetful && stage_writes(attempt->stage)),
	               result, err);
}

static int run_once(const struct attempt *attempt, struct error *err)
{
	const struct profile *profile = attempt->worker->profile;
	struct tree *tree;
	struct error later;

	if (tree_new(&tree, err))
		return -1;
	struct node result = tree_root(tree);
	int rc = obtain_result(attempt, result, err);
	if (!rc) {
		rc = tree_check(result, err)
		         ? -1
		         : outcome_enter_run(attempt->outcome, result, true, profile, err);
	} else if (outcome_enter_run(attempt->outcome, result, false, profile, &later)) {
		*err = later;
	}
	tree_free(tree);
	return rc;
}

/* Saves as it goes, so that a resumed batch owes only what is left. */
static int rest(const struct attempt *attempt, struct error *err)
{
	struct worker *worker = attempt->worker;
	struct stage_outcome *outcome = attempt->outcome;

	while (outcome->rest_seconds > 0) {
		double step = fmin(outcome->rest_seconds, REST_STEP_SECONDS);
		if (worker_save(worker, err) || set_aside(attempt, err) ||
		    worker_idle(worker, "emptying its cache", step, err))
			return -1;
		outcome->rest_seconds = value_real(outcome->rest_seconds - step).number;
		outcome->rested_after = outcome->attempts;
	}
	return 0;
}

/*
 * A fill that met no cliff stands whatever came before it. Any other may have begun on a cache that
 * a broken-off attempt, or the last owner, had left full.
 */
static bool fill_is_in_doubt(const struct attempt *attempt)
{
	const struct stage_outcome *fill = attempt->outcome;
	bool began_dirty = fill->attempts > fill->rested_after + 1 &&
	                   !drive_transport(attempt->worker->drive)->forgetful;

	return stage_fills(attempt->stage) && !attempt->stage->keeps_data && fill->idle_seconds > 0 &&
	       (began_dirty ||
	        (!fill->rested_after && !fill->met_no_cliff && fill->recording == RECORDING_UNKNOWN));
}

/* Small writes can tell what large ones left open, at the price of a longer idle time. */
static int settle_recording(const struct attempt *fill, struct error *err)
{
	struct drive_record *record = &fill->worker->record;
	char name[sizeof fill->outcome->name];
	struct attempt detect = {fill->worker, &(struct stage){name, STAGE_DETECT}};

	if (fill->stage->type != STAGE_CACHEMAP || fill->outcome->recording != RECORDING_UNKNOWN ||
	    model_is_known_smr(&record->drive))
		return 0;
	text_format(name, sizeof name, "%s.detect", fill->stage->name);
	if (drive_record_begin_stage(record, name, &detect.outcome, err) || name_run(&detect, err) ||
	    run_once(&detect, err))
		return -1;
	return outcome_enter_second_fill(fill->outcome, detect.outcome, err);
}

int stage_run(struct worker *worker, const struct stage *stage, struct stage_outcome *outcome,
              struct error *err)
{
	struct attempt attempt = {worker, stage, outcome};

	if (stage->type == STAGE_SELF_TEST)
		return run_self_test(worker, stage, outcome, err);
	if (name_run(&attempt, err))
		return -1;
	for (;;) {
		if (rest(&attempt, err) || run_once(&attempt, err))
			return -1;
		if (!fill_is_in_doubt(&attempt))
			return settle_recording(&attempt, err);
		outcome->rest_seconds = value_real(outcome->idle_seconds + REST_MARGIN_SECONDS).number;
	}
}
