/* Watches a drive's health, temperature and state around and within the stages. */
#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "drive/io.h"
#include "health/health_json.h"
#include "health/read.h"
#include "health/self_test.h"
#include "qualify/run/worker.h"
#include "result/json.h"

enum { DEFAULT_LIMIT_CELSIUS = 60, COOLED_BY_CELSIUS = 3 };
#define DEFAULT_LONGEST_PAUSE_SECONDS 3600.0
/* A drive that idles close to its limit never cools by much; after this, below it is enough. */
#define PATIENCE_SECONDS 120.0
#define COOLING_POLL_SECONDS 15.0
#define SELF_TEST_POLL_SECONDS 30.0

bool monitor_drive_answers(struct worker *worker, struct error *err)
{
	struct command test = {.cdb = cdb_test_unit_ready()};

	worker->mailbox->heartbeat++;
	if (drive_execute(worker->drive, &test, err)) {
		worker->cause = reply_outcome(&test.reply) == OUTCOME_TIMEOUT ? CAUSE_HUNG : CAUSE_LOST;
		return false;
	}
	const struct reply_policy *policy = reply_policy(&test.reply, KIND_CONTROL);
	if (policy->blame != BLAME_STATE || policy->action != ACTION_STOP)
		return true;
	worker->cause = CAUSE_STATE;
	error_format(err, ERROR_SYSTEM, "%s", drive_state_text(policy->state));
	return false;
}

/* Polling again would bring more resets, and only the last reading is worth that. */
static int stop_polling(struct worker *worker, struct error *err)
{
	worker->polling = false;
	worker->record.polling_stopped = true;
	text_copy(worker->record.polling_stopped_in, sizeof worker->record.polling_stopped_in,
	          worker->mailbox->stage);
	return monitor_drive_answers(worker, err) ? drive_io_recover(worker->drive, err) : -1;
}

/* A page that was lost to a reset gets a second chance. */
static int read_with_retry(struct worker *worker, struct health *health, struct error *err)
{
	if (health_examine(worker->drive, health, err))
		return -1;
	if (health_lacks_needed_page(health)) {
		if (!monitor_drive_answers(worker, err) || drive_io_recover(worker->drive, err))
			return -1;
		health_cleanup(health);
		*health = (struct health){0};
		if (health_examine(worker->drive, health, err))
			return -1;
	}
	return monitor_drive_answers(worker, err) ? drive_io_recover(worker->drive, err) : -1;
}

static struct value whole(double number)
{
	return (struct value){VALUE_WHOLE, number};
}

static void note_temperature(struct worker *worker, int celsius)
{
	struct temperatures *seen = &worker->record.celsius;

	worker->mailbox->celsius = celsius;
	seen->current = whole(celsius);
	seen->highest = whole(fmax(celsius, value_or(seen->highest, celsius)));
}

static void reading_to_json(const struct worker *worker, const struct health *health,
                            struct node out)
{
	struct assessment assessment;

	health_to_json(health, out);
	node_set_text(out, "format", "sgsmr-batch-health");
	node_set_int(out, "format_version", 1);
	node_set_text(out, "kind", "health");
	node_set_bool(out, "simulated", worker->mailbox->simulated);
	health_describe_identity(worker->drive, out);
	health_judge(health, &assessment);
	assessment_to_json(&assessment, out);
	concerns_cleanup(&assessment.concerns);
}

static int keep_reading(struct worker *worker, const char *stage, const struct health *health,
                        struct error *err)
{
	struct stage_outcome *outcome;
	char name[64], path[PATH_MAX];
	struct tree *tree;

	text_format(name, sizeof name, "%s.json", stage);
	if (path_join(path, worker->mailbox->folder, name, err) || tree_new(&tree, err))
		return -1;
	reading_to_json(worker, health, tree_root(tree));
	bool failed = node_save(tree_root(tree), path, err) ||
	              drive_record_begin_stage(&worker->record, stage, &outcome, err) ||
	              outcome_enter_health(outcome, tree_root(tree), worker->profile, err);
	tree_free(tree);
	if (failed)
		return -1;
	outcome->done = true;
	if (health->temperature.known)
		note_temperature(worker, health->temperature.value);
	if (health_limit_celsius(health))
		worker->record.celsius.rated = whole(health_limit_celsius(health));
	return 0;
}

int monitor_read_health(struct worker *worker, const char *stage, struct error *err)
{
	struct health health = {0};

	/* Heat from the last stage is no fault of the drive's. */
	if (text_equal(stage, STAGE_HEALTH_AFTER) && value_is_known(worker->record.celsius.limit) &&
	    monitor_cool(worker, worker->drive, err))
		return -1;
	int rc = read_with_retry(worker, &health, err) ? -1 : keep_reading(worker, stage, &health, err);
	health_cleanup(&health);
	return rc;
}

