#include "health/self_test.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "health/fetch.h"

#define TYPICAL_SHORT_SECONDS 120.0
#define TYPICAL_BYTES_PER_SECOND 120e6
#define FASTEST_DISK_BYTES_PER_SECOND 350e6
#define DEADLINE_GRACE_SECONDS 600.0
/* Every poll interrupts the test for a moment. */
#define POLLS_PER_TEST 30
#define SHORTEST_POLL_SECONDS 2.0
#define LONGEST_POLL_SECONDS 60.0
/* A drive may take a moment to start, and another to write its log. */
#define MOST_IDLE_POLLS 4
#define START_TIMEOUT_MS 90000

enum { ATA_ABORT_TEST = 0x7f, SCSI_ABORT_TEST = 4, CONTROL_LONG_TEST_SECONDS = 10 };

struct glance {
	bool running, has_log;
	double fraction; /* NAN when the drive does not tell */
	struct self_test_log log;
};

struct test {
	struct drive *drive;
	const struct observer *observer;
	uint8_t code;
	uint64_t start_ns;
	double expected_seconds, deadline_seconds;
	struct self_test_outcome *out;
};

static bool read_smart_data(struct readings *readings, struct smart_data *data)
{
	fetch_smart_data(readings);
	const struct saved_reply *page = readings_get(readings, REPLY_SMART_DATA, ATA_PAGE_BYTES);
	if (!page || smart_page_state(page->bytes) != PAGE_SOUND)
		return false;
	smart_data_decode(page->bytes, NULL, data);
	return true;
}

/* An ATA drive's log is fetched only `with_log`, and not while a test runs. */
static void take_glance(struct readings *readings, bool with_log, struct glance *glance)
{
	struct smart_data data;

	*glance = (struct glance){.fraction = NAN};
	if (!drive_identity(readings->drive)->is_ata) {
		readings_fetch_log_page(readings, LOG_PAGE_SELF_TESTS);
	} else if (read_smart_data(readings, &data) &&
	           self_test_ending(data.self_test_status >> 4) == SELF_TEST_RUNNING) {
		glance->running = true;
		glance->fraction = 1 - (data.self_test_status & 0x0f) / 10.0;
	} else if (with_log) {
		fetch_log_directory(readings);
		fetch_general_log(readings, ATA_LOG_SELF_TESTS_EXT, true, 0);
		fetch_smart_log(readings, ATA_LOG_SELF_TESTS, true);
	}
	glance->has_log = readings_self_test_log(readings, &glance->log);
	/* An ATA log can keep such an entry for ever, after a power cut in mid-test. */
	if (glance->has_log && glance->log.scsi && glance->log.n_entries)
		glance->running = self_test_ending(glance->log.entries[0].result) == SELF_TEST_RUNNING;
}

static int glance_with_log(struct drive *drive, struct glance *glance, struct error *err)
{
	struct readings readings = {.drive = drive};

	take_glance(&readings, true, glance);
	readings_cleanup(&readings);
	return readings_check(&readings, err);
}

int self_test_ask_running(struct drive *drive, bool *running, struct error *err)
{
	struct readings readings = {.drive = drive};
	struct glance glance;

	take_glance(&readings, false, &glance);
	readings_cleanup(&readings);
	*running = glance.running;
	return readings_check_memory(&readings, err);
}

static uint64_t stated_seconds(struct readings *readings, enum self_test_kind kind)
{
	struct smart_data data;
	uint64_t seconds;

	if (drive_identity(readings->drive)->is_ata) {
		if (!read_smart_data(readings, &data))
			return 0;
		return UINT64_C(60) *
		       (kind == SELF_TEST_LONG ? data.long_test_minutes : data.short_test_minutes);
	}
	if (kind == SELF_TEST_SHORT)
		return 0;
	readings_fetch_mode_page(readings, MODE_PAGE_CONTROL);
	const struct saved_reply *reply =
	    readings_get(readings, reply_name(REPLY_MODE_PAGE, MODE_PAGE_CONTROL).s, 0);
	if (!reply || !log_number(mode_page_body(reply->bytes, reply->length, MODE_PAGE_CONTROL),
	                          CONTROL_LONG_TEST_SECONDS, 2, &seconds))
		return 0;
	return seconds == UINT16_MAX ? 0 : seconds; /* the field is too small for large drives */
}

int self_test_expected_seconds(struct drive *drive, enum self_test_kind kind, double *seconds,
                               struct error *err)
{
	const struct identity *identity = drive_identity(drive);
	struct readings readings = {.drive = drive};
	uint64_t stated = stated_seconds(&readings, kind);
	double bytes = kind == SELF_TEST_LONG ? (double)identity->n_blocks * identity->block_bytes : 0;

	readings_cleanup(&readings);
	/* Some firmware states a minute for a test of the whole surface. */
	if (identity->rotation_rate && bytes > (double)stated * FASTEST_DISK_BYTES_PER_SECOND)
		stated = 0;
	*seconds = stated ? (double)stated : TYPICAL_SHORT_SECONDS + bytes / TYPICAL_BYTES_PER_SECOND;
	return readings_check_memory(&readings, err);
}

static int send_code(struct drive *drive, uint8_t code, bool *accepted, struct error *err)
{
	struct command command = {.cdb = cdb_send_diagnostic(code), .timeout_ms = START_TIMEOUT_MS};
	struct readings readings = {.drive = drive};

	if (drive_identity(drive)->is_ata) {
		*accepted =
		    readings_send_ata(&readings, smart_request(SMART_EXECUTE_OFFLINE, code, 0), NULL, NULL);
		return readings_check(&readings, err);
	}
	if (drive_execute(drive, &command, err))
		return -1;
	enum outcome outcome = reply_outcome(&command.reply);
	*accepted = outcome == OUTCOME_GOOD || outcome == OUTCOME_RECOVERED;
	return 0;
}

static bool abort_test(struct drive *drive)
{
	struct error ignored;
	bool accepted;

	return !send_code(drive, drive_identity(drive)->is_ata ? ATA_ABORT_TEST : SCSI_ABORT_TEST,
	                  &accepted, &ignored) &&
	       accepted;
}

static double elapsed_seconds(const struct test *test)
{
	return seconds_from_ns(drive_now_ns(test->drive) - test->start_ns);
}

static void conclude(const struct test *test, enum self_test_state state, const char *how)
{
	test->out->state = state;
	test->out->drive_seconds = elapsed_seconds(test);
	text_format(test->out->reason, sizeof test->out->reason, "the %s self-test %s",
	            test->out->kind == SELF_TEST_LONG ? "long" : "short", how);
}

static void conclude_from(const struct test *test, const struct self_test_log *log)
{
	const struct self_test_entry *entry = &log->entries[0];
	enum self_test_ending ending = self_test_ending(entry->result);
	bool failed = ending == SELF_TEST_FAILED;
	char how[160];

	if (ending == SELF_TEST_PASSED) {
		text_format(how, sizeof how, "passed in %s", duration_text(elapsed_seconds(test)).s);
		conclude(test, TEST_PASSED, how);
		return;
	}
	text_format(how, sizeof how, "%s (%s)", failed ? "failed" : "did not finish",
	            self_test_result_name(entry->result, log->scsi));
	if (entry->lba != SELF_TEST_NO_LBA) {
		text_append(how, sizeof how, " at LBA %" PRIu64, entry->lba);
		test->out->lba = (struct health_count){true, entry->lba};
	}
	conclude(test, failed ? TEST_FAILED : TEST_ABORTED, how);
}