int monitor_read_counters(struct worker *worker, struct stage_outcome *outcome, struct error *err)
{
	struct health health = {0};

	if (!worker->polling ||
	    !drive_record_outcome(&worker->record, STAGE_HEALTH_BEFORE)->has_counters)
		return 0;
	int rc = health_examine(worker->drive, &health, err);
	if (health.read && outcome_enter_counters(outcome, &health.counters, err))
		rc = -1;
	health_cleanup(&health);
	return rc ? rc : drive_io_recover(worker->drive, err);
}

static int limit_celsius(const struct worker *worker, int stated_now)
{
	const struct temperatures *seen = &worker->record.celsius;
	uint64_t demanded = worker->config->plan->policy.max_celsius;

	if (demanded || stated_now)
		return demanded ? (int)demanded : stated_now;
	return (int)CLAMP(value_or(seen->rated, value_or(seen->limit, DEFAULT_LIMIT_CELSIUS)), INT_MIN,
	                  INT_MAX);
}

/* Leaves `*celsius` at 0 when there is no reading. */
static int poll_temperature(struct worker *worker, int *celsius, int *limit, struct error *err)
{
	struct health_temperature reading = {0};
	enum health_poll poll = worker->polling ? health_poll_temperature(worker->drive, &reading, err)
	                                        : HEALTH_POLL_UNAVAILABLE;

	*celsius = 0;
	*limit = limit_celsius(worker, reading.limit_celsius);
	if (poll != HEALTH_POLL_ANSWERED)
		return poll == HEALTH_POLL_FAILED ? stop_polling(worker, err) : 0;
	*celsius = reading.celsius;
	note_temperature(worker, reading.celsius);
	worker->record.celsius.limit = whole(*limit);
	return 0;
}

static int await_cooling(struct worker *worker, uint64_t since_ns, struct error *err)
{
	double allowed = worker->config->plan->policy.max_pause_seconds;
	double longest = allowed > 0 ? allowed : DEFAULT_LONGEST_PAUSE_SECONDS;

	for (;;) {
		int celsius, limit;
		if (worker_idle(worker, "cooling", COOLING_POLL_SECONDS, err) ||
		    poll_temperature(worker, &celsius, &limit, err))
			return -1;
		double seconds = seconds_from_ns(drive_now_ns(worker->drive) - since_ns);
		if (celsius <= limit - (seconds < fmin(PATIENCE_SECONDS, longest) ? COOLED_BY_CELSIUS : 1))
			return 0;
		if (seconds >= longest)
			return error_set(err, ERROR_SYSTEM, "it was still at %d °C after a pause of %s",
			                 celsius, duration_text(seconds).s);
	}
}

int monitor_cool(void *context, struct drive *drive, struct error *err)
{
	struct worker *worker = context;
	int celsius, limit;

	if (poll_temperature(worker, &celsius, &limit, err))
		return -1;
	if (celsius < limit)
		return 0;
	uint64_t since_ns = drive_now_ns(drive);
	worker->cause = CAUSE_HEAT;
	int rc = await_cooling(worker, since_ns, err);
	if (drive_record_add_pause(&worker->record, worker->mailbox->stage, celsius,
	                           seconds_from_ns(drive_now_ns(drive) - since_ns), err) ||
	    rc)
		return -1;
	worker->cause = CAUSE_ERROR;
	return worker_save(worker, err);
}

int monitor_await_self_test(struct worker *worker, struct error *err)
{
	bool running = false;
	double expected_seconds;

	if (worker->polling && self_test_ask_running(worker->drive, &running, err))
		return -1;
	if (!running)
		return 0;
	if (self_test_expected_seconds(worker->drive, SELF_TEST_LONG, &expected_seconds, err))
		return -1;
	double longest = 2 * expected_seconds;
	worker->cause = CAUSE_BUSY;
	for (unsigned n_polls = 0; running; n_polls++) {
		if (n_polls * SELF_TEST_POLL_SECONDS >= longest)
			return error_set(err, ERROR_SYSTEM, "it had not ended after %s",
			                 duration_text(longest).s);
		if (worker_idle(worker, "awaiting a self-test", SELF_TEST_POLL_SECONDS, err) ||
		    self_test_ask_running(worker->drive, &running, err))
			return -1;
	}
	worker->cause = CAUSE_ERROR;
	return 0;
}