/* Sleeps until the next poll, a second at a time so that a cancellation is not kept waiting. */
static bool await_poll(const struct test *test, double stated_fraction)
{
	const double nearly_done = 0.99;
	double interval =
	    CLAMP(test->expected_seconds / POLLS_PER_TEST, SHORTEST_POLL_SECONDS, LONGEST_POLL_SECONDS);

	for (int second = 0; second < (int)interval && elapsed_seconds(test) < test->deadline_seconds;
	     second++) {
		double left = test->expected_seconds - elapsed_seconds(test);
		/* The drive counts in tenths; the clock fills in between them. */
		double fraction = fmin(1 - left / test->expected_seconds, stated_fraction + 0.1);
		struct progress progress = {
		    .activity = "self-test",
		    .fraction = CLAMP(fmax(fraction, stated_fraction - 0.1), 0, nearly_done),
		    .seconds_left = left > 0 ? left : NAN,
		};
		if (!observer_update(test->observer, &progress))
			return false;
		drive_sleep_ns(test->drive, NS_PER_S);
	}
	return true;
}

static bool shows_our_ending(const struct test *test, const struct glance *glance)
{
	const struct self_test_entry *newest = &glance->log.entries[0];

	return !glance->running && glance->has_log && glance->log.n_entries &&
	       newest->code == test->code && self_test_ending(newest->result) != SELF_TEST_RUNNING;
}

static int await_ending(const struct test *test, const struct self_test_log *before,
                        struct error *err)
{
	struct glance now = {.fraction = NAN};
	bool log_changed = false;
	char how[160];

	for (int n_idle = 0; n_idle < MOST_IDLE_POLLS; n_idle = now.running ? 0 : n_idle + 1) {
		if (!await_poll(test, now.fraction))
			return error_set(err, ERROR_INTERRUPTED, "interrupted; the self-test %s",
			                 abort_test(test->drive) ? "was aborted" : "may still be running");
		if (glance_with_log(test->drive, &now, err))
			return error_prefix(err, "during the self-test");
		log_changed = log_changed || (now.has_log && !self_test_log_equal(before, &now.log));
		if (log_changed && shows_our_ending(test, &now)) {
			conclude_from(test, &now.log);
			return 0;
		}
		if (elapsed_seconds(test) >= test->deadline_seconds) {
			text_format(how, sizeof how, "is incomplete after %s, where %s was expected, and %s",
			            duration_text(elapsed_seconds(test)).s,
			            duration_text(test->expected_seconds).s,
			            abort_test(test->drive) ? "was aborted" : "may still be running");
			conclude(test, TEST_OVERDUE, how);
			return 0;
		}
	}
	conclude(test, TEST_UNCONFIRMED, "left no new, completed entry in the drive's log");
	return 0;
}

int self_test_perform(struct drive *drive, enum self_test_kind kind, double deadline_seconds,
                      const struct observer *observer, struct self_test_outcome *out,
                      struct error *err)
{
	struct test test = {
	    .drive = drive,
	    .observer = observer,
	    .code = kind == SELF_TEST_LONG ? SELF_TEST_CODE_LONG : SELF_TEST_CODE_SHORT,
	    .out = out,
	};
	struct glance before;
	bool accepted;

	*out = (struct self_test_outcome){.kind = kind};
	if (glance_with_log(drive, &before, err) ||
	    self_test_expected_seconds(drive, kind, &test.expected_seconds, err))
		return -1;
	test.deadline_seconds = deadline_seconds > 0
	                            ? deadline_seconds
	                            : 2 * test.expected_seconds + DEADLINE_GRACE_SECONDS;
	test.start_ns = drive_now_ns(drive);
	if (before.running)
		conclude(&test, TEST_BUSY, "was not started, because another is running");
	else if (!before.has_log)
		conclude(&test, TEST_UNSUPPORTED,
		         "was not started, because the log that would show its result cannot be read");
	else if (send_code(drive, test.code, &accepted, err) ||
	         (accepted && await_ending(&test, &before.log, err)))
		return -1;
	else if (!accepted)
		conclude(&test, TEST_UNSUPPORTED, "was refused by the drive");
	return 0;
}
